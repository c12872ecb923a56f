import numpy as np
import pytest

from opgold.golden.compare.judge import judge
from opgold.golden.expected import Expected, generate
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.tensor.dtypes import BFLOAT16, COMPLEX64, FLOAT16, FLOAT32, INT64, dtype_named
from opgold.golden.tensor.tensors import Tensor
from tests.helpers import explicit, given, only_expected, shaped, tensor

ONE_ULP = Budget()
FLOATS = [FLOAT16, BFLOAT16, FLOAT32]


def summing(y_grad, count):
    return explicit("repeat_interleave_grad", y_grad=y_grad, repeats=given("int32", count), axis=0)


def passes(expected, values, budget=ONE_ULP):
    return judge(tensor(expected.golden.dtype, values), expected, budget).passed


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_one_wrong_element_in_a_million_fails(dtype):
    expected = only_expected(summing(shaped(dtype.name, 2000, 1000, range=[0.5, 1]), 2))
    assert judge(expected.golden, expected, ONE_ULP).passed
    actual = expected.golden.data.copy()
    actual.view(f"u{actual.itemsize}")[777, 5] += 2 if dtype.bits == 16 else 12
    verdict = judge(Tensor(dtype, actual), expected, ONE_ULP)
    assert (verdict.passed, verdict.bad, verdict.elements, verdict.worst.index) == (False, 1, 10**6, (777, 5))
    assert verdict.worst.error > verdict.worst.allowed


@pytest.mark.parametrize(("dtype", "size"), [(FLOAT16, 1e-6), (BFLOAT16, 1e-30), (FLOAT32, 1e-30), (FLOAT32, 1e-40)])
def test_a_zeroed_tail_of_small_values_fails(dtype, size):
    expected = only_expected(summing(shaped(dtype.name, 400, range=[size / 2, size]), 4))
    actual = expected.golden.data.copy()
    actual[-8:] = 0
    assert judge(Tensor(dtype, actual), expected, ONE_ULP).bad == 8
    assert judge(Tensor(dtype, actual), Expected(expected.golden), ONE_ULP).bad == 8


@pytest.mark.parametrize(("golden", "actual"), [(0x0000, 0x8000), (0x7E01, 0x7E00), (0x3C00, 0x3C01)])
def test_a_copy_must_keep_every_bit(golden, actual):
    golden, actual = (Tensor(FLOAT16, np.array([bits], np.uint16).view(np.float16)) for bits in (golden, actual))
    assert judge(golden, Expected(golden), None).passed
    assert not judge(actual, Expected(golden), None).passed


def test_no_setting_gives_a_copy_a_budget():
    expected = only_expected(explicit("pad_v2", x=given("float32", [0]), paddings=given("int32", [0, 0])))
    loose = Budget(atol=1)
    budget = expected.budget(Tolerances(dtypes={FLOAT32: loose}), "pad_v2", loose)
    verdict = judge(tensor(FLOAT32, [-0.0]), expected, budget)
    assert "actual -0 (0x80000000), expected 0 (0x00000000)" in str(verdict)
    assert not verdict.passed


def test_the_worst_element_of_a_copy_is_the_one_furthest_off():
    golden = Tensor(INT64, np.zeros(10**6, np.int64))
    actual = golden.data.copy()
    actual[[1, 500_000, 500_001, 999_999]] = [1, 2, -9, 3]
    verdict = judge(Tensor(INT64, actual), Expected(golden), None)
    assert (verdict.bad, verdict.worst.index, verdict.worst.actual) == (4, (500_001,), "-9")


def test_large_integers_are_not_compared_as_floats():
    golden = Tensor(INT64, np.array([2**62, -(2**63)]))
    verdict = judge(Tensor(INT64, golden.data + np.array([1, 0])), Expected(golden), None)
    assert (verdict.bad, verdict.errors.max_abs_error) == (1, 1)


@pytest.mark.parametrize("golden", [np.inf, -np.inf, np.nan, 65504, 0])
@pytest.mark.parametrize("actual", [np.inf, -np.inf, np.nan, 65504, 0])
def test_nan_pairs_with_nan_and_an_infinity_with_its_own_sign(golden, actual):
    same = str(golden) == str(actual)
    assert passes(Expected(tensor(FLOAT16, [golden])), [actual], Budget(rtol=0.1)) == same
    assert passes(only_expected(summing(given("float16", [golden]), 1)), [actual]) == same


@pytest.mark.parametrize(
    "actual",
    [
        tensor(FLOAT32, np.ones((3, 2))),
        tensor(FLOAT32, np.ones(6)),
        tensor(FLOAT32, [[1] * 3]),
        tensor(FLOAT16, np.ones((2, 3))),
    ],
)
def test_a_wrong_shape_or_dtype_fails(actual):
    verdict = judge(actual, Expected(tensor(FLOAT32, np.ones((2, 3)))), ONE_ULP)
    assert not verdict.passed
    assert "not float32[2, 3]" in str(verdict)


def test_an_empty_output_of_the_wrong_shape_fails():
    assert not judge(tensor(FLOAT32, np.ones((0, 2))), Expected(tensor(FLOAT32, np.ones((0, 3)))), None).passed


@pytest.mark.parametrize("name", ["float16", "bfloat16", "float32", "float64", "float8_e4m3fn", "hifloat8"])
def test_against_a_rounded_golden_only_adjacent_values_pass(name):
    dtype = dtype_named(name)
    step = dtype.ulp(np.array(1.5))
    found = [passes(Expected(tensor(dtype, [1.5])), [1.5 + steps * step]) for steps in (-2, -1, 0, 1, 2)]
    assert found == [False, True, True, True, False]


def test_each_part_of_a_complex_number_has_its_own_budget():
    def complex64(number):
        return Tensor(COMPLEX64, np.array([number], np.complex64))

    expected = Expected(complex64(1000 + 0.001j))
    assert judge(complex64(1000.00005 + 0.001j), expected, ONE_ULP).passed
    assert not judge(complex64(1000 + 0.00101j), expected, ONE_ULP).passed


def test_a_zero_count_needs_exactly_zero_whatever_the_budget():
    expected = only_expected(summing(given("float32", [1]), [0, 1]))
    assert passes(expected, [0, 1.05], Budget(atol=0.1))
    assert not passes(expected, [1e-45, 1], Budget(atol=0.1))


def sequential(terms):
    return np.cumsum(terms, axis=0, dtype=np.float32)[-1]


def pairwise(terms):
    while len(terms) > 1:
        terms = terms[0::2] + terms[1::2]
    return terms[0]


def blocked(terms):
    return sequential(sequential(terms.reshape(-1, 8, terms.shape[-1]).swapaxes(0, 1)))


def dropping_a_term(terms):
    return sequential(terms[:-1])


def narrow(terms):
    return np.cumsum(terms.astype(np.float16), axis=0)[-1]


def verdict_of(kernel, y_grad):
    data = generate(summing(y_grad, y_grad["shape"][0]))
    terms = data.inputs["y_grad"]
    return passes(data.expected["x_grad"], [kernel(terms.wide().astype(np.float32))])


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("length", [16, 1024, 32768])
@pytest.mark.parametrize("bounds", [[-1, 1], [0, 1], [0.1, 0.1], [1, 1.01]])
def test_every_correct_order_of_summation_passes(dtype, length, bounds):
    y_grad = shaped(dtype.name, length, 32, range=bounds)
    assert [verdict_of(kernel, y_grad) for kernel in (sequential, pairwise, blocked)] == [True] * 3


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("length", [16, 1024, 32768])
@pytest.mark.parametrize("kernel", [dropping_a_term, narrow])
def test_a_wrong_sum_fails(dtype, length, kernel):
    assert not verdict_of(kernel, shaped(dtype.name, length, 256 if length == 16 else 32))


@pytest.mark.parametrize("bounds", [[-1, 1], [0, 1]])
def test_a_very_long_sum_passes_in_any_order_but_not_as_zeros(bounds):
    kernels = (sequential, pairwise, lambda terms: np.zeros(terms.shape[1]))
    assert [verdict_of(kernel, shaped("float32", 2**20, 4, range=bounds)) for kernel in kernels] == [True, True, False]


def test_nearly_constant_data_gets_the_worst_case_scale():
    assert verdict_of(sequential, shaped("float32", 32768, 4, range=[1.1, 1.1001]))


def test_sorted_values_get_the_worst_case_scale():
    values = np.sort(np.random.default_rng(0).uniform(-1, 1, 4096)).tolist()
    assert verdict_of(sequential, shaped("float32", 4096, 1, values=values))


def test_where_partial_sums_could_overflow_only_reachable_results_pass():
    expected = only_expected(summing(given("float32", [3e38, 3e38, -3e38]), 3))
    found = [passes(expected, [actual]) for actual in (3e38, np.inf, -np.inf, np.nan, 1)]
    assert found == [True, True, False, False, False]
    assert judge(expected.golden, expected, ONE_ULP).unjudged == 1
    both_ways = only_expected(summing(given("float32", [3e38, 3e38, -3e38, -3e38]), 4))
    assert all(passes(both_ways, [actual]) for actual in (0, np.inf, -np.inf, np.nan))


def test_a_float16_accumulator_that_overflows_is_not_excused():
    expected = only_expected(summing(given("float16", [60000, 60000, -60000]), 3))
    assert [passes(expected, [actual]) for actual in (60000, np.inf)] == [True, False]


def test_at_the_edge_of_the_dtype_only_the_accumulators_error_decides():
    def outcomes(*terms):
        expected = only_expected(summing(given("float16", [65504, *terms]), 1 + len(terms)))
        return [passes(expected, [actual]) for actual in (65504, np.inf)]

    assert [outcomes(term, 0.001) for term in (8, 16, 24)] == [[True, False], [True, True], [False, True]]
    assert outcomes(16) == [False, True]  # an exact tie


def test_products_that_underflow_the_accumulator_may_vanish():
    tiny = given("float32", [[[[2.0**-75] * 9]]])
    assert passes(only_expected(explicit("conv2d", x=tiny, weight=tiny)), [[[[0]]]])


def test_only_hf32_cases_allow_hf32_error():
    def allows_error(cube_math_type, error):
        x, weight = shaped("float32", 1, 8, 4, 4, range=[0, 1]), shaped("float32", 4, 8, 3, 3, range=[0, 1])
        expected = only_expected(explicit("conv2d", x=x, weight=weight, cube_math_type=cube_math_type))
        return passes(expected, expected.unrounded.value * (1 + error))

    assert [allows_error(0, 2**-12), allows_error(3, 2**-12), allows_error(3, 2**-9)] == [False, True, False]


def test_the_most_specific_budget_wins():
    of_dtype, of_operator, of_case = (Budget(ulp=ulp) for ulp in (2, 3, 4))
    table = Tolerances(dtypes={FLOAT32: of_dtype}, operators={"conv2d": {FLOAT32: of_operator}})
    assert table.budget(FLOAT16, "conv2d") == ONE_ULP
    assert table.budget(FLOAT32, "pad_v2") == table.budget(COMPLEX64) == of_dtype
    assert table.budget(FLOAT32, "conv2d") == of_operator
    assert table.budget(FLOAT32, "conv2d", of_case) == of_case
    assert table.budget(INT64, "conv2d", of_case) is None
