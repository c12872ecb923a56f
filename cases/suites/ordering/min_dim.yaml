op: min_dim
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: [0, 1, 8, 9]
  dim: [0, -1, 3]
  keepdim: [true]
  indices_dtype: [int32, int16]
  data: [ties, far_ties, close]
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 37, 5]}
degenerate: [dtype-bool, data-ties]
cases:
  worked_example: &call {self: {dtype: float32, values: [[1, 7, 7, 1], [-4, -9, 0, -9], [5, 5, 2, 8]]}, dim: 1}
  zeros_and_nans: {self: {dtype: float32, values: [[-0.0, 0, 0], [0, -0.0, 0], [inf, nan, nan]]}, dim: 1}
  null_self: {<<: &negative {<<: *call, expect: reject}, self: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 1]}, rule: out_shape}
  indices_of_another_shape: {<<: *negative, indices: {shape: [3, 1]}, rule: indices_shape}
---
# Equal winners in different tiles of few rows, which the cores share.
op: min_dim
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 70001], data: far_ties}
vary: {dtype: [float32, int64], data: [random, close], indices_dtype: [int32]}
---
# The axis is reduced across long rows.
op: min_dim
group: middle_axis
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 131, 517], dim: 1}
vary: {dtype: [float32, int64], data: [far_ties, close], indices_dtype: [int32]}
