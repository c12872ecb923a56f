"""Softmax and the norms: worked examples, right kernels that must pass, and wrong ones that core cases must catch."""

from dataclasses import dataclass
from functools import cache
from math import inf, nan

import numpy as np
import pytest
import torch

from opgold.golden.expected import generate
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16
from opgold.runners.execute import Setup, execute
from opgold.runners.torch import cpu
from tests.helpers import explicit, given, own_cases, shaped, tensor
from tests.operators.faults import caught, with_attributes, with_inputs, with_output

NORMS = ("layer_norm", "rms_norm")
OPS = ("softmax", "softmax_backward", *NORMS)
DTYPES = ("float16", "bfloat16", "float32")


def sequential(terms):
    return np.cumsum(terms, -1, np.float32)[..., -1:]


def pairwise(terms):
    return np.ascontiguousarray(terms).sum(-1, keepdims=True)


def in_lanes(terms, lanes=64):
    padded = np.concatenate([terms, np.zeros((*terms.shape[:-1], -terms.shape[-1] % lanes), np.float32)], -1)
    return padded.reshape(*terms.shape[:-1], -1, lanes)


def blocked(terms):
    return sequential(np.cumsum(in_lanes(terms), -2, np.float32)[..., -1, :])


def narrow(dtype):
    """Blocks are summed in float32, and only their total is held in 16 bits."""

    def total(terms):
        held = np.zeros((*terms.shape[:-1], 1))
        for block in np.moveaxis(in_lanes(terms), -2, 0):
            held = dtype.nearest(held + pairwise(block))
        return held.astype(np.float32)

    return total


@dataclass(frozen=True)
class Kernel:
    """Any of the four operators in plain float32."""

    total: object = pairwise
    fault: str = ""
    divides_first: bool = False

    def __call__(self, case, inputs):
        dim, axes = case.attributes.get("dim", -1), len(case.attributes.get("normalized_shape", "."))
        axes = len(inputs["gamma"].shape) if "gamma" in inputs else axes
        rows = {name: np.moveaxis(each.wide().astype(np.float32), dim, -1) for name, each in inputs.items()}
        rows = {name: each.reshape(*each.shape[:-axes], -1) for name, each in rows.items()}
        with np.errstate(all="ignore"):
            results = getattr(self, case.op)(*rows.values(), epsilon=self.epsilon_of(case))
        if self.fault == "last_unwritten":
            results[0][..., -1] = 0
        return {
            name: tensor(spec.dtype, np.moveaxis(result, -1, dim).reshape(spec.shape))
            for (name, spec), result in zip(case.outputs.items(), results, strict=True)
        }

    def epsilon_of(self, case):
        epsilon = case.attributes.get("eps", case.attributes.get("epsilon", 0))
        wrong = {"epsilon_ignored": 0, "epsilon_1e-6_for_1e-5": 1e-6 if epsilon == 1e-5 else epsilon}
        return np.float32(wrong.get(self.fault, epsilon))

    def mean(self, terms):
        share = np.float32(1 / terms.shape[-1])
        return self.total(terms * share) if self.divides_first else self.total(terms) * share

    def inverse_root(self, squares, epsilon):
        return 1 / (np.sqrt(squares) + epsilon if self.fault == "epsilon_outside" else np.sqrt(squares + epsilon))

    def softmax(self, x, epsilon):
        powers = np.exp(x if self.fault == "max_not_subtracted" else x - x.max(-1, keepdims=True))
        shares = powers / self.total(powers)
        wrong = {
            "zeros": shares * 0,
            "uniform": shares * 0 + 1 / x.shape[-1],
            "small_ones_lost": np.where(shares < 1e-6, 0, shares),
        }
        return [wrong.get(self.fault, shares)]

    def softmax_backward(self, gradient, shares, epsilon):
        return [gradient * shares - shares * self.total(gradient * shares)]

    def rms_norm(self, x, gamma, epsilon):
        rstd = self.inverse_root(self.mean(x * x), epsilon)
        scaled = (x * rstd).astype(np.float16) if self.fault == "rounds_before_gamma" else x * rstd
        return [scaled * gamma, rstd]

    def layer_norm(self, x, weight=1, bias=0, *, epsilon):
        mean, count = self.mean(x), x.shape[-1]
        variance = self.mean(x * x) - mean * mean if self.fault == "one_pass" else self.mean(np.square(x - mean))
        rstd = self.inverse_root(variance * (count / (count - 1) if self.fault == "unbiased" else 1), epsilon)
        return [(x - mean) * rstd * weight + bias, mean, rstd]


class Welford(Kernel):
    def layer_norm(self, x, weight, bias, *, epsilon):
        mean, squares = np.zeros((2, len(x), 1), np.float32)
        for count, column in enumerate(x.T[..., None], 1):
            step = column - mean
            mean += step / np.float32(count)
            squares += step * (column - mean)
        rstd = self.inverse_root(squares / x.shape[-1], epsilon)
        return [(x - mean) * rstd * weight + bias, mean, rstd]


def on_rows(op, dtype, shape, soc="ascend950", **data):
    rows, row = shaped(dtype, *shape, **data), shaped(dtype, shape[-1])
    arguments = {
        "softmax": {"self": rows},
        "softmax_backward": {"grad_output": rows, "output": shaped(dtype, *shape, range=[0, 2 / shape[-1]])},
        "rms_norm": {"x": rows, "gamma": row},
        "layer_norm": {"input": rows, "normalized_shape": [shape[-1]], "weight": row, "bias": row},
    }
    return explicit(op, soc, **arguments[op])


def outcome(case, kernel):
    result = execute(case, Setup(cpu.CpuBackend(kernel)))
    return result.reason or result.outcome


@cache
def core(op, dtype):
    """Those with ordinary data and the usual tensors, so that a fault is not caught by luck."""
    names = ("base", f"dtype-{dtype}", "range-tiny", "range-large_mean")
    cases = [case for case in own_cases(op) if case.name.rpartition(".")[2] in names]
    return [case for case in cases if case.main_input.dtype.name == dtype]


@pytest.mark.parametrize(
    ("op", "name", "wanted"),
    [
        ("softmax", "worked_example", [[0.25] * 4 + [0.5, 0, 0.5, 0]]),
        ("softmax", "scalar", [[1]]),
        ("softmax", "all_masked", [[nan] * 18]),
        ("softmax_backward", "worked_example", [[0, -1, 1, -0.5, 0, 0.5]]),
        ("softmax_backward", "scalar", [[0.75]]),
        ("softmax_backward", "one_row_of_each_kind", [[nan] * 3 + [-inf] + [nan] * 5 + [-0.25, 0.25, 0]]),
        ("rms_norm", "worked_example", [[0.5, -1, 1.5, -2, 2.5, -3, 3.5, -4, 1, 0, 0, 0, 0, -6, 0, 0], [0.5, 0.5]]),
        ("rms_norm", "zero_rows", [[0] * 64, [1000] * 4]),
        ("layer_norm", "worked_example", [[-1, 2, 7, 14, 1, -2, 7, 14], [2, 6], [0.5, 0.5]]),
        ("layer_norm", "shape-empty_rows", [[], [0] * 15, [nan] * 15]),
        ("log_softmax", "worked_example", [[0, -inf, -inf, 0, -200, -100]]),
        ("log_softmax_backward", "worked_example", [[-8, 0, 8, 1, 2, -3]]),
        ("add_rms_norm", "worked_example", [[0.5, -1, 1.5, -2, 1, 0, 0, 0], [0.5, 0.5], [1, -1, 1, -1, 2, 0, 0, 0]]),
        ("add_layer_norm", "worked_example", [[-1, 2, -3, 4, 9, 12, 7, 14], [2], [0.5], [1, 3] * 4]),
        ("rms_norm_grad", "worked_example", [[31.5] + [-0.5] * 63 + [-4, 60] + [-4] * 62, [64, 64] + [0] * 62]),
        ("layer_norm_backward", "worked_example", [[1, 0, -1, 0, -2, 2, -4, 4], [4, -2, 0, 2], [4, 2, 0, 2]]),
        ("batch_norm", "worked_example", [[-1, 12, 1, 8], [3, 3], [1.5, 3], [2, 6], [0.5, 0.5]]),
        ("batch_norm_backward", "worked_example", [[4, -3, 0, 3, -4, -3, 0, 3], [4, 0], [4, 4]]),
        ("group_norm", "worked_example", [[-1, 2, 13, 6], [2, 6], [0.5, 0.5]]),
        ("group_norm_backward", "worked_example", [[2, 0, -2, 0], [4, 0], [4, 0]]),
    ],
)
def test_worked_examples(op, name, wanted):
    [case] = (case for case in own_cases(op) if case.name == name)
    for expected, values in zip(generate(case).expected.values(), wanted, strict=True):
        np.testing.assert_array_equal(expected.golden.wide().ravel(), values)


def test_softmax_is_rounded_before_it_is_widened():
    case = explicit("softmax", self=given("float16", [0, 0, 0]), out={"dtype": "float32"})
    assert generate(case).expected["out"].golden.data.tolist() == [0.333251953125] * 3


@pytest.mark.parametrize(
    ("soc", "length", "via"), [("ascend950", 64, None), ("ascend910b", 64, FLOAT16), ("ascend910b", 63, None)]
)
def test_older_chips_mostly_round_the_statistics_of_layer_norm(soc, length, via):
    assert generate(on_rows("layer_norm", "float16", [2, length], soc)).expected["rstd"].unrounded.via == via


def test_only_ascend910_may_round_before_gamma():
    cases = [on_rows("rms_norm", "float16", [99, 99], soc) for soc in ("ascend910", "ascend950")]
    assert [outcome(case, Kernel(fault="rounds_before_gamma")) for case in cases] == ["pass", "mismatch"]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPS)
def test_right_kernels_pass(op, dtype):
    """On the long rows, terms repeat or vanish beside the sum, and a sequential one drifts."""
    kernels = [cpu.call, Kernel(sequential), Kernel(pairwise), Kernel(blocked)]
    kernels += [Kernel(sequential, divides_first=True)] if op in NORMS else []
    cases = [
        on_rows(op, dtype, [1, 65537], range=[-9, 9]),
        on_rows(op, dtype, [1, 4099], range=[999, 1001]),
        on_rows(op, dtype, [9, 37], range=[999, 1001]),
        on_rows(op, dtype, [1, 4099], range=[0.3, 0.3], at={0: 17}),
    ]
    assert [[outcome(case, kernel) for kernel in kernels] for case in cases] == [["pass"] * len(kernels)] * len(cases)


@pytest.mark.parametrize("op", OPS)
def test_a_sequential_sum_passes_on_a_longer_row_with_a_large_mean(op):
    case = on_rows(op, "float32", [1, 131073], range=[999, 1001])
    assert [outcome(case, kernel) for kernel in (cpu.call, Kernel(sequential))] == ["pass", "pass"]


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("bounds", [[-1, 1], [992, 1008]])
def test_welford_passes(dtype, bounds):
    assert outcome(on_rows("layer_norm", dtype, [4, 700], range=bounds), Welford()) == "pass"


WRONG = {
    "float16_accumulator": (OPS, Kernel(narrow(FLOAT16))),
    "bfloat16_accumulator": (OPS, Kernel(narrow(BFLOAT16))),
    "last_term_dropped": (OPS, Kernel(lambda terms: pairwise(terms[..., :-1]))),
    "last_unwritten": (OPS, Kernel(fault="last_unwritten")),
    **{each: (NORMS, Kernel(fault=each)) for each in ("epsilon_ignored", "epsilon_1e-6_for_1e-5", "epsilon_outside")},
    **{each: (["layer_norm"], Kernel(fault=each)) for each in ("unbiased", "one_pass")},
    "max_not_subtracted": (["softmax"], Kernel(fault="max_not_subtracted")),
}


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("op", OPS)
def test_the_core_tier_catches_wrong_kernels(op, dtype):
    cases = core(op, dtype)
    assert {outcome(case, Kernel()) for case in cases} == {"pass"}
    # A float16 total errs by less than an ULP of bfloat16, and no bfloat16 kernel would have one.
    kernels = {name: kernel for name, (ops, kernel) in WRONG.items() if op in ops}
    kernels.pop("float16_accumulator" if dtype == "bfloat16" else "", None)
    missed = [name for name, kernel in kernels.items() if all(outcome(case, kernel) != "mismatch" for case in cases)]
    assert missed == []


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("fault", ["zeros", "uniform", "small_ones_lost"])
def test_small_probabilities_are_judged_relatively(dtype, fault):
    assert outcome(on_rows("softmax", dtype, [1, 65537], range=[-4, 4]), Kernel(fault=fault)) == "mismatch"


def zeros(values, _):
    return values * 0


def rstd_of_x(rstd, given):
    return 1 / np.sqrt(np.square(given["x"]).mean(-1, keepdims=True))


def biased_running_var(new, given):
    return 0.75 * given["running_var"] + 0.25 * given["input"].var((0, 2, 3))


def one_pass_invstd(_, given):
    x = given["input"].astype(np.float32)
    return 1 / np.sqrt((x * x).mean((0, 2, 3)) - x.mean((0, 2, 3)) ** 2 + 1e-5)


def without_last_row(gradient, _):
    rows = gradient.reshape(-1, gradient.shape[-1]).copy()
    rows[-1] = 0
    return rows.reshape(gradient.shape)


FUSED_FAULTS = {
    "add_rms_norm/base": with_output("x", lambda _, given: given["x1"]),
    "add_rms_norm/range-tiny": with_attributes(epsilon=0),
    "add_rms_norm_cast/base": with_output("y1", lambda _, given: given["y2"] * (1 + 2**-8)),
    "add_layer_norm/biased-by_column": with_inputs(bias=zeros),
    "rms_norm_grad/base": with_inputs(rstd=rstd_of_x),
    "rms_norm_grad/shape-many_rows": with_output("dgamma", lambda sums, _: sums.astype(np.float16)),
    "layer_norm_backward/base": with_inputs(mean=zeros),
    "layer_norm_backward/shape-many_rows": with_inputs(grad_out=without_last_row),
    "batch_norm/base": with_output("new_running_var", biased_running_var),
    "batch_norm/momentum-large": with_attributes(momentum=0.125),
    "batch_norm/inference.base": with_attributes(training=True),
    "batch_norm/large_mean.base": with_output("save_invstd", one_pass_invstd),
    "batch_norm_backward/base": with_inputs(save_invstd=lambda variance, _: (variance + 1e-5) ** -0.5),
    "batch_norm_backward/inference.base": with_attributes(eps=0),
    "group_norm/base": with_inputs(gamma=lambda gamma, _: gamma[::2].repeat(2)),
    "group_norm_backward/base": with_inputs(rstd=lambda rstd, _: rstd[::-1]),
    "log_softmax/base": with_attributes(dim=2),
    "log_softmax/range-large_mean": with_output(
        "out", lambda out, given: given["self"] - np.float32(given["self"] - out)
    ),
    "log_softmax_backward/base": with_inputs(output=lambda output, _: np.exp(output)),
}


@pytest.mark.parametrize("case_id", FUSED_FAULTS)
def test_a_core_case_catches_the_fault_of_a_fused_layer(case_id):
    assert caught(case_id, FUSED_FAULTS[case_id])


def test_older_chips_save_the_variance_of_batch_norm():
    [case] = (each for each in own_cases("batch_norm", "ascend910b") if each.name == "worked_example")
    assert generate(case).expected["save_invstd"].golden.data.tolist() == [1, 1]


def test_rms_norm_grad_is_the_gradient_that_autograd_finds():
    """Its torch implementation follows the same formula, so it cannot show a slip in that."""
    x, gamma, dy = (
        torch.randn(shape, generator=torch.manual_seed(at)) for at, shape in enumerate([(3, 9), (9,), (3, 9)])
    )
    rstd = x.requires_grad_().square().mean(1, keepdim=True).rsqrt()
    wanted = torch.autograd.grad(x * rstd * gamma.requires_grad_(), [x, gamma], dy)
    tensors = {"dy": dy, "x": x, "rstd": rstd, "gamma": gamma}
    case = explicit("rms_norm_grad", **{name: given("float32", each.tolist()) for name, each in tensors.items()})
    for expected, gradient in zip(generate(case).expected.values(), wanted, strict=True):
        np.testing.assert_allclose(expected.golden.data, gradient, atol=1e-5)
