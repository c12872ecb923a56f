from collections.abc import Mapping

import numpy as np

from opgold.declare import Integer, Tensor, TensorSpec, dtypes, promoted, socs
from opgold.golden.defects.declaration import Evidence, defect

_TRUNC, _FLOOR = 1, 2
_FILE = "math/div/op_api/aclnn_div.cpp"
_EXACT = 2**23  # up to here, a quotient in float32 is cut to the right integer


def _example(dtype: str) -> dict[str, str]:
    return {"div": f"self: {{dtype: {dtype}, values: [16777217]}}\nother: {{dtype: {dtype}, values: [1]}}\nmode: 1"}


def _is_large(dividend: Tensor) -> bool:
    return bool((np.abs(dividend.wide().astype(np.float64)) > _EXACT).any())


@defect(
    "aclnnDivMod converts float64 to float32 internally, unless it rounds down.",
    fails_as="mismatch",
    socs=(*socs.BEFORE_A2, *socs.A2_A3),
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "CompatibleInferDivModeDtype", compiled=True),
    examples=_example("float64"),
)
def div_float64_in_float32(self: TensorSpec, other: TensorSpec, out: TensorSpec, mode: int, api: str) -> bool:
    """The inputs promote to float64, in mode 0 or 1 of aclnnDivMod."""
    is_wide = promoted(self.dtype, other.dtype) == dtypes.FLOAT64
    return bool(out.size) and api.endswith("DivMod") and mode != _FLOOR and is_wide


@defect(
    "aclnnDivMod converts integers to float32 internally when it rounds towards zero.",
    fails_as="mismatch",
    socs=(*socs.BEFORE_A2, *socs.A2_A3),
    since="8.5.0",
    evidence=Evidence("ops-math", _FILE, "CompatibleInferDivModeDtype", compiled=True),
    examples=_example("int64"),
)
def div_integers_in_float32(
    self: TensorSpec, other: TensorSpec, mode: int, soc: str, data: Mapping[str, Tensor]
) -> bool:
    """
    Mode 1 divides integers, and self has an element beyond 2^23. This excludes two int32 tensors on Atlas A2 and A3.
    """
    is_mended = soc in socs.A2_A3 and self.dtype == other.dtype == dtypes.INT32
    is_whole = isinstance(promoted(self.dtype, other.dtype), Integer)
    return mode == _TRUNC and is_whole and not is_mended and _is_large(data["self"])


@defect(
    "aclnnDivMod converts int32 to float32 internally when it rounds towards zero.",
    fails_as="mismatch",
    socs=socs.A2_A3,
    since="8.5.0",
    fixed_in="9.1.0",
    evidence=Evidence("ops-math", _FILE, "before commit 9d5856def"),
    examples=_example("int32"),
)
def div_int32_in_float32(self: TensorSpec, other: TensorSpec, mode: int, data: Mapping[str, Tensor]) -> bool:
    """Mode 1 divides two int32 tensors, and self has an element beyond 2^23."""
    return mode == _TRUNC and self.dtype == other.dtype == dtypes.INT32 and _is_large(data["self"])
