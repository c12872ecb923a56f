# Every result is constant. The written cases are few and small, so that lint need not be told so of each.
op: fill
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float32, shape: [3]}
vary:
  dtype: all
  shape: {scalar: [], empty: [3, 0], eight_axes: [1, 1, 1, 3, 1, 1, 1, 1], nine_axes: [1, 1, 1, 3, 1, 1, 1, 1, 1]}
  value: {integer: 100, negative_zero: -0.0, negative_infinity: -inf, nan: nan, too_large: 1e39}
degenerate: [worked_example]
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, value: 9}
  wide_value: {self: {dtype: int64, shape: [3]}, value: 0x20000000000001}
  complex_value: {self: {dtype: complex64, shape: [3]}, value: 1.3-2j}
  null_value: {<<: &negative {<<: *call, expect: reject}, value: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
op: fill
group: matrix
tier: nightly
nightly: [view, around]
base: {dtype: float16, shape: [5, 7, 9]}
degenerate: [base]
