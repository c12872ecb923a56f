"""Equal: whether two tensors have the same shape and the same values."""

import math
from dataclasses import replace

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

from . import _places, _plain

_WIDE_UNSIGNED = (dtypes.UINT16, dtypes.UINT32, dtypes.UINT64)
_DTYPES = _plain.from_310p((*_plain.COMPARABLE, *_WIDE_UNSIGNED))
_ON_THE_CORES = [each for each in _DTYPES[socs.ASCEND950] if each != dtypes.FLOAT64]


@declare.rule("self and other have a common dtype, which the SoC supports", needs=["dtype"])
def other_dtype(self: TensorSpec, other: TensorSpec, soc: str) -> bool:
    return declare.promoted(self.dtype, other.dtype) in _DTYPES[soc]


def both_dtypes_listed(self: TensorSpec, other: TensorSpec, soc: str) -> bool:
    """Two dtypes of which one is not listed in aclnnEqual.md, while the code checks only the common dtype."""
    is_listed = self.dtype in _DTYPES[soc] and other.dtype in _DTYPES[soc]
    return is_listed or declare.promoted(self.dtype, other.dtype) not in _DTYPES[soc]


def no_integer_beside_bfloat16(self: TensorSpec, other: TensorSpec) -> bool:
    """An integer with bfloat16. torch rounds the integer to bfloat16, and aclnn_equal.cpp compares in float32."""
    pair = {self.dtype, other.dtype}
    return dtypes.BFLOAT16 not in pair or not any(isinstance(each, declare.Integer) and each.bits > 8 for each in pair)


def _write_row(self: TensorSpec, other: TensorSpec) -> Arguments:
    if (self.dtype, self.shape) != (other.dtype, other.shape) or self.dtype not in _ON_THE_CORES or not self.size:
        raise declare.NotCoveredError("the API answers such a call itself, or casts first")
    return {}


@declare.operator(
    aclnn="aclnnEqual(aclTensor *self, aclTensor *other, aclTensor *out)",
    graph=declare.Kernel(
        "tensor_equal",
        {"input_x": "self", "input_y": "other"},
        write=_write_row,
        node=declare.Node("output_z", declare.on_950(*_ON_THE_CORES)),
    ),
    inputs={"self": declare.tensor(dtypes=_DTYPES), "other": declare.tensor()},
    outputs={"out": declare.tensor("1", dtypes.BOOL)},
    rules=[other_dtype, declare.rank_at_most(["self", "other"])],
    accuracy="exact",
    no_factors=["range"],
    quantities=[declare.size_of("elements", "self")],
    well_defined=[both_dtypes_listed, no_integer_beside_bfloat16],
    notes=(
        "Both tensors are cast to their common dtype. NaN equals nothing, and -0 equals 0. Shapes are not broadcast.",
    ),
)
def equal(self: Tensor, other: Tensor) -> Array:
    common = declare.promoted(self.dtype, other.dtype)
    assert common
    if isinstance(common, declare.Integer):
        return np.array([np.array_equal(self.wide(), other.wide())], dtypes.BOOL.storage)
    left, right = (declare.rounded_input(each, common).value for each in (self, other))
    return np.array([np.array_equal(left, right)], dtypes.BOOL.storage)


@equal.in_torch
def _in_torch(self: "torch.Tensor", other: "torch.Tensor") -> "torch.Tensor":
    common = torch.promote_types(self.dtype, other.dtype)
    return torch.tensor([self.to(common).equal(other.to(common))], device=self.device)


@equal.factors
def _factors(
    dtype: DType, shape: Shape, differs: _places.Place = "none", other_dtype: declare.DTypeName | None = None
) -> Arguments:
    """
    Both tensors contain ones, with zeros at the same positions. `differs` says where an element of other is the next
    value of its dtype instead: `first`, `last`, or inside for `spread`.
    """
    size, supported = math.prod(shape), _DTYPES[socs.ASCEND950]
    zeros = sorted({size * turn // 17 for turn in range(1, 17)}) if 17 <= size < 2**62 else []
    self, other = (
        TensorSpec(each, shape, fills.values(each, [1]), marks=_places.marks(each, zeros, [0]))
        if each in supported
        else TensorSpec(each, shape)
        for each in (dtype, other_dtype or dtype)
    )
    if differs != "none" and other.dtype in supported and 0 < size < 2**62:
        at, held = {"first": 0, "last": size - 1, "spread": size * 5 // 8}[differs], other.dtype
        step = 2.0**-held.fraction_bits if isinstance(held, declare.Ieee) else -1 if held == dtypes.BOOL else 1
        other = replace(
            other, marks=tuple(sorted((dict(other.marks) | dict(_places.marks(held, [at], [1 + step]))).items()))
        )
    return {"self": self, "other": other}
