"""AddRmsNormCast: AddRmsNorm of 16-bit tensors, with the result in float32 as `y1` and in their own dtype as `y2`."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _residual, _tensors

DTYPES = declare.on_socs((dtypes.FLOAT16, dtypes.BFLOAT16), without=socs.BEFORE_A2)
_OUTPUTS = ("y1", "y2", "rstd", "x")


def _has_the_rows(x1: TensorSpec, gamma: TensorSpec, rstd: TensorSpec) -> bool:
    return all(ours == theirs for ours, theirs in zip(rstd.shape, x1.shape[: x1.rank - gamma.rank], strict=False))


_WRONG_RSTD = declare.unchecked_if("if rstd starts with the axes of the rows", _has_the_rows, declare.TILING)
_BEFORE_950 = declare.unchecked_if("on ascend950", lambda soc: soc == socs.ASCEND950, declare.TILING)


def _results(
    x1: Tensor, x2: Tensor, gamma: Tensor, rstd: TensorSpec, soc: str, epsilon: float, *, built_in: bool
) -> tuple[BoundedArray, ...]:
    y, root, total = _residual.normalized(x1, x2, gamma, epsilon, soc, built_in=built_in)
    y = y.reshape(x1.shape)
    return y if soc == socs.ASCEND950 else y.cast(x1.dtype), y, root.reshape(rstd.shape), total.reshape(x1.shape)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnAddRmsNormCast(aclTensor *x1, aclTensor *x2, aclTensor *gamma, double epsilon, aclTensor *y1Out, "
        "aclTensor *y2Out, aclTensor *rstdOut, aclTensor *xOut)",
        generated=True,
    ),
    graph=declare.NameMap(
        "add_rms_norm_cast", not_exported={"its kernel takes no empty tensor": lambda x1: not x1.size}
    ),
    inputs={
        "x1": declare.tensor("*rows +axes", DTYPES),
        "x2": declare.like("x1", wrong_shape=declare.TILING),
        "gamma": declare.tensor("+axes", like="x1", wrong_shape=declare.TILING),
    },
    outputs={
        "y1": declare.like("x1", dtypes.FLOAT32, wrong_shape=declare.TILING),
        "y2": declare.like("x1", wrong_shape=declare.TILING),
        "rstd": declare.tensor("*rows *axes=1", dtypes.FLOAT32, wrong_shape=_WRONG_RSTD),
        "x": declare.like("x1", wrong_shape=declare.TILING),
    },
    rules=[
        declare.format_in(["x1", "x2", "gamma", *_OUTPUTS], declare.LIKE_ND),
        declare.rank_at_most(["x1"], status=declare.TILING),
        declare.not_empty("gamma", declare.TILING).but(needs=["gamma_shape"]),
        _tensors.epsilon_not_negative.but(status=_BEFORE_950),
    ],
    accuracy="sum",
    skips_empty=True,
    quantities=[_tensors.rows_beside("x1", "gamma"), declare.size_of("row_length", "gamma")],
    well_defined=[declare.contiguous_outputs(*_OUTPUTS)],
    notes=(*_residual.NOTES, "Before ascend950, `y1` may be `y2` widened, as it is in most of CANN's kernels."),
)
def add_rms_norm_cast(
    x1: Tensor, x2: Tensor, gamma: Tensor, rstd: TensorSpec, soc: str, epsilon: float = 1e-6
) -> tuple[BoundedArray, ...]:
    return _results(x1, x2, gamma, rstd, soc, epsilon, built_in=False)


@add_rms_norm_cast.built_in_reference
def _built_in(
    x1: Tensor, x2: Tensor, gamma: Tensor, rstd: TensorSpec, soc: str, epsilon: float
) -> tuple[BoundedArray, ...]:
    return _results(x1, x2, gamma, rstd, soc, epsilon, built_in=True)


@add_rms_norm_cast.in_torch
def _in_torch(
    x1: "torch.Tensor", x2: "torch.Tensor", gamma: "torch.Tensor", epsilon: float, soc: str
) -> tuple["torch.Tensor", ...]:
    y, rstd, total = _residual.normalized_in_torch(x1, x2, gamma, epsilon, soc)
    return y if soc == socs.ASCEND950 else y.to(x1.dtype).float(), y, rstd, total


@add_rms_norm_cast.factors
def _factors(dtype: DType, shape: Shape, range: Range | None, axes: declare.Rank = 1) -> Arguments:
    """`axes` is the rank of gamma. `range` is the range of both terms."""
    return {"x2": declare.random_tensor(dtype, shape, range, dtypes.FLOATS)}
