"""Bounded arrays: what a reference may write, and what then passes."""

import math

import numpy as np
import pandas as pd
import pytest
import torch

from benchmarks import derived
from opgold import declare
from opgold.declare import bounded
from opgold.golden.compare.judge import judge
from opgold.golden.expected import expected_of
from opgold.golden.numerics.bounded import layouts
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.dtypes import BFLOAT16, COMPLEX64, FLOAT16, FLOAT32, INT8
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.execute import Setup, execute
from tests.helpers import load, tensor

INF, NAN = math.inf, math.nan


def held(values, dtype=FLOAT32):
    return bounded(tensor(dtype, values))


def verdict(result, actual, dtype=FLOAT32):
    expected = expected_of(result, dtype)
    output = tensor(dtype, actual) if dtype in declare.FLOATS else Tensor(dtype, np.asarray(actual, dtype.storage))
    return judge(output, expected, expected.budget(Tolerances(), "", None))


def passing(result, candidates, dtype=FLOAT32):
    return [each for each in candidates if verdict(result, np.full(result.shape, each), dtype).passed]


FORMULAS = {
    "silu": lambda x, y: x / (1 + np.exp(-x)),
    "hypot": lambda x, y: np.sqrt(x * x + y**2),
    "log_sum_exp": lambda x, y: np.log(np.exp(x).sum(1)),
    "cancelling": lambda x, y: (x + y) * (x - y) - x * x,
    "rotation": lambda x, y: x * np.cos(y) - np.roll(x, 1, 1) * np.sin(y),
    "leaky": lambda x, y: np.where(x * y > 0.1, x, 0.01 * x),
    "clipped": lambda x, y: np.clip(np.tanh(x) * 3, -1, y.max()),
    "scan": lambda x, y: np.cumsum(x * y, 1),
    "products": lambda x, y: np.einsum("ik,jk->ij", x, y) @ x,
    "standardised": lambda x, y: (x - x.mean(0)) / np.std(x, 0),
    "normalised": lambda x, y: x / np.linalg.norm(x, axis=1, keepdims=True) + np.arctan(y).astype(np.float32),
    "contracted": lambda x, y: np.hstack([np.dot(x, y.T), np.tensordot(x, y, (1, 1)), np.outer(x[:, 0], y[0])]),
    "guarded": lambda x, y: np.where(np.isnan(x) | ~np.isfinite(y), 0, np.logaddexp(x, np.hypot(x, y))),
    "joined": lambda x, y: np.concatenate([np.expm1(x), np.pad(np.log1p(abs(y)), ((0, 0), (1, 2)))], 1),
}


@pytest.mark.parametrize("name", FORMULAS)
@pytest.mark.parametrize("seed", range(3))
def test_a_formula_passes_itself_in_float32_and_fails_when_it_is_off(name, seed):
    arrays = np.random.default_rng(seed).normal(size=(2, 40, 300)).astype(np.float32)
    result, actual = FORMULAS[name](*map(held, arrays)), FORMULAS[name](*arrays)
    assert [verdict(result, actual * factor).passed for factor in (1, 1.0001)] == [True, False]


@pytest.mark.parametrize("layer", ["sum", "product", "softmax", "layer_norm", "attention", "dynamic quantisation"])
def test_the_smallest_layers_of_the_benchmark_meet_its_targets(layer):
    verdicts = pd.concat(
        derived.verdicts_of(each) for each in derived.trials(1) if (each.layer, each.size) == (layer, 0)
    )
    assert derived.missed_targets(verdicts) == []
    assert not verdicts[(verdicts["kernel"] == "5% off") & verdicts["shows"]]["default"].any()


def test_the_benchmark_notices_a_bound_that_ignores_drift(monkeypatch):
    trial = derived.Trial(0, "sum", 2, "float32", "constant")
    assert derived.missed_targets(derived.verdicts_of(trial)) == []
    monkeypatch.setattr(layouts.AlongAxes, "drift", lambda self, factors, ulp, count, one_way: 0 * ulp)
    assert "default fails 'in order' of sum" in derived.missed_targets(derived.verdicts_of(trial))[0]


def test_a_quantised_value_next_to_a_tie_is_either_neighbour_and_nothing_else():
    def quantised(value):
        return passing(
            np.clip(np.round(held([value]) / held([0.1])), -128, 127).astype(np.int8), range(-128, 128), INT8
        )

    assert (quantised(0.25), quantised(0.26), quantised(-100)) == ([2, 3], [3], [-128])


def test_within_gives_an_interval_of_integers():
    assert passing_within(2.5, 0.01) == [2, 3]
    assert passing_within(2.4, 0.01) == [2]
    assert passing_within(5, 1.6) == [3, 4, 5, 6, 7]


def passing_within(value, error):
    return [each for each in range(10) if verdict(declare.within(np.array([value]), error), [each], INT8).passed]


def test_near_a_step_only_the_results_on_its_two_sides_pass():
    near_3 = held([0.3]) / held([0.1])
    assert passing(np.floor(near_3), [1, 2, 2.5, 3, 4, NAN]) == [2, 3]
    assert passing(np.where(near_3 > 3, 10, -10), [-10, 0, 10, 11]) == [-10, 10]
    assert passing(np.floor(near_3 + 0.5), [2, 3, 4]) == [3]


def test_either_of_two_near_maxima_is_the_argmax():
    scores = held([1, 0.3, 0.30000001]) * held([0.1, 0.7, 0.7])
    assert passing(scores.argmax(keepdims=True), range(3), INT8) == [1, 2]


def test_overflow_underflow_and_nan():
    huge = held([3e38])
    assert passing(huge * 2 / 4, [1.5e38, INF, 0, NAN]) == [1.5e38, INF]
    assert passing(np.exp(held([-100])), [math.exp(-100), 0, 1e-38]) == [math.exp(-100), 0]
    assert passing(held([INF]) * 0, [0, INF, NAN])[0] is NAN
    assert passing(held([6e4], FLOAT16) * 2, [65504, INF], FLOAT16) == [INF]


def test_a_cast_may_be_made_or_left_out_but_a_rounding_must_be_made():
    x = held([1 + 2**-10])
    assert passing(x.cast(BFLOAT16) * 3, [3, 3 + 3 * 2**-10, 3.1]) == [3, 3 + 3 * 2**-10]
    assert passing(x.rounded(BFLOAT16) * 3, [3, 3 + 3 * 2**-10]) == [3]


def test_an_unspecified_element_spoils_only_what_is_computed_from_it():
    rows = held([[1, 2], [3, 4]]).unspecified(np.array([[True, False], [False, False]])).sum(1)
    assert [verdict(rows, each).passed for each in ([NAN, 7], [3, 8])] == [True, False]
    assert verdict(rows, [3, 7]).unjudged == 1


def test_hf32_is_allowed_only_where_it_is_declared():
    a, b = np.random.default_rng(0).normal(size=(2, 30, 30)).astype(np.float32)
    short_a, short_b = ((each.view(np.uint32) + 0x1000 & 0xFFFFE000).view(np.float32) for each in (a, b))
    passed = [verdict(declare.matmul(held(a), held(b), hf32=each), short_a @ short_b).passed for each in (True, False)]
    assert passed == [True, False]


def test_complex_products():
    a, b = (np.random.default_rng(0).normal(size=(2, 20, 20, 2)) @ [1, 1j]).astype(np.complex64)
    result = bounded(Tensor(COMPLEX64, a)) @ bounded(Tensor(COMPLEX64, b))
    assert [verdict(result, each, COMPLEX64).passed for each in (a @ b, (a @ b).conj())] == [True, False]


def test_one_lost_or_doubled_term_among_millions_shows():
    terms = np.random.default_rng(0).choice([-1.0, 1.0], 2**22)
    total = terms.sum()
    assert passing(held(terms).sum(), [total - 1, total, total + 2**-8, total + 1]) == [total]


def test_a_sum_of_rounded_products_is_held_to_the_bias_gate():
    a, b = map(held, np.random.default_rng(0).normal(size=(2, 50, 3000)))
    assert [each.sum(1).result(FLOAT32).unbiased for each in (a * b, np.exp(a))] == [True, False]


def test_an_exact_sum_is_bit_for_bit_in_a_16_bit_accumulator_too():
    terms, targets = held([1] * 200 + [0] * 9000, BFLOAT16), np.zeros(9200, int)
    assert passing(declare.add_at((1,), targets, terms, accumulator=BFLOAT16), [199, 200, 201], BFLOAT16) == [200]


def test_a_mean_may_be_a_running_one_even_where_the_sum_is_exact():
    x = torch.randn(50, 64, generator=torch.Generator().manual_seed(0)).bfloat16().float()
    running = torch.zeros(50)
    for count, column in enumerate(x.T, 1):
        running += (column - running) / count
    assert [verdict(held(x).mean(1, welford=each), running).passed for each in (True, False)] == [True, False]


def test_a_negative_divisor_turns_an_overflow_round():
    mean = declare.fold(lambda terms: terms.sum(keepdims=True), held([3e38, 3e38]), divisor=-4)
    assert passing(mean, [-1.5e38, -INF, INF]) == [-1.5e38, -INF]


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (np.arccos, "np.arccos has no error bound"),
        (np.asarray, "would lose the error bound"),
        (bool, "no truth value"),
        (lambda x: np.take(x, x.argmax()), "a computed index"),
    ],
)
def test_nothing_is_guessed(attempt, message):
    with pytest.raises(TypeError, match=message):
        attempt(held([1]))


def test_runs_of_equal_terms_each_lose_one_way_in_a_fold():
    """Three runs that meet three ULPs. Their losses at one ULP may cancel, but not at their own."""
    [case] = load(
        "op: avg_pool\ncases:\n  it:\n    form: 2d\n"
        "    kernel_size: [3, 261]\n    stride: [1, 261]\n    divisor_override: 1\n"
        "    self: {dtype: float32, shape: [2000, 1, 9, 261], format: NCHW, strides: [9, 9, 1, 0], range: [-100, -1]}"
    )
    result = execute(case, Setup())
    assert (result.outcome, result.message[:8]) == ("pass", "out: all")
