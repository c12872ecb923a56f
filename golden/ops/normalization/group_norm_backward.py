"""GroupNormBackward: the gradients of GroupNorm for its input, gamma and beta, from the given `mean` and `rstd`."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Flag, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _gradients, _groups, _statistics
from ._gradients import Mask

DTYPES = declare.on_socs(dtypes.FLOATS, without=socs.BEFORE_A2)
_GRADIENTS = ("grad_input", "grad_gamma", "grad_beta")
_FLAGS = ("dx_is_require", "dgamma_is_require", "dbeta_is_require")
_MOST_IN_A_GROUP, _MOST_CHANNELS = 8000, 240_000
_IF_RESIZED = declare.unchecked_if("if it has as many elements", lambda grad_out, input: grad_out.size == input.size)


@declare.rule("mean has the dtype of grad_out, or is float32 on ascend950")
def mean_dtype(grad_out: TensorSpec, mean: TensorSpec, soc: str) -> bool:
    return mean.dtype == grad_out.dtype or (mean.dtype == dtypes.FLOAT32 and soc == socs.ASCEND950)


def _size_rule(name: str, per: str) -> declare.Rule:
    def holds(grad_out: TensorSpec, group: int, **given: TensorSpec) -> bool:
        return given[name].size == (grad_out.shape[1] if per == "channel" else grad_out.shape[0] * group)

    return declare.Rule(
        f"{name}_size", f"{name} has an element for each {per}", holds, needs=["group_divides"], uses=(name,)
    )


def _too_many(soc: str) -> declare.ErrorStatus:
    """161002; on ascend950, 561103."""
    return declare.INNER_TILING if soc == socs.ASCEND950 else declare.INVALID


@declare.rule(
    "a group has at most 8,000 channels; before ascend950, all groups together have at most 240,000",
    _too_many,
    needs=["group_divides"],
)
def channel_limits(grad_out: TensorSpec, group: int, soc: str) -> bool:
    return grad_out.shape[1] <= min(_MOST_IN_A_GROUP * group, math.inf if soc == socs.ASCEND950 else _MOST_CHANNELS)


def gamma_beside_wide_statistics(grad_out: TensorSpec, mean: TensorSpec, gamma: TensorSpec | None) -> bool:
    """
    A null gamma with a wider mean, for which aclnn_group_norm_backward.cpp creates a tensor of ones in the narrow
    dtype.
    """
    return bool(gamma) or mean.dtype == grad_out.dtype


def _of_a_parameter(grad_out: TensorSpec, mean: TensorSpec, gamma: TensorSpec | None) -> TensorSpec:
    return TensorSpec(mean.dtype, gamma.shape if gamma else grad_out.shape[1:2])


def _read(
    num_groups: int,
    data_format: str = "NCHW",
    dx_is_require: bool = True,
    dgamma_is_require: bool = True,
    dbeta_is_require: bool = True,
) -> Arguments:
    """The kernel takes the channels for the second axis, whatever data_format says."""
    return {"group": num_groups, "output_mask": (dx_is_require, dgamma_is_require, dbeta_is_require)}


def _write(grad_out: TensorSpec, group: int, output_mask: Mask, **given: Any) -> Arguments:
    wanted = {"mean": (grad_out.shape[0], group), "rstd": (grad_out.shape[0], group), "gamma": grad_out.shape[1:2]}
    fits = all((each := given[name]) and (each.dtype, each.shape) == (grad_out.dtype, wanted[name]) for name in wanted)
    if not (fits and all(given[name] for name in _GRADIENTS)):
        raise declare.NotCoveredError("the API does not hand these tensors to group_norm_grad as they are")
    return {"num_groups": group, **dict(zip(_FLAGS, output_mask, strict=True))}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnGroupNormBackward(aclTensor *gradOut, aclTensor *input, aclTensor *mean, aclTensor *rstd, "
        "aclTensor *gamma, int64_t N, int64_t C, int64_t HxW, int64_t group, aclBoolArray *outputMask, "
        "aclTensor *gradInput, aclTensor *gradGammaOut, aclTensor *gradBetaOut)",
        _groups.lengths_of("grad_out"),
    ),
    graph=declare.Kernel(
        "group_norm_grad",
        {"dy": "grad_out", "mean": "mean", "rstd": "rstd", "x": "input", "gamma": "gamma"},
        _read,
        _write,
        node=declare.Node(["dx", "dgamma", "dbeta"]),
    ),
    inputs={
        "grad_out": declare.tensor(dtypes=DTYPES),
        "input": declare.like("grad_out", wrong_shape=_IF_RESIZED),
        "mean": declare.tensor(),
        "rstd": declare.tensor(like="mean"),
        "gamma": declare.tensor(like="mean", optional=True),
    },
    attributes=[_gradients.OUTPUT_MASK],
    outputs=_gradients.outputs(_GRADIENTS, [_gradients.like("grad_out", DTYPES), _of_a_parameter, _of_a_parameter]),
    rules=[
        mean_dtype,
        declare.not_empty("grad_out", declare.UNCHECKED),
        declare.rank_at_least(["grad_out"], 2, declare.UNCHECKED),
        declare.rank_at_most(["grad_out"]),
        declare.at_least("group", 1),
        _groups.group_divides("grad_out"),
        channel_limits,
        _size_rule("mean", "group of each sample"),
        _size_rule("rstd", "group of each sample"),
        _size_rule("gamma", "channel"),
        *(
            _gradients.if_asked(declare.same_dtype(name, f"inferred_{name}"), at).but(
                text=f"{name} has the inferred dtype, unless it is not asked for", needs=["dtype"]
            )
            for at, name in enumerate(_GRADIENTS)
        ),
        *_gradients.rules(_GRADIENTS, needs=["min_rank"]),
    ],
    statuses={"asked_not_null": declare.INVALID},
    null_status=declare.ErrorStatus((161001, 161002)),
    accuracy="sum",
    quantities=_groups.quantities("grad_out"),
    well_defined=[gamma_beside_wide_statistics, _gradients.asks_for_a_gradient],
    notes=(
        _statistics.GIVEN_NOTE,
        _statistics.MULTIPLIED_OUT_NOTE,
        _groups.LENGTHS_NOTE + " The API would also accept tensors of other shapes with as many elements.",
        "A null `output_mask` gives 161002, and a null input 161001.",
        "An empty input counts as invalid. The API accepts it, and before ascend950 leaves the sums unwritten.",
        "On ascend910, the API computes the gradients with other kernels, in the dtype of the input. That is not "
        "covered.",
    ),
)
def group_norm_backward(
    grad_out: Tensor, input: Tensor, mean: Tensor, rstd: Tensor, gamma: Tensor | None, group: int, output_mask: Mask
) -> tuple[BoundedArray, ...]:
    gradient, x = _groups.grouped(grad_out, group), _groups.grouped(input, group)
    average, root = (declare.bounded(each).reshape(-1, group, 1, 1) for each in (mean, rstd))
    weights = declare.bounded(gamma or np.ones(input.shape[1])).reshape(group, -1, 1)
    normalized, along_input, total = _statistics.projections(gradient, x, average, root, 3)
    scaled = gradient * weights
    # Over the group, a kernel adds up the sums of its channels, or the elements themselves.
    of_group = _statistics.projections(scaled, x, average, root, (2, 3))[1:]
    slope, constant = (
        declare.either((by_channel * weights).sum(2, keepdims=True), whole) / math.prod(x.shape[2:])
        for by_channel, whole in zip((along_input, total), of_group, strict=True)
    )
    grad_input = _statistics.without_moments(scaled, normalized, constant, slope) * root
    grad_input = _statistics.unless_overflowing(grad_input, x, average, root, root, slope)
    grad_input = _statistics.unless_overflowing(grad_input, gradient, weights, root)
    sums = (each.sum(0).reshape(gamma.shape if gamma else -1) for each in (along_input, total))
    return _gradients.masked(output_mask, grad_input.reshape(input.shape), *sums)


@group_norm_backward.in_torch
def _in_torch(
    grad_out: "torch.Tensor",
    input: "torch.Tensor",
    mean: "torch.Tensor",
    rstd: "torch.Tensor",
    gamma: "torch.Tensor | None",
    group: int,
) -> tuple["torch.Tensor", ...]:
    (batch, channels), places = input.shape[:2], math.prod(input.shape[2:])
    average, root = (each.float().reshape(batch, group, 1) for each in (mean, rstd))
    weights = root.new_ones(channels) if gamma is None else gamma.float()
    # On normalized groups, so that the cube of rstd, which torch's kernel takes, cannot overflow.
    normalized = ((input.float().reshape(batch, group, -1) - average) * root).reshape(input.shape)
    dx, *sums = torch.ops.aten.native_group_norm_backward(
        *(grad_out.float().contiguous(), normalized, root.new_zeros(batch, group), root.new_ones(batch, group)),
        *(weights.flatten(), batch, channels, places, group, [True] * 3),
    )
    return (dx.reshape(batch, group, -1) * root).reshape(input.shape), *(each.reshape(weights.shape) for each in sums)


@group_norm_backward.factors
def _factors(
    dtype: DType, shape: Shape, group: int, weighted: Flag = True, wide: Flag = False, input_range: Range = (-1, 1)
) -> Arguments:
    """
    `weighted` passes gamma. With `wide`, gamma, mean and rstd are float32. `input_range` is also the range of mean.
    """
    input, usual = declare.random_tensor(dtype, shape, input_range, dtypes.FLOATS), dtypes.FLOAT32 if wide else dtype
    return {
        "input": input,
        "mean": declare.random_tensor(usual, _groups.per_group(input, group), input_range, dtypes.FLOATS),
        "rstd": declare.random_tensor(usual, _groups.per_group(input, group), (0.5, 2), dtypes.FLOATS),
        "gamma": TensorSpec(usual, shape[1:2]) if weighted else None,
    }
