op: where
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 9]}
vary:
  dtype: all
  rank: [1, 8, 9]
  condition_extent: [row, column]
  self_extent: [scalar, even_axes]
  other_extent: [scalar, odd_axes]
  condition_dtype: [uint8, int8]
  other_dtype: [float16, int64, uint32, hifloat8]
  out_dtype: [float16, hifloat8]
  shape: {empty: [3, 0]}
cases:
  worked_example: &call
    condition: {dtype: uint8, values: [2, 0, 255]}
    self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    other: {dtype: float32, values: [[0.5], [-0.5]]}
  through_the_common_dtype:
    condition: {dtype: bool, values: [true, false]}
    self: {dtype: int32, values: [2049, 1]}
    other: {dtype: float16, values: [0, -0.0]}
    out: {dtype: float32}
  null_other: {<<: &negative {<<: *call, expect: reject}, other: null, rule: not_null}
  condition_too_short: {<<: *negative, condition: {dtype: bool, shape: [2]}, rule: broadcast}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# Each input has other axes.
op: where
group: broadcast
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 37, 3, 131], condition_extent: even_axes, other_extent: odd_axes}
vary: {dtype: [int8, float32, int64], self_extent: [scalar, row, column], condition_extent: [first_axis_1, full]}
