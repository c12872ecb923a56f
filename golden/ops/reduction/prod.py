"""Prod: cast to `dtype`, and multiply along the axis `dim`, or all elements without one."""

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    Attribute,
    Complex,
    DType,
    Integer,
    Shape,
    Tensor,
    TensorSpec,
    dtypes,
    fills,
    results,
    shapes,
    torch,
)

from . import _axes, _places, _plain, _totals

DTYPES = _plain.from_310p((*_totals.NUMBERS, dtypes.BFLOAT16, dtypes.BOOL))
_ON_THE_CORES = (*dtypes.FLOATS, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)
_MOST_RANDOM = 64  # factors; a longer product of random ones leaves the range of float16


def cast_keeps_the_kind(self: TensorSpec, dtype: DType) -> bool:
    """
    A cast from complex to real, or from a number to bool, which aclnnProd.md does not define. Before ascend950, the
    code multiplies the numbers first.
    """
    return _totals.keeps_imaginary_part(self, dtype) and (dtype != dtypes.BOOL or self.dtype == dtypes.BOOL)


def _has_no_dim(dim: int | None) -> bool:
    return dim is None


def _read_row(
    axes: TensorSpec, out: TensorSpec, x: TensorSpec, keep_dims: bool = False, noop_with_empty_axes: bool = True
) -> Arguments:
    found = _axes.read_axes(axes, keep_dims, noop_with_empty_axes)
    if len(found["dim"]) != 1 and len(set(found["dim"])) != x.rank:
        raise declare.NotCoveredError("its functions take one axis, or all")
    axis = {"dim": found["dim"][0]} if len(found["dim"]) == 1 else {}
    return {**axis, "keepdim": keep_dims, "dtype": out.dtype}


def _of_integers(self: Tensor, dtype: Integer, axes: Shape, shape: Shape) -> declare.MaskedResult:
    terms, unfit = _totals.integer_terms(self, dtype)
    products, undefined = np.asarray(terms.prod(axes)), unfit.any(axes)
    if dtype != dtypes.BOOL and dtype.bits < 32:  # also where a partial product may be too large
        undefined = undefined | (np.maximum(np.abs(terms), 1.0).prod(axes) > dtype.bounds[1])
    return declare.MaskedResult(
        np.asarray(dtype.wrapped(products)).reshape(shape), np.asarray(undefined).reshape(shape)
    )


def _of_floats(terms: declare.BoundedArray, dtype: DType, axes: Shape) -> declare.BoundedArray:
    arithmetic, sizes = results.arithmetic_of(dtype), np.abs(terms.value)
    is_plain = np.isfinite(sizes) & (sizes > 0)
    powers = np.log2(np.where(is_plain, sizes, 1))
    rise, fall = np.maximum(powers, 0).sum(axes), np.minimum(powers, 0).sum(axes)
    value = np.asarray(terms.value.prod(axes))
    rounded = 3 * np.count_nonzero(sizes, axes) if isinstance(dtype, Complex) else (powers % 1 != 0).sum(axes)
    shares = np.divide(terms.error, sizes, np.zeros(sizes.shape), where=is_plain).sum(axes)
    error = np.abs(value) * np.expm1(rounded * results.unit_roundoff(arithmetic) + shares)
    may_vanish = fall < np.log2(arithmetic.smallest_normal) + 1
    error = error + may_vanish * 2 * arithmetic.smallest_normal * np.exp2(rise)
    may_overflow = rise > np.log2(arithmetic.bounds[1]) - 1
    # An infinity on the way stays one, unless it meets a zero. In float64 and complex, the reference has it too.
    is_infinite = may_overflow | ~np.isfinite(sizes).all(axes)
    is_open = is_infinite & (may_vanish | isinstance(dtype, Complex))
    is_open |= may_overflow & ((sizes == 0).any(axes) | (dtype == dtypes.FLOAT64))
    found = declare.bounded(value, np.where(is_open, 0, error), dtype=dtype)
    if not isinstance(dtype, Complex):
        found = found.allowing(np.where(may_overflow & np.isfinite(value), np.copysign(np.inf, value), value))
    return found.unspecified(is_open)


@_plain.operator(
    DTYPES,
    declare.tensor(_axes.REDUCED, like="dtype", needs=["dim_range"]),
    aclnn=[
        declare.aclnn("aclnnProd(aclTensor *self, aclDataType dtype, aclTensor *out)", when=_has_no_dim),
        "aclnnProdDim(aclTensor *self, int64_t dim, bool keepDim, aclDataType dtype, aclTensor *out)",
    ],
    graph=_plain.kernel("reduce_prod", _ON_THE_CORES, read=_read_row),
    attributes=[
        Attribute("dim", declare.Int, optional=True),
        _axes.KEEPDIM,
        _axes.dtype_attribute(DTYPES),
    ],
    rules=[
        declare.dtype_supported("dtype", DTYPES, declare.UNCHECKED).but(name="target_dtype"),
        declare.rank_at_most(["self"]),
        declare.axis_in_range("dim", "self", scalar_ok=True).but(uses=("self",)),
        _axes.empty_not_complex,
        declare.loose_shape("out", declare.unchecked_if_empty("self")),
    ],
    accuracy="sum",
    well_defined=[cast_keeps_the_kind],
    notes=(
        "`dtype` defaults to the dtype of `self`; torch widens integers to int64. In bool, the product is a logical "
        "AND.",
        "float16 and bfloat16 are checked against the error bound of float32 products, in any order. Each factor that "
        "is not a power of two may cause one rounding. If some order would overflow, an infinity passes too. If that "
        "infinity could then be multiplied by a zero, any value passes.",
        "Upstream's golden.py multiplies float16 in float16, and so has a larger error. The API casts float16 to "
        "float32 first.",
        "int32 and int64 wrap around. A product beyond a narrower integer is undefined.",
        f"A product of more than {_MOST_RANDOM} elements gets random signs as data, and a few other factors. "
        + _places.PLACE_NOTE,
    ),
)
def prod(self: Tensor, dim: int | None, dtype: DType, out: TensorSpec) -> _totals.Total:
    axes = shapes.axes_of(self.shape, dim)
    if isinstance(dtype, Integer):
        return _of_integers(self, dtype, axes, out.shape)
    return _of_floats(declare.rounded_input(self, dtype), dtype, axes).reshape(out.shape)


@prod.in_torch
def _in_torch(self: "torch.Tensor", dim: int | None, dtype: DType, out: TensorSpec) -> "torch.Tensor":
    terms = _totals.torch_terms(self, dtype)
    found = terms.prod(dtype=terms.dtype) if dim is None else terms.prod(dim, dtype=terms.dtype)
    return found.reshape(out.shape)


@prod.factors
def _factors(
    dtype: DType,
    shape: Shape,
    dim: int | None,
    range: declare.Range | None,
    place: _places.Place = "spread",
    to: declare.DTypeName | None = None,
) -> Arguments:
    """`to` is the attribute `dtype`. Without a `range`, the data keeps most products within the dtype."""
    cast, supported = {"dtype": to} if to else {}, DTYPES[declare.socs.ASCEND950]
    is_short = shapes.count_of(shape, dim) <= _MOST_RANDOM and not isinstance(to or dtype, Integer)
    if range or dtype not in supported or (is_short and not isinstance(dtype, Integer)):
        bounds = range or ((0.5, 0.9) if isinstance(dtype, Complex) else (0.6, 1.45))
        return {"self": declare.random_tensor(dtype, shape, bounds, supported), **cast}
    is_signed = dtypes.BOOL not in (dtype, to) and dtypes.UINT8 not in (dtype, to)
    others = [0] if dtype == dtypes.BOOL else [3, 7, 2] if isinstance(dtype, Integer) else [3.25, 1.5, 7]
    marks = _places.marks(dtype, _places.positions(shape, dim, place, every=2), others)
    fill = fills.among(dtype, [1, -1]) if is_signed else fills.values(dtype, [1])
    return {"self": TensorSpec(dtype, shape, fill, marks=marks), **cast}
