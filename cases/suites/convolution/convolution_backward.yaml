# `shape` is that of x; weight and grad_output follow from it.
op: convolution_backward
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, relative, around]
degenerate: [shape-empty_batch, shape-no_channels, output_mask-input, output_mask-weight, output_mask-bias, masked_but_passed, nothing_asked]
base: {dtype: float16, shape: [2, 4, 7, 6], out_channels: 6, kernel: [3, 2], stride: [2, 1], padding: [1, 1], dilation: [1, 1]}
vary:
  dtype: all
  rank: 1..9
  transposed: [true]
  kernel: [[1, 1]]
  stride: [[1, 1], [0, 1], [1]]
  padding: [[1, 0, 0, 2], [1, -1], [1, 1, 1]]
  dilation: [[2, 3], [1, 0], [1], [5, 1]]
  output_padding: [[1, 0], [0, -1], [0]]
  groups: [2, 4, 3, 0]
  output_mask:
    input: [true, false, false]
    weight: [false, true, false]
    bias: [false, false, true]
    short: [true, true]
  cube_math_type: [1, 2, 4]
  range: {positive: [0, 1]}
  shape: {empty_batch: [0, 4, 7, 6], no_channels: [2, 0, 7, 6], no_rows: [2, 4, 7, 0]}
cases:
  groups_into_float32:
    tier: nightly
    x: {dtype: bfloat16, shape: [1, 4, 5, 5], range: [100, 900]}
    weight: {dtype: bfloat16, shape: [4, 2, 3, 3]}
    grad_output: {dtype: bfloat16, shape: [1, 4, 3, 3], range: [100, 900]}
    grad_weight: {dtype: float32, shape: [4, 2, 3, 3], format: NCHW}
    groups: 2
    socs: [ascend910b, ascend910_93]
  worked_example:
    x: &x {dtype: float16, values: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]]]]}
    weight: &weight {dtype: float16, values: [[[[1, 2], [3, 4]]]]}
    grad_output: {dtype: float16, values: [[[[1, 0], [-1, 2]]]]}
  masked_but_passed:
    x: *x
    weight: *weight
    output_mask: [false, true, false]
    grad_input: {dtype: float16, shape: [1, 1, 3, 3], format: NCHW}
    grad_bias: {dtype: float16, shape: [1], format: ND}
  nothing_asked: {x: *x, weight: *weight, output_mask: [false, false, false], bias_sizes: null}
  float32_as_float16:
    x: {dtype: float32, shape: [1, 3, 4, 5]}
    weight: {dtype: float32, shape: [4, 3, 3, 3]}
    cube_math_type: 2
  mixed_dtypes:
    x: {dtype: float16, shape: [1, 3, 4, 5]}
    weight: {dtype: float32, shape: [4, 3, 3, 3]}
    socs: &newer [ascend910b, ascend910_93, ascend950]
  # The stride passes over every third row, and stops short of the last columns. Their gradient is 0.
  unreached:
    x: {dtype: float16, shape: [1, 2, 8, 9]}
    weight: {dtype: float16, shape: [3, 2, 2, 2]}
    stride: [3, 4]
  hifloat8:
    <<: &hifloat8
      x: {dtype: hifloat8, shape: [1, 2, 3, 3]}
      weight: {dtype: hifloat8, shape: [2, 2, 2, 2]}
      transposed: true
      output_mask: [true, true, false]
      socs: [ascend950]
  hifloat8_mixed: {<<: *hifloat8, grad_output: {dtype: float16, shape: [1, 2, 4, 4]}, expect: reject, rule: hifloat8_unmixed}
  hifloat8_groups: {<<: *hifloat8, groups: 2, expect: reject, rule: hifloat8_grad_weight}
  hifloat8_bias: {<<: *hifloat8, output_mask: [true, true, true], expect: reject, rule: hifloat8_grad_bias}
  null_stride:
    <<: &negative {x: *x, weight: *weight, expect: reject}
    stride: null
    rule: not_null
  null_grad_weight: {<<: *negative, grad_weight: null, rule: asked_not_null}
  weight_of_unsupported_dtype: {<<: *negative, weight: {dtype: int8, shape: [1, 1, 2, 2]}, rule: weight_dtype}
  grad_output_of_unsupported_dtype: {<<: *negative, grad_output: {dtype: int8, shape: [1, 1, 2, 2]}, rule: grad_output_dtype}
  grad_output_of_other_channels: {<<: *negative, grad_output: {dtype: float16, shape: [1, 2, 2, 2]}, rule: grad_output_shape}
  grad_input_of_unsupported_dtype: {<<: *negative, grad_input: {dtype: int32}, rule: grad_input_dtype}
  grad_weight_of_unsupported_dtype: {<<: *negative, grad_weight: {dtype: int32}, rule: grad_weight_dtype}
  grad_bias_of_unsupported_dtype: {<<: *negative, grad_bias: {dtype: int32}, rule: grad_bias_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 1, 3, 2]}, rule: grad_input_shape}
  grad_weight_of_another_shape: {<<: *negative, grad_weight: {shape: [1, 1, 4, 1]}, rule: grad_weight_shape}
  masked_grad_bias_of_another_shape:
    <<: *negative
    output_mask: [true, true, false]
    grad_bias: {dtype: float16, shape: [2], format: ND}
    rule: grad_bias_shape
  x_as_nd: {<<: *negative, x: {dtype: float16, shape: [1, 1, 3, 3], format: ND}, rule: format}
  grad_bias_as_nchw: {<<: *negative, grad_bias: {format: NCHW}, socs: *newer, rule: grad_bias_format}
  output_padding_of_a_stride: {<<: *negative, transposed: true, output_padding: [1, 0], rule: output_padding_range}
  empty_without_bias_sizes:
    <<: *negative
    x: {dtype: float16, shape: [0, 1, 3, 3]}
    bias_sizes: null
    socs: *newer
    rule: bias_sizes_if_empty
  empty_image_without_bias_sizes:
    <<: *negative
    x: {dtype: float16, shape: [1, 1, 0, 3]}
    padding: [1, 1]
    output_mask: [false, true, true]
    bias_sizes: null
    socs: [ascend310p, ascend910]
    rule: bias_sizes_if_empty
  grouped_float32_from_float16:
    <<: *negative
    x: {dtype: float16, shape: [1, 2, 2, 2, 2], format: NCDHW}
    weight: {dtype: float16, shape: [2, 1, 1, 1, 1], format: NCDHW}
    groups: 2
    grad_weight: {dtype: float32}
    socs: [ascend910b, ascend910_93]
    rule: grouped_float32
---
op: convolution_backward
group: transposed_3d
nightly: [limit, argument, triple, balanced, relative, around, random]
socs: [ascend910b, ascend910_93, ascend950]
base:
  {dtype: bfloat16, shape: [2, 4, 2, 3, 4], out_channels: 6, kernel: [2, 3, 2], transposed: true, groups: 2,
   stride: [2, 1, 3], padding: [0, 1, 1], dilation: [1, 2, 1], output_padding: [1, 0, 2]}
vary: {dtype: [float32], transposed: [false]}
---
# With one batch and no pad, grad_weight of a 1x1 kernel is a matrix product. ascend950 once took that shortcut after
# looking at the first three of its six pads, which in 2d are two zeros and the top one.
op: convolution_backward
group: pointwise
nightly: [limit]
base: {dtype: float16, shape: [1, 5, 4, 3], out_channels: 3, kernel: [1, 1], stride: [1, 1], padding: [0, 0, 0, 0]}
vary:
  padding: {top: [1, 0, 0, 0], bottom: [0, 1, 0, 0], left: [0, 0, 1, 0], right: [0, 0, 0, 1]}
---
op: convolution_backward
group: pointwise_3d
tier: nightly
nightly: [limit]
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [1, 5, 2, 4, 3], out_channels: 3, kernel: [1, 1, 1], padding: [0, 0, 0]}
vary: {dtype: [bfloat16, float32], padding: {depth: [1, 0, 0], height: [0, 1, 0], width: [0, 0, 1]}}
---
# The kernel for grad_input pads grad_output by (kernel - 1) * dilation - pad, which once went into 8 bits: blocks
# were skipped, and left unwritten.
op: convolution_backward
group: implied_pad
nightly: []
base: {dtype: float16, shape: [1, 2, 2, 262], out_channels: 2, kernel: [1, 3], dilation: [1, 129], padding: [0, 2]}  # 256
vary:
  padding: {pad255: [0, 3]}
---
op: convolution_backward
group: implied_pad_rows
tier: nightly
nightly: []
base: {dtype: float16, shape: [2, 17, 600, 20], out_channels: 16, kernel: [3, 2], dilation: [129, 1], padding: [2, 0]}
vary:
  dtype: [bfloat16, float32]
  padding: {pad255: [3, 0], pad258: [0, 0]}
  dilation: {pad508: [255, 1]}
  stride: [[2, 2]]
  rank: [5]
---
# 32 groups with 512 output channels once hung the kernel for grad_weight, while 480 and 544 did not.
op: convolution_backward
group: many_groups
tier: nightly
nightly: []
base: {dtype: float16, shape: [2, 512, 7, 7], out_channels: 512, kernel: [3, 3], padding: [1, 1], groups: 32}
vary:
  dtype: [bfloat16, float32]
  out_channels: [480, 544]
  shape: {depthwise: [2, 32, 7, 7], narrow: [2, 128, 14, 14]}
  groups: [512]
  transposed: [true]
  rank: [5]
---
# The channels of x once went into 16 bits.
op: convolution_backward
group: many_channels
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 65537, 2, 3], out_channels: 2, kernel: [2, 2]}
vary:
  dtype: [bfloat16, float32]
  shape: {c65535: [1, 65535, 2, 3], c65536: [1, 65536, 2, 3], c65553: [2, 65553, 2, 3]}
  kernel: [[1, 1]]
  transposed: [true]
  rank: [3, 5]
---
# A kernel as large as the image, or as the stride, makes matrix products too.
op: convolution_backward
group: patches
tier: nightly
nightly: [limit]
base: {dtype: float16, shape: [3, 5, 6, 8], out_channels: 7, kernel: [3, 4], stride: [3, 4], padding: [0, 0]}
vary:
  shape: {whole_image: [3, 5, 3, 4], rest: [3, 5, 7, 9]}
  output_mask: {input: [true, false, false]}
  rank: [3, 5]
degenerate: [output_mask-input]
---
op: convolution_backward
group: masks
tier: nightly
nightly: [pair]
degenerate: [output_mask-input_bias, output_mask-weight_bias]
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [2, 6, 9], out_channels: 6, kernel: [3], stride: [2], output_mask: [true, true, false]}
vary:
  dtype: [float16, bfloat16]
  output_mask: {input_bias: [true, false, true], weight_bias: [false, true, true], all: [true, true, true]}
  pass_masked: [true]
  transposed: [true]
  groups: [3, 6]
  cube_math_type: [1, 2, 3]
  dilation: [[2], [45]]
  padding: [[4]]
