"""Fixes of the elementwise operators."""

import math

import numpy as np

from benchmarks.fixes.trigger import Call, trigger


@trigger(
    "ops-math 1d59078f8",
    "div",
    soc="ascend910b",
    expect="reject",
    example="""
op: div
cases:
  example:
    self: {dtype: float32, shape: [4]}
    other: {dtype: complex64, shape: [4]}
    mode: 2
    expect: reject
""",
)
def complex_divisor_accepted(call: Call) -> bool:
    """The older SoCs refused to truncate or floor a complex quotient only if self was complex."""
    if call.rules != ["real_if_rounded"] or call["self"].dtype.startswith("complex"):
        return False
    return call["self"].size > 0 and call["other"].size > 0


@trigger(
    "ops-nn 45e1b8c37",
    "softplus",
    example="""
op: softplus
cases:
  example:
    self: {dtype: float32, values: [inf, 1]}
    beta: 0.0
""",
)
def unordered_taken_as_above(call: Call) -> bool:
    """Where the product with beta and the threshold could not be compared, as for Inf times 0, x was given as if it
    were above."""
    beta, threshold = float(call.attrs["beta"]), float(call.attrs["threshold"])
    if not call["self"].size or (math.isfinite(beta) and beta != 0 and not math.isnan(threshold)):
        return False
    x = call.data("self")
    with np.errstate(all="ignore"):
        return bool(np.any(~np.isnan(x) & (np.isnan(x * beta) | math.isnan(threshold))))


@trigger(
    "ops-nn bc34c69b3",
    "softplus",
    example="""
op: softplus
cases:
  example:
    self: {dtype: float32, values: [-16.619]}
""",
)
def one_added_before_the_logarithm(call: Call) -> bool:
    """The kernel took log(1 + e) in float32, which loses a small e. An error counts from two roundoffs of a 16-bit
    result, or half the digits of a float32."""
    beta, dtype = float(call.attrs["beta"]), call["self"].dtype
    if not call["self"].size or not math.isfinite(beta) or abs(beta) <= 2**-23:
        return False
    share, least = {"float16": (2**-9, 2**-23), "bfloat16": (2**-6, 2**-126), "float32": (2**-12, 2**-126)}[dtype]
    with np.errstate(all="ignore"):
        product = call.data("self") * beta
        power = np.exp(product[(product < 0) & (product <= float(call.attrs["threshold"]))])
        exact, old = np.log1p(power), np.log(1 + power.astype(np.float32))
        return bool(np.any(np.abs(old - exact) > np.maximum(share * exact, least * abs(beta))))
