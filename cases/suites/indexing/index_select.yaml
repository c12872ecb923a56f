op: index_select
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 4}
vary:
  dtype: all
  rank: [0, 1, 2, 5, 8, 9]
  dim: [0, -1, -3, 3, -4]
  count: [0, 1, 7, 20]
  index: [few, distinct, ascending, same, first, last, negative, beyond]
  index_dtype: [int32, int16]
  scalar_index: [true]
  shape: {empty_outer: [0, 7, 5], empty_inner: [3, 7, 0], empty_axis: [3, 0, 5]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    index: &index {dtype: int64, values: [2, 0, 2]}
    dim: 1
  nothing_from_nothing: {self: {dtype: float16, shape: [2, 0]}, index: {dtype: int32, shape: [0]}, dim: 1}
  null_index: {<<: &negative {self: *self, index: *index, dim: 1, expect: reject}, index: null, rule: not_null}
  private_format: {<<: *negative, self: {dtype: int32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  index_in_a_matrix: {<<: *negative, index: {dtype: int64, values: [[2, 0, 2]]}, rule: index_rank}
  scalar_twice:
    <<: *negative
    self: {dtype: int32, values: 7}
    index: {dtype: int64, values: [0, 0]}
    dim: 0
    rule: one_index_for_scalar
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 2]}, rule: out_shape}
---
# Single elements move here, and not rows.
op: index_select
group: last_axis
tier: nightly
nightly: [edge]
base: {dtype: float16, shape: [6, 9], dim: -1, count: 5, index_dtype: int32}
vary: {dtype: [int8, float32, int64], index: [last, descending]}
