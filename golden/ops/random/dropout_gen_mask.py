"""DropoutGenMask: a random mask for a tensor of the shape `size`, whose bits are 0 with the probability `prob`."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Ints, RandomResult, Shape, TensorSpec, dtypes, socs, torch

from . import _generators, _masks

DTYPES = declare.on_socs([dtypes.UINT8], without=[socs.ASCEND310B])
_EPSILON = 2.0**-52  # within it, the API takes prob for 0 or 1


@declare.rule("mask has 16 bytes for each 128 elements of size, or part of them")
def mask_shape(mask: TensorSpec, size: Ints) -> bool:
    return mask.size == _masks.bytes_for(math.prod(size))


def size_is_a_shape(size: Ints) -> bool:
    """aclnn_dropout_gen_mask.cpp multiplies the lengths without a look at their number, sign or overflow."""
    return 0 < len(size) <= 8 and min(size) >= 0 and math.prod(filter(None, size)) < 2**62


def _unlikely(mask: TensorSpec, prob: float) -> Any:
    return declare.fills.values(mask.dtype, [0xFF if prob > 0.5 else 0]) if mask.dtype == dtypes.UINT8 else None


def _write(mask: TensorSpec, size: Ints, prob: float, seed: int, offset: int) -> Arguments:
    if mask.rank != 1 or min(prob, 1 - prob) <= _EPSILON:
        raise declare.NotCoveredError("StatelessDropOutGenMask gives a flat mask, for a prob between 0 and 1")
    numbers = {"shape": size, "seed": [seed], "seed1": [0], "offset": [0, offset]}
    constants = {name: declare.constant(dtypes.INT64, each) for name, each in numbers.items()}
    return constants | {"prob": _generators.scalar(dtypes.FLOAT32, 1 - prob)}


def _build(
    dtype: declare.DTypeName,
    shape: Shape,
    rank: declare.Rank | None = None,
    prob: declare.Number = 0.5,
    seed: declare.Int = 0,
    offset: declare.Int = 0,
) -> Arguments:
    """`shape` is that of the tensor to be masked."""
    shape = declare.with_rank(shape, rank)
    mask = TensorSpec(dtype, (_masks.bytes_for(math.prod(shape)),))
    return {"mask": mask, "size": shape, "prob": float(prob.real), "seed": seed, "offset": offset}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnDropoutGenMask(aclIntArray *shape, double prob, int64_t seed, int64_t offset, aclTensor *out)",
        {"shape": "size", "out": "mask"},
        changed=["out"],
    ),
    graph=declare.Kernel(
        "stateless_drop_out_gen_mask",
        dict.fromkeys(("shape", "prob", "seed", "seed1", "offset")),
        write=_write,
        node=declare.Node("y", declare.on_950(dtypes.UINT8), in_tables=False),
    ),
    inputs={"mask": declare.tensor(None, DTYPES, shape_only=True, fill=_unlikely)},
    outputs={"out": declare.like("mask", seeded_by=_generators.SEEDS)},
    rules=[declare.between("prob", 0, 1), mask_shape],
    build=_build,
    work=lambda size: math.prod(size),
    well_defined=[size_is_a_shape],
    working_bytes=8 * _generators.WORKING_BYTES,
    notes=(
        _masks.NOTE + " Its padding may be anything.",
        "`mask` is the API's `out` before the call. It holds the less likely bit throughout, so that a part which is "
        "left alone stands out.",
        "aclnnDropoutGenMaskV2 and its Tensor form are not declared.",
    ),
)
def dropout_gen_mask(
    out: TensorSpec, size: Ints, prob: float = 0.5, seed: int = 0, offset: int = 0
) -> RandomResult | Array:
    if min(prob, 1 - prob) <= _EPSILON:
        return np.full(out.shape, 0xFF if prob <= _EPSILON else 0, np.uint8)
    return RandomResult(declare.distributions.bernoulli(1 - prob), bits=math.prod(size), free_padding=True)


@dropout_gen_mask.in_torch
def _in_torch(mask: "torch.Tensor", out: TensorSpec, prob: float, seed: int, offset: int) -> "torch.Tensor":
    flags = torch.empty(8 * out.size, device=mask.device)
    return _masks.torch_packed(flags.bernoulli_(1 - prob, generator=_generators.source_for(mask, seed, offset)), out)
