# `shape` is that of out.
op: expand
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 5]}
vary:
  dtype: all
  rank: [2, 8, 9]
  self_extent: [full, row, column, first_axis_1, even_axes]
  shape: {empty: [0, 4, 5]}
cases:
  worked_example: &call {self: {dtype: int32, values: [[1], [2]]}, size: [2, 3]}
  scalar: {self: {dtype: float16, values: -0.0}, size: []}
  null_size: {<<: &negative {<<: *call, expect: reject}, size: null, rule: not_null}
  negative_size: {<<: *negative, size: [-1, 3], rule: size_range}
  another_length: {<<: *negative, size: [4, 3], rule: broadcast}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# Copied and broadcast axes take turns.
op: expand
group: many_axes
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 5, 19, 7, 67]}
vary: {dtype: [int8, float32, int64], self_extent: [even_axes, column, row]}
