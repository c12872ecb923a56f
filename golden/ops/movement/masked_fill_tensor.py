"""MaskedFill by a tensor: set the elements of `self` at which `mask` is true to the one element of `value`."""

from opgold import declare
from opgold.declare import Arguments, MaskedResult, Tensor, TensorSpec, casts, socs, torch

from . import _conversions as conversions
from . import _filling as family
from ._masks import filling_factors

DTYPES = declare.on_socs(family.MASKED_DTYPES, without=[socs.ASCEND310B, socs.ASCEND310P])


def _read(value: TensorSpec) -> Arguments:
    return {"value": value.but(shape=())} if value.size == 1 else {}


def _write(self: TensorSpec, value: TensorSpec) -> Arguments:
    if value.dtype != self.dtype:
        raise declare.NotCoveredError("the API casts value before the kernel sees it")
    return {}


@declare.operator(
    aclnn="aclnnInplaceMaskedFillTensor(aclTensor *selfRef, aclTensor *mask, aclTensor *value)",
    graph=declare.Kernel(
        "masked_fill",
        {"x": "self", "mask": "mask", "value": "value"},
        _read,
        _write,
        node=declare.Node("y", family.ON_CORE),
    ),
    inputs={
        "self": declare.tensor(dtypes=DTYPES, copied=True),
        "mask": family.MASK,
        "value": declare.tensor(copied=True),
    },
    outputs={"out": declare.like("self", format_of="self")},
    rules=[
        declare.dtype_in("value", family.MASKED_DTYPES).but(needs=["dtype"]),
        *family.MASK_RULES,
        declare.rank_in("value", [0]),
    ],
    factors=declare.by_name.merged(family.value_factors, filling_factors),
    quantities=family.QUANTITIES,
    well_defined=[family.converts_as_usual],
    in_chunks=True,
    notes=(
        conversions.NOTE,
        "The call is always in place.",
        "Upstream's golden converts bfloat16 to float32 internally, which changes the bits of a NaN. A copy keeps "
        "them.",
    ),
)
def masked_fill_tensor(self: Tensor, mask: Tensor, value: Tensor, soc: str) -> MaskedResult:
    parts = (casts.cast(each, self.dtype, soc) for each in (value, self))
    return conversions.chosen(mask, *parts)


@masked_fill_tensor.in_torch
def _in_torch(self: "torch.Tensor", mask: "torch.Tensor", value: "torch.Tensor", dtypes: Arguments) -> "torch.Tensor":
    return self.masked_fill(mask, conversions.torch_converted(value, dtypes["value"], dtypes["self"]))


def _broadcast_together(self: TensorSpec, mask: TensorSpec) -> bool:
    """A mask that broadcasts with self to a larger shape."""
    return all(
        one == other or 1 in (one, other) for one, other in zip(self.shape[::-1], mask.shape[::-1], strict=False)
    )


HISTORY = [declare.added_check("9.2.0-beta.2", "mask_shape", when=_broadcast_together)]
