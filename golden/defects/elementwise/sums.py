import math
from collections.abc import Mapping
from typing import Any

from opgold.declare import Complex, Integer, Number, TensorSpec, can_cast, dtypes, promoted, scalars, socs
from opgold.golden.defects.calls import changes_in_float32
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect
from opgold.golden.ops.elementwise._scalars import common

_BEFORE_950 = (*socs.BEFORE_A2, *socs.A2_A3)
_LEAST_INT64 = -(2**63)
_FILE = "math/add/op_api/aclnn_add.cpp"
_RSUB = "math/sub/op_api/aclnn_rsub.cpp"
_Operand = TensorSpec | Number


def _examples(dtype: str, alpha: str, *ops: str) -> dict[str, str]:
    tensor = f"{{dtype: {dtype}, values: [1]}}"
    operands = dict.fromkeys(["add", "sub", "rsub", "add_relu"], (tensor, tensor))
    operands |= dict.fromkeys(["adds", "subs", "rsubs"], (tensor, "1")) | {"add_v3": ("1", tensor)}
    return {op: "self: {}\nother: {}\nalpha: {}".format(*operands[op], alpha) for op in ops}


def _tensors(arguments: Mapping[str, Any]) -> list[TensorSpec]:
    return [each for each in (arguments["self"], arguments["other"]) if isinstance(each, TensorSpec)]


def _is_summed_in_int32(arguments: Mapping[str, Any]) -> bool:
    tensors = _tensors(arguments)
    has_fraction = any(isinstance(arguments[name], float | complex) for name in ("self", "other"))
    return not has_fraction and promoted(tensors[0].dtype, tensors[-1].dtype) == dtypes.INT32


@defect(
    "aclnnAdd, aclnnSub and related functions treat an alpha of NaN as 1, because NaN is neither above nor below 1.",
    fails_as="mismatch",
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "IsEqualToOne", compiled=True),
    examples=_examples("float32", "nan", "add", "adds", "add_v3", "add_relu", "sub", "subs"),
)
def alpha_of_nan_is_one(self: _Operand, other: _Operand, alpha: Number, out: TensorSpec, soc: str) -> bool:
    """alpha is a real NaN. On ascend950, the sum is real too."""
    is_scaled = soc == socs.ASCEND950 and isinstance(common(self, other), Complex)
    return bool(out.size) and isinstance(alpha, float) and math.isnan(alpha) and not is_scaled


@defect(
    "On ascend950, aclnnRsub and aclnnRsubs treat an alpha of NaN as 1, because NaN is neither above nor below 1.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence("ops-math", _RSUB, "IsEqualToOne", compiled=True),
    examples=_examples("float32", "nan", "rsub", "rsubs"),
)
def rsub_alpha_of_nan_is_one(self: TensorSpec, other: _Operand, alpha: Number, out: TensorSpec) -> bool:
    """alpha is NaN, and the difference is real."""
    return alpha_of_nan_is_one.trigger(self, other, alpha, out, socs.ASCEND950)


@defect(
    "aclnnRsub and aclnnRsubs truncate an integer alpha to 32 bits to check whether it is 1.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", _RSUB, "IsScalarOne", compiled=True),
    examples=_examples("int64", str(2**32 + 1), "rsub", "rsubs"),
)
def rsub_alpha_in_int32(self: TensorSpec, other: _Operand, alpha: Number, out: TensorSpec) -> bool:
    """
    alpha is an integer other than 1 whose low 32 bits are 1, and the difference is not computed in a narrower integer
    dtype.
    """
    dtype = common(self, other)
    wraps_alike = isinstance(dtype, Integer) and dtype != dtypes.INT64
    return bool(out.size) and isinstance(alpha, int) and alpha != 1 and alpha % 2**32 == 1 and not wraps_alike


@defect(
    "aclnnAdd, aclnnSub and related functions round alpha to float32 to check whether it is 1, also for a sum in "
    "float64.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "IsEqualToOne", compiled=True),
    examples=_examples("float64", "1.00000001", "add", "adds", "sub", "subs", "rsub", "rsubs"),
)
def alpha_near_one_is_one(self: TensorSpec, other: _Operand, alpha: Number, out: TensorSpec) -> bool:
    """The sum is in float64 or complex128, and alpha is a float other than 1 that float32 rounds to 1."""
    is_near = isinstance(alpha, float) and alpha != 1 and 1 - 2.0**-25 <= alpha <= 1 + 2.0**-24
    return bool(out.size) and is_near and common(self, other) in (dtypes.FLOAT64, dtypes.COMPLEX128)


@defect(
    "aclnnAdd, aclnnAdds and aclnnAddRelu give the alpha of an int32 sum to the kernel Axpy as a float32.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "aclnnAddGetWorkspaceSize", compiled=True),
    examples=_examples("int32", "16777217", "add", "adds", "add_relu"),
)
def int32_alpha_in_float32(alpha: Number, out: TensorSpec, arguments: Mapping[str, Any]) -> bool:
    """The sum is in int32, and float32 cannot represent alpha."""
    return bool(out.size) and _is_summed_in_int32(arguments) and changes_in_float32(alpha.real)


@defect(
    "On ascend950 too, aclnnAddV3 and aclnnAddRelu give the alpha of an int32 sum to the kernel Axpy as a float32.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence("ops-math", "math/add/op_api/aclnn_add_v3.cpp", "IsSupportAxpy", compiled=True),
    examples=_examples("int32", "16777217", "add_v3", "add_relu"),
)
def int32_alpha_in_float32_on_950(alpha: Number, out: TensorSpec, arguments: Mapping[str, Any]) -> bool:
    """The sum is in int32, and float32 cannot represent alpha."""
    return int32_alpha_in_float32.trigger(alpha, out, arguments)


@defect(
    "With a complex scalar, aclnnRsubs computes in the real dtype of self, and so treats that scalar as 0.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", _RSUB, "PromoteTypeScalar", compiled=True),
    examples={"rsubs": "self: {dtype: float32, values: [1]}\nother: 1+2j"},
)
def rsubs_drops_complex_scalar(self: TensorSpec, other: Number, alpha: Number) -> bool:
    """
    self is real, other is a complex number that is not 0, and the dtype kind of alpha is not higher than the kind of
    self.
    """
    is_dropped = isinstance(other, complex) and not isinstance(self.dtype, Complex)
    return bool(self.size and other) and is_dropped and not rsubs_rejects_alpha.trigger(self, other, alpha)


@defect(
    "aclnnRsubs checks alpha against the real dtype of self, although a complex scalar makes the result complex.",
    fails_as="wrongly_rejected",
    statuses=[161002],
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", _RSUB, "PromoteTypeScalar", compiled=True),
    examples={"rsubs": "self: {dtype: int32, values: [1]}\nother: 1+2j\nalpha: 0.5"},
)
def rsubs_rejects_alpha(self: TensorSpec, other: Number, alpha: Number) -> bool:
    """
    other is complex. alpha is a float while the tensor is an integer, or alpha is complex while the tensor is real.
    """
    return isinstance(other, complex) and not can_cast(scalars.as_passed(alpha).dtype, self.dtype)


@defect(
    "aclnnSub and aclnnRsub negate an integer alpha in int64, and ops-math is built to abort when that overflows.",
    fails_as="crash",
    step=PHASE_1,
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence("ops-math", "math/sub/op_api/aclnn_sub.cpp", "alphaNeg", compiled=True),
    examples=_examples("int64", str(_LEAST_INT64), "sub", "subs", "rsub", "rsubs"),
)
def sub_negates_least_alpha(self: TensorSpec, other: _Operand, alpha: Number, out: TensorSpec) -> bool:
    """alpha is -2^63, and the difference is in int8, int32 or int64."""
    is_by_axpy = common(self, other) in (dtypes.INT8, dtypes.INT32, dtypes.INT64)
    return bool(out.size) and is_by_axpy and alpha == _LEAST_INT64
