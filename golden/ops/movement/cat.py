"""Cat: join any number of tensors along one axis, in their common dtype."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from opgold import declare
from opgold.declare import (
    Count,
    DType,
    DTypeName,
    MaskedResult,
    Tensor,
    TensorSpec,
    casts,
    dtypes,
    shapes,
    socs,
    torch,
)

from ._conversions import moved, through
from ._movement import Specs, joined_dtype, pieces

_USUAL = (*dtypes.BASIC, dtypes.FLOAT64, dtypes.COMPLEX64, dtypes.BFLOAT16)
DTYPES = declare.on_socs(_USUAL, on_950=(*dtypes.WIDE_UNSIGNED, *dtypes.MINIFLOATS), without=[socs.ASCEND310B])
_NO_CAST = declare.ErrorStatus((161002, 561103))
_T = TypeVar("_T", TensorSpec, Tensor)


def _kept(tensors: Sequence[_T]) -> list[_T]:
    """The API drops a tensor of shape [0] before it checks anything."""
    return [each for each in tensors if each.shape != (0,)]


def _common(tensors: Sequence[_T]) -> DType | None:
    return joined_dtype(each.dtype for each in _kept(tensors) or tensors[:1])


def _wrong_shape(tensors: Specs) -> declare.ErrorStatus:
    """161002; 561103 if only one of tensors has elements, and unchecked if none has."""
    return (declare.UNCHECKED, declare.INNER_ERROR, declare.INVALID)[min(sum(each.size > 0 for each in tensors), 2)]


@declare.rule("the SoC supports the dtype of each further tensor")
def others_dtype(tensors: Specs, soc: str) -> bool:
    return tensors[0].dtype not in DTYPES[soc] or {each.dtype for each in _kept(tensors)} <= set(DTYPES[soc])


@declare.rule("the tensors have a common dtype, which is not complex128", needs=[others_dtype])
def promotion(tensors: Specs, soc: str) -> bool:
    return tensors[0].dtype not in DTYPES[soc] or _common(tensors) not in (None, dtypes.COMPLEX128)


@declare.rule("the SoC supports the dtype of out", needs=[promotion])
def out_dtype(tensors: Specs, out: TensorSpec, soc: str) -> bool:
    return tensors[0].dtype not in DTYPES[soc] or out.dtype in DTYPES[soc] or not _kept(tensors)


@declare.rule(
    "the kind of out is not lower than the kind of the common dtype; the order is bool, integer, float, complex",
    needs=[out_dtype],
)
def out_kind(tensors: Specs, out: TensorSpec) -> bool:
    return not _kept(tensors) or declare.can_cast(_common(tensors) or out.dtype, out.dtype)


@declare.rule(
    "the operator cast can convert the common dtype to the dtype of out",
    _NO_CAST,
    needs=[out_kind],
    socs=[socs.ASCEND950],
)
def out_pair(tensors: Specs, out: TensorSpec) -> bool:
    return not any(each.size for each in tensors) or casts.has_cast(_common(tensors) or out.dtype, out.dtype)


@declare.rule("all tensors and out have the same format, which is not private")
def format(tensors: Specs, out: TensorSpec) -> bool:
    formats = {each.format for each in _kept(tensors)}
    return not formats or (formats == {out.format} and out.format not in declare.PRIVATE_FORMATS)


@declare.rule("the first tensor has rank 8 or less")
def max_rank(tensors: Specs) -> bool:
    return all(first.rank <= 8 for first in _kept(tensors)[:1])


@declare.rule("dim is in [-rank, rank - 1]")
def dim_range(tensors: Specs, dim: int) -> bool:
    return all(shapes.has_axis(first.rank, dim) for first in _kept(tensors)[:1])


@declare.rule("the tensors have the same rank, and differ in length only on dim", needs=[dim_range])
def shapes_agree(tensors: Specs, dim: int) -> bool:
    found = {each.shape for each in _kept(tensors)}
    return len(set(map(len, found))) <= 1 and len({shapes.without_axis(shape, dim) for shape in found}) <= 1


@declare.rule("4-bit tensors join in whole bytes", declare.INNER_TILING, needs=[shapes_agree], socs=[socs.ASCEND950])
def whole_bytes(tensors: Specs, dim: int) -> bool:
    filled = [each for each in tensors if each.size]
    joins_4_bits = len(filled) > 1 and all(each.dtype.bits == 4 for each in filled)
    return not joins_4_bits or all(each.size // shapes.around(each.shape, dim)[0] % 2 == 0 for each in filled)


def _infer(tensors: Specs, dim: int) -> TensorSpec:
    kept, common = _kept(tensors), _common(tensors)
    first = (kept or tensors)[0]
    shape = shapes.with_length(first.shape, dim, sum(each.shape[dim] for each in kept)) if kept else (0,)
    return TensorSpec(common if common and common != dtypes.COMPLEX128 else first.dtype, shape, format=first.format)


def _factors(
    dtype: DType,
    shape: declare.Shape,
    dim: int,
    others: tuple[Count, ...] = (2,),
    count: Count | None = None,
    other_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    range: declare.Range | None = None,
) -> declare.Arguments:
    """
    `shape` is the shape of the first tensor, and `others` has the length on `dim` of each further tensor.

    `count` repeats or shortens that list of tensors. Every second tensor has `other_dtype`.
    """
    kinds = (dtype, other_dtype or dtype)
    described = list(zip(itertools.cycle(kinds), pieces(shape, dim, others, count)))
    made = {each: declare.random_tensor(*each, range, DTYPES[socs.ASCEND950]) for each in dict.fromkeys(described)}
    tensors = tuple(map(made.__getitem__, described))  # thousands, of a few kinds
    return {"tensors": tensors, "out": {"dtype": out_dtype} if out_dtype else {}}


def _is_checked(tensors: Specs, out: TensorSpec | None, soc: str) -> bool:
    """
    Invalid tensors of shape [0], which aclnn_cat.cpp drops before any check, and a cast of small floats, which
    aclnnCat.md does not offer.
    """
    if (tensors[0].shape == (0,) and tensors[0].dtype not in DTYPES[soc]) or not (out or _kept(tensors)):
        return False
    return not out or out.dtype == tensors[0].dtype or {out.dtype, tensors[0].dtype}.isdisjoint(dtypes.MINIFLOATS)


def _is_changed(tensors: Specs, out: TensorSpec) -> bool:
    return any(each.dtype != out.dtype or each.rank != out.rank for each in tensors)


@declare.operator(
    aclnn="aclnnCat(aclTensorList *tensors, int64_t dim, aclTensor *out)",
    graph=declare.NameMap(
        "concat_d",
        {"x": "tensors"},
        {"concat_dim": "dim"},
        required=["concat_dim"],
        ignored={"N": lambda tensors: len(tensors)},
        not_exported={"the API casts or drops tensors before the kernel sees them": _is_changed},
        node=declare.Node("y", {socs.ASCEND950: DTYPES[socs.ASCEND950]}),
    ),
    inputs={"tensors": declare.tensor(dtypes=DTYPES, listed=True, copied=True)},
    outputs={"out": declare.tensor(_infer, needs=[shapes_agree])},
    rules=[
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
        declare.loose_shape("out", _wrong_shape),
    ],
    factors=_factors,
    axis="dim",
    quantities=[declare.size_of("number_of_tensors", "tensors"), *declare.around_axis("out", "dim")],
    well_defined=[_is_checked],
    notes=(
        "The result is compared bit for bit. A tensor of another dtype is converted as by the operator `cast`, first "
        "to the common dtype and then to the dtype of out. If it is the only tensor with elements, it is converted "
        "directly to the dtype of out.",
        "A tensor of shape [0] is dropped before any check. Unlike in torch, its dtype does not affect the common "
        "dtype. The rule `dtype` still checks the first tensor against the table of dtypes.",
        "Other empty tensors do affect the common dtype. On ascend950, if the remaining tensors have the same dtype, "
        "they may skip the cast to the common dtype, so both results pass.",
        "Unlike torch, the operator does not accept complex128. uint16, uint32, uint64 and small floats can be joined "
        "only with their own dtype. In the code, uint16 and uint32 may also follow complex64.",
        "A float cannot be cast to an integer out. That follows upstream's unit test, although that disagrees with "
        "its table of conversions.",
        "aclnn_cat.cpp dereferences a null member before it checks for null. That crash is a known failure.",
    ),
)
def cat(tensors: tuple[Tensor, ...], out: TensorSpec, soc: str, dim: int = 0) -> MaskedResult:
    filled, common = [each for each in tensors if each.data.size], _common(tensors)
    assert common
    if not filled:
        return MaskedResult(np.zeros(out.shape, out.dtype.storage), np.zeros(out.shape, np.bool_))
    # On ascend950, tensors of one dtype may skip a common dtype that only an empty one brought in.
    may_skip = soc == socs.ASCEND950 and len({each.dtype for each in filled}) == 1

    def piece(tensor: Tensor) -> MaskedResult:
        result = through(tensor, out.dtype if len(filled) == 1 else common, out.dtype, soc)
        if may_skip and len(filled) > 1 and common not in (tensor.dtype, out.dtype):
            return replace(result, alternative=casts.cast(tensor, out.dtype, soc).elements)
        return result

    return moved(lambda *arrays: np.concatenate(arrays, dim).reshape(out.shape), *map(piece, filled))


@cat.in_torch
def _in_torch(
    tensors: tuple["torch.Tensor", ...], dim: int, out: TensorSpec, dtypes: Mapping[str, DType]
) -> "torch.Tensor":
    names = declare.lists.members("tensors", dtypes)
    specs = [TensorSpec(dtypes[name], tuple(each.shape)) for name, each in zip(names, tensors, strict=True)]
    filled = [(each, spec.dtype) for each, spec in zip(tensors, specs, strict=True) if spec.size]
    if not filled:
        return declare.torch_cast(torch.zeros(out.shape), out.dtype)
    common = _common(specs) if len(filled) > 1 else out.dtype
    assert common
    if {common, *(dtype for _, dtype in filled)} == {out.dtype}:
        return torch.cat([bits for bits, _ in filled], dim).reshape(out.shape)
    joined = torch.cat([declare.torch_cast(declare.torch_values(bits, dtype), common) for bits, dtype in filled], dim)
    return declare.torch_cast(joined, out.dtype).reshape(out.shape)


HISTORY = [
    declare.added_dtypes("9.1.0", ["tensors", "out"], dtypes.FLOAT4S),
    declare.added_dtypes("9.0.0", ["tensors", "out"], [*dtypes.FLOAT8S, dtypes.FLOAT8_E8M0]),
]
