"""The greater or the lesser of two, and a value between two limits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Array, DType, Operator, TensorSpec, dtypes, socs, torch

from . import _checks, _scalars
from ._values import KERNEL_INTEGERS, REALS, binary_node

CLAMPED = declare.on_socs([each for each in REALS if each != dtypes.BOOL], without=[socs.ASCEND310B])
OF_CLIP = (*dtypes.FLOATS, dtypes.INT32, dtypes.INT64)


def extreme(name: str, choose: np.ufunc) -> Operator:
    return declare.binary(
        name,
        api=f"aclnn{name.capitalize()}",
        dtypes=declare.on_socs(REALS, without=[socs.ASCEND310B]),
        promotion=_checks.promoted_by_rank,
        exact=True,
        reference=lambda self, other: choose(self, other),
        integer=lambda self, other: choose(self, other),
        in_torch=lambda self, other: getattr(self, name)(other),
        in_chunks=True,
        kernels=[binary_node(name.capitalize(), *KERNEL_INTEGERS, dtypes.INT64)],
        well_defined=(_checks.rank_0_is_not_narrowed,),
        notes=(
            _checks.RANK_0_NOTE,
            "A NaN in either input gives NaN.",
            "On ascend950, the function casts integers to a narrower out before it compares them. That is a known "
            "failure.",
        ),
    )


def _skips_promotion(self: TensorSpec, soc: str) -> bool:
    return soc != socs.ASCEND950 or not self.size


def _computed_in(promoted: DType, out: TensorSpec, soc: str) -> DType:
    is_float = not isinstance(out.dtype, declare.Integer)
    return out.dtype if soc != socs.ASCEND950 and is_float else promoted


def clamped(self: Array, low: Array | None, high: Array | None) -> Array:
    raised = self if low is None else np.maximum(self, low)
    return raised if high is None else np.minimum(raised, high)


@declare.rule("min or max is given", declare.NULL_POINTER)
def has_limit(min: object | None, max: object | None) -> bool:
    return min is not None or max is not None


def clip_kernel(low: str | float, high: str | float) -> declare.Kernel:
    """Each limit is a number, or the name of a scalar."""
    return _scalars.with_constants("ClipByValueV2", OF_CLIP, "x", clip_value_min=low, clip_value_max=high)


def clamping(name: str, api: str, limits: Sequence[str], **rest: Any) -> Operator:
    """Of two limits, one may be null."""

    def limited(self: Array, **given: Any) -> Array:
        return clamped(self, given.get("min"), given.get("max"))

    def in_torch(self: "torch.Tensor", **given: Any) -> "torch.Tensor":
        return self.clamp(given.get("min"), given.get("max"))

    scalars = "".join(f"aclScalar *clipValue{each.capitalize()}, " for each in limits)
    names = {f"clipValue{each.capitalize()}": each for each in limits}
    unchecked = declare.unchecked_if("before ascend950, or if self is empty", _skips_promotion)
    return declare.unary(
        name,
        api=declare.aclnn(f"{api}(aclTensor *self, {scalars}aclTensor *out)", names),
        attributes=[_scalars.scalar(each, optional=len(limits) > 1) for each in limits],
        scalars=limits,
        dtypes=CLAMPED,
        computed_in=_computed_in,
        exact=True,
        reference=limited,
        integer=limited,
        in_torch=in_torch,
        statuses={"promotion": unchecked, "can_cast": unchecked},
        ranges={"self": (-8, 8)},
        in_chunks=True,
        kernels=[clip_kernel("min" if "min" in limits else -np.inf, "max" if "max" in limits else np.inf)],
        notes=("A limit is rounded to the common dtype, and before ascend950 to the dtype of out. A NaN gives NaN.",),
        **rest,
    )
