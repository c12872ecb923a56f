"""MaskedFill: set the elements of `self` at which `mask` is true to one number."""

from opgold import declare
from opgold.declare import Arguments, MaskedResult, Number, Tensor, casts, socs, torch

from . import _conversions as conversions
from . import _filling as family
from ._masks import filling_factors

DTYPES = declare.on_socs(family.MASKED_DTYPES, without=[socs.ASCEND310B])
_NODE = declare.Node("y", family.ON_CORE, constants=(), in_tables=False)


@declare.operator(
    aclnn="aclnnInplaceMaskedFillScalar(aclTensor *selfRef, aclTensor *mask, aclScalar *value)",
    graph=declare.NameMap("masked_fill", {"x": "self", "mask": "mask", "value": "value"}, node=_NODE),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True), "mask": family.MASK},
    outputs={"out": declare.like("self", format_of="self")},
    rules=[*family.MASK_RULES, declare.scalars.fits("value", "self", DTYPES, declare.UNCHECKED)],
    factors=filling_factors,
    defaults={"value": 7.3},
    quantities=family.QUANTITIES,
    in_chunks=True,
    notes=(
        conversions.NOTE,
        "The call is always in place.",
        family.SCALAR_NOTE,
        "Upstream's golden converts bfloat16 to float32 internally, which changes the bits of a NaN. A copy keeps "
        "them.",
    ),
)
def masked_fill(self: Tensor, mask: Tensor, value: Number, soc: str) -> MaskedResult:
    parts = (casts.cast(each, self.dtype, soc) for each in (conversions.scalar(value), self))
    return conversions.chosen(mask, *parts)


@masked_fill.in_torch
def _in_torch(self: "torch.Tensor", mask: "torch.Tensor", value: Number, dtypes: Arguments) -> "torch.Tensor":
    return self.masked_fill(mask, conversions.torch_scalar(value, dtypes["self"]))
