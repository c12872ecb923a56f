"""What reductions and scans share: their axes, rules and data, and sums of terms that are cast first."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.numerics.sums import (
    SCALES_ALLOWED,
    UNDEFINED,
    BoundedResult,
    MaskedResult,
    accumulate,
    arithmetic_of,
    complex_of,
    within,
)
from opgold.golden.numerics.torch_tensors import torch_dtype
from opgold.golden.spec.constraints import alike
from opgold.golden.spec.fields import DTypeName, Flag, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import listed, random_tensor
from opgold.golden.spec.operator import Arguments, Attribute, Kernel
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, Rule, rule
from opgold.golden.tensor.dtypes import (
    BFLOAT16,
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT16,
    FLOAT32,
    INT64,
    REALS,
)
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Integer
from opgold.golden.tensor.shapes import (
    Dim,
    axes_of,
    count_of,
    has_axis,
    named_axes,
    reduced,
    with_rank,
    with_rank_around,
)
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

Fold = Callable[[Array], Array]
Table = Mapping[str, tuple[DType, ...]]

NUMBERS = (*REALS, COMPLEX64, COMPLEX128)
KEEPDIM = Attribute("keepdim", Flag, default=False)
SUM_NOTES = (
    "Each element is cast to `dtype` before it is added. A float that an integer `dtype` cannot hold leaves its "
    "results undefined.",
    "float16 and bfloat16 are held to a float32 accumulator, in any order. Only the kernels of ascend950 are "
    "published, so that is assumed of the other SoCs.",
    "A cast to a 16-bit float may round once, or through float32.",
)


# Axes


def summing(shape: Shape, dim: Dim, to: Shape) -> Fold:
    return lambda terms: np.asarray(np.sum(terms, axes_of(shape, dim)), order="C").reshape(to)


def reduced_count(self: TensorSpec, dim: Dim) -> int:
    return count_of(self.shape, dim)


def outer_size(self: TensorSpec, dim: Dim) -> int:
    return math.prod(self.shape[: min(axes_of(self.shape, dim), default=0)])


def inner_size(self: TensorSpec, dim: Dim) -> int:
    return math.prod(self.shape[max(axes_of(self.shape, dim), default=0) + 1 :])


QUANTITIES = (outer_size, reduced_count, inner_size)


# Rules


@rule("each axis in dim is in [-rank, rank - 1], or in [-1, 0] at rank 0", INVALID)
def dim_range(self: TensorSpec, dim: Dim) -> bool:
    return all(has_axis(max(self.rank, 1), axis) for axis in named_axes(dim))


@rule("dim names no axis twice", INVALID, needs=[dim_range])
def dim_distinct(self: TensorSpec, dim: Ints) -> bool:
    return len({axis % max(self.rank, 1) for axis in dim}) == len(dim)


@rule("out is not complex if self is empty", INVALID)
def empty_not_complex(self: TensorSpec, out: TensorSpec) -> bool:
    return self.size > 0 or not isinstance(out.dtype, Complex)


def unless_returned_early(self: TensorSpec) -> ErrorStatus:
    """161002; unchecked where self is empty or has rank 0."""
    return INVALID if self.size and self.rank else UNCHECKED


def loose_shape(status: Callable[..., ErrorStatus] = unless_returned_early) -> Rule:
    @rule("out has the inferred shape, or both have one element", status)
    def out_shape(out: TensorSpec, inferred_out: TensorSpec) -> bool:
        return alike(out, inferred_out)

    return out_shape


def supported_target(dtypes: Table) -> Rule:
    @rule("the SoC supports the attribute dtype", INVALID)
    def target_dtype(dtype: DType, soc: str) -> bool:
        return dtype in dtypes[soc]

    return target_dtype


def target_attribute(dtypes: Table) -> Attribute:
    def that_of_self(self: TensorSpec, soc: str) -> DType:
        """Where self is refused, a second wrong dtype would hide the loss of that check."""
        return self.dtype if self.dtype in dtypes[soc] else FLOAT32

    return Attribute("dtype", DTypeName, derive=that_of_self)


def keeps_imaginary_part(self: TensorSpec, dtype: DType) -> bool:
    """Nothing says what a cast from a complex to a real dtype gives."""
    return isinstance(dtype, Complex) or not isinstance(self.dtype, Complex)


# Sums


def integer_terms(self: Tensor, dtype: Integer) -> tuple[Array, Array]:
    """Cast to the dtype and held as int64, and where that cast is undefined."""
    values = self.wide()
    if dtype == BOOL:
        return np.asarray(values != 0, np.int64), np.zeros(self.shape, np.bool_)
    if isinstance(self.dtype, Integer):
        return dtype.wrapped(values).astype(np.int64), np.zeros(self.shape, np.bool_)
    whole = np.trunc(values.real)
    fits = (whole >= dtype.bounds[0]) & (whole < float(dtype.bounds[1] + 1))
    return np.where(fits, whole, 0).astype(np.int64), np.asarray(~fits)


def is_beyond(totals: Array, dtype: Integer) -> Array:
    return np.asarray((totals < dtype.bounds[0]) | (totals > dtype.bounds[1]))


def float_total(self: Tensor, dtype: DType, fold: Fold, term_error: float = 0) -> BoundedResult:
    """In a float or a complex dtype."""

    def of_part(values: Array, part: Float) -> BoundedResult:
        terms = part.nearest(np.asarray(values, np.float64))
        doubt: Array | float = 0
        if part.bits <= 32 and self.dtype.bits >= 32 and self.dtype != FLOAT32:
            rounded_twice = part.nearest(np.asarray(values, np.float32).astype(np.float64))
            doubt = fold(np.nan_to_num(np.abs(terms - rounded_twice), posinf=0))
        sums = accumulate(
            fold,
            [terms],
            independent=self.independent,
            term_error=term_error,
            extra_error=doubt,
            accumulator=arithmetic_of(part),
        )
        # Near the end of float64, the reference overflows too.
        unbounded = np.asarray(~np.isfinite(sums.scale))
        return replace(sums, scale=np.where(unbounded, 0, sums.scale)).flagged(unbounded, UNDEFINED)

    values = self.wide()
    if isinstance(dtype, Complex):
        return complex_of(of_part(values.real, dtype.part), of_part(values.imag, dtype.part))
    assert isinstance(dtype, Float)
    return of_part(values.real, dtype)


def total(self: Tensor, dtype: DType, fold: Fold) -> BoundedResult | MaskedResult:
    if not isinstance(dtype, Integer):
        return float_total(self, dtype, fold)
    terms, unfit = integer_terms(self, dtype)
    totals, undefined = fold(terms), fold(unfit) > 0
    if dtype != BOOL and dtype.bits < 32:
        undefined = undefined | is_beyond(totals, dtype)
    return MaskedResult(dtype.wrapped(totals), np.asarray(undefined))


def divided(sums: BoundedResult, divisor: int, extra_error: Array | float) -> BoundedResult:
    """It may still overflow where the sum may."""
    quotient = within(sums.value / divisor, SCALES_ALLOWED * sums.scale / divisor + extra_error)
    return replace(quotient, overflow=sums.overflow)


def torch_terms(self: "torch.Tensor", dtype: DType) -> "torch.Tensor":
    """Cast to the dtype, and then to its accumulator."""
    drops_imaginary_part = self.is_complex() and not (isinstance(dtype, Complex) or dtype == BOOL)
    terms = (self.real if drops_imaginary_part else self).to(torch_dtype(dtype))
    return terms.float() if dtype in (FLOAT16, BFLOAT16) else terms


# Cases


def ranked(shape: Shape, dim: Ints, rank: int | None) -> tuple[Shape, Ints]:
    if len(dim) != 1:
        return with_rank(shape, rank), dim
    shape, axis = with_rank_around(shape, dim[0], rank)
    return shape, (axis,)


def addends(dtype: DType, shape: Shape, dim: Dim, to: DType | None, bounds: Range | None) -> Arguments:
    """Integers are drawn as large as they can be without overflowing most sums."""
    target, count = to or dtype, max(count_of(shape, dim), 1)
    if bounds is None and isinstance(target, Integer) and BOOL not in (dtype, target):
        low, high = dtype.bounds if isinstance(dtype, Integer) else (-1000, 1000)
        signed = low < 0 and target.bounds[0] < 0
        most = min(max(target.bounds[1] // (2 * math.isqrt(count) if signed else count), 1), high)
        bounds = (-most if signed else 0, most)
    self = random_tensor(dtype, shape, bounds, (*NUMBERS, BFLOAT16))
    return {"self": self, "dtype": to} if to else {"self": self}


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Ints = (),
    keepdim: Flag = False,
    to: DTypeName | None = None,
    range: Range | None = None,
) -> Arguments:
    """`to` is the attribute `dtype`. Without a `range`, integers are small enough for most sums to fit."""
    shape, dim = ranked(shape, dim, rank)
    return {**addends(dtype, shape, dim, to, range), "dim": dim, "keepdim": keepdim}


def infer(self: TensorSpec, dim: Dim, keepdim: bool, dtype: DType) -> TensorSpec:
    return TensorSpec(dtype, reduced(self.shape, dim, keepdim))


def axis_input(axis: int) -> TensorSpec:
    return listed(INT64, (1,), [axis])


def only_axis(axis: TensorSpec) -> int:
    if axis.size != 1:
        raise NotCoveredError(f"it takes one axis, not {axis.size}")
    return axis.integers()[0]


def reducing_kernel(name: str, dtypes: Sequence[DType]) -> Kernel:
    def read(
        axes: TensorSpec, out: TensorSpec, keep_dims: bool = False, noop_with_empty_axes: bool = True
    ) -> Arguments:
        if axes.size == 0 and noop_with_empty_axes:
            raise NotCoveredError("without axes, the kernel copies and the API reduces every axis")
        return {"dim": axes.integers() if axes.size else (), "keepdim": keep_dims, "dtype": out.dtype}

    def write(self: TensorSpec, dim: Ints, keepdim: bool, dtype: DType, out: TensorSpec) -> Arguments:
        if not (self.dtype == dtype == out.dtype and dtype in dtypes and self.rank):
            raise NotCoveredError(f"the API does not hand {self} to {name} as it is")
        axes = dim or axes_of(self.shape, dim)
        return {"axes": listed(INT64, (len(axes),), axes), "keep_dims": keepdim}

    return Kernel(name, {"x": "self", "axes": None}, read, write)
