"""MaskedSelect: the elements of `self` at which `mask` is true, in row-major order. The two broadcast together."""

import math

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, MaskedResult, Rule, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _conversions as conversions
from . import _masks as masks

DTYPES = declare.on_socs(
    (*dtypes.BASIC, dtypes.FLOAT64, dtypes.BFLOAT16), on_950=dtypes.WIDE_UNSIGNED, without=[socs.ASCEND310B]
)


@declare.rule("self and mask broadcast together")
def broadcast(self: TensorSpec, mask: TensorSpec) -> bool:
    return shapes.broadcast_shape(self.shape, mask.shape) is not None


def _largest_shape(self: TensorSpec, mask: TensorSpec) -> Shape:
    return (math.prod(shapes.broadcast_shape(self.shape, mask.shape) or self.shape),)


def _converts_as_usual(self: TensorSpec, out: TensorSpec) -> bool:
    """An out of a lower kind than self, or a rare pair of dtypes. aclnnMaskedSelect.md does not mention the cast."""
    return conversions.is_usual(self.dtype, out.dtype)


@declare.operator(
    aclnn="aclnnMaskedSelect(aclTensor *self, aclTensor *mask, aclTensor *out)",
    graph=declare.NameMap(
        "masked_select_v3",
        {"x": "self", "mask": "mask"},
        not_exported={
            "the API casts and broadcasts before the kernel": lambda self, mask, out: (
                (mask.dtype, mask.shape, out.dtype) != (dtypes.BOOL, self.shape, self.dtype)
            )
        },
        node=None,
    ),
    inputs={
        "self": declare.tensor(dtypes=DTYPES, copied=True),
        "mask": declare.tensor(dtypes=masks.MASK_DTYPES, fill=lambda mask: masks.half_true(mask.dtype)),
    },
    outputs={
        "out": declare.tensor(
            _largest_shape, like="self", needs=[broadcast], free_dtype=True, or_float32=True, shape_from_data=True
        )
    },
    rules=[
        declare.rank_at_most(["self", "mask"]),
        broadcast,
        Rule("out_contiguous", "out is not a view", lambda out: not out.is_view, declare.UNCHECKED),
    ],
    quantities=[declare.size_of("element_count", "out")],
    well_defined=[_converts_as_usual],
    notes=(
        conversions.NOTE,
        "`out` has space for every element, and the call reports its actual length. A wrong count fails.",
        "A mask of uint8 contains only 0 and 1, as the document requires. Upstream publishes no proto, so there is no "
        "graph node.",
    ),
)
def masked_select(self: Tensor, mask: Tensor, out: TensorSpec, soc: str) -> MaskedResult:
    chosen = np.broadcast_to(mask.data != 0, np.broadcast_shapes(self.shape, mask.shape))
    return conversions.moved(
        lambda each: np.broadcast_to(each, chosen.shape)[chosen], declare.casts.cast(self, out.dtype, soc)
    )


@masked_select.in_torch
def _in_torch(self: "torch.Tensor", mask: "torch.Tensor", out: TensorSpec, dtypes: Arguments) -> "torch.Tensor":
    return conversions.torch_converted(self, dtypes["self"], out.dtype).masked_select(mask.bool())


def _self(dtype: DType, shape: Shape, self_extent: masks.Extent = "full") -> Arguments:
    return {"self": TensorSpec(dtype, masks.thinned(shape, self_extent))}


masked_select.factors(declare.by_name.merged(_self, masks.filling_factors))
