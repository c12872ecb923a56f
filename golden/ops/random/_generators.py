"""What the operators that fill a tensor with random numbers share."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import DType, Ieee, Integer, Status, Tensor, TensorSpec, dtypes, fills, socs, torch

SEEDS = ("seed", "offset")
SEED_TENSORS = ("seed_tensor", "offset_tensor")
INTEGERS = (dtypes.INT8, dtypes.UINT8, dtypes.INT16, dtypes.INT32, dtypes.INT64)
WORKING_BYTES = 40
POISON_NOTE = (
    "`self` contains NaN before the call, or the largest integer, so an element that is not written is out of range."
)


def _takes_64_bits(out: TensorSpec, soc: str) -> bool:
    """random_kernel_base.h makes its key of both halves of the seed. The other generators are not published."""
    return soc == socs.ASCEND950 and out.dtype != dtypes.FLOAT64


SEEDED: Mapping[str, Any] = {"seeded_by": SEEDS, "wide_seed": _takes_64_bits}
SEEDED_BY_TENSORS: Mapping[str, Any] = {**SEEDED, "seeded_by": (*SEED_TENSORS, "offset")}


def _poison(self: TensorSpec) -> Any:
    if isinstance(self.dtype, Ieee):
        return fills.values(self.dtype, [math.nan])
    return fills.values(self.dtype, [self.dtype.bounds[1]]) if self.dtype in INTEGERS else None


def overwritten(table: Mapping[str, Sequence[DType]], **options: Any) -> declare.Operand:
    return declare.tensor(None, table, shape_only=True, fill=_poison, **options)


def seed_inputs(kinds: Sequence[DType], status: Status, *, optional: bool = False) -> dict[str, declare.Operand]:
    """Of a form whose seed is on the device. Its offset is `offset_tensor` plus `offset`."""

    def of(name: str, number: int) -> declare.Operand:
        def fill(**given: TensorSpec) -> Any:
            return fills.values(given[name].dtype, [number]) if given[name] and given[name].dtype in kinds else None

        return declare.tensor(None, kinds, wrong_dtype=status, optional=optional, fill=fill)

    return {"seed_tensor": of("seed_tensor", 2**40 + 7), "offset_tensor": of("offset_tensor", 8)}


@declare.rule("neither seed_tensor nor offset_tensor is null", declare.UNCHECKED)
def seeds_given(seed_tensor: TensorSpec | None, offset_tensor: TensorSpec | None) -> bool:
    return bool(seed_tensor and offset_tensor)


def one_number_each(status: Status) -> list[declare.Rule]:
    def of(name: str) -> declare.Rule:
        text = f"{name} has the shape [1]"
        return declare.Rule(f"{name}_shape", text, lambda **given: given[name].shape == (1,), status, uses=(name,))

    return list(map(of, SEED_TENSORS))


def seed_factors(seed_dtype: declare.DTypeName = dtypes.INT64) -> declare.Arguments:
    return dict.fromkeys(SEED_TENSORS, TensorSpec(seed_dtype, (1,)))


def arithmetic_of(self: Tensor) -> Ieee:
    """Kernels may scale and shift 16-bit numbers in their own dtype. For float64, some use float32."""
    return self.dtype if isinstance(self.dtype, Ieee) and self.dtype.bits == 16 else dtypes.FLOAT32


def can_hold(dtype: DType, *values: float) -> bool:
    """Also as the float that the API passes."""
    low, high = dtype.bounds if isinstance(dtype, Integer | Ieee) else (0, 0)
    return all(low <= value <= high and abs(value) <= dtypes.FLOAT32.bounds[1] for value in values)


def scalar(dtype: DType, number: float) -> TensorSpec:
    return TensorSpec(dtype, (1,), fills.values(dtype, [number]))


def node_inputs(self: TensorSpec, seed: int, offset: int) -> dict[str, Any]:
    """A node has no `self`, but its shape and dtype."""
    shape = declare.constant(dtypes.INT64, self.shape)
    return {
        "shape": shape,
        "seed": scalar(dtypes.INT64, seed),
        "offset": scalar(dtypes.INT64, offset),
        "dtype": self.dtype,
    }


def source_for(like: "torch.Tensor", seed: int, offset: int) -> "torch.Generator":
    """A CPU generator has no offset, and takes 32 bits of its seed."""
    return torch.Generator(like.device).manual_seed(hash((seed, offset)) % 2**32)


def blank(like: "torch.Tensor") -> "torch.Tensor":
    return like.new_empty(like.shape, dtype=torch.float64 if like.dtype == torch.float64 else torch.float32)
