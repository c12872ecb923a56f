# `shape` is that of self; source has `count` slices on `dim`.
op: index_add
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 6}
vary:
  dtype: all
  rank: [1, 2, 5, 8, 9]
  dim: [0, -1, 3, -4]
  index: [distinct, few, same, negative, beyond]
  index_dtype: [int32, int16]
  alpha: [3, -0.3]
  count: [1, 150]
  shape: {empty_inner: [3, 7, 0]}
cases:
  empty_source: {self: {dtype: float32, shape: [3, 2]}, index: {dtype: int64, shape: [0]}, source: {dtype: float32, shape: [0, 2]}, tier: nightly}
  worked_example:
    self: &self {dtype: int32, values: [[1, 2], [3, 4], [5, 6]]}
    index: &index {dtype: int64, values: [2, 0, 2]}
    source: &source {dtype: int32, values: [[10, 20], [30, 40], [50, 60]]}
    alpha: 2
  scalars: {self: {dtype: float16, values: 1}, index: {dtype: int32, values: 0}, source: {dtype: float16, values: 3}}
  null_alpha: {<<: &negative {self: *self, index: *index, source: *source, expect: reject}, alpha: null, rule: not_null}
  source_of_another_dtype: {<<: *negative, source: {dtype: int64, shape: [3, 2]}, rule: source_dtype}
  index_in_a_matrix: {<<: *negative, index: {dtype: int64, values: [[2, 0, 2]]}, rule: index_rank}
  slices_differ: {<<: *negative, source: {dtype: int32, shape: [3, 3]}, rule: source_shape}
  one_slice_more: {<<: *negative, source: {dtype: int32, shape: [4, 2]}, rule: index_length}
  alpha_too_large: {<<: *negative, alpha: 1e10, rule: alpha_fits}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# On Atlas A2 and A3, the first axis has a sorting kernel for 16-bit floats, and another for float32 with an alpha of 1.
op: index_add
group: first_axis
nightly: [view, edge, edges, triple, balanced, around]
base: {dtype: float16, shape: [9, 6], dim: 0, count: 14, index_dtype: int32}
vary: {dtype: [bfloat16, float32, int32], alpha: [2.7], index: [distinct]}
---
# Many indices without duplicates: long sums in 16 bits would hide a misread one.
op: index_add
group: long_axis
tier: nightly
nightly: []
base: {dtype: float16, shape: [70001, 3], dim: 0, count: 66001, index: distinct}
vary: {dtype: [bfloat16, float32], index: [random], index_dtype: [int32], alpha: [-0.3]}
