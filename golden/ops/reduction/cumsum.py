"""Cumsum: cast to `dtype`, and give the running sum along one axis."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import SCALES_ALLOWED, UNDEFINED, BoundedResult, MaskedResult, unit_roundoff
from opgold.golden.ops.reduction import _reduction as family
from opgold.golden.spec.constraints import rank_at_most
from opgold.golden.spec.fields import DTypeName, Flag, Int, Range, Rank, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950, with_bfloat16
from opgold.golden.tensor.dtypes import BFLOAT16, BOOL, FLOAT16, FLOAT32, INT8, INT32, INT64, UINT8
from opgold.golden.tensor.number_types import Array, DType, Ieee
from opgold.golden.tensor.shapes import around, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

TARGETS, DTYPES = with_bfloat16(family.NUMBERS), with_bfloat16((*family.NUMBERS, BOOL))
# ascend950 may split the axis across its 64 cores if it outgrows the buffer, and the axes before it cannot fill them.
_LONGEST_UNSPLIT, _MOST_ROWS_SPLIT = 256, 32
_STORES = 7  # of a partial sum: one by its core, and one at each level of the tree


def _is_v2(v2: bool, exclusive: bool, reverse: bool) -> bool:
    return v2 or exclusive or reverse


def _that_of_self(self: TensorSpec) -> DType:
    return INT64 if self.dtype == BOOL else self.dtype


@rule("the SoC supports the attribute dtype", INVALID)
def target_dtype(self: TensorSpec, dtype: DType, soc: str) -> bool:
    # The API checks self only through a dtype that equals it, so that call counts as breaking `dtype` alone.
    return dtype in TARGETS[soc] or (dtype == self.dtype and dtype not in DTYPES[soc])


@rule("with v2, exclusive or reverse, dtype is that of self", INVALID)
def v2_keeps_dtype(self: TensorSpec, dtype: DType, v2: bool, exclusive: bool, reverse: bool) -> bool:
    return dtype == self.dtype or not _is_v2(v2, exclusive, reverse)


def infer(self: TensorSpec, dtype: DType) -> TensorSpec:
    return TensorSpec(dtype, self.shape)


def reference(
    self: Tensor, dim: int, dtype: DType, exclusive: bool, reverse: bool, soc: str
) -> BoundedResult | MaskedResult:
    outer, length, _ = rows = around(self.shape, dim)
    order = slice(None, None, -1 if reverse else 1)

    def fold(terms: Array) -> Array:
        sums = np.cumsum(terms.reshape(rows)[:, order], axis=1)
        if exclusive:
            sums = np.concatenate([np.zeros_like(sums[:, :1]), sums[:, :-1]], axis=1)
        return np.ascontiguousarray(sums[:, order]).reshape(self.shape)

    sums = family.total(self, dtype, fold)
    may_split = soc == ASCEND950 and length > _LONGEST_UNSPLIT and outer <= _MOST_ROWS_SPLIT
    if may_split and dtype in (FLOAT16, BFLOAT16):
        assert isinstance(sums, BoundedResult)
        assert isinstance(dtype, Ieee)
        return _stored_between_cores(sums, self, dtype, fold)
    return sums


def _stored_between_cores(sums: BoundedResult, self: Tensor, dtype: Ieee, fold: family.Fold) -> BoundedResult:
    """Each level of the tree rounds sums of separate stretches, which on random data err independently."""
    terms = np.nan_to_num(dtype.nearest(self.wide().real.astype(np.float64)), posinf=0, neginf=0)
    chunks, stores = fold(np.abs(terms)), float(_STORES)
    if self.independent:
        chunks = np.minimum(chunks, np.abs(fold(terms)) + 2 * np.sqrt(fold(np.square(terms))))
        stores = _STORES**0.5
    wider = replace(sums, scale=sums.scale + stores * unit_roundoff(dtype) * chunks / SCALES_ALLOWED, unbiased=False)
    may_overflow = (chunks > dtype.bounds[1]) & np.isfinite(dtype.nearest(sums.value))
    return wider.flagged(may_overflow, UNDEFINED)


def in_torch(self: "torch.Tensor", dim: int, dtype: DType, exclusive: bool, reverse: bool) -> "torch.Tensor":
    terms = family.torch_terms(self, dtype).reshape(self.shape or (1,))
    terms = terms.flip(dim) if reverse else terms
    if exclusive and terms.numel():
        terms = terms.roll(1, dim)
        terms.select(dim, 0).zero_()
    sums = terms.cumsum(dim, dtype=terms.dtype)
    return (sums.flip(dim) if reverse else sums).reshape(self.shape)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = -1,
    to: DTypeName | None = None,
    exclusive: Flag = False,
    reverse: Flag = False,
    v2: Flag = False,
    range: Range | None = None,
) -> Arguments:
    """`to` is the attribute `dtype`. Without a `range`, integers are small enough for most sums to fit."""
    shape, dim = with_rank_around(shape, dim, rank)
    flags = {"exclusive": exclusive, "reverse": reverse, "v2": v2}
    return {**family.addends(dtype, shape, dim, to, range), "dim": dim, **flags}


def self_is_documented(self: TensorSpec, dtype: DType, soc: str) -> bool:
    """The docs refuse other dtypes of self, but the API casts whatever it can."""
    return self.dtype in DTYPES[soc] or self.dtype == dtype


def _read_kernel(axis: TensorSpec, exclusive: bool = False, reverse: bool = False) -> Arguments:
    return {"dim": family.only_axis(axis), "exclusive": exclusive, "reverse": reverse}


def _write_kernel(self: TensorSpec, dim: int, dtype: DType, exclusive: bool, reverse: bool) -> Arguments:
    if self.dtype != dtype or dtype not in (FLOAT16, BFLOAT16, FLOAT32, INT8, UINT8, INT32, INT64):
        raise NotCoveredError(f"the API does not hand {self} to cumsum as it is")
    return {"axis": family.axis_input(dim), "exclusive": exclusive, "reverse": reverse}


_SELF, _OUT = (Parameter(name, CType.TENSOR, name) for name in ("self", "out"))
_DIM = Parameter("dim", CType.INT64, "dim")
_FLAGS = tuple(Parameter(name, CType.BOOL, name) for name in ("exclusive", "reverse"))

OPERATOR = Operator(
    name="cumsum",
    inputs=(Input("self"),),
    attributes=(
        Attribute("dim", Int),
        Attribute("dtype", DTypeName, derive=_that_of_self),
        *(Attribute(name, Flag, default=False) for name in ("exclusive", "reverse", "v2")),
    ),
    outputs=(Output("out", infer, "sum"),),
    dtypes=DTYPES,
    rules=(target_dtype, v2_keeps_dtype, rank_at_most(["self"]), family.dim_range),
    apis=(
        Api("aclnnCumsumV2", (_SELF, _DIM, *_FLAGS, _OUT), when=_is_v2, read=lambda: {"v2": True}),
        Api("aclnnCumsum", (_SELF, _DIM, Parameter("dtype", CType.DTYPE, "dtype"), _OUT)),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=family.QUANTITIES,
    well_defined=(family.keeps_imaginary_part, self_is_documented),
    kernels=(Kernel("cumsum", {"x": "self", "axis": None}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        "`dtype` defaults to that of `self`, and to int64 for bool; torch would widen every integer.",
        "`exclusive` leaves each element out of its own sum, and `reverse` starts at the end. Either of them, or `v2`, "
        "chooses aclnnCumsumV2, which does not cast.",
        *family.SUM_NOTES,
        "ascend950 stores partial sums in `out` where it splits the axis across cores. So with an axis longer than 256 "
        "and at most 32 rows before it, a 16-bit float is allowed up to seven more roundings.",
        "int32 and int64 wrap. A sum beyond a narrower integer is undefined.",
        "A NaN or an infinity must not reach earlier positions. That is unverified for the unpublished kernel that "
        "ascend910b and ascend910_93 use for 12,800 or more rows of 512 or more.",
    ),
)
