op: chunk_cat
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float16, shape: [7, 5], num_chunks: 3}
vary:
  dtype: all
  rank: [0, 1, 8, 9]
  num_chunks: [1, 7, 16, 0]
  dim: [1, -2]
  count: [1, 8]
  out_dtype: [bfloat16, float32, int32]
  shape: {empty: [0, 5]}
cases:
  worked_example: &call
    tensors: [&first {dtype: float32, values: [[1, 2], [3, 4], [5, 6]]}, {dtype: float32, values: [7]}]
    num_chunks: 2
  null_list: {<<: &negative {<<: *call, expect: reject}, tensors: null, rule: not_null}
  dtypes_differ: {<<: *negative, tensors: [*first, {dtype: float16, shape: [2]}], rule: same_dtype}
  narrowed: {<<: *negative, out: {dtype: float16}, rule: out_not_narrower}
  private_format: {<<: *negative, tensors: [{dtype: float32, shape: [3, 2], format: FRACTAL_NZ}], rule: format}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 4]}, rule: out_shape}
---
# Chunks of whole blocks are copied without a gather.
op: chunk_cat
group: aligned
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [64, 256], others: [[128], [24, 64]], num_chunks: 8}
vary: {dtype: [float16, float32], out_dtype: [float32], count: [40]}
---
# A row is beyond the buffer, and its last chunks are all padding.
op: chunk_cat
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [5, 40009], others: [[1031], [3, 517]], num_chunks: 4}
vary: {dtype: [float16, float32], out_dtype: [float32]}
---
# The API joins 512 tensors at a time, and then the results.
op: chunk_cat
group: many_tensors
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [7, 5], num_chunks: 4, count: 515}
vary: {out_dtype: [bfloat16, float32]}
