"""The bits of each integer, joined with those of a scalar."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import DType, Integer, Number, Operator, TensorSpec, socs

from ._checks import ANY_OUT
from ._scalars import scalar, with_constants
from ._values import EVERY_BIT, WHOLE, signed


def out_holds_the_scalar(other: Number, out: TensorSpec) -> bool:
    """
    A scalar that an integer out cannot represent. Its bits reach the result, and aclnnCast.md does not define that
    cast.
    """
    return not isinstance(out.dtype, Integer) or declare.scalars.can_hold(out.dtype, other)


def with_scalar(join: np.ufunc, on_950: Sequence[DType], of_node: Sequence[DType], **rest: Any) -> Operator:
    kernel = join.__name__.title().replace("_", "")
    return declare.unary(
        f"{join.__name__}_scalar",
        api=f"aclnn{kernel}Scalar",
        in_place=True,
        attributes=[scalar("other")],
        scalars=["other"],
        dtypes=declare.on_socs(WHOLE, without=[socs.ASCEND310B], on_950=on_950),
        integer=lambda self, other: join(self, other),
        in_torch=lambda self, other: getattr(signed(self), join.__name__)(signed(other)),
        statuses=ANY_OUT,
        ranges={"self": EVERY_BIT},
        in_chunks=True,
        kernels=[with_constants(kernel, of_node, "x1", x2="other")],
        well_defined=(out_holds_the_scalar,),
        notes=(
            "Before ascend950, uint16 has no common dtype with a scalar of int64 or bool, so such a call is rejected.",
        ),
        **rest,
    )
