op: nonzero_v2
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float32, shape: [3, 4, 9]}
vary:
  dtype: all
  rank: [1, 8, 9]
  mask: [last]
  shape: {empty: [3, 0]}
cases:
  worked_example: &call {self: {dtype: float32, values: [[0, 7, -0.0], [nan, 0, -1]]}}
  null_self: {<<: &negative {<<: *call, expect: reject}, self: null, rule: not_null}
  axis_past_int32: {<<: *negative, self: {dtype: int8, shape: [0x80000000]}, rule: lengths_fit}
  out_with_gaps: {<<: *negative, out: {strides: [12, 2]}, rule: out_contiguous}
  out_of_another_dtype: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [6, 2]}, rule: out_shape}
---
# Each core writes its part of every row, at a place that follows from the counts of all.
op: nonzero_v2
group: many_cores
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [37, 11, 257]}
vary: {dtype: [bool, float32, int64], mask: [sparse, dense, full], rank: [1, 2, 5]}
