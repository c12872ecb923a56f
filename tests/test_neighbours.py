"""The strategy `around`, and the key `views`."""

import pytest

from opgold.golden.spec.traits import work_of
from opgold.system.errors import InputError
from tests.helpers import load

SLICED = """
op: matmul
nightly: [around]
base: {dtype: float16, shape: [30, 4, 256], columns: 64, form: by_matrix}
views: {self: [some_rows]}
vary: {dtype: [float32, int8], mat2_storage: [transposed]}
"""
GROUPED = """
op: conv2d
nightly: [around]
base: {dtype: float16, shape: [2, 34, 9, 9], out_channels: 68, kernel: [3, 3], groups: 17}
"""


def around(text, tier="nightly", **more):
    return [case for case in load(text, tier=tier, **more) if case.factor == "around"]


def test_many_calls_keep_all_that_the_path_takes_and_the_rest_varies():
    def is_on_the_path(case):
        a = case.inputs["self"]
        return a.is_view and a.strides[0] > a.shape[1] * a.shape[2] and a.shape[1] == 4 and a.shape[2] % 128 == 0

    cases = around(SLICED)
    on_it = list(filter(is_on_the_path, cases))
    assert {case.expect for case in cases} == {"ok"}
    assert {case.inputs["mat2"].rank for case in cases} == {2}
    assert len(on_it) > len(cases) / 5
    kinds = {(b.dtype.name, b.is_view, b.shape[1] % 16 == 0) for b in (case.inputs["mat2"] for case in on_it)}
    assert len(kinds) == 8


def test_multiples_follow_their_divisor():
    assert len({case.arguments["groups"] for case in around(GROUPED)} - {1, 2, 17, 34}) > 3


def test_a_costly_base_gets_few_calls_of_about_its_size():
    def is_plain(case):
        return not any(spec.is_view for spec in (case.inputs | case.outputs).values())

    text = "op: exp\nnightly: [around]\nbase: {dtype: float16, shape: [2000, 2000]}"
    [base], cases = load(text), around(text)
    work = [work_of(case.operator, case.arguments, case.validation) for case in (base, *cases) if is_plain(case)]
    assert 3 <= len(cases) <= 10
    assert max(work) <= 2.5 * work[0]


def test_each_seed_has_other_calls():
    first, second = ({str(case.inputs["self"]) for case in around(SLICED, seed=seed)} for seed in (0, 1))
    assert len(first - second) > len(first) / 3


def test_a_huge_base_gets_them_only_in_its_tier_and_only_if_it_asks():
    huge = GROUPED + "tier: huge\n"
    core = "op: exp\nnightly: []\nbase: {dtype: float16, shape: [2]}\n---"
    assert not around(core + huge)
    assert {(case.factor, case.tier) for case in around(huge, "huge")} == {("around", "huge")}
    assert not around(huge.replace("nightly: [around]", ""), "huge")


@pytest.mark.parametrize(
    ("views", "message"),
    [
        ("{slef: [offset]}", "did you mean 'self'"),
        ("{self: [some_row]}", "did you mean 'some_rows'"),
        ("{self: []}", "there is no view"),
        ("{self: offset}", "list"),
    ],
)
def test_bad_views(views, message):
    with pytest.raises(InputError, match=message):
        load(SLICED.replace("{self: [some_rows]}", views))
