op: copy
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 5]}
vary:
  dtype: all
  rank: [0, 1, 8, 9]
  src_extent: [row, column, odd_axes]
  src_dtype: [float16, int64, float8_e8m0, float4_e2m1]
  shape: {empty: [3, 0]}
cases:
  worked_example: &call
    self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    src: {dtype: float32, values: [7.5, -8.5, 9]}
  between_views:
    self: {dtype: float16, shape: [3, 5], strides: [1, 7], offset: 2}
    src: {dtype: float16, shape: [3, 5], strides: [11, 2]}
  null_src: {<<: &negative {<<: *call, expect: reject}, src: null, rule: not_null}
  src_larger_than_self: {<<: *negative, src: {dtype: int32, shape: [2, 2, 3]}, rule: src_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# The kernels for views choose by the strides and by the length of a dense run.
op: copy
group: views
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [7, 19, 5, 67]}
vary: {dtype: [int8, float32, int64], rank: [2, 3, 6]}
views:
  self: [stepped, row_stepped, permuted, rotated, narrowed, some_rows, offset]
  src: [stepped, permuted, reversed, narrowed, broadcast, broadcast_last]
