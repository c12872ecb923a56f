op: slice
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 9, 5], dim: 1, start: 1, end: -1}
vary:
  dtype: all
  rank: [1, 8, 9]
  dim: [0, -1, 3]
  start: [-4, -20, 9]
  end: [4, 0, 20]
  step: [2, 3, 20, 0]
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, dim: 1, start: -3, end: 7, step: 2}
  null_self: {<<: &negative {<<: *call, expect: reject}, self: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
---
# Steps on the last axis are gathered.
op: slice
group: last_axis
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [37, 1031], dim: -1, start: 5, end: -7, step: 3}
vary: {dtype: [int8, float32, int64], step: [1, 67]}
