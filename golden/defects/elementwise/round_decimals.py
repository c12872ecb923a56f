from collections.abc import Mapping

import numpy as np

from opgold.declare import Tensor, TensorSpec, dtypes, socs
from opgold.golden.defects.declaration import Evidence, defect

_MOST_PLACES = 18  # whose power of ten int64 holds


@defect(
    "The AI CPU rounds int64 in integer arithmetic, which truncates a quotient and lets a product overflow.",
    fails_as="mismatch",
    socs=socs.SOCS,
    since="8.5.0",
    kernel="Round",
    evidence=Evidence("ops-math", "math/round/op_kernel_aicpu/round_aicpu.cpp", "ScalarRoundWithDecimals"),
    examples={"round_decimals": "self: {dtype: int64, values: [19]}\ndecimals: -1"},
)
def round_decimals_of_int64(self: TensorSpec, decimals: int, data: Mapping[str, Tensor]) -> bool:
    """self is int64, and an element must be rounded away from 0, or overflows once it is scaled by 10^decimals."""
    if self.dtype != dtypes.INT64 or not (decimals and self.size):
        return False
    if abs(decimals) > _MOST_PLACES:
        return True
    values, power = data["self"].data, 10 ** abs(decimals)
    if decimals < 0:
        return bool((np.abs(np.fmod(values, power)) >= power // 2).any())
    return bool(max(-int(values.min()), int(values.max())) * power >= 2**63)
