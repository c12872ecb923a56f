op: mse_loss
degenerate: [shape-empty]
base: {dtype: float32, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: [0, 1, 8, 9]
  reduction: [-1, 0, 2, 3]
  target_dtype: [float16, int32]
  target_shape: {row: [37], more_axes: [2, 1, 5, 1], other: [3, 5, 36]}
  out_dtype: [float16, float64]
  range: {large_mean: [992, 1008]}
  shape: {empty: [3, 0, 37], long: [65537]}
cases:
  worked_example: {self: &self {dtype: float32, values: [[1, 2], [3, 8]]}, target: {dtype: float32, values: [0, 4]}}
  nan_and_inf: {self: {dtype: float16, values: [nan, inf, 1, 2]}, target: {dtype: float16, values: [1, 1, inf, 0]}, reduction: 0}
  # The squares and their sum exceed float16, and the mean does not.
  squares_beyond_float16: {self: {dtype: float16, values: [300, 0, 1, 2]}, target: {dtype: float16, values: [0, 3, 0, 0]}}
  null_target: {self: *self, target: null, expect: reject, rule: not_null}
  mean_with_an_axis: {self: *self, target: *self, out: {shape: [1]}, expect: reject, rule: out_shape}
---
op: mse_loss
group: unreduced
nightly: [edge, data, view]
base: {dtype: float16, shape: [5, 37], reduction: 0}
---
# More elements on each core than its buffer takes.
op: mse_loss
group: on_all_cores
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [131, 5003]}
vary: {dtype: [bfloat16, float32], reduction: [0, 2]}
