"""`opgold new`: what it drafts from a header or a page, and what it refuses."""

import ast

import pytest

from tests.helpers import files_under

TAIL = "uint64_t *workspaceSize, aclOpExecutor **executor"
EVERY_KIND = """const aclTensorList *gradOutput, aclTensor *countRef, const aclTensor *maskOptional,
    const aclScalar *lambda, const aclScalarList *steps, const aclIntArray *shape, const aclBoolArray *flags,
    const aclFloatArray *scalesOptional, char *mode, bool keepDim, int8_t cubeMathType, int groups, int64_t rank,
    uint64_t seed, float p, double, aclDataType dtype, const aclTensor *meanOut, aclTensorList *out"""
PAGE = """# aclnnBlend&aclnnInplaceBlend

| 产品 | 是否支持 |
| :-- | :-: |
| <term>Ascend 950PR</term> | √ |
| <term>Atlas 推理系列产品</term> | \N{MULTIPLICATION SIGN} |

$$ out = min, x<min $$

```cpp
aclnnStatus aclnnBlendGetWorkspaceSize(
  const aclTensor *self,  // 输入
  const aclTensor *mask,
  aclTensor       *mixed,
  uint64_t        *workspaceSize,
  aclOpExecutor  **executor)
```

```cpp
aclnnStatus aclnnInplaceBlendGetWorkspaceSize(aclTensor *selfRef, const aclTensor *mask, uint64_t *workspaceSize,
  aclOpExecutor **executor)
```

## aclnnBlendGetWorkspaceSize

<table>
<tr><th>参数名</th><th>输入/输出</th><th>描述</th><th>数据类型</th></tr>
<tr><td>self</td><td>输入</td><td>公式中的x。</td><td>FLOAT16、INT32</td></tr>
<tr><td>mask</td><td>可选输入</td><td>掩码。</td><td>BOOL</td></tr>
<tr><td>mixed</td><td>输出</td><td>结果。</td><td>FLOAT16、INT32</td></tr>
</table>

## 调用示例

```cpp
ret = aclnnBlendGetWorkspaceSize(a, b, c, &workspaceSize, &executor);
ret = aclnnCastGetWorkspaceSize(c, ACL_FLOAT, d, &workspaceSize, &executor);
```
"""


def declared(parameters, api="aclnnMine"):
    return f"aclnnStatus {api}GetWorkspaceSize({parameters}, {TAIL});\n"


@pytest.fixture
def drafted(tmp_path, opgold):
    """The operator's page, once the draft and its suite have loaded."""

    def draft(text, *flags, file="a.h", name="mine"):
        (tmp_path / file).write_bytes(text if isinstance(text, bytes) else text.encode())
        ended = opgold("new", name, "--header", tmp_path / file, "--out", tmp_path, *flags)
        assert ended.returncode == 0, ended.stderr
        listed = opgold("list", "--op", name, "--ops", tmp_path)
        assert f"{name}/base" in listed.stdout, listed.stderr
        return opgold("ops", name, "--ops", tmp_path).stdout

    return draft


def test_a_draft_has_every_kind_of_parameter_and_agrees_with_its_header(drafted, tmp_path, opgold):
    second_phase = "aclnnStatus aclnnMine(void *workspace, uint64_t size, aclOpExecutor *executor, aclrtStream stream);"
    page = drafted(declared(EVERY_KIND.replace("double,", "double eps,")) + second_phase, file="aclnn_mine.h")
    for row in (
        "`grad_output` | a list of input",
        "`mask` | an input tensor, optional",
        "`count_out` | an output",
        "`mean_out` | an output",
    ):
        assert row in page
    assert opgold("doctor", "--ops", tmp_path, "--headers", tmp_path).returncode == 0


def test_a_draft_gives_no_golden(drafted, tmp_path, opgold):
    drafted(declared(EVERY_KIND))
    ended = opgold("gen", "--case", "mine/base", "--ops", tmp_path, "--out", tmp_path / "goldens")
    assert (ended.returncode, "the reference is still to be written" in ended.stdout + ended.stderr) == (1, True)


@pytest.mark.parametrize(
    ("api", "tensors", "outputs"),
    [
        ("aclnnMine", "const self, sum, count", "sum count"),
        ("aclnnMine", "const x, const scale, const y, const amax", "y amax"),
        ("aclnnMine", "a, b, c", "c"),
        ("aclnnMineBackward", "const gradOutput, const output, const gradInput", "grad_input"),
        ("aclnnInplaceMine", "self, const other", "self_out"),
    ],
)
def test_outputs_are_told_by_const_or_by_name(drafted, api, tensors, outputs):
    parameters = (" ".join([*words[:-1], "aclTensor*", words[-1]]) for words in map(str.split, tensors.split(",")))
    page = drafted(declared(", ".join(parameters), api))
    assert [line.split("`")[1] for line in page.splitlines() if "| an output" in line] == outputs.split()


@pytest.mark.parametrize(
    ("twin", "is_declared"), [("aclTensor *selfRef, double p", True), ("aclTensor *selfRef, int64_t p", False)]
)
def test_the_plain_function_is_picked_and_its_twin_declared_if_it_fits(drafted, twin, is_declared):
    page = drafted(declared(twin, "aclnnInplaceA") + declared("aclTensor *self, double p, aclTensor *out", "aclnnA"))
    assert ("aclnnA" in page, "aclnnInplaceA" in page) == (True, is_declared)


def test_api_picks_one_of_several(drafted):
    text = "".join(declared("aclTensor *x, aclTensor *y", api) for api in ("aclnnA", "aclnnB"))
    page = drafted(text, "--api", "aclnnB")
    assert ("aclnnA" in page, "aclnnB" in page) == (False, True)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gb18030", "\r\n")])
def test_a_page_gives_the_prototype_the_dtypes_and_the_socs(drafted, tmp_path, encoding, newline):
    page = drafted(PAGE.replace("\n", newline).encode(encoding), file="aclnnBlend&aclnnInplaceBlend.md")
    for said in ("aclnnInplaceBlend", "`mask` | an input tensor, optional", "`mixed` | an output", "mask is bool"):
        assert said in page
    source = (tmp_path / "mine.py").read_text()
    assert "[dtypes.FLOAT16, dtypes.INT32], without=[socs.ASCEND310P]" in source


def test_text_of_the_file_does_not_become_code(drafted, tmp_path):
    remark = '""" + str(1 / 0) + {{ 1 / 0 }} \\'
    parameters = f"aclTensor *class, /* {remark} */ aclTensor *declare, int64_t 数, bool None, aclTensor *np"
    drafted(declared(parameters), file="a'\n1 # {{ b }}.h")
    source = (tmp_path / "mine.py").read_text()
    assert "1 / 0" not in source
    assert [type(each) for each in ast.parse(source).body[2:]] == [ast.FunctionDef] * 2


@pytest.mark.parametrize("name", ["lambda", "declare", "null", "no", "on"])
def test_a_name_may_be_a_word_of_python_or_yaml(drafted, name):
    drafted(declared("aclTensor *x, aclTensor *y"), name=name)


@pytest.mark.parametrize(
    ("name", "header", "cause"),
    [
        ("../up", declared("aclTensor *x, aclTensor *y"), "starts with a letter"),
        ("mine", "int other(void);", "declares no aclnn"),
        ("mine", declared("aclTensor *x, size_t n, aclTensor *y"), "size_t n, a type that"),
        ("mine", declared("int64_t n, aclTensor *out"), "needs an input tensor"),
        ("mine", declared("aclTensorList *xRef"), "a list that is changed in place"),
        ("mine", declared("aclTensor *x", "aclnnA") + declared("aclTensor *x", "aclnnB"), "choose one with --api"),
        ("kept", declared("aclTensor *x, aclTensor *y"), "kept.yaml exists"),
    ],
)
def test_new_refuses_clearly_and_writes_nothing(tmp_path, opgold, name, header, cause):
    (tmp_path / "a.h").write_text(header)
    (tmp_path / "kept.yaml").write_text("mine")
    before = files_under(tmp_path)
    ended = opgold("new", name, "--header", tmp_path / "a.h", "--out", tmp_path)
    assert (ended.returncode, cause in ended.stderr, files_under(tmp_path)) == (2, True, before)
