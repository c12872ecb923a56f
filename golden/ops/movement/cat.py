"""Cat: join any number of tensors along one axis, in their common dtype."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from opgold.golden.numerics.casts import cast, has_cast
from opgold.golden.numerics.sums import MaskedResult
from opgold.golden.numerics.torch_tensors import torch_cast, torch_values
from opgold.golden.ops.movement._movement import pieces
from opgold.golden.spec import lists
from opgold.golden.spec.constraints import alike
from opgold.golden.spec.fields import Count, DTypeName, Int, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output, as_list
from opgold.golden.spec.rules import INNER_ERROR, INNER_TILING, INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import BASIC, BFLOAT16, COMPLEX64, COMPLEX128, FLOAT64, MINIFLOATS, WIDE_UNSIGNED
from opgold.golden.tensor.number_types import DType, Minifloat
from opgold.golden.tensor.promotion import can_cast, promoted
from opgold.golden.tensor.shapes import around, has_axis, with_length, with_rank_around, without_axis
from opgold.golden.tensor.tensors import PRIVATE_FORMATS, Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

_EVERYWHERE = (*BASIC, FLOAT64, COMPLEX64)
DTYPES = {
    **dict.fromkeys((ASCEND310P, ASCEND910), _EVERYWHERE),
    **dict.fromkeys(A2_A3, (*_EVERYWHERE, BFLOAT16)),
    ASCEND950: (*_EVERYWHERE, BFLOAT16, *WIDE_UNSIGNED, *MINIFLOATS),
}
Specs = tuple[TensorSpec, ...]
_T = TypeVar("_T", TensorSpec, Tensor)


def _kept(tensors: Sequence[_T]) -> list[_T]:
    """The API drops a tensor of shape [0] before it checks anything."""
    return [each for each in tensors if each.shape != (0,)]


def _common(tensors: Sequence[_T]) -> DType | None:
    first, *others = (each.dtype for each in _kept(tensors) or tensors[:1])
    common: DType | None = first
    for dtype in dict.fromkeys(others):
        common = common and promoted(common, dtype)
    return common


def _wrong_shape(tensors: Specs) -> ErrorStatus:
    """161002; 561103 if only one of tensors has elements, and unchecked if none has."""
    return (UNCHECKED, INNER_ERROR, INVALID)[min(sum(each.size > 0 for each in tensors), 2)]


@rule("the SoC supports the dtype of each further tensor", INVALID)
def others_dtype(tensors: Specs, soc: str) -> bool:
    return tensors[0].dtype not in DTYPES[soc] or {each.dtype for each in _kept(tensors)} <= set(DTYPES[soc])


@rule("the dtypes have a common one, which is not complex128", INVALID, needs=[others_dtype])
def promotion(tensors: Specs, soc: str) -> bool:
    return tensors[0].dtype not in DTYPES[soc] or _common(tensors) not in (None, COMPLEX128)


@rule("the SoC supports the dtype of out", INVALID, needs=[promotion])
def out_dtype(tensors: Specs, out: TensorSpec, soc: str) -> bool:
    return tensors[0].dtype not in DTYPES[soc] or out.dtype in DTYPES[soc] or not _kept(tensors)


@rule("out is of no lower kind than the common dtype: bool, integer, float, complex", INVALID, needs=[out_dtype])
def out_kind(tensors: Specs, out: TensorSpec) -> bool:
    return not _kept(tensors) or can_cast(_common(tensors) or out.dtype, out.dtype)


@rule("cast takes the common dtype to that of out", ErrorStatus((161002, 561103)), needs=[out_kind], socs=[ASCEND950])
def out_pair(tensors: Specs, out: TensorSpec) -> bool:
    return not any(each.size for each in tensors) or has_cast(_common(tensors) or out.dtype, out.dtype)


@rule("all tensors and out have one format, and no private one", INVALID)
def format(tensors: Specs, out: TensorSpec) -> bool:
    formats = {each.format for each in _kept(tensors)}
    return not formats or (formats == {out.format} and out.format not in PRIVATE_FORMATS)


@rule("the first tensor has rank 8 or less", INVALID)
def max_rank(tensors: Specs) -> bool:
    return all(first.rank <= 8 for first in _kept(tensors)[:1])


@rule("dim is in [-rank, rank - 1]", INVALID)
def dim_range(tensors: Specs, dim: int) -> bool:
    return all(has_axis(first.rank, dim) for first in _kept(tensors)[:1])


@rule("the tensors have one rank, and differ in length only on dim", INVALID, needs=[dim_range])
def shapes_agree(tensors: Specs, dim: int) -> bool:
    shapes = {each.shape for each in _kept(tensors)}
    return len(set(map(len, shapes))) <= 1 and len({without_axis(shape, dim) for shape in shapes}) <= 1


@rule("4-bit tensors are joined in whole bytes", INNER_TILING, needs=[shapes_agree], socs=[ASCEND950])
def whole_bytes(tensors: Specs, dim: int) -> bool:
    filled = [each for each in tensors if each.size]
    if len(filled) < 2 or any(each.dtype.bits != 4 for each in filled):
        return True
    return all(each.size // around(each.shape, dim)[0] % 2 == 0 for each in filled)


@rule("out has the inferred shape", _wrong_shape)
def out_shape(tensors: Specs, out: TensorSpec, inferred_out: TensorSpec) -> bool:
    return alike(out, inferred_out)


def infer(tensors: Specs, dim: int) -> TensorSpec:
    kept, common = _kept(tensors), _common(tensors)
    first = (kept or tensors)[0]
    shape = with_length(first.shape, dim, sum(each.shape[dim] for each in kept)) if kept else (0,)
    return TensorSpec(
        first.dtype if common in (None, COMPLEX128) else common or first.dtype, shape, format=first.format
    )


def reference(tensors: tuple[Tensor, ...], dim: int, out: TensorSpec, soc: str) -> MaskedResult:
    filled, common = [each for each in tensors if each.data.size], _common(tensors)
    assert common
    if not filled:
        return MaskedResult(np.zeros(out.shape, out.dtype.storage), np.zeros(out.shape, np.bool_))
    # On ascend950, tensors of one dtype may skip a common dtype that only an empty one brought in.
    may_skip = soc == ASCEND950 and len({each.dtype for each in filled}) == 1

    def piece(tensor: Tensor) -> MaskedResult:
        if len(filled) == 1 or common in (tensor.dtype, out.dtype):
            return cast(tensor, out.dtype, soc)
        between = cast(tensor, common, soc)
        result = cast(Tensor(common, between.elements), out.dtype, soc)
        undefined = between.undefined | result.undefined
        if may_skip:
            direct, twice = (out.dtype.widen(each.elements) for each in (cast(tensor, out.dtype, soc), result))
            undefined = undefined | ((direct != twice) & ~np.isnan(twice))
        return MaskedResult(result.elements, undefined, result.any_nan)

    parts = [
        (each.elements, each.undefined, each.undefined & False if each.any_nan is None else each.any_nan)
        for each in map(piece, filled)
    ]
    return MaskedResult(*(np.concatenate(arrays, dim).reshape(out.shape) for arrays in zip(*parts, strict=True)))


def in_torch(
    tensors: tuple["torch.Tensor", ...], dim: int, out: TensorSpec, dtypes: Mapping[str, DType]
) -> "torch.Tensor":
    import torch

    specs = [TensorSpec(dtypes[lists.member("tensors", at)], tuple(each.shape)) for at, each in enumerate(tensors)]
    filled = [(each, spec.dtype) for each, spec in zip(tensors, specs, strict=True) if spec.size]
    if not filled:
        return torch_cast(torch.zeros(out.shape), out.dtype)
    common = _common(specs) if len(filled) > 1 else out.dtype
    assert common
    if {common, *(dtype for _, dtype in filled)} == {out.dtype}:
        return torch.cat([bits for bits, _ in filled], dim).reshape(out.shape)
    joined = torch.cat([torch_cast(torch_values(bits, dtype), common) for bits, dtype in filled], dim)
    return torch_cast(joined, out.dtype).reshape(out.shape)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    others: tuple[Count, ...] = (2,),
    count: Count | None = None,
    other_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    range: Range | None = None,
) -> Arguments:
    """
    `shape` is that of the first tensor, and `others` has the length on `dim` of each further one.

    `count` repeats or cuts that list of tensors. Every second one has `other_dtype`.
    """
    shape, dim = with_rank_around(shape, dim, rank)
    kinds = (dtype, other_dtype or dtype)
    tensors = tuple(
        random_tensor(kinds[at % 2], each, range, DTYPES[ASCEND950])
        for at, each in enumerate(pieces(shape, dim, others, count))
    )
    return {"tensors": tensors, "dim": dim, "out": {"dtype": out_dtype} if out_dtype else {}}


def number_of_tensors(tensors: Specs) -> int:
    return len(tensors)


def outer_size(out: TensorSpec, dim: int) -> int:
    return around(out.shape, dim)[0]


def inner_size(out: TensorSpec, dim: int) -> int:
    return around(out.shape, dim)[2]


def _has_no_null_member(**given: Any) -> bool:
    """Upstream reads through a null member."""
    members = [given[name] for name in lists.members("tensors", given)]
    return len(members) == 1 or all(members)


def _is_checked(tensors: Specs, out: TensorSpec | None, soc: str) -> bool:
    """Dropped tensors escape the rules that every operator has. Nor does a source say what small floats cast to."""
    if (tensors[0].shape == (0,) and tensors[0].dtype not in DTYPES[soc]) or not (out or _kept(tensors)):
        return False
    dtypes = {each.dtype for each in (tensors[0], out) if each}
    return len(dtypes) == 1 or not any(isinstance(dtype, Minifloat) for dtype in dtypes)


def _read_kernel(concat_dim: int, N: int | None = None) -> Arguments:
    return {"dim": concat_dim}


def _write_kernel(tensors: Specs, dim: int, out: TensorSpec) -> Arguments:
    if any(each.dtype != out.dtype or each.rank != out.rank for each in tensors):
        raise NotCoveredError("the API casts or drops tensors before the kernel sees them")
    return {"concat_dim": dim, "N": len(tensors)}


OPERATOR = Operator(
    name="cat",
    inputs=(as_list(Input("tensors", copied=True)),),
    attributes=(Attribute("dim", Int, default=0),),
    outputs=(Output("out", infer, "exact", needs=(shapes_agree,), checks_dtype=False, checks_shape=False),),
    dtypes=DTYPES,
    rules=(
        others_dtype,
        promotion,
        out_dtype,
        out_kind,
        out_pair,
        format,
        max_rank,
        dim_range,
        shapes_agree,
        whole_bytes,
        out_shape,
    ),
    apis=(
        Api(
            "aclnnCat",
            (
                Parameter("tensors", CType.TENSOR_LIST, "tensors"),
                Parameter("dim", CType.INT64, "dim"),
                Parameter("out", CType.TENSOR, "out"),
            ),
        ),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(number_of_tensors, outer_size, inner_size),
    well_defined=(_has_no_null_member, _is_checked),
    kernels=(Kernel("concat_d", {"x": "tensors"}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "The result is compared bit for bit. A tensor of another dtype is converted as by cast, first to the common "
        "dtype and then to that of out; if it is the only one with elements, straight to that of out.",
        "A tensor of shape [0] is dropped before any check. Unlike in torch, its dtype does not count. The rule "
        "`dtype` still holds the first tensor to the table.",
        "Other empty tensors count for the common dtype. On ascend950 the rest may skip it if they have one dtype, so "
        "elements for which that matters are undefined.",
        "Unlike torch, it takes no complex128, and uint16, uint32, uint64 and small floats join only their own dtype.",
        "A float cannot go to an integer out. That follows upstream's unit test, against its table of conversions.",
        "A null member crashes upstream's API, so no bundled or generated case has one.",
    ),
)
