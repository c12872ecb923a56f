op: gather_v2
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 7, 5], dim: 1, index_shape: [2, 3]}
vary:
  dtype: all
  rank: [1, 7, 8, 9]
  dim: [0, -1, 3]
  index: [distinct, beyond, below]
  index_dtype: [int32, int16]
  index_shape: {scalar: [], line: [4], empty: [0]}
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, dim: 1, index: {dtype: int64, values: [[-1], [0]]}}
  scalars: {self: {dtype: float16, values: -0.0}, dim: 0, index: {dtype: int32, values: 0}}
  null_index: {<<: &negative {<<: *call, expect: reject}, index: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 2]}, rule: out_shape}
---
# Negative indices on the path for long rows.
op: gather_v2
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 37, 1031], dim: 1, index_shape: [5, 13]}
vary: {dtype: [int8, float32], index_dtype: [int32]}
---
# Negative indices where self is loaded whole.
op: gather_v2
group: small_self
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 37, 3], dim: 1, index_shape: [101, 67]}
vary: {dtype: [int8, float32], dim: [0, 2], index_dtype: [int32]}
