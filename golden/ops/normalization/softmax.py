"""Softmax: `exp(x) / sum(exp(x))` along one axis."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Tensor, TensorSpec, dtypes, torch

from . import _tensors

DTYPES = declare.with_bfloat16((dtypes.FLOAT16, dtypes.FLOAT32, dtypes.FLOAT64))
_UNLESS_EMPTY = declare.unchecked_if_empty("self")


@declare.operator(
    aclnn="aclnnSoftmax(aclTensor *self, int64_t dim, aclTensor *out)",
    # aclnnSoftmax rounds to float16 before it widens, and half_to_float does not.
    graph=_tensors.kernel_along_dim("softmax_v2", {"x": "self"}, "y", fixed={"half_to_float": False}),
    inputs={"self": declare.tensor(_tensors.ALONG_DIM, DTYPES, scalar_ok=True, wrong_shape=_UNLESS_EMPTY)},
    outputs={"out": declare.like("self", or_float32=True, free_dtype=True, wrong_shape=_UNLESS_EMPTY)},
    rules=[declare.rank_at_most(["self"], 8, _UNLESS_EMPTY), declare.dtype_supported("out", DTYPES, _UNLESS_EMPTY)],
    dtype_status=_UNLESS_EMPTY,
    accuracy="sum",
    skips_empty=True,
    defaults={"range": (-4, 4)},
    quantities=declare.around_reduced("self", "dim"),
    notes=(
        "The allowed error is relative, even for a very small probability. A probability below the normal numbers of "
        "float32, or of float64, may become 0.",
        _tensors.FLOAT32_NOTE,
        "-Inf gives exactly 0. A row with NaN or +Inf, or with only -Inf, gives NaN in every element.",
        "The result is rounded to the dtype of `self` before it is cast to the dtype of `out`; torch's `dtype` casts "
        "the input. So TTK rows with `half_to_float` are not covered.",
        "With an empty `self`, the API checks only for nulls.",
    ),
)
def softmax(self: Tensor, out: TensorSpec, dim: int = -1) -> BoundedArray:
    return _tensors.rows_along(self, dim).softmax(1).reshape(out.shape).cast(self.dtype)


@softmax.in_torch
def _in_torch(self: "torch.Tensor", dim: int, out: TensorSpec, dtypes: Arguments, soc: str) -> "torch.Tensor":
    wide = self if self.dtype == torch.float64 else self.float()
    return _tensors.torch_result(wide.softmax(dim), dtypes["self"], out, soc)
