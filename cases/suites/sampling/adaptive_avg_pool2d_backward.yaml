# `shape` is that of self.
op: adaptive_avg_pool2d_backward
base: {dtype: float16, shape: [2, 3, 7, 11], output_size: [3, 4]}
vary:
  dtype: all
  output_size: {one: [1, 1], larger: [9, 13], zero: [3, 0]}
  rank: 2..5
  range: {positive: [0, 1]}
  shape: {empty_batch: [0, 3, 7, 11], empty_image: [2, 3, 7, 0]}
cases:
  worked_example: &example
    grad_output: {dtype: float32, values: [[[4, 12, 8]]]}
    self: {dtype: float32, shape: [1, 2, 5]}
  special_values:
    grad_output: {dtype: float16, shape: [3, 4, 3], at: {0: nan, 7: inf, 11: -inf}}
    self: {dtype: float16, shape: [3, 6, 7]}
  long_sums:
    grad_output: {dtype: float16, shape: [2, 41, 67], range: [0, 1]}
    self: {dtype: float16, shape: [2, 2, 3]}
  null_self:
    <<: &negative {<<: *example, expect: reject}
    self: null
    rule: not_null
  self_of_another_format: {<<: *negative, self: {dtype: float32, format: NCL, shape: [1, 2, 5]}, rule: same_format}
  self_of_another_dtype: {<<: *negative, self: {dtype: float16, shape: [1, 2, 5]}, rule: self_dtype}
  other_channels: {<<: *negative, self: {dtype: float32, shape: [2, 2, 5]}, rule: grad_output_shape}
  private_format:
    <<: *negative
    grad_output: {dtype: float32, format: FRACTAL_NZ, shape: [1, 1, 1]}
    self: {dtype: float32, format: FRACTAL_NZ, shape: [1, 2, 5]}
    rule: format
  grad_input_of_another_format: {<<: *negative, grad_input: {format: NCHW}, rule: grad_input_format}
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: float16}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [2, 2, 5]}, rule: grad_input_shape}
---
# Small windows over many planes.
op: adaptive_avg_pool2d_backward
group: small_windows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [3, 131, 14, 17], output_size: [7, 5]}
vary: {dtype: [float16, bfloat16], rank: [3], range: {positive: [0, 1]}}
---
# Few windows of thousands of elements.
op: adaptive_avg_pool2d_backward
group: large_windows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 3, 130, 257], output_size: [2, 3]}
vary: {dtype: [float16, bfloat16], range: {positive: [0, 1]}, shape: [[2, 1, 5, 9001]]}
---
# More windows than elements on one axis.
op: adaptive_avg_pool2d_backward
group: more_windows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 65, 5, 37], output_size: [23, 9]}
vary: {dtype: [float16, bfloat16], output_size: [[4, 101]]}
