# Each index has `depth` coordinates.
op: scatter_nd_add
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [7, 6, 5], depth: 2, index_shape: [4]}
vary:
  dtype: all
  rank: [2, 8, 9]
  depth: [1, 3, 4]
  index: [distinct, same, negative, beyond]
  index_dtype: [int32, int16]
  index_shape: {matrix: [2, 3], empty: [0], no_axis: []}
cases:
  worked_example: &call
    var: {dtype: float32, values: [[1, 2, 3], [4, 5, 6]]}
    indices: {dtype: int64, values: [[1, 0], [0, 2]]}
    updates: {dtype: float32, values: [7, 8]}
  null_indices: {<<: &negative {<<: *call, expect: reject}, indices: null, rule: not_null}
  updates_of_another_dtype: {<<: *negative, updates: {dtype: float16, shape: [2]}, rule: updates_dtype}
  one_update_more: {<<: *negative, updates: {dtype: float32, shape: [3]}, rule: updates_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# Long slices go to the vector kernels, and are cut.
op: scatter_nd_add
group: long_slices
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 3, 9001], depth: 2, index_shape: [19]}
vary: {dtype: [float16, bool, int64], index_dtype: [int32], index: [distinct], depth: [1]}
---
# Far more indices than slices are sorted first.
op: scatter_nd_add
group: many_indices
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [31, 7, 3], depth: 2, index_shape: [9001]}
vary: {dtype: [bool, int64], index_dtype: [int32], index: [few], depth: [1, 3]}
---
op: scatter_nd_add
group: many_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1301, 131], depth: 1, index_shape: [3, 401], index: distinct}
vary: {dtype: [float32, bool, int64], index_dtype: [int32], index: [random]}
