"""IndexFill: along one axis, set the slices at `index` to one value."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.casts import cast
from opgold.golden.numerics.sums import MaskedResult
from opgold.golden.numerics.torch_tensors import torch_cast, torch_values
from opgold.golden.ops.indexing import _indexed
from opgold.golden.ops.indexing._indexed import as_scalar, length_of_axis
from opgold.golden.ops.indexing._indices import Pattern, index_dtype, is_in_range, positions_of
from opgold.golden.spec.calls import number_of
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Ints, Number, Rank, Shape
from opgold.golden.spec.input_specs import converted, listed
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule, unchecked_if_empty
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, BOOL, FLOAT16, FLOAT32, FLOAT64, INT32, INT64
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

DTYPES = {
    **dict.fromkeys(A2_A3, (FLOAT16, BFLOAT16, FLOAT32, BOOL, INT32, INT64)),
    ASCEND950: (*BASIC, BFLOAT16, FLOAT64),
}


def _of_a_tensor(as_list: bool) -> ErrorStatus:
    """161002; a list has no dtype to check."""
    return UNCHECKED if as_list else INVALID


def _of_complex(value: Number, as_list: bool) -> ErrorStatus:
    """161002 for a complex value beside a list; otherwise unchecked."""
    return INVALID if as_list and isinstance(value, complex) else UNCHECKED


dim_range = replace(_indexed.dim_range, status=unchecked_if_empty("self"))


@rule("each index of a list is in [-length, length - 1] of its axis", unchecked_if_empty("self"), needs=[dim_range])
def list_range(self: TensorSpec, dim: int, index: TensorSpec, as_list: bool) -> bool:
    return not as_list or is_in_range(index, length_of_axis(self, dim), negatives=True)


def _in_dtype(value: Number, dtype: DType, soc: str, *, through_float32: bool) -> MaskedResult:
    spec = as_scalar(value)
    scalar = Tensor(spec.dtype, spec.elements())
    direct = cast(scalar, dtype, soc)
    if not through_float32:
        return direct
    twice = cast(Tensor(FLOAT32, cast(scalar, FLOAT32, soc).elements), dtype, soc)
    differs = twice.elements.tobytes() != direct.elements.tobytes()
    return replace(direct, undefined=direct.undefined | twice.undefined | differs)


def reference(self: Tensor, dim: int, index: Tensor, value: Number, as_list: bool, soc: str) -> MaskedResult:
    folded = around(self.shape, dim)
    hit = np.isin(np.arange(folded[1]), positions_of(index, folded[1]))
    filled = np.broadcast_to(hit[:, None], folded).reshape(self.shape)
    element = _in_dtype(value, self.dtype, soc, through_float32=as_list and soc != ASCEND950)
    is_nan = bool(np.isnan(self.dtype.widen(element.elements)).all())
    return MaskedResult(
        np.where(filled, element.elements[0], self.data), filled & element.undefined[0], filled & is_nan
    )


def in_torch(
    self: "torch.Tensor", dim: int, index: "torch.Tensor", value: Number, dtypes: Mapping[str, DType]
) -> "torch.Tensor":
    import torch

    base = torch_values(self, dtypes["self"]).view(self.shape or (1,))
    inside = index[(index >= -base.shape[dim]) & (index < base.shape[dim])].long()
    element = torch_cast(torch.from_numpy(np.array(value)), dtypes["self"])
    return base.index_fill(dim, inside, element).view(self.shape)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    count: Count = 3,
    index: Pattern = "distinct",
    index_dtype: DTypeName = INT64,
    value: Number = 7.25,
    as_list: Flag = False,
    in_place: Flag = False,
) -> Arguments:
    """`count` is the number of indices, and `index` their pattern. `as_list` passes them as an array on the host."""
    shape, _, given = _indexed.laid_out(shape, rank, dim, count, index, index_dtype)
    return {"self": TensorSpec(dtype, shape), "value": value, "as_list": as_list, "in_place": in_place, **given}


def _list_finds_the_length(self: TensorSpec, index: TensorSpec, as_list: bool, soc: str) -> bool:
    """For a negative index, the API reads the length of an axis that a self of rank 0 lacks."""
    return not as_list or self.rank > 0 or soc == ASCEND950 or is_in_range(index, 1)


def _read_list(index: Ints | None) -> Arguments:
    return {"index": None if index is None else listed(INT64, (len(index),), index)}


def _api(*, as_list: bool, in_place: bool) -> Api:
    parameters = (
        Parameter("selfRef", CType.TENSOR, "self", ("out",)) if in_place else Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("index", CType.INT_ARRAY if as_list else CType.TENSOR, "index"),
        Parameter("value", CType.SCALAR, "value"),
        *[Parameter("out", CType.TENSOR, "out")] * (not in_place),
    )
    name = f"aclnn{'Inplace' * in_place}IndexFill{'Tensor' * as_list}"
    return Api(name, parameters, read=_read_list if as_list else None, given={"as_list": as_list, "in_place": in_place})


def _read_kernel(dim: int, value: TensorSpec) -> Arguments:
    return {"dim": dim, "value": number_of(value)}


def _write_kernel(self: TensorSpec, dim: int, index: TensorSpec, value: Number) -> Arguments:
    if 0 in (self.rank, index.rank):
        raise NotCoveredError("the API reshapes a tensor of rank 0 before the kernel sees it")
    return {"dim": dim, "value": converted(as_scalar(value), self.dtype)}


OPERATOR = Operator(
    name="index_fill",
    inputs=(Input("self", copied=True), Input("index", read_by_contract=True, fill=_indexed.any_position)),
    attributes=(
        Attribute("dim", Int, default=0),
        Attribute("value", Number, pointer=True),
        Attribute("as_list", Flag, default=False),
        Attribute("in_place", Flag, default=False),
    ),
    outputs=(Output("out", _indexed.like_self, "exact", wrong_shape=unchecked_if_empty("self")),),
    dtypes=DTYPES,
    rules=(
        replace(index_dtype(), status=_of_a_tensor),
        replace(rank_at_most(["self"]), status=unchecked_if_empty("self")),
        dim_range,
        replace(_indexed.index_rank, status=UNCHECKED),
        list_range,
        _indexed.scalar_fits("value", DTYPES, _of_complex),
    ),
    apis=tuple(_api(as_list=as_list, in_place=in_place) for as_list in (False, True) for in_place in (False, True)),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=_indexed.QUANTITIES,
    well_defined=(_list_finds_the_length,),
    kernels=(Kernel("index_fill", {"x": "self", "indices": "index", "value": None}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "The result is compared bit for bit. `value` is converted as by cast, and a NaN may come out as any NaN.",
        "aclnnIndexFill takes the indices as a tensor. With `as_list`, they go to aclnnIndexFillTensor, which despite "
        "its name takes an array on the host.",
        "Negative indices count from the end. Unlike in torch, one out of range is skipped if it is in a tensor, as "
        "the document promises. In a list it is refused.",
        "On Atlas A2 and A3, aclnnIndexFillTensor takes `value` through float32. Where that changes it, as for most "
        "integers above 2^24, the filled elements are undefined.",
        "int8, uint8, int16 and float64 for aclnnIndexFillTensor on ascend950 follow the code; its document leaves "
        "them out.",
    ),
)
