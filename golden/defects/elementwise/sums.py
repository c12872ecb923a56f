import cmath
from collections.abc import Mapping
from typing import Any

from opgold.declare import Complex, Number, TensorSpec, dtypes, promoted, socs
from opgold.golden.defects.calls import changes_in_float32
from opgold.golden.defects.declaration import PHASE_1, Evidence, defect
from opgold.golden.ops.elementwise._scalars import common

_BEFORE_950 = (*socs.BEFORE_A2, *socs.A2_A3)
_LEAST_INT64 = -(2**63)
_FILE = "math/add/op_api/aclnn_add.cpp"


def _examples(dtype: str, alpha: str) -> dict[str, str]:
    tensor = f"{{dtype: {dtype}, values: [1]}}"
    operands = dict.fromkeys(["add", "sub", "rsub", "add_relu"], (tensor, tensor))
    operands |= dict.fromkeys(["adds", "subs", "rsubs"], (tensor, "1")) | {"add_v3": ("1", tensor)}
    return {op: f"self: {self}\nother: {other}\nalpha: {alpha}" for op, (self, other) in operands.items()}


def _tensors(arguments: Mapping[str, Any]) -> list[TensorSpec]:
    return [each for each in (arguments["self"], arguments["other"]) if isinstance(each, TensorSpec)]


def _is_summed_in_int32(arguments: Mapping[str, Any]) -> bool:
    tensors = _tensors(arguments)
    has_fraction = any(isinstance(arguments[name], float | complex) for name in ("self", "other"))
    return not has_fraction and promoted(tensors[0].dtype, tensors[-1].dtype) == dtypes.INT32


@defect(
    "aclnnAdd, aclnnSub and their relatives take an alpha of NaN for 1, as it is neither above nor below 1.",
    fails_as="mismatch",
    socs=socs.SOCS,
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "IsEqualToOne"),
    examples=_examples("float32", "nan"),
)
def alpha_of_nan_is_one(alpha: Number, out: TensorSpec) -> bool:
    """alpha is NaN."""
    return bool(out.size) and cmath.isnan(alpha.real)


@defect(
    "aclnnAdd, aclnnSub and their relatives give the alpha of an int32 sum to the kernel Axpy as a float32.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "aclnnAddGetWorkspaceSize"),
    examples={op: text for op, text in _examples("int32", "16777217").items() if op not in ("add_v3", "rsub", "rsubs")},
)
def int32_alpha_in_float32(alpha: Number, out: TensorSpec, arguments: Mapping[str, Any]) -> bool:
    """The sum is in int32, and float32 cannot hold alpha."""
    return bool(out.size) and _is_summed_in_int32(arguments) and changes_in_float32(alpha.real)


@defect(
    "On ascend950 too, aclnnAddV3 and aclnnAddRelu give the alpha of an int32 sum to the kernel Axpy as a float32.",
    fails_as="mismatch",
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence("ops-math", "math/add/op_api/aclnn_add_v3.cpp", "IsSupportAxpy"),
    examples={op: text for op, text in _examples("int32", "16777217").items() if op in ("add_v3", "add_relu")},
)
def int32_alpha_in_float32_on_950(alpha: Number, out: TensorSpec, arguments: Mapping[str, Any]) -> bool:
    """The sum is in int32, and float32 cannot hold alpha."""
    return int32_alpha_in_float32.trigger(alpha, out, arguments)


@defect(
    "aclnnRsubs computes in the real dtype of self beside a complex scalar, and so drops its imaginary part.",
    fails_as="mismatch",
    socs=_BEFORE_950,
    since="8.5.0",
    evidence=Evidence("ops-math", "math/sub/op_api/aclnn_rsub.cpp", "PromoteTypeScalar"),
    examples={"rsubs": "self: {dtype: float32, values: [1]}\nother: 1+2j"},
)
def rsubs_drops_imaginary_part(self: TensorSpec, other: Number) -> bool:
    """self is real, and other has an imaginary part."""
    return bool(self.size and other.imag) and not isinstance(self.dtype, Complex)


@defect(
    "aclnnSub and aclnnRsub negate an integer alpha in int64, and ops-math is built to abort when that overflows.",
    fails_as="crash",
    step=PHASE_1,
    socs=[socs.ASCEND950],
    since="8.5.0",
    evidence=Evidence("ops-math", "math/sub/op_api/aclnn_sub.cpp", "alphaNeg", compiled=True),
    examples={op: text for op, text in _examples("int64", str(_LEAST_INT64)).items() if "sub" in op},
)
def sub_negates_least_alpha(self: TensorSpec, other: TensorSpec | Number, alpha: Number, out: TensorSpec) -> bool:
    """alpha is -2^63, and the difference is in int8, int32 or int64."""
    is_by_axpy = common(self, other) in (dtypes.INT8, dtypes.INT32, dtypes.INT64)
    return bool(out.size) and is_by_axpy and alpha == _LEAST_INT64
