"""GroupNormSilu: GroupNorm, and then SiLU."""

from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _groups

DTYPES = {soc: each for soc, each in _groups.DTYPES.items() if soc != socs.ASCEND910}
_LATE = declare.unchecked_if_empty("self", otherwise=declare.EARLY_OR_LATE)
_PROTOTYPE = (
    "aclnnGroupNormSilu{}(aclTensor *self, aclTensor *gamma, aclTensor *beta, int64_t group, double eps, {}"
    "aclTensor *out, aclTensor *meanOut, aclTensor *rstdOut)"
)


@declare.rule(
    "gamma and beta both have the dtype of self, or both float32; before ascend950 a null gamma or beta counts as "
    "having the dtype of self",
    _LATE,
    needs=["dtype"],
)
def affine_dtypes(self: TensorSpec, gamma: TensorSpec | None, beta: TensorSpec | None, soc: str) -> bool:
    found = {(each or self).dtype for each in (gamma, beta) if each or soc != socs.ASCEND950}
    return found in (set(), {self.dtype}, {dtypes.FLOAT32})


@declare.rule("self has a sample and a channel", needs=["min_rank"], socs=[socs.ASCEND310P, *socs.A2_A3])
def has_channels(self: TensorSpec) -> bool:
    return 0 not in self.shape[:2]


def _statistic(self: TensorSpec, gamma: TensorSpec | None, beta: TensorSpec | None, group: int, soc: str) -> TensorSpec:
    is_wide = soc == socs.ASCEND950 and (gamma or beta or self).dtype == dtypes.FLOAT32
    return TensorSpec(dtypes.FLOAT32 if is_wide else self.dtype, _groups.per_group(self, group))


def _has_its_dtype(name: str) -> declare.Rule:
    text = f"{name} has the dtype of self; on ascend950 it has the dtype of gamma or beta, if one is given"
    return declare.same_dtype(name, f"inferred_{name}", _LATE).but(text=text, needs=[affine_dtypes])


def _read(
    x: TensorSpec,
    gamma: TensorSpec | None,
    beta: TensorSpec | None,
    mean: TensorSpec,
    rstd: TensorSpec,
    num_groups: int,
    eps: float = 1e-5,
    activate_silu: bool = True,
) -> Arguments:
    """A row may give the statistics as one axis."""
    if _groups.is_plain_row(x, gamma, beta, activate_silu):
        raise declare.NotCoveredError("that is a call of group_norm")
    statistics, flat = {"mean": mean, "rstd": rstd}, tuple(length * num_groups for length in x.shape[:1])
    inferred = {name: {"dtype": each.dtype} for name, each in statistics.items() if each.shape == flat}
    return {"group": num_groups, "eps": eps, "activate_silu": activate_silu, **inferred}


def _write(self: TensorSpec, gamma: TensorSpec | None, beta: TensorSpec | None, **given: Any) -> Arguments:
    if given["soc"] != socs.ASCEND950 and not (gamma and beta):
        raise declare.NotCoveredError("the API gives its kernel gamma and beta")
    return {"num_groups": given["group"], "eps": given["eps"], "activate_silu": given["activate_silu"]}


@declare.operator(
    aclnn=[
        declare.aclnn(_PROTOTYPE.format("", ""), given={"activate_silu": True, "v2": False}),
        declare.aclnn(_PROTOTYPE.format("V2", "bool activateSilu, "), read=lambda: {"v2": True}),
    ],
    graph=declare.Kernel(
        "group_norm_silu",
        {"x": "self", "gamma": "gamma", "beta": "beta"},
        _read,
        _write,
        node=declare.Node(["y", "mean", "rstd"], DTYPES),
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES), **dict.fromkeys(("gamma", "beta"), declare.tensor(optional=True))},
    outputs={
        "out": declare.like("self", format_of="self"),
        **dict.fromkeys(("mean", "rstd"), declare.tensor(_statistic, needs=["group_divides"])),
    },
    rules=[*_groups.FORWARD_RULES, has_channels, affine_dtypes, *map(_has_its_dtype, ("mean", "rstd"))],
    accuracy="sum",
    quantities=_groups.quantities("self"),
    notes=(
        "The norm is judged as in [group_norm](group_norm.md), and stays in float32 for the activation.",
        "`v2` chooses the second function, as does a false `activate_silu`. Formats are not checked.",
        "With an empty `self`, `rstd` is NaN. `mean` is then NaN on ascend950, and 0 on the other SoCs.",
        "A TTK kernel row without the activation goes to group_norm, unless `gamma` or `beta` is wider than `self`.",
    ),
)
def group_norm_silu(
    self: Tensor,
    gamma: Tensor | None,
    beta: Tensor | None,
    mean: TensorSpec,
    soc: str,
    group: int,
    eps: float = 1e-5,
    activate_silu: bool = True,
) -> tuple[BoundedArray, ...]:
    if not self.data.size:
        statistics = (np.nan if soc == socs.ASCEND950 else 0, np.nan)
        return declare.bounded(self), *(declare.bounded(np.full(mean.shape, each)) for each in statistics)
    y, average, _, root = _groups.normalized(self, gamma, beta, group, eps, soc)
    if activate_silu:
        divisor = 1 + declare.exp(-y)
        y = declare.either(y / divisor, y * (1 / divisor))
    return y.reshape(self.shape), average.reshape(mean.shape), root.reshape(mean.shape)


@group_norm_silu.in_torch
def _in_torch(
    self: "torch.Tensor",
    gamma: "torch.Tensor | None",
    beta: "torch.Tensor | None",
    group: int,
    eps: float,
    activate_silu: bool,
    soc: str,
) -> tuple["torch.Tensor", ...]:
    y, mean, rstd = _groups.normalized_in_torch(self, gamma, beta, group, eps)
    mean = rstd if soc == socs.ASCEND950 and not self.numel() else mean
    return torch.nn.functional.silu(y) if activate_silu else y, mean.float(), rstd.float()


@group_norm_silu.factors
def _factors(
    dtype: DType,
    shape: Shape,
    affine: Literal["both", "gamma", "beta", "none"] = "both",
    wide_affine: declare.Flag = False,
) -> Arguments:
    """`affine` says which optional tensors are passed. With `wide_affine`, they are float32."""
    spec = TensorSpec(dtypes.FLOAT32 if wide_affine else dtype, shape[1:2])
    return {name: spec for name in ("gamma", "beta") if affine in (name, "both")}
