op: embedding
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [9, 5], index_shape: [2, 3]}
vary:
  dtype: all
  rank: [1, 3]
  index: [distinct, negative, beyond]
  index_dtype: [int32, int16]
  index_shape: {scalar: [], line: [7], empty: [0], eight_axes: [1, 1, 1, 1, 1, 1, 1, 2]}
cases:
  worked_example: &call
    weight: {dtype: int32, values: [[1, 2], [3, 4], [5, 6]]}
    indices: {dtype: int64, values: [2, 0, 2]}
  null_indices: {<<: *call, indices: null, expect: reject, rule: not_null}
  out_of_another_dtype: {<<: *call, out: {dtype: int64}, expect: reject, rule: out_dtype}
  out_of_another_shape: {<<: *call, out: {shape: [2, 2]}, expect: reject, rule: out_shape}
---
# From 32 rows of 2048 bytes on, ascend950 takes the kernel of index_select.
op: embedding
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [50, 1024], index_shape: [4, 8]}
vary: {dtype: [float32, int8], index_dtype: [int32]}
---
# Two matrices are read in place if one is a view.
op: embedding
group: views_in_place
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [101, 67], index_shape: [19, 23]}
views: {weight: [stepped, narrowed, permuted], indices: [stepped, narrowed, permuted]}
vary: {dtype: [float16, int8, int64], index_dtype: [int32]}
---
# Aligned rows of a table above 96 KiB, each named over 100 times, are cached.
op: embedding
group: cached
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [400, 64], index_shape: [41003]}
vary: {index_dtype: [int32]}
