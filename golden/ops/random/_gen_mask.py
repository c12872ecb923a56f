"""What the three functions share that generate a mask for dropout."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Arguments, Array, DType, Ints, RandomResult, Shape, TensorSpec, dtypes, socs, torch

from . import _generators, _masks

DTYPES = declare.on_socs([dtypes.UINT8], without=[socs.ASCEND310B])
NAMES = {"shape": "size", "out": "mask"}
NOTES = (
    _masks.NOTE + " The padding of the mask may have any value.",
    "`mask` is the API's `out` before the call. It is filled with the less likely bit, so that any part that the "
    "kernel does not write is detected.",
)
V2_NOTES = (
    *NOTES,
    "Atlas A2 and A3 round `prob` to `prob_data_type`, and a kernel there may use either probability. The other SoCs "
    "ignore that dtype.",
    "For its kernel in a graph, see [dropout_gen_mask](dropout_gen_mask.md).",
)


def is_constant(prob: float) -> bool:
    return min(prob, 1 - prob) <= _masks.EPSILON


@declare.rule("mask has 16 bytes for each 128 elements of size, or part of them")
def mask_shape(mask: TensorSpec, size: Ints) -> bool:
    return mask.size == _masks.bytes_for(math.prod(size))


@declare.rule(
    "mask has one axis, unless it is empty or prob is 0 or 1",
    declare.INNER_ERROR,  # from ViewCopy, which gets the kernel's flat mask
    needs=["dtype", "prob_range", mask_shape],
)
def mask_rank(mask: TensorSpec, prob: float) -> bool:
    return mask.rank == 1 or not mask.size or is_constant(prob)


RULES = (declare.between("prob", 0, 1), mask_shape)
prob_data_type_range = declare.one_of(
    "prob_data_type",
    FLOATS,
    declare.unchecked_if(
        "except on Atlas A2 and A3, nor if the mask is empty or prob is 0 or 1",
        lambda mask, prob, soc: soc not in socs.A2_A3 or is_constant(prob) or not (mask and mask.size),
        declare.INNER_ERROR,
    ),
)


def size_is_a_shape(size: Ints) -> bool:
    """aclnn_dropout_gen_mask.cpp multiplies the lengths without checking their number, sign or overflow."""
    return 0 < len(size) <= 8 and min(size) >= 0 and math.prod(filter(None, size)) < 2**62


def _unlikely(mask: TensorSpec, prob: float) -> Any:
    return declare.fills.values(mask.dtype, [0xFF if prob > 0.5 else 0]) if mask.dtype == dtypes.UINT8 else None


def mask_input(table: Any = DTYPES) -> dict[str, declare.Operand]:
    return {"mask": declare.tensor(None, table, shape_only=True, fill=_unlikely)}


def mask_factors(
    dtype: declare.DTypeName, shape: Shape, rank: declare.Rank | None = None, prob: declare.Number = 0.5
) -> Arguments:
    shape = declare.with_rank(shape, rank)
    return {"mask": TensorSpec(dtype, (_masks.bytes_for(math.prod(shape)),)), "size": shape, "prob": float(prob.real)}


def seed_factors(seed: declare.Int = 0, offset: declare.Int = 0) -> Arguments:
    """`shape` is the shape of the tensor to be masked."""
    return {"seed": seed, "offset": offset}


def dtype_factor(prob_data_type: declare.DTypeName = dtypes.FLOAT32) -> Arguments:
    """`shape` is the shape of the tensor to be masked."""
    return {"prob_data_type": prob_data_type}


operator = partial(
    declare.operator,
    work=lambda size: math.prod(size),
    well_defined=[size_is_a_shape],
    working_bytes=8 * _generators.WORKING_BYTES,
)


def result(out: TensorSpec, size: Ints, prob: float, held_in: DType = dtypes.FLOAT64) -> RandomResult | Array:
    if is_constant(prob):
        return np.full(out.shape, 0xFF if prob < 0.5 else 0, np.uint8)
    bit, rounding = declare.distributions.bernoulli(1 - prob), abs(declare.scalars.held(prob, held_in) - prob)
    return RandomResult(replace(bit, resolution=bit.resolution + rounding), bits=math.prod(size), free_padding=True)


def v2_result(out: TensorSpec, size: Ints, prob: float, prob_data_type: DType, soc: str) -> RandomResult | Array:
    return result(out, size, prob, prob_data_type if soc in socs.A2_A3 else dtypes.FLOAT64)


def in_torch(mask: "torch.Tensor", out: TensorSpec, prob: float, seed: int, offset: int) -> "torch.Tensor":
    flags = torch.empty(8 * out.size, device=mask.device)
    return _masks.torch_packed(flags.bernoulli_(1 - prob, generator=_generators.source_for(mask, seed, offset)), out)
