"""What a good case file expands to."""

import numpy as np
import pytest

from opgold.golden.expected import generate
from opgold.golden.store.fingerprint import case_hash
from tests.helpers import files_under, load

VARIED = """\
op: arg_max_grad
base: {dtype: float32, shape: [2, 3, 4, 5], dimension: 2}
vary:
  dtype: all
  rank: 1..9
  dimension: [0, -1, 7]
  indices: [first, last, out_of_range]
"""
PAD = "op: pad_v2\ncases:\n  {name}:\n    x: {x}\n    paddings: {{dtype: int32, values: [0, 0]}}\n"


def pad(x, name="it"):
    [case] = load(PAD.format(x=x, name=name))
    return case


def test_one_case_per_level_with_its_factor_and_level():
    cases = {case.name: case for case in load(VARIED)}
    assert len(cases) == 1 + 21 + 9 + 3 + 3
    assert (cases["base"].factor, cases["base"].level) == ("", "")
    assert (cases["dimension-neg1"].factor, cases["dimension-neg1"].level) == ("dimension", "-1")
    assert cases["dimension-7"].validation.broken == ("dimension_range",)


def test_a_variant_differs_in_its_factor_and_what_follows_from_it():
    cases = {case.name: case.arguments for case in load(VARIED)}

    def changed(name):
        return {key for key, value in cases[name].items() if value != cases["base"][key]}

    assert changed("dtype-int8") == {"var", "updates", "y"}
    assert changed("indices-last") == {"indices"}
    assert changed("dimension-0") == {"dimension", "indices", "updates"}
    assert cases["dimension-0"]["indices"].shape == (3, 4, 5)
    assert [(cases[f"rank-{rank}"]["var"].shape, cases[f"rank-{rank}"]["dimension"]) for rank in (1, 3, 5)] == [
        ((4,), 0),
        ((2, 3, 4), 2),
        ((2, 3, 4, 5, 2), 2),
    ]


def test_list_prints_the_id_first_and_marks_negatives(opgold, suite):
    lines = opgold("list", suite(VARIED), "-k", "dimension").stdout.splitlines()
    assert [line.split()[:2] for line in lines] == [
        ["arg_max_grad/dimension-0", "ok"],
        ["arg_max_grad/dimension-neg1", "ok"],
        ["arg_max_grad/dimension-7", "reject"],
    ]


def test_selection(opgold, suite):
    def ids(*arguments):
        return [line.split()[0] for line in opgold("list", *arguments).stdout.splitlines()]

    assert {name.split("/")[0] for name in ids("--op", "pad_v2", "--op", "Conv2D")} == {"pad_v2", "conv2d"}
    assert ids("--case", "pad_v2/base") == ["pad_v2/base"]
    documents = [PAD.format(name=tier, x="{dtype: int8, shape: [1]}") + f"tier: {tier}\n" for tier in ("core", "huge")]
    path = suite("---\n".join(documents))
    assert ids(path, "--tier", "nightly") == ["pad_v2/core"]
    assert ids(path.parent, path, "--tier", "huge") == ["pad_v2/core", "pad_v2/huge"]


@pytest.mark.parametrize(
    ("x", "wanted"),
    [
        ("{dtype: float64, values: [1e-3, .5, -0, 2., 1E+2, 0x10]}", np.array([1e-3, 0.5, -0.0, 2, 100, 16])),
        (
            "{dtype: FP16, values: [nan, .NaN, -inf, .inf, 'Inf']}",
            np.array([np.nan, np.nan, -np.inf, np.inf, np.inf], "f2"),
        ),
        (
            "{dtype: complex64, values: [1+2j, '(1-2j)', 3j, 1e-3 + 1e2j, 4]}",
            np.array([1 + 2j, 1 - 2j, 3j, 1e-3 + 100j, 4], "c8"),
        ),
        ("{dtype: uint64, values: [18446744073709551615, 2.0]}", np.array([2**64 - 1, 2], "u8")),
        ("{dtype: torch.bool, values: [true, FALSE, 1]}", np.array([True, False, True])),
        ("{dtype: float32, shape: [2], range: [-inf, -inf]}", np.array([-np.inf] * 2, "f4")),
        ("{dtype: int8, values: []}", np.array([], "i1")),
    ],
)
def test_values_as_people_type_them(x, wanted):
    assert generate(pad(x)).inputs["x"].data.tobytes() == wanted.tobytes()


@pytest.mark.parametrize("name", ["001", "no", "1e3", "用例一", "a.b-c"])
def test_a_name_stays_as_typed(name):
    assert pad("{dtype: int8, shape: [1]}", name).id == f"pad_v2/{name}"


@pytest.mark.parametrize("saved", ["\ufeff" + VARIED, VARIED.replace("\n", "\r\n"), f"---\n# 注释\n{VARIED}---\n"])
def test_a_file_as_people_save_it(saved):
    assert list(map(case_hash, load(saved))) == list(map(case_hash, load(VARIED)))


def test_a_file_as_people_type_it_in_a_folder_with_spaces(opgold, tmp_path):
    clean = "op: arg_max_grad\nbase: {dtype: float16, shape: [2, 3]}\nvary:\n  dtype: {用例一: bfloat16, b: float32}\n"
    typed = clean.replace("arg_max_grad", "ArgMaxGrad  # 算子").replace("bfloat16", "bf16").replace("float16", "FP16")
    typed = "\ufeff" + typed.replace("float32", "torch.float32").replace(", 3", ",\t3").replace("\n", "\r\n")
    for name, text in (("clean", clean), ("我的 cases", typed)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "my cases.yaml").write_bytes(text.encode())
        assert opgold("gen", tmp_path / name, "--out", tmp_path / f"{name} out").returncode == 0
    assert files_under(tmp_path / "我的 cases out") == files_under(tmp_path / "clean out") != {}


def test_values_that_the_contract_reads_can_be_drawn():
    text = (
        "op: pad_v2\ncases: {it: {x: {dtype: int8, shape: [1]}, paddings: {dtype: int32, shape: [2], range: [0, 99]}}}"
    )
    sizes = set()
    for seed in range(3):
        data = generate(*load(text, seed=seed))
        assert data.expected["y"].golden.data.size == 1 + data.inputs["paddings"].data.sum()
        sizes.add(data.expected["y"].golden.data.size)
    assert len(sizes) > 1
