"""Bugs of the elementwise operators."""

from benchmarks.fixes.read._math import FLOATS
from benchmarks.fixes.trigger import Call, trigger


@trigger(
    "ops-math 8b21d9c0a",
    "div",
    example="""
op: div
cases:
  example:
    self: {dtype: float32, shape: [3, 4]}
    other: {dtype: float64, shape: [3, 4], strides: [1, 3], range: [1, 2]}
""",
)
def strided_divisor_sent_to_the_ai_cpu(call: Call) -> bool:
    """Whether the divisor may stay strided was asked of the dtype of self. So one of a wider dtype, which only the AI
    CPU takes, was not made contiguous."""
    other = call["other"]
    if call.api not in ("aclnnDiv", "aclnnInplaceDiv") or not (call["self"].size and other.size):
        return False
    is_wider = other.dtype in ("float64", "complex64", "complex128")
    return call["self"].dtype in (*FLOATS, "bool", "int32", "int64") and is_wider and not other.is_contiguous
