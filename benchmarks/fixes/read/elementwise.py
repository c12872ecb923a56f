"""Fixes of the elementwise operators."""

import numpy as np

from benchmarks.fixes.read._math import FLOATS
from benchmarks.fixes.trigger import Call, trigger


@trigger(
    "ops-math 23c9f0dcf",
    "div",
    expect="reject",
    example="""
op: div
cases:
  example:
    self: {dtype: complex64, shape: [4]}
    other: {dtype: complex64, shape: [4]}
    mode: 2
    expect: reject
""",
)
def rounded_complex_quotient_accepted(call: Call) -> bool:
    """Only the route of the older SoCs refused to truncate or floor a complex quotient."""
    return call.rules == ["real_if_rounded"] and call["self"].size > 0 and call["other"].size > 0


@trigger(
    "ops-math 9d5856def",
    "div",
    soc="ascend910b",
    example="""
op: div
cases:
  example:
    self: {dtype: int32, values: [16777217]}
    other: {dtype: int32, values: [1]}
    mode: 1
""",
)
def int32_truncated_through_float32(call: Call) -> bool:
    """Two int32 tensors were divided as float32, which gives another truncated quotient where they need over 24 bits.
    A plain quotient is a float32, and lost only roundoffs."""
    if call.attrs["mode"] != 1 or not call["self"].dtype == call["other"].dtype == "int32":
        return False
    if call["out"].dtype not in ("int32", "int64", "float64") or not call["out"].size:
        return False
    x, y = call.data("self"), call.data("other")
    with np.errstate(all="ignore"):
        exact = np.trunc(x.astype(np.float64) / y)
        old = np.trunc(x.astype(np.float32) / y.astype(np.float32))
    return bool(np.any((exact != old) & (np.abs(exact) < 2**31)))


@trigger(
    "ops-math 4f5f18634",
    "div",
    example="""
op: div
cases:
  example:
    self: {dtype: float32, shape: [40], range: [-100, 100]}
    other: {dtype: float16, values: 3}
    mode: 1
""",
)
def float32_truncated_by_a_float16_scalar(call: Call) -> bool:
    """For a float16 divisor of rank 0 the tiling was made for a product with the reciprocal, while the kernel
    divided two tensors."""
    x, y = call["self"], call["other"]
    return call.attrs["mode"] == 1 and (x.dtype, y.dtype, y.rank) == ("float32", "float16", 0) and x.size > 0


@trigger(
    "ops-math 4145e9e1e",
    "div",
    example="""
op: div
cases:
  example:
    self: {dtype: float32, shape: [40]}
    other: {dtype: float32, values: 3}
    mode: 1
""",
)
def scalar_divisor_read_on_the_host(call: Call) -> bool:
    """To truncate by a float of rank 0, the tiling read its value, which lies on the device, and crashed."""
    x, y = call["self"], call["other"]
    if call.attrs["mode"] != 1 or y.rank or not x.size:
        return False
    dtypes = {x.dtype, y.dtype}
    if "float64" in dtypes or (x.dtype, y.dtype) == ("float32", "int32"):
        return False
    return dtypes == {"bool"} or not dtypes.isdisjoint(FLOATS)


@trigger(
    "ops-math 3631249e8",
    "div",
    expect="reject",
    example="""
op: div
cases:
  example:
    self: {dtype: int32, shape: [4]}
    other: {dtype: float32, shape: [4]}
    in_place: true
    expect: reject
""",
)
def quotient_cast_to_any_dtype(call: Call) -> bool:
    """Whether the quotient can be cast to the dtype of out was checked only on the older SoCs."""
    return call.rules == ["can_cast"] and call.attrs["mode"] != 1


@trigger(
    "ops-math 7587512ae",
    "div",
    example="""
op: div
cases:
  example:
    self: {dtype: int32, shape: [4], range: [1, 9]}
    other: {dtype: int32, shape: [4], range: [1, 9]}
""",
)
def int32_quotient_kept_as_int32(call: Call) -> bool:
    """The plain quotient of int32 tensors was given a float32 result only on ascend910b and ascend910_93."""
    dtypes = {call["self"].dtype, call["other"].dtype}
    is_int32 = "int32" in dtypes and dtypes <= {"bool", "int8", "uint8", "int16", "int32"}
    return call.attrs["mode"] == 0 and is_int32 and call["out"].size > 0
