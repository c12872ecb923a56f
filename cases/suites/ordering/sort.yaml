# On ascend910, which rounds float32 to float16, `close` values are all the same.
op: sort
degenerate: [data-close, shape-axis_of_one]
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, 3, -4]
  descending: [true]
  stable: [true]
  data: [ties, close, nans, bits]
  values_dtype: [float16, float64, complex64]
  shape: {empty_axis: [3, 0, 5], axis_of_one: [3, 1, 5]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[1, 7, 3, 7, 5], [-4, -9, 0, -4, -4]]}
    stable: true
    descending: true
  zeros_tie: {self: {dtype: float16, values: [[0, -0.0, 1, 0, -0.0], [-0.0, 0, -1, -0.0, 0]]}, stable: true}
  down_to_the_pad: {self: {dtype: float16, values: [[-inf, 2, -inf, nan, 1], [-inf, inf, 0, 3, -inf]]}, descending: true}
  beyond_float64:
    self: {dtype: int64, values: [0x4000000000000001, 0x4000000000000000, 0x4000000000000003, 0x4000000000000002]}
  rank_0: {self: {dtype: float32, values: 5}, dim: 0}
  null_self:
    <<: &negative {self: *self, expect: reject}
    self: null
    rule: not_null
  indices_in_int32: {<<: *negative, indices_out: {dtype: int32}, rule: indices_out_dtype}
  values_too_short: {<<: *negative, values_out: {shape: [2, 4]}, rule: values_out_shape}
  indices_transposed: {<<: *negative, indices_out: {shape: [5, 2]}, rule: indices_out_shape}
  copy_to_another_dtype:
    <<: *negative
    self: {dtype: float32, shape: [3, 1]}
    values_out: {dtype: float16}
    rule: copy_keeps_dtype
---
# Ties across tiles, on an axis that float16 sorts by radix and float32 by merging.
op: sort
group: stable
degenerate: [dtype-float32]
nightly: [edge, edges, triple, balanced, around]
base: {dtype: float16, shape: [2, 2503], stable: true, data: close}
vary:
  dtype: [bfloat16, float32, int8, int64]
  dim: [0]
  descending: [true]
  data: [random, extremes, nans]
