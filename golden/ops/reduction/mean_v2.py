"""MeanV2: the mean along the axes in `dim`, as ONNX defines it. An empty `dim` may also mean a copy."""

from opgold import declare
from opgold.declare import Arguments, DType, Ints, Shape, Tensor, TensorSpec, shapes, torch

from . import _axes, _means, _plain, _totals


def _is_copy(dim: Ints | None, noop_with_empty_axes: bool) -> bool:
    return noop_with_empty_axes and not dim


def _shape(self: TensorSpec, dim: Ints, keepdim: bool, noop_with_empty_axes: bool) -> Shape:
    return self.shape if _is_copy(dim, noop_with_empty_axes) else shapes.reduced(self.shape, dim, keepdim)


def integer_count_fits(self: TensorSpec, dim: Ints) -> bool:
    """An integer mean of no elements, or of more than its dtype can count, which aclnnMeanV2.md does not define."""
    return not isinstance(self.dtype, declare.Integer) or 0 < shapes.count_of(self.shape, dim) <= self.dtype.bounds[1]


@_plain.operator(
    _plain.from_310p((*_totals.NUMBERS, declare.dtypes.BFLOAT16)),
    declare.tensor(_shape, like="self", needs=["dim_range"], is_copy=_is_copy),
    aclnn="aclnnMeanV2(aclTensor *self, aclIntArray *dim, bool keepDim, bool noopWithEmptyAxes, aclTensor *out)",
    graph=_plain.kernel("reduce_mean", declare.FLOATS, in_tables=False, not_sent={"the API only copies": _is_copy}),
    rules=[
        *(declare.rank_at_most(["self", "out"]), *_axes.DIM_RULES, _axes.empty_not_complex),
        declare.loose_shape("out", declare.unchecked_if_empty("self")),
    ],
    accuracy="sum",
    well_defined=[integer_count_fits],
    notes=(
        "An empty `dim` means all axes, or no axis with `noop_with_empty_axes`. The mean is computed as by the "
        "operator `mean` in the dtype of `self`, with the same error and the same undefined results.",
    ),
)
def mean_v2(self: Tensor, dim: Ints, out: TensorSpec, noop_with_empty_axes: bool = False) -> _totals.Total:
    if _is_copy(dim, noop_with_empty_axes):  # the mean along one more axis, of length 1
        self, dim = Tensor(self.dtype, self.data[..., None]), (-1,)
    return _means.mean(self, dim, self.dtype, out)


@mean_v2.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints, noop_with_empty_axes: bool, out: TensorSpec) -> "torch.Tensor":
    return self if _is_copy(dim, noop_with_empty_axes) else _means.torch_mean(self, dim, out.dtype, out)


@mean_v2.factors
def _factors(dtype: DType, shape: Shape, dim: Ints, range: declare.Range | None) -> Arguments:
    """Without a `range`, integers are small enough for most sums to fit."""
    return _totals.addends(dtype, shape, dim, None, range)
