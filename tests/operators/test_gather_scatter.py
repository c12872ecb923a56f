"""gather, index_select, scatter and scatter_add, and the index generator and the scatter helpers under them."""

import itertools

import numpy as np
import pytest

from opgold.golden.data.indices import extremes
from opgold.golden.data.indices import tensor as indices
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.ops.indexing._by_slice import flat_by_slice
from opgold.golden.ops.indexing._writes import overwritten
from opgold.golden.tensor.dtypes import COMPLEX128, FLOAT32, INT32, INT64, dtype_named
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, only_expected, own_cases, shaped, tensor

A2 = "ascend910b"


def named(op, name, soc="ascend950"):
    return next(case for case in own_cases(op, soc) if case.name == name)


def golden(case):
    return only_expected(case).golden.wide().tolist()


def outcome(case, kernel):
    """The kernel gives the elements of out from the inputs."""
    spec = case.outputs["out"]
    backend = cpu.CpuBackend(lambda _, inputs: {"out": Tensor(spec.dtype, kernel(**inputs))})
    return execute(case, Setup(backend)).outcome


def outcome_of(case, values):
    return outcome(case, lambda **_: tensor(case.outputs["out"].dtype, values).data)


def on_a_line(op, dtype, self, index, src, soc="ascend950", **more):
    tensors = {"self": given(dtype, self), "index": given("int64", index), "src": given(dtype, src)}
    return explicit(op, soc=soc, dim=0, **tensors, **more)


def generated(*arguments):
    return generate_tensor(indices(*arguments), 0, "case", "index").data


@pytest.mark.parametrize(
    ("op", "name", "soc", "wanted"),
    [
        ("gather", "worked_example", A2, [[3, 1], [5, 5]]),
        ("gather", "scalar_with_a_list", A2, [7, 7]),
        ("index_select", "worked_example", A2, [[3, 1, 3], [6, 4, 6]]),
        ("scatter", "worked_example", A2, [[20, 30, 3, 10], [50, 6, 60, 8]]),
        ("scatter", "factors_meet", A2, [[20, 60, 3, 40], [250, 6, 16800, 8]]),
        ("scatter", "empty_index_of_floats", A2, [[1, 2, 3, 4], [5, 6, 7, 8]]),
        ("scatter_add", "worked_example", A2, [[21, 32, 3, 14], [55, 6, 107, 8]]),
    ],
)
def test_worked_examples(op, name, soc, wanted):
    assert golden(named(op, name, soc)) == wanted


def test_a_value_takes_the_dtype_of_self():
    tensors = {"self": given("int32", [1, 2, 3]), "index": given("int32", [2, 0, 2]), "dim": 0}
    found = [golden(explicit("scatter", **tensors, value=-2.7, reduce=reduce)) for reduce in range(3)]
    assert found == [[-2, 2, -2], [-1, 2, -1], [-2, 2, 12]]


def test_integers_wrap_and_bools_do_not():
    assert golden(on_a_line("scatter_add", "int8", [100, 1], [0, 0], [100, 1])) == [-55, 1]
    assert golden(on_a_line("scatter_add", "bool", [1, 0, 0], [0, 1, 1], [1, 1, 1])) == [True, True, False]
    assert golden(on_a_line("scatter", "bool", [1, 1], [0, 0, 1], [1, 0, 1], reduce=2)) == [False, True]


@pytest.mark.parametrize("pattern", ["distinct", "ascending", "descending"])
def test_ordered_indices_repeat_only_when_they_must(pattern):
    for length, count in itertools.product(range(1, 13), repeat=2):
        lines = generated(INT32, (2, count, 3), length, pattern, 1).transpose(0, 2, 1).reshape(6, count).tolist()
        assert all(len(set(line)) == min(count, length) and set(line) <= set(range(length)) for line in lines)
        assert pattern == "distinct" or all(line == sorted(line, reverse=pattern == "descending") for line in lines)


def test_ordered_indices_keep_their_values():
    assert generated(INT64, (2, 5), 7, "distinct", 1).tolist() == [[6, 4, 2, 0, 5], [4, 2, 0, 5, 3]]
    assert generated(INT64, (2, 5), 7, "ascending", 1).tolist() == [[0, 1, 2, 4, 5], [1, 2, 3, 5, 6]]


@pytest.mark.parametrize(
    ("pattern", "ends"),
    {
        "random": (0, 6),
        "few": (0, 6),
        "same": (3, 3),
        "first": (0, 0),
        "last": (6, 6),
        "negative": (-7, -1),
        "mixed_signs": (-7, 6),
        "beyond": (0, 7),
        "below": (-8, 6),
    }.items(),
)
def test_rules_see_the_ends_of_what_is_drawn(pattern, ends):
    data = generated(INT32, (40,), 7, pattern)
    assert extremes(indices(INT32, (40,), 7, pattern)) == (data.min(), data.max()) == ends


def test_slices_are_addressed_from_either_end():
    found = flat_by_slice((2, 3, 2), 1, Tensor(INT32, np.array([-1, 0], np.int32)))
    assert found.tolist() == [[[4, 5], [0, 1]], [[10, 11], [6, 7]]]


@pytest.mark.parametrize("op", ["gather", "index_select", "scatter", "scatter_add"])
def test_an_index_out_of_range_expects_no_status(op):
    validation = named(op, "index-beyond").validation
    assert (validation.broken, validation.statuses) == (("index_range",), ())


def test_negative_indices_are_valid_only_where_kernels_wrap_them():
    for op in ("gather", "scatter", "scatter_add"):
        assert [named(op, "index-mixed_signs", soc).expect for soc in (A2, "ascend950")] == ["ok", "reject"]
    assert named("index_select", "index-negative", A2).expect == "reject"
    assert golden(explicit("gather", soc=A2, self=given("int8", [4, 5, 6]), index=given("int32", [-1, -3]), dim=0)) == [
        6,
        4,
    ]


@pytest.mark.parametrize(
    ("out", "wanted"),
    [
        ([30, 2, 20], "pass"),
        ([10, 2, 20], "pass"),
        ([20, 2, 20], "fail"),  # written, but to another element
        ([99, 2, 20], "fail"),
        ([40, 2, 20], "fail"),  # the sum of the writers
        ([1, 2, 20], "fail"),  # the old value
        ([30, 10, 20], "fail"),  # where nobody writes
        ([np.nextafter(np.float32(10), 11), 2, 20], "fail"),
    ],
)
def test_one_of_the_writers_wins(out, wanted):
    assert outcome_of(on_a_line("scatter", "float32", [1, 2, 3], [0, 2, 0], [10, 20, 30]), out) == wanted


def test_exactly_the_results_of_some_order_of_writes_pass():
    chance = np.random.default_rng(0)
    for _ in range(8):
        base, targets, values = (chance.integers(high, size=size) for high, size in ((4, 3), (3, 4), (4, 4)))
        legal = set()
        for order in itertools.permutations(range(4)):
            result = base.copy()
            for at in order:
                result[targets[at]] = values[at]
            legal.add(tuple(result))
        for candidate in itertools.product(range(4), repeat=3):
            nearest = tuple(overwritten(base, targets, values, Tensor(INT64, np.array(candidate))))
            assert nearest in legal
            assert (nearest == candidate) == (candidate in legal)


@pytest.mark.parametrize(
    ("dtype", "values", "actual"), [(FLOAT32, [0.0, 5], -0.0), (COMPLEX128, [1 + 2j, 3 + 4j], 1 + 4j)]
)
def test_writers_are_matched_by_all_their_bits(dtype, values, actual):
    base, values, actual = (np.array(each, dtype.storage) for each in ([9], values, [actual]))
    assert overwritten(base, np.zeros(2, np.int64), values, Tensor(dtype, actual)).tobytes() == values[1:].tobytes()


@pytest.mark.parametrize(("reduce", "right", "one_lost"), [(1, 9, 7), (2, 24, 12)])
def test_a_reduction_has_no_winner(reduce, right, one_lost):
    case = on_a_line("scatter", "float16", [4, 1], [0, 0], [2, 3], reduce=reduce)
    assert [outcome_of(case, [first, 1]) for first in (right, one_lost, 2, 3)] == ["pass", "fail", "fail", "fail"]


def test_a_product_that_overflows_in_some_order_is_not_judged():
    case = on_a_line("scatter", "float32", [1e30, 1], [0, 0], [1e-30, 1e30], soc=A2, reduce=2)
    assert [outcome_of(case, out) for out in ([1e30, 1], [np.inf, 1], [1e30, 2])] == ["pass", "pass", "fail"]


def atomically(self, index, src):
    """Backwards, and rounded to the dtype at each step."""
    sums = self.wide().copy()
    for at, term in zip(index.data[::-1], src.wide()[::-1], strict=True):
        sums[at] = self.dtype.nearest(np.array([sums[at] + term]))[0]
    return self.dtype.round(sums)


@pytest.mark.parametrize(
    ("dtype", "count", "there"), [("float16", 2000, "pass"), ("bfloat16", 400, "pass"), ("bfloat16", 3000, "skip")]
)
def test_a_sum_in_16_bits_fails_except_on_ascend950(dtype, count, there):
    """A sum that stalls is allowed so much that its pass would mean nothing."""
    tensors = {"self": shaped(dtype, 4), "index": shaped("int32", count), "src": shaped(dtype, count, range=[0, 1])}
    cases = [explicit("scatter_add", soc=soc, dim=0, **tensors) for soc in ("ascend950", A2)]
    assert [outcome(case, atomically) for case in cases] == [there, "fail"]


@pytest.mark.parametrize(
    ("dtype", "src_shape", "is_narrow"),
    [("float16", (3, 3, 50), True), ("float16", (3, 2, 51), False), ("bfloat16", (3, 3, 50), False)],
)
def test_float16_on_the_ai_cpu_has_a_narrow_accumulator(dtype, src_shape, is_narrow):
    tensors = {"self": shaped(dtype, 2, 2, 1), "index": shaped("int32", 2, 2, 50), "src": shaped(dtype, *src_shape)}
    scale = only_expected(explicit("scatter_add", soc=A2, dim=2, **tensors)).unrounded.scale
    assert (scale.min() > dtype_named("float16").ulp(np.ones(()))) == is_narrow


def _zeroed(tensor):
    return Tensor(tensor.dtype, np.zeros_like(tensor.data))


def _in_a_row(tensor, shape):
    return Tensor(tensor.dtype, tensor.data.reshape(-1)[: np.prod(shape)].reshape(shape))


def _first_line(index):
    return Tensor(index.dtype, np.broadcast_to(index.data[:1], index.shape))


@pytest.mark.parametrize(
    ("op", "name", "misread"),
    [
        ("gather", "base", lambda index, **_: {"index": _first_line(index)}),
        ("gather", "narrower-true", lambda self, **_: {"self": _in_a_row(self, (2, 7, 4))}),
        ("gather", "index-negative", lambda index, **_: {"index": _zeroed(index)}),
        ("index_select", "index-distinct", lambda index, **_: {"index": Tensor(index.dtype, np.sort(index.data))}),
        ("scatter", "index-distinct", lambda index, **_: {"index": _first_line(index)}),
        ("scatter", "room-in_src", lambda src, index, **_: {"src": _in_a_row(src, index.shape)}),
        ("scatter_add", "room-in_both", lambda src, index, **_: {"src": _in_a_row(src, index.shape)}),
        ("scatter_add", "dtype-float16", lambda self, **_: {"self": _zeroed(self)}),
    ],
)
def test_a_kernel_that_misreads_an_input_fails(op, name, misread):
    backend = cpu.CpuBackend(lambda case, inputs: cpu.call(case, {**inputs, **misread(**inputs)}))
    assert execute(named(op, name, A2), Setup(backend)).reason == "mismatch"


def test_a_lost_update_fails_in_each_float():
    def last_term_only(self, index, src):
        terms = np.zeros(self.shape)
        np.put_along_axis(terms, index.data, src.wide(), 1)
        return self.dtype.round(self.wide() + terms)

    cases = [named("scatter_add", name) for name in ("base", "dtype-float16", "dtype-bfloat16", "dtype-float64")]
    assert {outcome(case, last_term_only) for case in cases} == {"fail"}
