"""Permute: copy a tensor with its axes in another order."""

from typing import TYPE_CHECKING, Literal

from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Ints, Rank, Shape
from opgold.golden.spec.input_specs import listed
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INNER_ERROR, INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, FLOAT8S, INT32, WIDE, WIDE_UNSIGNED
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import has_axis, with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

_EVERYWHERE = (*BASIC, *WIDE_UNSIGNED, *WIDE)
Order = Literal["identity", "reversed", "first_to_last", "last_to_first", "swap_first", "swap_last", "evens_last"]


def _wrong_shape(self: TensorSpec, out: TensorSpec) -> ErrorStatus:
    """161002. With an empty self and the right rank: 561103, or unchecked if out is empty too."""
    return INVALID if self.size or out.rank != self.rank else INNER_ERROR if out.size else UNCHECKED


@rule("dims has one item for each axis", INVALID)
def dims_length(self: TensorSpec, dims: Ints) -> bool:
    return len(dims) == self.rank


@rule("each of dims is in [-rank, rank - 1]", INVALID, needs=[dims_length])
def dims_range(self: TensorSpec, dims: Ints) -> bool:
    return all(has_axis(self.rank, dim) for dim in dims)


@rule("dims names no axis twice", INVALID, needs=[dims_range])
def dims_distinct(self: TensorSpec, dims: Ints) -> bool:
    return len({dim % self.rank for dim in dims}) == self.rank


def infer(self: TensorSpec, dims: Ints) -> TensorSpec:
    return TensorSpec(self.dtype, tuple(self.shape[dim] for dim in dims), format=self.format)


def reference(self: Tensor, dims: Ints) -> Array:
    return self.data.transpose(dims).copy()


def in_torch(self: "torch.Tensor", dims: Ints) -> "torch.Tensor":
    return self.permute(dims).contiguous()


def _ordered(order: Order, rank: int) -> Ints:
    axes = tuple(range(rank))
    return {
        "identity": axes,
        "reversed": axes[::-1],
        "first_to_last": axes[1:] + axes[:1],
        "last_to_first": axes[-1:] + axes[:-1],
        "swap_first": axes[:2][::-1] + axes[2:],
        "swap_last": axes[:-2] + axes[-2:][::-1],
        "evens_last": axes[1::2] + axes[::2],
    }[order]


def build(dtype: DTypeName, shape: Shape, rank: Rank | None = None, dims: Order | Ints = "reversed") -> Arguments:
    """`dims` is a list, or the name of an order that fits any rank."""
    shape = with_rank(shape, rank)
    return {"self": TensorSpec(dtype, shape), "dims": _ordered(dims, len(shape)) if isinstance(dims, str) else dims}


def unmoved_tail(self: TensorSpec, dims: Ints) -> int:
    """The elements that stay side by side."""
    size = 1
    for axis in reversed(range(self.rank)):
        if dims[axis] % self.rank != axis:
            break
        size *= self.shape[axis]
    return size


def _read_kernel(perm: TensorSpec) -> Arguments:
    return {"dims": tuple(perm.integers())}


def _write_kernel(dims: Ints) -> Arguments:
    if not dims:
        raise NotCoveredError("a table cannot give the empty perm of rank 0")
    return {"perm": listed(INT32, (len(dims),), [dim % len(dims) for dim in dims])}


def _same_format(self: TensorSpec, out: TensorSpec) -> bool:
    """The API has no check of formats, though its last copy may refuse a pair."""
    return self.format == out.format


OPERATOR = Operator(
    name="permute",
    inputs=(Input("self", copied=True),),
    attributes=(Attribute("dims", Ints, pointer=True),),
    outputs=(Output("out", infer, "exact", needs=(dims_distinct,), wrong_shape=_wrong_shape),),
    dtypes={
        ASCEND910: _EVERYWHERE,
        **dict.fromkeys(A2_A3, (*_EVERYWHERE, BFLOAT16)),
        ASCEND950: (*_EVERYWHERE, BFLOAT16, *FLOAT8S),
    },
    rules=(rank_at_most(["self"]), dims_length, dims_range, dims_distinct),
    apis=(
        Api(
            "aclnnPermute",
            (
                Parameter("self", CType.TENSOR, "self"),
                Parameter("dims", CType.INT_ARRAY, "dims"),
                Parameter("out", CType.TENSOR, "out"),
            ),
        ),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(unmoved_tail,),
    well_defined=(_same_format,),
    kernels=(Kernel("transpose", {"x": "self", "perm": None}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "The result is a copy, not a view as in torch. It is compared bit for bit.",
        "8-bit floats are for ascend950, as documented. On the others, upstream's check lets them through, so a "
        "device may refuse them with another status than 161002.",
        "complex128 on ascend910 follows the code; the docs leave it out.",
    ),
)
