"""Dropout through its first aclnn function, which the SoCs before ascend950 have, and which has the flag `train`."""

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, MaskedResult, RandomResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _generators, _masks

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B, socs.ASCEND310P, socs.ASCEND950])


def _draws(p: float, train: bool) -> bool:
    return train and p not in (0, 1)


def mask_is_flat(mask: TensorSpec) -> bool:
    """aclnnDropout.md requires a mask of one axis. aclnn_dropout.cpp only counts its elements."""
    return mask.rank == 1


@declare.operator(
    aclnn="aclnnDropout(aclTensor *input, double p, bool train, int64_t seed, int64_t offset, aclTensor *out, "
    "aclTensor *maskOut)",
    inputs={"input": declare.tensor(None, DTYPES)},
    outputs={
        "out": declare.like("input", or_float32=True, free_dtype=True),
        "mask": declare.tensor(
            lambda input: (_masks.bytes_for(input.size),), dtypes.UINT8, seeded_by=_generators.SEEDS, written=_draws
        ),
    },
    rules=[declare.rank_at_most(["input"]), declare.between("p", 0, 1), _masks.out_dtype(), _masks.fits("input")],
    well_defined=[_masks.out_is_documented, mask_is_flat],
    working_bytes=_generators.WORKING_BYTES,
    notes=(
        _masks.NOTE + " The padding of the mask may have any value. `out` is checked against the mask that the kernel "
        "returned.",
        "Without `train`, or with a `p` of 0 or 1, the mask is not written.",
        "The API rounds 1 - `p` to the dtype of `input`, so the bound allows that.",
        _masks.DROPPED_NOTE,
        "For its kernels in a graph, see [dropout_gen_mask](dropout_gen_mask.md) and "
        "[dropout_do_mask](dropout_do_mask.md).",
    ),
)
def dropout_v1(
    input: Tensor,
    mask: TensorSpec,
    actual_mask: Tensor | None,
    p: float = 0.5,
    train: bool = True,
    seed: int = 0,
    offset: int = 0,
) -> tuple[BoundedArray, MaskedResult | RandomResult]:
    if not _draws(p, train):
        unwritten = np.zeros(mask.shape, np.uint8)
        return _masks.dropped(input, unwritten, p if train else 0), MaskedResult(unwritten, unwritten == 0)
    bits = RandomResult(declare.distributions.bernoulli(1 - p), bits=input.data.size, free_padding=True)
    return _masks.dropped(input, (actual_mask or bits.sample(mask)).data, p), bits


@dropout_v1.in_torch
def _in_torch(
    input: "torch.Tensor", out: TensorSpec, mask: TensorSpec, p: float, train: bool, seed: int, offset: int
) -> tuple["torch.Tensor", ...]:
    is_kept = _generators.blank(input).bernoulli_(1 - p, generator=_generators.source_for(input, seed, offset))
    packed = _masks.torch_packed(is_kept, mask)
    return _masks.dropped_in_torch(input, packed, out, p if train else 0), packed
