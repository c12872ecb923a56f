# `shape` is that of grad; indices has that shape without the last axis.
op: embedding_backward
base: {dtype: float32, shape: [3, 4, 5], num_weights: 9}
vary:
  dtype: all
  rank: [2, 5, 8, 9]
  num_weights: [1, 300]
  indices: [distinct, few, same, ascending, negative, beyond]
  indices_dtype: [int32, int16, int8, uint8, bool, float16, float32, float64, uint32]
  padding_idx: [0, 8, 9, -9]
  scale_grad_by_freq: [true]
  out_dtype: [float16, float64]
  range: {positive: [0, 1]}
  shape: {no_rows: [3, 0, 5], empty_rows: [3, 4, 0]}
degenerate: [shape-no_rows]
cases:
  worked_example:
    grad: &grad {dtype: float32, values: [[1, 2], [3, 4], [5, 6], [7, 8]]}
    indices: &indices {dtype: int64, values: [2, 0, 2, 1]}
    num_weights: 4
    padding_idx: 1
    scale_grad_by_freq: true
  only_the_count_of_indices_fits: {grad: *grad, indices: {dtype: int32, shape: [2, 2]}, num_weights: 3}
  null_indices:
    <<: &negative {grad: *grad, indices: *indices, num_weights: 4, expect: reject}
    indices: null
    rule: not_null
  scalar_grad: {<<: *negative, grad: {dtype: float32, shape: []}, rule: min_rank}
  one_index_less: {<<: *negative, indices: {dtype: int64, shape: [3]}, rule: indices_size}
  private_format: {<<: *negative, grad: {dtype: float32, shape: [4, 2], format: FRACTAL_NZ}, rule: format}
  out_of_another_shape: {<<: *negative, out: {shape: [5, 2]}, rule: out_shape}
---
# Sorted indices are split among cores, which must join a run that they share, count it and know if it is padding.
op: embedding_backward
group: scaled
nightly: [data, edge, edges]
base: {dtype: float16, shape: [20, 3], num_weights: 5, indices_dtype: int32, padding_idx: 2, scale_grad_by_freq: true}
vary: {dtype: [float32], indices: [few], out_dtype: [float32]}
---
# From 512 float32 rows or 1024 others, the indices are sorted; rows above 512 bytes are cut.
op: embedding_backward
group: sorted_columns
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [1301, 301], num_weights: 211}
vary: {dtype: [float16, bfloat16], indices_dtype: [int32], scale_grad_by_freq: [true], padding_idx: [2]}
---
# Scaled rows of over 2048 columns are sorted if the table has over half as many rows, and are cut twice.
op: embedding_backward
group: sorted_wide
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [151, 2203], num_weights: 1301, scale_grad_by_freq: true}
vary: {dtype: [float16, bfloat16], indices_dtype: [int32], padding_idx: [2], indices: [few]}
---
# Rows longer than their number are not sorted; past 1024 of them, the indices are loaded in rounds.
op: embedding_backward
group: unsorted_rounds
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [1103, 1601], num_weights: 211}
vary: {dtype: [float16, bfloat16], indices_dtype: [int32], scale_grad_by_freq: [true], padding_idx: [2]}
---
# From 100 MiB, 16-bit gradients are not cast to float32 first.
op: embedding_backward
group: uncast
socs: [ascend910b, ascend910_93]
tier: huge
nightly: [around]
base: {dtype: float16, shape: [3001, 1031], num_weights: 60013}
vary: {dtype: [bfloat16], padding_idx: [2], shape: {small_rows: [130003, 301]}}
