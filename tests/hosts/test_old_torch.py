"""What stands in for the dtypes and kernels that torch 2.1 lacks. A later torch runs these tests without its own."""

import numpy as np
import pytest
import torch

import opgold
from opgold.golden.numerics import torch_tensors
from opgold.golden.numerics.torch_tensors import torch_cast, torch_from_numpy, torch_ordered
from opgold.golden.tensor.dtypes import UINT16, UINT32, UINT64
from opgold.golden.traced.modes import called_or_widened
from opgold.runners.execute import Setup, execute
from opgold.runners.torch.cpu import CpuBackend
from opgold.system.errors import TorchTooOldError

UNSIGNED = (UINT16, UINT32, UINT64)


@pytest.fixture(autouse=True)
def _without_wide_unsigned(monkeypatch):
    monkeypatch.setattr(torch_tensors, "_needs_stand_in", UNSIGNED.__contains__)


def edges(dtype):
    top = 2 ** (dtype.bits - 1)
    above_a_tie = top + (top >> 24) + 1  # of float32
    return np.array([top, 1, 2 * top - 1, 0, top - 1, above_a_tie, 256], dtype.storage)


@pytest.mark.parametrize("dtype", UNSIGNED, ids=str)
def test_casts_and_order_are_those_of_numpy(dtype):
    numbers = edges(dtype)
    tensor = torch_from_numpy(numbers).reshape(1, -1).to("cpu")[0]
    for name in ("float32", "float64", "complex64", "int8", "int16", "int32", "int64", "bool"):
        assert tensor.to(getattr(torch, name)).tolist() == numbers.astype(name).tolist(), name
    for other in UNSIGNED:
        assert torch_cast(tensor, other).tolist() == numbers.astype(other.storage).tolist()
    floats = np.array([0.9, 2.0 ** (dtype.bits - 1), 1.5 * 2.0 ** (dtype.bits - 1)])
    assert torch_cast(torch.from_numpy(floats), dtype).tolist() == list(map(int, floats))
    assert torch_ordered(tensor).argsort().tolist() == numbers.argsort().tolist()


@pytest.mark.parametrize(
    "call", [torch.max, lambda x: x > 1, lambda x: torch.ones(7) * x, lambda x: torch.cat([x, torch.ones(1)])]
)
def test_what_would_read_a_sign_is_refused(call):
    with pytest.raises(TorchTooOldError, match=r"torch 2\.\d+.* has no uint16"):
        call(torch_from_numpy(edges(UINT16)))


def test_a_case_that_needs_more_is_skipped_with_the_version():
    case = opgold.load_cases(ops="bitwise_not", dtypes="uint16")[0]
    assert execute(case, Setup()).outcome == "pass"
    result = execute(case, Setup(CpuBackend(lambda case, inputs: torch_from_numpy(inputs["self"].data).max())))
    assert (result.outcome, result.reason) == ("skip", "old_torch")
    assert torch.__version__ in result.message


def test_a_missing_float16_kernel_is_computed_in_float32_also_in_place():
    def without_float16(func):
        def call(x, *rest):
            if x.dtype == torch.float16:
                raise RuntimeError("\"cumsum\" not implemented for 'Half'")
            return func(x, *rest)

        return call

    x, sums = torch.tensor([2048, 1, 1], dtype=torch.float16), [2048, 2048, 2050]
    found = called_or_widened(without_float16(torch.cumsum), (x, 0), {})
    assert (found.dtype, found.tolist(), x.tolist()) == (torch.float16, sums, [2048, 1, 1])
    assert called_or_widened(without_float16(torch.Tensor.cumsum_), (x, 0), {}) is x
    assert x.tolist() == sums


def test_check_kernel_takes_a_float16_reference_and_masks_with_numbers():
    def reference(x, packed):
        return (x @ (packed & 15).to(x.dtype)).softmax(-1)

    def kernel(x, packed, mask=15):
        return (x.float() @ (packed & mask).float()).softmax(-1).half()

    x = (torch.arange(32).view(4, 8).sin() / 16).half()
    examples = [(x, torch.arange(40, dtype=torch.int8).view(8, 5))]
    assert opgold.check_kernel(kernel, reference, examples, seconds=0.5).passed
    with pytest.raises(AssertionError):
        opgold.assert_matches(kernel(*examples[0], 7), reference, *examples[0])
