"""What AddRmsNormQuant and AddRmsNormQuantV2 share."""

from typing import Any

from opgold import declare
from opgold.declare import DType, DTypeName, Flag, Range, Rank, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _norm, _quantized

HEAD = (
    "aclTensor *x1, aclTensor *x2, aclTensor *gamma, aclTensor *scales1, aclTensor *scales2Optional, "
    "aclTensor *zeroPoints1Optional, aclTensor *zeroPoints2Optional"
)
TAIL = "int64_t axis, double epsilon, bool divMode, aclTensor *y1Out, aclTensor *y2Out, aclTensor *xOut"
LAST_AXIS = {"axis": lambda: -1}
NOTES = (
    _quantized.STEP_NOTE,
    _norm.SUM_NOTE + " On ascend950, CANN's own kernel is checked against the error bound of float32.",
    "Without `scales2`, `y2` must be passed anyway, and is unjudged. `axis` has no effect, and is passed as -1.",
)
_LATE = _norm.BY_TILING


def inputs(table: dict[str, tuple[DType, ...]], beta_status: declare.Status) -> dict[str, declare.Operand]:
    late: dict[str, Any] = {"wrong_shape": _LATE, "wrong_dtype": _LATE}
    return {
        "x1": declare.tensor("*rows +axes", table, wrong_shape=_LATE),
        "x2": declare.like("x1", **late),
        "gamma": declare.tensor("+axes", like="x1", **late),
        "scales1": declare.tensor(),
        "scales2": declare.like("scales1", optional=True, **late),
        "zero_points1": declare.like("scales1", optional=True, **late),
        "zero_points2": declare.like("scales1", optional=True, **late),
        "beta": declare.like("gamma", optional=True, wrong_shape=beta_status, wrong_dtype=beta_status),
    }


@declare.rule("scales1 is float32 or has the dtype of x1; before ascend950 it is not float16", _LATE, needs=["dtype"])
def scales1_dtype(x1: TensorSpec, scales1: TensorSpec, soc: str) -> bool:
    is_usual = scales1.dtype in (dtypes.FLOAT32, x1.dtype)
    return is_usual and (soc == socs.ASCEND950 or scales1.dtype != dtypes.FLOAT16)


@declare.rule("scales1 has as many elements as gamma, and the same last axis", _LATE, needs=["gamma_shape"])
def scales1_shape(gamma: TensorSpec, scales1: TensorSpec) -> bool:
    return (scales1.size, scales1.shape[-1:]) == (gamma.size, gamma.shape[-1:])


def zero_point_dtypes(x: DType, scales: DType, soc: str) -> tuple[DType, ...]:
    if x == scales:
        return (scales,)
    return (dtypes.INT32, dtypes.FLOAT32) if soc == socs.ASCEND950 else (dtypes.INT32,)


@declare.rule(
    "zero_points1 has the dtype of x1 if scales1 does; otherwise it is int32, or on ascend950 float32",
    _LATE,
    needs=[scales1_dtype],
)
def zero_points1_dtype(x1: TensorSpec, scales1: TensorSpec, zero_points1: TensorSpec, soc: str) -> bool:
    return zero_points1.dtype in zero_point_dtypes(x1.dtype, scales1.dtype, soc)


@declare.rule(
    "zero_points2 has the dtype of zero_points1, or another dtype that is valid for zero_points1",
    declare.UNCHECKED,
    needs=[scales1_dtype],
)
def zero_points2_dtype(
    x1: TensorSpec, scales1: TensorSpec, zero_points1: TensorSpec | None, zero_points2: TensorSpec, soc: str
) -> bool:
    if zero_points1:
        return zero_points2.dtype == zero_points1.dtype
    return zero_points2.dtype in zero_point_dtypes(x1.dtype, scales1.dtype, soc)


def rules(*others: str) -> list[declare.Rule]:
    tensors = ["x1", "x2", "gamma", "scales1", "scales2", "zero_points1", "zero_points2", "y1", "y2", "x", *others]
    return [
        declare.rank_at_most(tensors, status=_norm.UNLESS_EMPTY),
        declare.dtype_supported("dst_type", _quantized.from_a2(dtypes.INT8, on_950=dtypes.FLOAT8S), _LATE),
        scales1_dtype,
        scales1_shape,
        zero_points1_dtype,
        zero_points2_dtype,
        _norm.epsilon_not_negative,
        *(_quantized.has_inferred_dtype(name, declare.UNCHECKED) for name in ("y1", "y2", "x", *others)),
        _quantized.unblocked(*tensors, "beta"),
    ]


def second_output_has_scales(scales2: TensorSpec | None, zero_points2: TensorSpec | None) -> bool:
    """With `zero_points2` alone, add_rms_norm_quant_tiling_arch35.cpp computes a `y2`, and the documents do not."""
    return bool(scales2 or not zero_points2)


def like_x1(x1: TensorSpec, dst_type: DType) -> TensorSpec:
    return TensorSpec(dst_type, x1.shape)


def is_dual(scales2: TensorSpec | None) -> bool:
    return scales2 is not None


def results(
    x1: Tensor,
    x2: Tensor,
    gamma: Tensor,
    beta: Tensor | None,
    y1: TensorSpec,
    y2: TensorSpec,
    soc: str,
    epsilon: float,
    div_mode: bool,
    built_in: bool = False,
    **given: Any,
) -> tuple[Any, ...]:
    """y1, y2, x, and the normalised values without beta."""
    total = declare.bounded(x1) + declare.bounded(x2)
    if not total.size:
        return _norm.unwritten(y1), _norm.unwritten(y2), total, total
    held_in = dtypes.FLOAT16 if x1.dtype == dtypes.FLOAT16 and soc != socs.ASCEND950 else dtypes.FLOAT32
    rows = total if built_in and soc == socs.ASCEND950 else total.cast(x1.dtype)
    plain = _norm.normalized(rows, gamma, epsilon, soc, held_in)
    values = plain if beta is None else plain + _norm.flat(beta)
    first, second = (
        _norm.unwritten(y) if scales is None else _norm.quantized(values, scales, zero_points, div_mode, y)
        for y, scales, zero_points in _paths(y1, y2, given)
    )
    return first, second, total, plain.reshape(x1.shape)


def results_in_torch(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    gamma: "torch.Tensor",
    beta: "torch.Tensor | None",
    y1: TensorSpec,
    y2: TensorSpec,
    epsilon: float,
    div_mode: bool,
    **given: Any,
) -> tuple["torch.Tensor", ...]:
    total = x1.float() + x2.float()
    if not total.numel():
        return _norm.unwritten_in_torch(x1, y1), _norm.unwritten_in_torch(x1, y2), total, total
    plain = _norm.normalized_in_torch(total, gamma, epsilon)
    values = plain if beta is None else plain + beta.float().flatten()
    first, second = (
        _norm.unwritten_in_torch(x1, y)
        if scales is None
        else _norm.quantized_in_torch(values, scales, points, div_mode, y)
        for y, scales, points in _paths(y1, y2, given)
    )
    return first, second, total, plain.reshape(x1.shape)


def _paths(y1: TensorSpec, y2: TensorSpec, given: declare.Arguments) -> list[tuple[TensorSpec, Any, Any]]:
    return [(y1, given["scales1"], given["zero_points1"]), (y2, given["scales2"], given["zero_points2"])]


def factors(
    dtype: DType,
    shape: Shape,
    range: Range | None,
    dst_type: DType,
    div_mode: bool,
    axes: Rank = 1,
    dual: Flag = True,
    zero_points: Flag = True,
    scales_dtype: DTypeName = dtypes.FLOAT32,
    zero_points_dtype: DTypeName | None = None,
) -> declare.Arguments:
    """`axes` is the rank of gamma. With `dual`, there is a second quantised output."""
    row = ((shapes.ADDED_AXIS,) * axes + shape)[len(shape) :]
    points = zero_points_dtype or zero_point_dtypes(dtype, scales_dtype, socs.ASCEND950)[0]
    given = {"x2": declare.random_tensor(dtype, shape, range, dtypes.FLOATS), "gamma": TensorSpec(dtype, row)}
    for path in "12" if dual else "1":
        given[f"scales{path}"] = _norm.scales(scales_dtype, row, dst_type, div_mode)
        given |= {f"zero_points{path}": _norm.zero_points(points, row, dst_type)} if zero_points else {}
    return given
