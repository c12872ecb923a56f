"""GroupNorm: normalize each group of channels of each sample, then apply `gamma` and `beta` by channel."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Shape, Tensor, TensorSpec, socs

from . import _groups, _statistics

_CHANNELS_FIRST = ("ND", "NC", "NCL", "NCHW", "NCDHW")


def _read_silu(num_groups: int, eps: float = 1e-5, activate_silu: bool = True) -> Arguments:
    if activate_silu:
        raise declare.NotCoveredError("aclnnGroupNorm has no activation")
    return {"group": num_groups, "eps": eps}


def _write_silu(
    self: TensorSpec, gamma: TensorSpec | None, beta: TensorSpec | None, group: int, eps: float
) -> Arguments:
    if not (self.size and gamma and beta):
        raise declare.NotCoveredError("the API gives its kernel data, gamma and beta")
    return {"num_groups": group, "eps": eps, "activate_silu": False}


_INPUTS = {"x": "self", "gamma": "gamma", "beta": "beta"}
_V2 = declare.NameMap(
    "group_norm_v2",
    _INPUTS,
    {"num_groups": "group", "eps": "eps"},
    required=["num_groups"],
    ignored={"data_format": None, "is_training": None},
    not_exported={"the API does not call group_norm_v2": lambda: True},
    node=None,
)
_NODE = declare.Node(
    ["y", "mean", "rstd"], {soc: each for soc, each in _groups.DTYPES.items() if soc != socs.ASCEND910}
)
_STATISTIC = declare.tensor(lambda self, group: _groups.per_group(self, group), like="self", needs=["group_divides"])


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnGroupNorm(aclTensor *self, aclTensor *gamma, aclTensor *beta, int64_t N, int64_t C, int64_t HxW, "
        "int64_t group, double eps, aclTensor *out, aclTensor *meanOut, aclTensor *rstdOut)",
        _groups.lengths_of("self"),
    ),
    graph=[
        declare.Kernel("group_norm_silu", _INPUTS, _read_silu, _write_silu, node=_NODE, serves=_groups.is_plain_row),
        _V2,
    ],
    inputs={
        "self": declare.tensor(dtypes=_groups.DTYPES),
        "gamma": declare.tensor(like="self", optional=True),
        "beta": declare.tensor(like="self", optional=True),
    },
    outputs={"out": declare.like("self", format_of="self"), "mean": _STATISTIC, "rstd": _STATISTIC},
    rules=[
        *_groups.FORWARD_RULES,
        declare.format_in(["self"], _CHANNELS_FIRST),
        declare.same_format(["self", "out"]),
    ],
    accuracy="sum",
    in_torch=_groups.normalized_in_torch,
    quantities=_groups.quantities("self"),
    notes=(
        _groups.LENGTHS_NOTE,
        "On ascend950, the variance must come from two passes or from Welford's method. The kernels of the other SoCs "
        "add up squares, and may lose digits through cancellation.",
        _statistics.FOLDED_NOTE,
        "On ascend910, the API computes `rstd` in the dtype of `self`, from the variance in that dtype.",
        "With an empty `self`, `mean` is 0 and `rstd` is NaN.",
        "The kernel GroupNorm gives the variance, so its TTK rows need their own plugin. "
        "[group_norm_silu](group_norm_silu.md) has the functions and the TTK rows with the activation.",
    ),
)
def group_norm(
    self: Tensor, gamma: Tensor | None, beta: Tensor | None, mean: TensorSpec, soc: str, group: int, eps: float = 1e-5
) -> tuple[BoundedArray, ...]:
    if not self.data.size:
        return declare.bounded(self), *(declare.bounded(np.full(mean.shape, each)) for each in (0, np.nan))
    result, average, variance, root = _groups.normalized(self, gamma, beta, group, eps, soc)
    if soc == socs.ASCEND910:
        root = 1 / declare.sqrt((variance.cast(self.dtype) + declare.bounded(eps).cast(self.dtype)).cast(self.dtype))
    return result.reshape(self.shape), average.reshape(mean.shape), root.reshape(mean.shape)


@group_norm.factors
def _factors(dtype: DType, shape: Shape, affine: Literal["both", "gamma", "beta", "none"] = "both") -> Arguments:
    """`affine` says which optional tensors are passed."""
    return {name: TensorSpec(dtype, shape[1:2]) for name in ("gamma", "beta") if affine in (name, "both")}
