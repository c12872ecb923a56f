"""MoeGatingTopKSoftmax: the `k` largest probabilities of a softmax over the experts, with experts and positions."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, TILING, Array, BoundedArray, MaskedResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _gating

DTYPES = dict.fromkeys(socs.A2_A3, FLOATS)
_OUTPUTS = ("y", "expert_idx", "row_idx")


@declare.rule("k is from 1 to 1024, and at most the number of experts", TILING, needs=["x_rank"])
def k_range(x: TensorSpec, k: int) -> bool:
    return 1 <= k <= min(1024, x.shape[-1])


def _chosen(name: str, dtype: declare.DType | None = None) -> declare.Operand:
    def is_unchecked(x: TensorSpec, **given: TensorSpec) -> bool:
        return not x.size or given[name].shape[:-1] == x.shape[:-1]

    status = declare.unchecked_if("if only the last length is wrong, or x is empty", is_unchecked, TILING)
    like = "" if dtype else "x"
    return declare.tensor(lambda x, k: (*x.shape[:-1], k), dtype, like=like, needs=[k_range], wrong_shape=status)


@declare.rule("finished has the shape of x without its last axis", TILING, needs=["x_rank"])
def finished_shape(x: TensorSpec, finished: TensorSpec) -> bool:
    return finished.shape == x.shape[:-1]


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnMoeGatingTopKSoftmax(aclTensor *x, aclTensor *finishedOptional, int64_t k, aclTensor *yOut, "
        "aclTensor *expertIdxOut, aclTensor *rowIdxOut)",
        generated=True,
    ),
    graph="MoeGatingTopKSoftmax",
    inputs={"x": declare.tensor(None, DTYPES), "finished": declare.tensor(None, dtypes.BOOL, optional=True)},
    outputs={"y": _chosen("y"), **{name: _chosen(name, dtypes.INT32) for name in _OUTPUTS[1:]}},
    rules=[declare.rank_in("x", (2, 3), TILING), k_range, finished_shape],
    accuracy="sum",
    skips_empty=True,
    defaults={"range": (-4, 4), "k": 2},
    well_defined=[declare.contiguous_outputs(*_OUTPUTS)],
    notes=(
        "In a row that is `finished`, each expert index is the number of experts. `row_idx` is numbered in "
        "column-major order.",
        "With float16, a kernel may round the exponentials, their sum and the probabilities before it chooses the "
        "experts.",
        _gating.NOTE,
    ),
)
def moe_gating_top_k_softmax(
    x: Tensor, finished: Tensor | None, y: TensorSpec, actual_expert_idx: Tensor | None, k: int
) -> tuple[BoundedArray, MaskedResult, Array]:
    logits, experts = declare.bounded(x).reshape(-1, x.shape[-1]), x.shape[-1]
    weights = logits.softmax(1)
    if x.dtype == dtypes.FLOAT16:
        powers = declare.exp(logits - declare.bounded(logits.value.max(1, keepdims=True)))
        weights = (powers.cast(x.dtype) / powers.sum(1, keepdims=True).cast(x.dtype)).cast(x.dtype)
    scores, is_open = _gating.Scores.of(weights), np.isnan(weights.value).any(1, keepdims=True)
    best = scores.best(k)
    chosen = _gating.proposed(actual_expert_idx, best, experts)
    chosen = np.where(scores.may_give(chosen)[:, None], chosen, best)
    is_finished = finished.data.reshape(-1, 1) if finished else np.False_
    return (
        weights.moved(lambda each: np.take_along_axis(each, chosen, 1)).unspecified(is_open).reshape(y.shape),
        _gating.as_output(np.where(is_finished, experts, chosen), is_open & ~is_finished, y.shape),
        np.arange(y.size, dtype=np.int32).reshape(k, -1).T.reshape(y.shape),
    )


@moe_gating_top_k_softmax.in_torch
def _in_torch(x: "torch.Tensor", finished: "torch.Tensor | None", k: int) -> tuple["torch.Tensor", ...]:
    weights = x.float().softmax(-1)
    y, experts = (weights.half().float() if x.dtype == torch.float16 else weights).topk(k)
    experts = experts if finished is None else experts.masked_fill(finished[..., None], x.shape[-1])
    rows = torch.arange(y.numel() // k, device=x.device)
    places = rows[:, None] + len(rows) * torch.arange(k, device=x.device)
    return y, experts.int(), places.int().view(y.shape)


@moe_gating_top_k_softmax.factors
def _factors(shape: declare.Shape, finished: declare.Flag = False) -> declare.Arguments:
    return {"finished": TensorSpec(dtypes.BOOL, shape[:-1])} if finished else {}
