"""Sort and Topk: worked examples, every right answer and no other, and wrong kernels that their cases must catch."""

import itertools
from math import inf, isnan, nan

import numpy as np
import pytest
import yaml

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.expected import generate
from opgold.golden.ops.ordering._answers import Order, first_answer, nearest_indices
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, own_cases, shaped, tensor

ROW = [1, 7, 3, 7, 3, 0]
TIES = given("float32", ROW)
BIG = 2**62


@pytest.mark.parametrize(
    ("op", "arguments", "values", "indices"),
    [
        ("topk", {"self": TIES, "k": 3}, [7, 7, 3], [1, 3, 2]),
        ("topk", {"self": TIES, "k": 2, "largest": False}, [0, 1], [5, 0]),
        ("topk", {"self": given("int8", [[1, -128], [0, 127], [2, 5]]), "k": 1, "dim": 0}, [[2, 127]], [[2, 1]]),
        ("topk", {"self": given("float16", [inf, -inf, nan, 0]), "k": 2}, [nan, inf], [2, 0]),
        ("topk", {"self": given("int64", [BIG + 1, BIG + 2, BIG]), "k": 1}, [BIG + 2], [1]),
        ("topk", {"self": given("float32", 5), "k": 1}, 5, 0),
        ("topk", {"self": given("float32", 5), "k": 0}, [], []),  # torch gives the element
        ("topk", {"self": given("float32", [2048, 2049]), "k": 1, "soc": "ascend910"}, [2048], [0]),
        ("sort", {"self": TIES}, [0, 1, 3, 3, 7, 7], [5, 0, 2, 4, 1, 3]),
        ("sort", {"self": TIES, "stable": True, "descending": True}, [7, 7, 3, 3, 1, 0], [1, 3, 2, 4, 0, 5]),
        (
            "sort",
            {"self": given("bfloat16", [nan, 0, -0.0, -inf]), "stable": True},
            [-inf, 0.0, -0.0, nan],
            [3, 1, 2, 0],
        ),
        ("sort", {"self": given("uint64", [2**63, 1, 2**63 - 1])}, [1, 2**63 - 1, 2**63], [1, 2, 0]),
        ("sort", {"self": given("bool", [1, 0, 1]), "stable": True}, [0, 1, 1], [1, 0, 2]),
        ("sort", {"self": given("float32", [1.9, 1.2]), "values_out": {"dtype": "int8"}}, [1, 1], [1, 0]),
        ("sort", {"self": shaped("int8", 2, 0)}, [[], []], [[], []]),
    ],
)
def test_worked_example(op, arguments, values, indices):
    case = explicit(op, **arguments)
    goldens = [each.golden for each in generate(case).expected.values()]
    assert [each.shape for each in goldens] == [np.shape(values)] * 2
    np.testing.assert_equal([each.wide().tolist() for each in goldens], [values, indices])
    assert execute(case, Setup()).outcome == "pass"


def right_answers(row, order):
    """The beginnings of each permutation that is in order."""
    ranks = [(1, 0) if isnan(each) else (0, each) for each in row]
    wanted, found = sorted(ranks, reverse=order.descending), set()
    for whole in itertools.permutations(range(len(row))):
        is_stable = all(a < b for a, b in itertools.pairwise(whole) if ranks[a] == ranks[b])
        if [ranks[at] for at in whole] == wanted and (is_stable or not order.stable):
            first = whole[: order.count]
            found |= {first} if order.in_order else set(itertools.permutations(first))
    return found


@pytest.mark.parametrize(
    ("dtype", "numbers"),
    [
        ("float32", [nan, inf, -0.0, 0, -1]),
        ("float16", [nan, -inf, -0.0, 0]),
        ("float64", [-2, -1, 1]),
        ("int64", [-(2**63), BIG, BIG + 1]),
        ("uint8", [0, 128, 255]),
    ],
)
def test_exactly_the_right_answers_stand_and_any_other_is_mended_to_one(dtype, numbers):
    dtype, chance = dtype_named(dtype), np.random.default_rng(8)
    orders = [Order(k, down, in_order) for k in (1, 2, 3, 4) for down in (False, True) for in_order in (False, True)]
    for order in [*orders, Order(4, False, stable=True), Order(4, True, stable=True)] * 3:
        row = [numbers[at] for at in chance.integers(len(numbers), size=4)]
        candidates = np.array(list(itertools.product(range(-1, 5), repeat=order.count)))
        rows = Tensor(dtype, np.tile(np.array(row, dtype.storage), (len(candidates), 1)))
        nearest = nearest_indices(rows, order, candidates, np.zeros(len(candidates), np.bool_))
        right = right_answers(row, order)
        assert set(map(tuple, nearest.tolist())) == right
        assert set(map(tuple, candidates[(nearest == candidates).all(1)].tolist())) == right
        assert tuple(first_answer(rows, order)[0]) in right


def outputs_of(case, self, indices, values=None):
    """Without `values`, those at the indices, which wrap round as a careless check would let them."""
    dtype = case.outputs["values_out"].dtype
    return {
        "values_out": tensor(dtype, values) if values else Tensor(dtype, self.data.take(indices, mode="wrap")),
        "indices_out": Tensor(dtype_named("int64"), np.array(indices, np.int64)),
    }


def passes(case, indices, values=None):
    backend = cpu.CpuBackend(lambda case, inputs: outputs_of(case, inputs["self"], indices, values))
    result = execute(case, Setup(backend))
    assert result.outcome == "pass" or result.reason == "mismatch"
    return result.outcome == "pass"


TOP_3, ANY_3 = ("topk", {"k": 3}), ("topk", {"k": 3, "sorted": False})
SORT, STABLE = ("sort", {}), ("sort", {"stable": True})
ANSWERS = {
    "reversed_ties": (TOP_3, [3, 1, 4], None, True),
    "shuffled": (ANY_3, [4, 3, 1], None, True),
    "sort_reversed_ties": (SORT, [5, 0, 4, 2, 3, 1], None, True),
    "stable": (STABLE, [5, 0, 2, 4, 1, 3], None, True),
    "repeated_index": (TOP_3, [1, 1, 2], None, False),
    "sort_repeated_index": (SORT, [5, 0, 2, 2, 1, 3], None, False),
    "index_beyond": (TOP_3, [7, 3, 2], None, False),
    "index_beyond_32_bits": (TOP_3, [1 + 2**32, 3, 2], [7, 7, 3], False),
    "negative_index": (TOP_3, [1, 3, -2], None, False),
    "wrong_indices": (TOP_3, [1, 2, 3], [7, 7, 3], False),
    "wrong_values": (TOP_3, [3, 1, 4], [7, 7, 1], False),
    "values_in_another_order": (ANY_3, [4, 3, 1], [7, 7, 3], False),
    "unstable": (STABLE, [5, 0, 4, 2, 1, 3], None, False),
    "next_best": (TOP_3, [1, 3, 0], None, False),
    "next_best_unsorted": (ANY_3, [0, 3, 1], None, False),
    "tie_in_place_of_a_better": (ANY_3, [2, 4, 1], None, False),
    "unsorted": (TOP_3, [2, 1, 3], None, False),
}


@pytest.mark.parametrize("name", ANSWERS)
def test_an_answer_is_judged_alike_in_a_run_and_from_files(name, opgold, tmp_path):
    (op, attributes), indices, values, is_right = ANSWERS[name]
    case = explicit(op, self=TIES, **attributes)
    assert passes(case, indices, values) == is_right

    (tmp_path / "suite.yaml").write_text(yaml.safe_dump({"op": op, "cases": {"it": {"self": TIES, **attributes}}}))
    assert opgold("gen", tmp_path / "suite.yaml", "--out", tmp_path / "data").returncode == 0
    outputs = outputs_of(case, generate(case).inputs["self"], indices, values)
    for output, actual in outputs.items():
        actual.data.tofile(tmp_path / f"{output}.bin")
    checked = opgold("check", tmp_path / "data" / op / "it", *(tmp_path / f"{output}.bin" for output in outputs))
    assert checked.returncode == (0 if is_right else 1)


def test_the_zeros_tie_and_keep_their_sign():
    zeros = given("float32", [0, -0.0])
    assert passes(explicit("sort", self=zeros), [1, 0])
    assert not passes(explicit("sort", self=zeros, stable=True), [1, 0])
    assert not passes(explicit("topk", self=zeros, k=2), [0, 1], [0, 0])
    on_ai_cpu = explicit("topk", self=given("float64", [0, -0.0]), k=2)
    assert passes(on_ai_cpu, [0, 1], [0, 0])
    assert not passes(on_ai_cpu, [0, 1], [0, 1])


def test_a_nan_with_the_sign_bit_ranks_as_in_torch_or_by_its_bits():
    rows = Tensor(dtype_named("float32"), np.array([[nan, 1, -nan]], np.float32))
    standing = [
        each
        for each in itertools.permutations(range(3))
        if tuple(nearest_indices(rows, Order(3, False, stable=True), np.array([each]), np.zeros(1, bool))[0]) == each
    ]
    assert standing == [(1, 0, 2), (2, 1, 0)]


@pytest.mark.parametrize(
    ("soc", "dtype", "is_open"),
    [("ascend950", "float32", False), ("ascend950", "float64", True), ("ascend310p", "float32", True)],
)
def test_where_the_rank_of_nan_is_open_the_indices_are_still_checked(soc, dtype, is_open):
    case = explicit("topk", soc, self=given(dtype, [1, nan, 2]), k=2)
    assert passes(case, [2, 0]) == is_open
    assert not passes(case, [2, 2])
    assert not passes(explicit("topk", soc, self=given(dtype, [1, 3, 2]), k=2), [2, 0])


def kernel(rank=lambda values: values, latest_first=False, index_via=np.int64):
    def call(case, inputs):
        self, dim = inputs["self"], case.attributes["dim"]
        keys = np.unique(rank(self.wide()), return_inverse=True)[1].reshape(self.shape)
        keys = -keys if case.attributes.get("largest") or case.attributes.get("descending") else keys
        indices = np.argsort(np.flip(keys, dim) if latest_first else keys, dim, kind="stable")
        indices = self.shape[dim] - 1 - indices if latest_first else indices
        indices = indices.take(range(case.outputs["indices_out"].shape[dim]), dim)
        return {
            "values_out": Tensor(self.dtype, np.take_along_axis(self.data, indices, dim)),
            "indices_out": Tensor(dtype_named("int64"), indices.astype(index_via).astype(np.int64)),
        }

    return Setup(cpu.CpuBackend(call))


@pytest.mark.parametrize(
    ("op", "name", "fault"),
    [
        *((op, "beyond_float64", {"rank": lambda values: values.astype(np.float64)}) for op in ("topk", "sort")),
        *((op, "data-close", {"rank": lambda values: values.astype(np.float16)}) for op in ("topk", "sort")),
        *((op, "data-nans", {"rank": lambda values: np.nan_to_num(values, nan=-inf)}) for op in ("topk", "sort")),
        ("sort", "zeros_tie", {"rank": lambda values: values + np.copysign(1, values)}),
        ("sort", "stable.base", {"latest_first": True}),
        ("sort", "stable.base", {"index_via": np.float16}),
        ("topk", "last_axis.base", {"index_via": np.float16}),
    ],
)
def test_a_core_case_catches_the_wrong_kernel(op, name, fault):
    [case] = [each for each in own_cases(op) if each.name == name]
    assert (execute(case, kernel()).outcome, execute(case, kernel(**fault)).reason) == ("pass", "mismatch")


@pytest.mark.parametrize(("op", "name"), [("topk", "data-ties"), ("topk", "last_axis.base"), ("sort", "data-nans")])
def test_a_kernel_that_takes_the_latest_of_equals_passes(op, name):
    [case] = [each for each in own_cases(op) if each.name == name]
    assert execute(case, kernel(latest_first=True)).outcome == "pass"


def test_kernel_rows_keep_their_int32_indices(tmp_path):
    (tmp_path / "rows.csv").write_text(
        "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes\n"
        """a,top_k_v2,"((3,9),(1,))","('float16','int32')","((3,4),(3,4))","('float16','int32')","{'k':[4]}"\n"""
        """b,sort,"((3,9),)","('int8',)","((3,9),(3,9))","('int8','int64')","{'axis':0,'y2_dtype':9}"\n"""
    )
    cases = load_suite([tmp_path / "rows.csv"], Selection())
    assert [(each.op, each.attributes["dim"], each.validation.api_limits) for each in cases] == [
        ("topk", -1, ("indices_int64",)),
        ("sort", 0, ()),
    ]
    assert [execute(each, Setup()).outcome for each in cases] == ["pass", "pass"]
