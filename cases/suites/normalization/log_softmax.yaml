op: log_softmax
degenerate: [shape-one_term, scalar]
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  dim: [0, -1, -3, 3, -4]
  out_dtype: [float16, float64, int32]
  range: {wide: [-60, 60], far_below_zero: [-1008, -992], large_mean: [992, 1008]}
  shape: {empty_axis: [3, 0, 5], one_term: [3, 1, 5]}
cases:
  worked_example: {self: &self {dtype: float32, values: [[3, -inf, -inf], [200, 0, 100]]}}
  scalar: {self: {dtype: float32, values: 2.5}, dim: 0}
  masked: {self: {dtype: float16, shape: [4, 70], among: [-inf, -inf, -2, 0.5, 3]}}
  one_row_of_each_kind: {self: {dtype: float32, values: [[1, nan, 3], [1, inf, 3], [-inf, -inf, -inf], [1, 2, 3]]}}
  widened_first: {self: {dtype: float16, shape: [3, 37]}, out: {dtype: float32}}
  null_self: {self: null, expect: reject, rule: not_null}
  out_of_another_shape: {self: *self, out: {shape: [3, 2]}, expect: reject, rule: out_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: log_softmax
group: last_axis
nightly: [edge, data]
base: {dtype: float16, shape: [2, 4099]}
vary: {dtype: [float32]}
---
# Whole rows, and more of them on a core than its buffer takes.
op: log_softmax
group: rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [131, 5003], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[7001, 131], [9001, 7]]}
---
# Rows that exceed the buffer, and more of them than cores.
op: log_softmax
group: long_rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [66, 15013], dim: 1}
vary: {dtype: [float16, bfloat16]}
---
# An inner axis that is short, or exceeds the buffer, with more tiles than cores.
op: log_softmax
group: inner_axis
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [71, 263, 19], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[37, 4, 301], [23, 19, 401]]}
