"""Copy: overwrite `self` with `src`, which is broadcast and converted."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, MaskedResult, Shape, Tensor, TensorSpec, casts, dtypes, socs, torch

from . import _conversions as conversions
from . import _masks as masks
from ._movement import STANDARD

_FLOAT8S = (*dtypes.FLOAT8S, dtypes.FLOAT8_E8M0)
DTYPES = dict.fromkeys(socs.SOCS, (*STANDARD, *_FLOAT8S))
_SIDES = ("size", "stride", "storage_offset")
_NODE = declare.Node(
    "dst",
    declare.on_950(*dtypes.BASIC, dtypes.BFLOAT16, *dtypes.WIDE_UNSIGNED, *dtypes.FLOAT8S),
    least_rank=1,
    in_tables=False,
)


@declare.rule(
    "the operator cast can convert the dtype of src to the dtype of self",
    declare.UNCHECKED,
    needs=["dtype", "src_dtype"],
)
def has_cast(self: TensorSpec, src: TensorSpec) -> bool:
    return casts.has_cast(src.dtype, self.dtype)


@declare.rule("the SoC has kernels for the dtypes: for bfloat16 from Atlas A2 on, and for 8-bit floats on ascend950")
def has_kernels(self: TensorSpec, src: TensorSpec, soc: str) -> bool:
    return {self.dtype, src.dtype} <= set(declare.on_socs(STANDARD, on_950=_FLOAT8S)[soc])


def _converts_as_usual(self: TensorSpec, src: TensorSpec) -> bool:
    """
    A src of a higher kind than self, or a rare pair of dtypes. aclnn_copy.cpp leaves these calls to the kernel of cast.
    """
    return conversions.is_usual(src.dtype, self.dtype)


def _write(self: TensorSpec, src: TensorSpec) -> Arguments:
    if (self.dtype, self.shape) != (src.dtype, src.shape):
        raise declare.NotCoveredError("the API casts and broadcasts src before the kernel sees it")
    layout = zip(_SIDES, (self.shape, declare.row_major_strides(self.shape), [0]), strict=True)
    return {
        f"{side}_{name}": declare.constant(dtypes.INT64, numbers) for name, numbers in layout for side in ("dst", "src")
    }


_PORTS = {
    "dst": "self",
    **{f"dst_{each}": None for each in _SIDES},
    "src": "src",
    **{f"src_{each}": None for each in _SIDES},
}


@declare.operator(
    aclnn=declare.aclnn("aclnnInplaceCopy(aclTensor *selfRef, aclTensor *src)", limits=(has_kernels,)),
    graph=declare.Kernel("view_copy", _PORTS, write=_write, node=_NODE),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True, shape_only=True), "src": declare.tensor(copied=True)},
    outputs={"out": declare.like("self", format_of="self")},
    rules=[
        declare.dtype_supported("src", DTYPES, or_like="self"),
        has_cast,
        declare.rank_at_most(["self", "src"]),
        masks.broadcasts_to_self("src").but(needs=["max_rank"]),
    ],
    quantities=[declare.size_of("element_count", "self")],
    well_defined=[_converts_as_usual],
    in_chunks=True,
    notes=(
        conversions.NOTE,
        "The call is always in place. With views, the call tests the kernels that every API uses to read and write "
        "views.",
        "The API has one list of dtypes for all SoCs. A call with a dtype that the SoC does not support is not sent.",
    ),
)
def copy(self: Tensor, src: Tensor, soc: str) -> MaskedResult:
    return conversions.moved(lambda each: np.broadcast_to(each, self.shape).copy(), casts.cast(src, self.dtype, soc))


@copy.in_torch
def _in_torch(self: "torch.Tensor", src: "torch.Tensor", dtypes: Arguments) -> "torch.Tensor":
    converted = conversions.torch_converted(src, dtypes["src"], dtypes["self"])
    return converted.new_empty(self.shape).copy_(converted)


@copy.factors
def _factors(
    dtype: DType, shape: Shape, src_extent: masks.Extent = "full", src_dtype: declare.DTypeName | None = None
) -> Arguments:
    """`src_extent` says which axes of `shape` src has."""
    return {"src": TensorSpec(src_dtype or dtype, masks.thinned(shape, src_extent))}
