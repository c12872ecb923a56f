"""MoeGatingTopK: choose `k` experts for each row from the best groups, by a softmax or a sigmoid plus a bias."""

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, TILING, Array, BoundedArray, MaskedResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _gating
from ._gating import Scores

DTYPES = dict.fromkeys(socs.FROM_A2, FLOATS)
SOFTMAX, SIGMOID = 0, 1
BY_BEST, BY_BEST_TWO = 0, 1
_MOST_EXPERTS = 2048


@declare.rule(
    "group_count divides the number of experts; a group has at least 1 expert, or at least 2 with group_select_mode 1",
    TILING,
    needs=["x_shape"],
)
def groups(x: TensorSpec, group_count: int, group_select_mode: int) -> bool:
    least = 2 if group_select_mode == BY_BEST_TWO else 1
    return group_count > 0 and x.shape[1] % group_count == 0 and x.shape[1] // group_count >= least


@declare.rule("k_group is from 1 to group_count", TILING, needs=[groups])
def k_group_range(k_group: int, group_count: int) -> bool:
    return 1 <= k_group <= group_count


@declare.rule("k is from 1 to the number of experts in k_group groups", TILING, needs=[k_group_range])
def k_range(x: TensorSpec, k: int, k_group: int, group_count: int) -> bool:
    return 1 <= k <= x.shape[1] // group_count * k_group


@declare.rule(
    "there are at most 2048 experts, with each group rounded up to 32; before ascend950, there is no such rounding if "
    "the groups do not affect the result",
    TILING,
    needs=[k_group_range],
)
def expert_limit(x: TensorSpec, k_group: int, group_count: int, soc: str) -> bool:
    is_plain = soc != socs.ASCEND950 and group_count in (x.shape[1], k_group)
    return (x.shape[1] if is_plain else -(-x.shape[1] // group_count // 32) * 32 * group_count) <= _MOST_EXPERTS


@declare.rule("out_flag is false", TILING, socs=[socs.ASCEND950])
def no_out_flag(out_flag: bool) -> bool:
    return not out_flag


def softmax_is_known(norm_type: int, soc: str) -> bool:
    """A softmax on ascend950, whose kernel is not published. aclnnMoeGatingTopK.md and Atlas A2 disagree."""
    return norm_type != SOFTMAX or soc != socs.ASCEND950


def _group_scores(experts: Scores, group_count: int, mode: int) -> Scores:
    """Sorting keeps each bound a bound. The sum of two is rounded once more."""
    best = (np.sort(each.reshape(len(each), group_count, -1), 2)[..., -1 - mode :].sum(2) for each in experts)
    value, least, most = best
    rounding = np.where(np.isfinite(value), np.abs(value) * 2.0**-23 * mode, 0)
    return Scores(value, least - rounding, most + rounding)


def _groups_for(chosen: Array, experts: Scores, of_groups: Scores, k_group: int) -> tuple[Array, Array]:
    """The groups that suit these experts best, as a mask of experts; and by row, whether a kernel could choose them."""
    rows, count = of_groups.value.shape
    size, is_used = experts.value.shape[1] // count, np.zeros((rows, count), np.bool_)
    np.put_along_axis(is_used, chosen // size, True, 1)
    is_possible = of_groups.most >= np.sort(of_groups.least, 1)[:, -k_group, None]
    is_sure = of_groups.least > np.sort(of_groups.most, 1)[:, -k_group - 1, None]
    rivalry = experts.least.reshape(rows, count, size).max(2)
    order = np.lexsort((rivalry, ~is_possible, ~(is_used | is_sure)), axis=1)
    is_taken = np.argsort(order, 1) < k_group
    return is_taken.repeat(size, 1), np.asarray(((is_taken & is_possible) >= (is_used | is_sure)).all(1))


def _choice(scores: Scores, actual: Tensor | None, k: int, k_group: int, group_count: int, mode: int) -> Array:
    experts = scores.value.shape[1]
    if k_group == group_count:
        best = scores.best(k)
        chosen = _gating.proposed(actual, best, experts)
        return np.where(scores.may_give(chosen)[:, None], chosen, best)
    of_groups = _group_scores(scores, group_count, mode)
    is_best = np.argsort(of_groups.best(group_count), 1) < k_group
    best = scores.among(is_best.repeat(experts // group_count, 1)).best(k)
    chosen = _gating.proposed(actual, best, experts)
    is_candidate, is_possible = _groups_for(chosen, scores, of_groups, k_group)
    return np.where((is_possible & scores.among(is_candidate).may_give(chosen))[:, None], chosen, best)


_WRONG_OUT = declare.unchecked_if("without out_flag", lambda out_flag: not out_flag, TILING)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnMoeGatingTopK(aclTensor *x, aclTensor *biasOptional, int64_t k, int64_t kGroup, int64_t groupCount, "
        "int64_t groupSelectMode, int64_t renorm, int64_t normType, bool outFlag, double routedScalingFactor, "
        "double eps, aclTensor *yOut, aclTensor *expertIdxOut, aclTensor *outOut)",
        generated=True,
    ),
    graph="MoeGatingTopK",
    inputs={
        "x": declare.tensor("rows experts", DTYPES, wrong_shape=TILING),
        "bias": declare.tensor("experts", like="x", wrong_shape=TILING, optional=True),
    },
    outputs={
        "y": declare.tensor(lambda x, k: (x.shape[0], k), like="x", needs=[k_range], wrong_shape=TILING),
        "expert_idx": declare.tensor(lambda x, k: (x.shape[0], k), dtypes.INT32, needs=[k_range], wrong_shape=TILING),
        "out": declare.like("x", dtypes.FLOAT32, wrong_shape=_WRONG_OUT, written=lambda out_flag: out_flag),
    },
    rules=[
        *(groups, k_group_range, k_range, expert_limit, no_out_flag),
        *(declare.one_of(name, (0, 1), TILING) for name in ("group_select_mode", "norm_type")),
        declare.one_of("renorm", (0,), TILING),
    ],
    accuracy="sum",
    skips_empty=True,
    defaults={"range": (-4, 4), "k": 2, "norm_type": SIGMOID, "routed_scaling_factor": 2.5, "eps": 0.125},
    well_defined=[softmax_is_known, declare.contiguous_outputs("y", "expert_idx", "out")],
    notes=(
        "`norm_type` 0 is a softmax, and 1 a sigmoid. `group_select_mode` 0 ranks a group by its best expert, and 1 "
        "by the sum of its best two. With `out_flag`, `out` contains the softmax or the sigmoid.",
        "`bias` affects which experts are chosen, but not the values in `y`. `y` is divided by its sum plus `eps` "
        "only for a sigmoid. Both facts follow the kernel, and not the formula in aclnnMoeGatingTopK.md.",
        _gating.NOTE + " With an infinite `bias`, both are unjudged too.",
    ),
)
def moe_gating_top_k(
    x: Tensor,
    bias: Tensor | None,
    actual_expert_idx: Tensor | None,
    k: int,
    k_group: int = 1,
    group_count: int = 1,
    group_select_mode: int = BY_BEST,
    renorm: int = 0,
    norm_type: int = SOFTMAX,
    out_flag: bool = False,
    routed_scaling_factor: float = 1,
    eps: float = 1e-20,
) -> tuple[BoundedArray, MaskedResult, BoundedArray]:
    logits = declare.bounded(x)
    weights = logits.softmax(1) if norm_type == SOFTMAX else 1 / (1 + declare.exp(-logits))
    biased = weights + bias if bias else weights
    chosen = _choice(Scores.of(biased), actual_expert_idx, k, k_group, group_count, group_select_mode)
    y, is_open = (
        weights.moved(lambda each: np.take_along_axis(each, chosen, 1)),
        ~np.isfinite(biased.value).all(1, keepdims=True),
    )
    y = y / (y.sum(1, keepdims=True) + eps) if norm_type == SIGMOID else y
    out = weights if out_flag else declare.bounded(np.zeros(x.shape)).unspecified()
    return (y * routed_scaling_factor).unspecified(is_open), _gating.as_output(chosen, is_open, chosen.shape), out


@moe_gating_top_k.in_torch
def _in_torch(
    x: "torch.Tensor",
    bias: "torch.Tensor | None",
    k: int,
    k_group: int,
    group_count: int,
    group_select_mode: int,
    norm_type: int,
    routed_scaling_factor: float,
    eps: float,
) -> tuple["torch.Tensor", ...]:
    weights = x.float().softmax(1) if norm_type == SOFTMAX else x.float().sigmoid()
    grouped = (weights if bias is None else weights + bias).view(len(x), group_count, -1)
    best = grouped.topk(1 + group_select_mode).values.sum(2).topk(k_group).indices
    is_out = torch.ones_like(grouped[..., 0], dtype=torch.bool).scatter(1, best, False)
    experts = grouped.masked_fill(is_out[..., None], -torch.inf).flatten(1).topk(k).indices
    y = weights.gather(1, experts)
    y = y / (y.sum(1, keepdim=True) + eps) if norm_type == SIGMOID else y
    return y * routed_scaling_factor, experts.int(), weights
