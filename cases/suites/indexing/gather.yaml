op: gather
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 4}
vary:
  dtype: all
  rank: [0, 1, 2, 5, 8, 9]
  dim: [0, -1, -3, 3, -4]
  count: [0, 1, 7, 20]
  index: [few, distinct, descending, first, last, negative, mixed_signs, beyond, below]
  index_dtype: [int32, int16]
  narrower: [true]
  shape: {empty_outer: [0, 7, 5], empty_axis: [3, 0, 5]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}
    index: &index {dtype: int64, values: [[2, 0], [1, 1]]}
    dim: 1
  # One index for each row, expanded over it, takes another kernel.
  expanded_index:
    self: {dtype: float16, shape: [9, 33]}
    index: {dtype: int64, shape: [12, 33], strides: [1, 0], storage_shape: [12]}
    dim: 0
  scalar_with_a_list: {self: {dtype: int32, values: 7}, index: {dtype: int32, values: [0, 0]}, dim: -1}
  empty_index_of_floats: {self: *self, index: {dtype: float32, shape: [5, 0]}, dim: 1}
  null_index: {<<: &negative {self: *self, index: *index, dim: 1, expect: reject}, index: null, rule: not_null}
  index_of_another_rank: {<<: *negative, index: {dtype: int64, values: [0, 1]}, rule: same_rank}
  index_too_long: {<<: *negative, index: {dtype: int64, shape: [4, 2]}, rule: index_fits}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# The last axis has kernels of its own.
op: gather
group: last_axis
tier: nightly
nightly: [edge]
base: {dtype: float16, shape: [6, 9], dim: -1, count: 5, index_dtype: int32}
vary: {dtype: [int8, float32, int64], index: [last, mixed_signs], narrower: [true]}
