# Each index has `depth` coordinates.
op: gather_nd
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [7, 6, 5], depth: 2, index_shape: [4]}
vary:
  dtype: all
  rank: [0, 2, 8, 9]
  depth: [1, 3, 4]
  index: [distinct, negative, beyond]
  index_dtype: [int32, int16]
  index_shape: {matrix: [2, 3], empty: [0], no_axis: []}
cases:
  worked_example: &call
    self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    indices: {dtype: int64, values: [[1, 0], [-2, -1]]}
    negative_index_support: true
  null_indices: {<<: &negative {<<: *call, expect: reject}, indices: null, rule: not_null}
  too_many_axes:
    <<: *negative
    self: {dtype: int32, shape: [2, 1, 1, 1, 1, 1]}
    indices: {dtype: int64, shape: [2, 1, 1, 1, 1]}
    rule: out_rank
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3]}, rule: out_shape}
---
op: gather_nd
group: negative
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [19, 7, 67], depth: 2, index_shape: [301], index: mixed_signs, negative_index_support: true}
vary: {dtype: [int8, float32], depth: [1, 3], index_dtype: [int32]}
---
# Long slices go to the vector kernel.
op: gather_nd
group: long_slices
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 3, 9001], depth: 2, index_shape: [19]}
vary: {dtype: [float16, int8], index_dtype: [int32]}
---
# A small self beside many indices is loaded whole.
op: gather_nd
group: small_self
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [31, 7, 3], depth: 2, index_shape: [20011]}
vary: {dtype: [int8, float32], depth: [1, 3], index_dtype: [int32]}
