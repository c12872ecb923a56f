"""ReduceSum: cast to `dtype`, and add up along the axes in `dim`."""

from opgold import declare
from opgold.declare import DType, Ints, Tensor, TensorSpec, dtypes, shapes, torch

from . import _axes, _totals

DTYPES = declare.with_bfloat16((*_totals.NUMBERS, dtypes.BOOL))
_PROTOTYPE = "aclnnReduceSum(aclTensor *self, aclIntArray *dims, bool keepDims, aclDataType dtype, aclTensor *out)"


def few_terms_in_uint8(self: TensorSpec, dim: Ints, dtype: DType) -> bool:
    """More than 255 terms in uint8, which overflow on most data. aclnnReduceSum.md does not define that."""
    return dtype != dtypes.UINT8 or shapes.count_of(self.shape, dim) <= 255


@_axes.casting_operator(
    DTYPES,
    aclnn=declare.aclnn(_PROTOTYPE, {"dims": "dim", "keepDims": "keepdim"}),
    graph=_axes.kernel("reduce_sum", (*dtypes.FLOATS, dtypes.INT32, dtypes.INT64)),
    rules=[declare.rank_at_most(["self"])],
    well_defined=[_totals.keeps_imaginary_part, few_terms_in_uint8],
    notes=(
        "An empty `dim` means all axes. `dtype` defaults to the dtype of `self`; torch widens integers to int64.",
        *_totals.NOTES,
        "In bool, the sum is a logical OR. int32 and int64 wrap around. A sum beyond a narrower integer is undefined, "
        "as aclnnReduceSum.md does not mention it.",
        "A sum of no elements is 0, but a complex sum of no elements is rejected, unlike in torch.",
    ),
)
def sum(self: Tensor, dim: Ints, dtype: DType, out: TensorSpec) -> _totals.Total:
    if isinstance(dtype, declare.Integer):
        return _totals.integer_total(self, dtype, _totals.summing(self.shape, dim, out.shape))
    return declare.rounded_input(self, dtype).sum(shapes.axes_of(self.shape, dim)).reshape(out.shape)


@sum.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints, dtype: DType, out: TensorSpec) -> "torch.Tensor":
    terms = _totals.torch_terms(self, dtype)
    return terms.sum(dim, dtype=terms.dtype).reshape(out.shape)
