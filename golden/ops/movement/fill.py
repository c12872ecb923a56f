"""Fill: set every element of `self` to one number."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, MaskedResult, Number, Tensor, TensorSpec, casts, dtypes, socs, torch

from . import _conversions as conversions
from . import _filling as family

_EVERYWHERE = (*dtypes.BASIC, *dtypes.WIDE)
DTYPES = {
    **dict.fromkeys((socs.ASCEND310P, socs.ASCEND910), _EVERYWHERE),
    **dict.fromkeys(socs.FROM_A2, (*_EVERYWHERE, dtypes.BFLOAT16, *dtypes.WIDE_UNSIGNED)),
}


@declare.rule("the dtype of self has a common dtype with the 64-bit type in which value is passed")
def value_promotes(self: TensorSpec, value: Number) -> bool:
    return declare.promoted(self.dtype, declare.scalars.as_passed(value).dtype) is not None


def _write(self: TensorSpec, value: Number) -> Arguments:
    return {"dims": family.dims_of(self), "value": declare.scalars.in_dtype(value, self.dtype)}


@declare.operator(
    aclnn=declare.aclnn("aclnnInplaceFillScalar(aclTensor *selfRef, aclScalar *value)", limits=(value_promotes,)),
    graph=declare.Kernel(
        "fill",
        {"dims": None, "value": None},
        write=_write,
        node=declare.Node("y", family.ON_CORE, constants=["dims"], least_rank=1, in_tables=False),
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True, shape_only=True)},
    outputs={"out": declare.like("self", format_of="self")},
    rules=[
        declare.rank_at_most(["self"]),
        declare.scalars.fits("value", "self", DTYPES, declare.UNCHECKED).unless(
            "self is complex", lambda self: isinstance(self.dtype, declare.Complex)
        ),
    ],
    defaults={"value": 7.3},
    quantities=family.QUANTITIES,
    notes=(conversions.NOTE, "The call is always in place.", family.SCALAR_NOTE),
)
def fill(self: Tensor, value: Number, soc: str) -> MaskedResult:
    return conversions.moved(
        lambda new: np.full(self.shape, new), casts.cast(conversions.scalar(value), self.dtype, soc)
    )


@fill.in_torch
def _in_torch(self: "torch.Tensor", value: Number, dtypes: Arguments) -> "torch.Tensor":
    return self.fill_(conversions.torch_scalar(value, dtypes["self"]))


HISTORY = [declare.added_dtypes("9.1.0", "self", dtypes.WIDE_UNSIGNED)]
