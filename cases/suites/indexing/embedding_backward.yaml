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
