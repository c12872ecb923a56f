# `shape` is that of grad_in.
op: unfold_grad
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 12], dim: 2, size: 3, step: 2}
vary:
  dtype: all
  rank: [1, 7, 8]
  dim: [0, 1, -1, 3]
  size: [1, 12, 13, 0]
  step: [1, 3, 5, 0]
  shape: {empty: [0, 4, 12]}
cases:
  worked_example: &call
    grad_out: {dtype: float32, values: [[1, 2, 3], [4, 5, 6]]}
    input_sizes: [6]
    dim: 0
    size: 3
    step: 2
  null_sizes: {<<: &negative {<<: *call, expect: reject}, input_sizes: null, rule: not_null}
  one_size_more: {<<: *negative, input_sizes: [6, 3], rule: input_sizes_count}
  private_format: {<<: *negative, grad_out: {dtype: float32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  grad_in_of_another_dtype: {<<: *negative, grad_in: {dtype: int32}, rule: grad_in_dtype}
  grad_in_of_another_shape: {<<: *negative, grad_in: {shape: [5]}, rule: grad_in_shape}
---
# The axis before the last has a kernel of its own, which transposes.
op: unfold_grad
group: second_last_axis
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 101, 37], dim: 1, size: 9, step: 4}
vary: {dtype: [bfloat16, float32], step: [1, 9, 13]}
---
# Long windows on the last axis have a kernel of their own.
op: unfold_grad
group: long_windows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2, 20011], dim: 1, size: 4099, step: 1501}
vary: {dtype: [bfloat16, float32], step: [5003]}
---
# The windows of a row are beyond the buffer.
op: unfold_grad
group: many_windows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 9001], dim: 1, size: 11, step: 3}
vary: {dtype: [bfloat16, float32], step: [1, 16]}
