"""Mean: cast to `dtype`, average along the axes in `dim`, and cast to the dtype of `out`."""

from opgold import declare
from opgold.declare import Complex, DType, Integer, Ints, Tensor, TensorSpec, can_cast, dtypes, shapes

from . import _axes, _means, _totals

DTYPES = declare.with_bfloat16(_totals.NUMBERS)


@declare.rule("self can be cast to dtype", needs=["target_dtype"])
def self_castable(self: TensorSpec, dtype: DType) -> bool:
    return can_cast(self.dtype, dtype)


@declare.rule("the SoC supports the dtype of out, and dtype can be cast to it", needs=["target_dtype"])
def out_dtype(dtype: DType, out: TensorSpec, soc: str) -> bool:
    return out.dtype in DTYPES[soc] and can_cast(dtype, out.dtype)


def count_fits_an_integer(self: TensorSpec, dim: Ints, dtype: DType) -> bool:
    """An integer mean of more elements than its dtype can count, which aclnnMean.md does not define."""
    return not isinstance(dtype, Integer) or shapes.count_of(self.shape, dim) <= dtype.bounds[1]


def casts_are_agreed(self: TensorSpec, dtype: DType, out: TensorSpec) -> bool:
    """A cast from float to integer or from complex to float, which aclnnMean.md allows and aclnn_mean.cpp rejects."""
    casts = ((self.dtype, dtype), (dtype, out.dtype))
    return all(can_cast(old, new) or (isinstance(old, Complex) and isinstance(new, Integer)) for old, new in casts)


@_axes.casting_operator(
    DTYPES,
    aclnn="aclnnMean(aclTensor *self, aclIntArray *dim, bool keepDim, aclDataType dtype, aclTensor *out)",
    graph=_axes.kernel("reduce_mean", dtypes.FLOATS),
    rules=[self_castable, out_dtype, declare.rank_at_most(["self", "out"])],
    in_torch=_means.torch_mean,
    well_defined=[count_fits_an_integer, casts_are_agreed],
    notes=(
        "An empty `dim` means all axes. `dtype` defaults to the dtype of `self`.",
        *_totals.NOTES,
        "Two more roundings are allowed, since the kernel multiplies by a rounded 1/N.",
        "torch has no integer mean. Here the integer mean is assumed to round towards zero, and is undefined where "
        "`dtype` cannot represent the sum or the count.",
        "The mean of no elements is NaN. It is undefined for an integer `out`, and the call is rejected for a complex "
        "`out`.",
        "A complex mean with a NaN or an infinity is undefined.",
    ),
)
def mean(self: Tensor, dim: Ints, dtype: DType, out: TensorSpec) -> _totals.Total:
    return _means.mean(self, dim, dtype, out)
