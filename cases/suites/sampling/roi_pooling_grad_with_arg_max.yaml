# `shape` is that of x.
op: roi_pooling_grad_with_arg_max
base: {dtype: float16, shape: [2, 3, 4, 5]}
vary:
  dtype: all
  rank: [3, 5]
  pooled_h: [1, 7, 0]
  pooled_w: [1, 0]
  boxes: [1024, 1025]
  range: {positive: [0, 1]}
cases:
  worked_example: &example
    grad_output: {dtype: float32, values: [[[[1, 2]]], [[[4, 8]]]]}
    x: {dtype: float32, shape: [1, 1, 2, 2]}
    rois: {dtype: float32, values: [[0, 0, 0, 1, 1], [0, 0, 1, 1, 1]]}
    argmax: {dtype: int32, values: [[[[0, 3]]], [[[-1, 3]]]]}
    pooled_h: 1
    pooled_w: 2
  special_values: {<<: *example, grad_output: {dtype: float32, values: [[[[1, inf]]], [[[nan, 8]]]]}}
  null_argmax:
    <<: &negative {<<: *example, expect: reject}
    argmax: null
    rule: not_null
  x_of_another_dtype: {<<: *negative, x: {dtype: int8, shape: [1, 1, 2, 2]}, rule: x_dtype}
  other_channels: {<<: *negative, x: {dtype: float32, shape: [1, 2, 2, 2]}, rule: grad_output_shape}
  rois_of_another_dtype: {<<: *negative, rois: {dtype: int32, shape: [2, 5]}, rule: rois_dtype}
  rois_without_images: {<<: *negative, rois: {dtype: float32, shape: [2, 4]}, rule: rois_shape}
  no_such_image: {<<: *negative, rois: {dtype: float32, shape: [2, 5], range: [1, 1]}, rule: rois_values}
  argmax_of_another_dtype: {<<: *negative, argmax: {dtype: int64, values: [[[[0, 3]]], [[[1, 3]]]]}, rule: argmax_dtype}
  argmax_of_another_shape: {<<: *negative, argmax: {dtype: int32, values: [[[[0, 3]]]]}, rule: argmax_shape}
  beyond_the_plane: {<<: *negative, argmax: {dtype: int32, values: [[[[0, 4]]], [[[1, 3]]]]}, rule: argmax_range}
  other_bins: {<<: *negative, pooled_h: 2, pooled_w: 1, rule: pooled_shape}
  two_formats: {<<: *negative, x: {dtype: float32, format: NCHW, shape: [1, 1, 2, 2]}, rule: same_format}
  private_format:
    <<: *negative
    grad_output: {dtype: float32, format: FRACTAL_NZ, shape: [1, 1, 1, 2]}
    x: {dtype: float32, format: FRACTAL_NZ, shape: [1, 1, 2, 2]}
    rois: {dtype: float32, format: FRACTAL_NZ, values: [[0, 0, 0, 1, 1]]}
    argmax: {dtype: int32, format: FRACTAL_NZ, values: [[[[0, 3]]]]}
    rule: format
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: float16}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 1, 4, 1]}, rule: grad_input_shape}
---
# The head of a detector, on all cores.
op: roi_pooling_grad_with_arg_max
group: detector
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 32, 19, 25], boxes: 40, pooled_h: 7, pooled_w: 7}
vary: {dtype: [float16], range: {positive: [0, 1]}}
