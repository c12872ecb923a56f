"""A user's own operator: the tutorial, `new`, `--ops`, entry points and `ops`."""

import os
import re
import shlex

import pytest

from opgold.golden.spec.catalogue import FOLDERS, operator_names
from tests.helpers import ROOT, files_under, result_rows, spawn

TUTORIAL = re.findall(r"```(\w+)\n(.*?)```", (ROOT / "docs/tutorial.md").read_text(encoding="utf-8"), re.DOTALL)
TAIL = "uint64_t *workspaceSize, aclOpExecutor **executor);"


def follow(folder, blocks):
    source, suite = folder / "my_ops/scaled_square.py", folder / "my_ops/scaled_square.yaml"
    for language, text in blocks:
        if language == "c":
            (folder / "aclnn_scaled_square.h").write_text(text)
        elif language == "python":
            function = re.compile(rf"{text.partition('(')[0]}\(.*?\n(?=\n\ndef)", re.DOTALL)
            source.write_text(function.sub(text, source.read_text(), count=1))
        elif language == "yaml":
            suite.write_text(suite.read_text().replace("  dtype: all\n", "  dtype: all\n" + text))
        elif language == "sh":
            for line in text.splitlines():
                ended = spawn(*shlex.split(line)[1:], cwd=folder)
                assert ended.returncode == 0, (line, ended.stdout, ended.stderr)


@pytest.fixture(scope="module")
def followed(tmp_path_factory):
    follow(folder := tmp_path_factory.mktemp("my work"), TUTORIAL)
    return folder


def test_the_tutorial_ends_green(followed):
    rows = result_rows(followed / "opgold-results")
    assert {(row["outcome"], row["backend"]) for row in rows.values()} == {("pass", "sim")}
    assert rows["scaled_square/scale-neg2.5"]["checked"] == "values"


def test_its_kernel_can_fail_and_the_rerun_finds_the_operator(followed, tmp_path):
    flags = ["--backend", "sim", "--fault", "overrun", "--case", "scaled_square/base", "--out", tmp_path]
    assert spawn("run", "--ops", "my_ops", *flags, cwd=followed).returncode == 1
    [row] = result_rows(tmp_path).values()
    assert spawn(*shlex.split(row["rerun"])[1:]).returncode == 1
    assert [row["reason"] for row in result_rows(tmp_path / "rerun").values()] == ["overrun"]


def test_the_manuals_elementwise_operator_runs_and_a_slip_in_it_fails(tmp_path):
    source = re.search(r"```python\n(.*?)```", (ROOT / "docs/declaring.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    (tmp_path / "hypot.yaml").write_text(
        "op: hypot\nbase: {dtype: float16, shape: [3, 5]}\nvary: {broadcast: all, in_place: [true]}"
    )
    for text, status in ((source, 0), (source.replace("self.hypot(other)", "self.hypot(other) * 1.01"), 1)):
        (tmp_path / "hypot.py").write_text(text)
        ended = spawn("run", "--ops", ".", "--op", "hypot", "--backend", "sim", "-j", 1, cwd=tmp_path)
        assert (ended.returncode, "(mismatch)" in ended.stdout) == (status, bool(status)), ended.stdout + ended.stderr


def test_a_draft_is_not_green(tmp_path):
    follow(tmp_path, TUTORIAL[:2])
    ended = spawn("run", "--ops", "my_ops", "--op", "scaled_square", "-j", 1, cwd=tmp_path)
    assert (ended.returncode, "is still to be written" in ended.stdout) == (1, True)


def test_an_entry_point_loads_it(followed, tmp_path):
    [(name, package)] = re.findall(r'(\w+) = "(\w+)"', dict(TUTORIAL)["toml"])
    (tmp_path / package).symlink_to(followed / "my_ops")
    (tmp_path / "team-1.dist-info").mkdir()
    (tmp_path / "team-1.dist-info/METADATA").write_text("Name: team\nVersion: 1\n")
    (tmp_path / "team-1.dist-info/entry_points.txt").write_text(f"[opgold.operators]\n{name} = {package}\n")
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    listed = spawn("list", "--op", "ScaledSquare", env={**os.environ, "PYTHONPATH": path})
    assert listed.stdout.startswith("scaled_square/base")


def test_an_edit_makes_its_goldens_stale(tmp_path):
    follow(tmp_path, TUTORIAL[:4])
    command = ["gen", "--case", "scaled_square/base", "--out", tmp_path / "g"]
    environment = {**os.environ, FOLDERS: str(tmp_path / "my_ops")}
    assert "1 written" in spawn(*command, env=environment).stdout
    source = tmp_path / "my_ops/scaled_square.py"
    source.write_text(source.read_text().replace("x.wide() ** 2", "x.wide() ** 4.0"))
    assert "1 rewritten as stale" in spawn(*command, env=environment).stdout


def test_a_draft_has_every_kind_of_parameter(tmp_path, opgold):
    parameters = """const aclTensorList *gradOutput, aclTensor *countRef, const aclTensor *maskOptional,
        const aclScalar *lambda, const aclIntArray *shape, const aclBoolArray *flags,
        const aclFloatArray *scalesOptional, char *mode, bool keepDim,
        int8_t cubeMathType, aclDataType dtype, const aclTensor *meanOut, aclTensorList *out, """
    (tmp_path / "a.h").write_text(f"aclnnStatus aclnnAllGetWorkspaceSize({parameters}{TAIL}")
    assert opgold("new", "EveryKind", "--header", tmp_path / "a.h", "--out", tmp_path).returncode == 0
    page = opgold("ops", "every_kind", "--ops", tmp_path).stdout
    for row in (
        "`grad_output` | a list of input",
        "`mask` | an input tensor, optional",
        "`count_out` | an output",
        "`mean_out` | an output",
    ):
        assert row in page
    assert "every_kind/base" in opgold("list", "--op", "every_kind").stdout


@pytest.mark.parametrize(
    ("name", "header", "cause"),
    [
        (
            "pad_v2",
            "aclnnStatus aclnnAGetWorkspaceSize(aclTensor *x, aclTensor *y, ",
            "there is an operator pad_v2 already",
        ),
        ("../up", "aclnnStatus aclnnAGetWorkspaceSize(aclTensor *x, aclTensor *y, ", "starts with a letter"),
        ("mine", "int other(", "declares no aclnn"),
        ("mine", "aclnnStatus aclnnAGetWorkspaceSize(aclTensor *x, size_t n, aclTensor *y, ", "size_t n, a type that"),
        (
            "mine",
            f"aclnnStatus aclnnAGetWorkspaceSize({TAIL} aclnnStatus aclnnBGetWorkspaceSize(",
            "choose one with --api",
        ),
        ("kept", "aclnnStatus aclnnAGetWorkspaceSize(aclTensor *x, aclTensor *y, ", "kept.yaml exists"),
    ],
)
def test_new_refuses_clearly_and_writes_nothing(tmp_path, opgold, name, header, cause):
    (tmp_path / "a.h").write_text(header + TAIL)
    (tmp_path / "kept.yaml").write_text("mine")
    before = files_under(tmp_path)
    ended = opgold("new", name, "--header", tmp_path / "a.h", "--out", tmp_path)
    assert (ended.returncode, cause in ended.stderr, files_under(tmp_path)) == (2, True, before)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("DTYPES = ", "1 / 0\nDTYPES = ", r"scaled_square.py:\d+: ZeroDivisionError"),
        ("def infer_out(x)", "def infer_out(y)", "infer_out takes 'y', which is none of out, scale, x"),
        ('name="scaled_square"', 'name="other"', "must be an Operator with the name 'scaled_square'"),
        ("socs.ASCEND950", '"Ascend950"', "unknown SoC 'Ascend950'"),
    ],
)
def test_a_slip_in_a_declaration_is_named(followed, tmp_path, opgold, old, new, cause):
    (tmp_path / "scaled_square.py").write_text((followed / "my_ops/scaled_square.py").read_text().replace(old, new))
    ended = opgold("ops", "--ops", tmp_path)
    assert ended.returncode == 2
    assert re.search(cause, ended.stderr)


def test_a_bundled_operator_is_not_replaced_unnoticed(tmp_path, opgold):
    (tmp_path / "pad_v2.py").write_text("OPERATOR = None")
    assert "there is an operator of that name already" in opgold("list", "--ops", tmp_path).stderr


def test_ops_lists_a_name_on_each_line(opgold):
    assert tuple(line.split()[0] for line in opgold("ops").stdout.splitlines()) == operator_names()


def test_the_manual_is_up_to_date(tmp_path, opgold):
    """Else run `make docs`."""
    assert opgold("ops", "--pages", tmp_path).returncode == 0
    for name, generated in files_under(tmp_path).items():
        page = (ROOT / "docs/operators" / name).read_bytes()
        assert page == generated or not page.startswith(b"<!--"), name
