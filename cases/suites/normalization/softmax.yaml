op: softmax
degenerate: [shape-one_term, scalar, all_masked]
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, -3, 3, -4]
  out_dtype: [float16, float64, int32]
  range: {wide: [-60, 60], far_below_zero: [-1008, -992]}
  shape:
    empty_axis: [3, 0, 5]
    empty_outer: [0, 37, 5]
    one_term: [3, 1, 5]
cases:
  worked_example:
    self: &self {dtype: float32, values: [[0, 0, 0, 0], [5, -inf, 5, -inf]]}
  scalar: {self: {dtype: float32, values: 2.5}, dim: 0}
  masked: {self: {dtype: float16, shape: [4, 70], among: [-inf, -inf, -2, 0.5, 3]}}
  masked_by_the_least_value: {self: {dtype: float16, values: [[-65504, 1, 2], [-65504, -65504, -65504]]}}
  all_masked: {self: {dtype: float32, shape: [2, 9], range: [-inf, -inf]}}
  one_row_of_each_kind:
    self: {dtype: float32, values: [[1, nan, 3], [1, inf, 3], [-inf, -inf, -inf], [3e38, -3e38, 0], [1, 2, 3]]}
  rounded_before_it_is_widened: {self: {dtype: float16, shape: [3, 37]}, out: {dtype: float32}}
  past_16_bits: {self: {dtype: float32, shape: [65537], range: [-4, 4]}}
  null_self: {self: null, expect: reject, rule: not_null}
  out_of_another_shape: {self: *self, out: {shape: [4, 2]}, expect: reject, rule: out_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: softmax
group: last_axis
nightly: [edge, random]
base: {dtype: float16, shape: [2, 4099]}
vary: {dtype: [bfloat16, float32]}
---
# Every power overflows, even in float64, unless the maximum is subtracted.
op: softmax
group: large_mean
nightly: []
base: {dtype: float16, shape: [3, 37], range: [992, 1008]}
vary: {dtype: [bfloat16, float32, float64]}
---
op: softmax
group: short_rows
tier: nightly
nightly: [data, edges]
base: {dtype: float16, shape: [5, 7]}
vary: {dtype: [bfloat16, float32], range: {wide: [-60, 60], large_mean: [992, 1008]}}
---
# Whole rows, and more of them on a core than its buffer takes.
op: softmax
group: rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [131, 5003], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[7001, 131]]}
---
# Rows that exceed the buffer, and more of them than cores.
op: softmax
group: long_rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [66, 16411], dim: 1}
vary: {dtype: [float16, bfloat16]}
---
# An inner axis of up to 2, 4 or 8 has code of its own; here with several tiles on a core.
op: softmax
group: short_inner_axis
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [37, 4, 301], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[37, 3, 301], [23, 7, 401], [23, 8, 401], [23, 19, 401]]}
---
# An inner axis that exceeds the buffer, with more tiles than cores.
op: softmax
group: long_inner_axis_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [71, 263, 19], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[3, 257, 401], [35, 213, 67]]}
