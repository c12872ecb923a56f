"""Dropout: set each element to 0 with the probability `p`, scale the others by 1 / (1 - p), and give their mask."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Array, BoundedArray, MaskedResult, RandomResult, Tensor, TensorSpec, dtypes, torch

from . import _generators, _masks

DTYPES = declare.on_950(*FLOATS)


def _mask_shape(input: TensorSpec) -> tuple[int]:
    return (_masks.bytes_for(input.size),)


@declare.rule("noise_shape is null")
def no_noise_shape(noise_shape: TensorSpec | None) -> bool:
    return noise_shape is None


@declare.rule("offset is a multiple of 4, unless p is 0 or 1", declare.INNER_TILING)
def offset_aligned(input: TensorSpec, offset: int, p: float) -> bool:
    return offset % 4 == 0 or p in (0, 1) or not input.size


def _read(noise_shape: TensorSpec | None, p: TensorSpec, seed: TensorSpec, offset: TensorSpec) -> declare.Arguments:
    """The kernel ignores `noise_shape`, and the first word of `offset`. A profile has none of the values."""
    constants = {"p": p, "seed": seed, "offset": offset}
    known = {name: each for name, each in constants.items() if isinstance(each.fill, declare.fills.Values)}
    return {name: each.dtype.widen(each.elements())[int(name == "offset")].item() for name, each in known.items()}


def _write(input: TensorSpec, out: TensorSpec, p: float, seed: int, offset: int) -> declare.Arguments:
    if out.dtype != input.dtype:
        raise declare.NotCoveredError("DropOutV3 does not cast")
    numbers = {"p": _generators.scalar(dtypes.FLOAT64, p), "seed": _generators.scalar(dtypes.INT64, seed)}
    return numbers | {"offset": declare.constant(dtypes.INT64, [0, offset])}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnDropoutV3(aclTensor *input, aclTensor *optionalNoiseShape, double p, int64_t seed, int64_t offset, "
        "aclTensor *out, aclTensor *maskOut)",
        {"optionalNoiseShape": "noise_shape"},
    ),
    graph=declare.Kernel(
        "drop_out_v3",
        {"x": "input", "noise_shape": None, "p": None, "seed": None, "offset": None},
        _read,
        _write,
        node=declare.Node(["y", "mask"], not_sent={"aclnnDropoutV3 itself serves a p of {p}": lambda p: p in (0, 1)}),
    ),
    inputs={"input": declare.tensor(None, DTYPES), "noise_shape": declare.tensor(optional=True)},
    outputs={
        "out": declare.like("input", or_float32=True, free_dtype=True),
        "mask": declare.tensor(_mask_shape, dtypes.UINT8, seeded_by=_generators.SEEDS, wide_seed=lambda: True),
    },
    rules=[
        declare.rank_at_most(["input"]),
        declare.between("p", 0, 1),
        _masks.out_dtype(),
        _masks.fits("input"),
        no_noise_shape,
        offset_aligned,
    ],
    well_defined=[_masks.out_is_documented],
    working_bytes=_generators.WORKING_BYTES,
    notes=(
        _masks.NOTE + " The padding of the mask is 0. `out` is checked against the mask that the kernel returned.",
        _masks.DROPPED_NOTE,
        "With a `p` of 0 or 1, the mask is all ones or all zeros, though aclnnDropoutV3.md says that it is not "
        "written. With a `p` of 0, its padding is unjudged.",
        "Upstream's golden.py gives a mask without its padding, so `crosscheck` finds that the shapes differ.",
    ),
)
def dropout(
    input: Tensor, mask: TensorSpec, actual_mask: Tensor | None, p: float = 0.5, seed: int = 0, offset: int = 0
) -> tuple[BoundedArray, Array | MaskedResult | RandomResult]:
    x, count = declare.bounded(input), input.data.size
    if p == 0:
        has_padding = np.arange(mask.size).reshape(mask.shape) >= count // 8
        return x, MaskedResult(np.full(mask.shape, 0xFF, np.uint8), has_padding)
    if p == 1:
        return declare.bounded(np.zeros(x.shape)), np.zeros(mask.shape, np.uint8)
    bits = RandomResult(declare.distributions.bernoulli(1 - p), bits=count)
    return _masks.applied((actual_mask or bits.sample(mask)).data, x, (x * (1 / (1 - p))).cast(input.dtype)), bits


@dropout.in_torch
def _in_torch(
    input: "torch.Tensor", out: TensorSpec, mask: TensorSpec, p: float, seed: int, offset: int
) -> tuple["torch.Tensor", ...]:
    is_kept = _generators.blank(input).bernoulli_(1 - p, generator=_generators.source_for(input, seed, offset))
    values = (input.float() * is_kept / (1 - p) if p < 1 else is_kept).to(input.dtype)
    return declare.torch_cast(values, out.dtype), _masks.torch_packed(is_kept, mask)
