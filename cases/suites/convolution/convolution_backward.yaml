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
---
# The kernel for grad_input is that of conv_transpose, whose file has bases for more of its paths.
# Strides of 2 split a kernel of 2 to 4 into four dense ones. Both operands stay whole in L1.
op: convolution_backward
group: phases_resident
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 20, 18, 22], out_channels: 24, kernel: [3, 3], stride: [2, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[2, 2], [4, 4]]
  padding: [[0, 0], [2, 2], [3, 3]]
  shape: [[1, 20, 41, 5], [1, 20, 5, 401], [1, 20, 37, 39], [35, 20, 7, 9], [2, 1, 18, 22], [2, 3, 18, 22], [2, 130, 18, 22]]
  out_channels: [8, 100]
---
# The same in 3d, where the kernel or the smaller image has a depth of 1.
op: convolution_backward
group: phases_resident_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 12, 5, 14, 19], out_channels: 20, kernel: [1, 3, 3], stride: [1, 2, 2],
   padding: [0, 1, 1]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 2, 2], [1, 4, 4], [5, 3, 3]]
  stride: [[2, 2, 2]]
  padding: [[0, 0, 0], [1, 2, 2]]
  shape: [[2, 12, 19, 7, 6]]
---
# Four dense kernels that also sum over the depth.
op: convolution_backward
group: phases_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 9, 5, 9, 22], out_channels: 20, kernel: [3, 3, 3], stride: [2, 2, 2], padding: [1, 1, 1]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[2, 2, 2], [4, 4, 4], [2, 3, 3]]
  stride: [[1, 2, 2], [4, 2, 2]]
  padding: [[0, 0, 0], [2, 3, 3]]
  dilation: [[2, 1, 1]]
  shape: [[1, 9, 37, 4, 19], [2, 9, 4, 7, 32], [1, 16, 5, 9, 22], [1, 33, 5, 9, 22]]
---
# A stride in height splits the rows of the kernel into dense ones, here in 3d.
op: convolution_backward
group: row_phases_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 18, 4, 9, 37], out_channels: 20, kernel: [2, 4, 2], stride: [1, 3, 2],
   padding: [0, 1, 0]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 3, 3], [3, 5, 1]]
  stride: [[2, 2, 1], [3, 2, 3]]
  padding: [[1, 0, 1], [0, 4, 2]]
  dilation: [[2, 1, 1]]
  shape: [[1, 18, 13, 7, 33]]
---
# With many blocks, small weights stay in L1. Here a core takes several slices of the depth.
op: convolution_backward
group: resident_weights_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 4, 48, 8, 6], out_channels: 10, kernel: [1, 2, 3], padding: [0, 1, 1]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1, 1]]
  stride: [[2, 1, 1], [3, 1, 2]]
  padding: [[2, 0, 0]]
  groups: [2]
  shape: [[1, 4, 83, 7, 5], [8, 4, 12, 5, 9]]
  out_channels: [4]
---
# A float32 3x3 kernel gets smaller blocks, if each core has 10 to 45 of them.
op: convolution_backward
group: halved_blocks
tier: huge
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 128, 320, 540], out_channels: 8, kernel: [3, 3], stride: [3, 3]}
---
# With many blocks, float32 sums of more than 2048 terms are added up in several passes.
op: convolution_backward
group: split_sum_float32
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [96, 4, 4, 4], out_channels: 290, kernel: [3, 3]}
vary:
  cube_math_type: [1]
  kernel: [[2, 4]]
  stride: [[1, 2]]
  padding: [[1, 0]]
  shape: [[32, 4, 5, 6], [83, 4, 3, 5], [96, 19, 4, 4]]
  out_channels: [232, 470]
---
# Rows that no window reaches add to the implied pad at the bottom, and take it past 255.
op: convolution_backward
group: implied_pad_edge_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 3, 282, 4], out_channels: 5, kernel: [2, 2], dilation: [253, 1], stride: [6, 1]}
vary:
  dtype: [bfloat16, float32]
  stride: [[2, 1], [3, 2], [11, 1]]
  dilation: [[254, 1], [255, 1], [256, 1]]
  padding: [[1, 0], [3, 0, 0, 1]]
---
# 16-bit sums over at most four channels are packed, at a stride of 1. Here in 3d.
op: convolution_backward
group: four_channels_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 20, 4, 6, 7], out_channels: 3, kernel: [2, 3, 2], padding: [1, 1, 0]}
vary:
  dtype: [bfloat16]
  kernel: [[3, 3, 3], [1, 1, 5]]
  stride: [[2, 1, 1], [3, 1, 1]]
  padding: [[0, 0, 0], [2, 2, 1]]
  dilation: [[2, 1, 1]]
  shape: [[1, 20, 83, 3, 3], [1, 20, 2, 25, 24]]
  out_channels: [1, 2, 4]
---
# Small groups are merged into blocks of 16 channels, with a shorter last one.
op: convolution_backward
group: merged_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 74, 7, 9], out_channels: 111, kernel: [3, 3], groups: 37, padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1], [5, 5], [4, 4]]
  stride: [[2, 2], [3, 1]]
  padding: [[0, 0], [3, 4]]
  dilation: [[2, 3]]
  shape: [[1, 74, 25, 24], [33, 74, 4, 3], [2, 37, 7, 9], [2, 148, 7, 9]]
  out_channels: [37, 296]
---
# Merged groups in 3d.
op: convolution_backward
group: merged_groups_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 40, 5, 5, 6], out_channels: 40, kernel: [3, 2, 3], groups: 20, padding: [1, 0, 1]}
vary:
  dtype: [bfloat16, float32]
  groups: [5, 40]
  kernel: [[2, 1, 1], [1, 3, 3]]
  stride: [[2, 2, 2], [4, 1, 3]]
  padding: [[3, 1, 0]]
  dilation: [[2, 1, 2]]
  shape: [[2, 40, 21, 3, 3]]
  out_channels: [120]
---
# Groups that are too large to merge, with channels that fill no block.
op: convolution_backward
group: separate_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 105, 6, 7], out_channels: 99, kernel: [3, 3], groups: 3, padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[5, 5]]
  stride: [[2, 2], [3, 2]]
  padding: [[0, 0], [3, 3]]
  shape: [[29, 105, 3, 3], [1, 96, 6, 7], [1, 420, 6, 7]]
  out_channels: [96, 210]
---
# A batch of 1500 to 4096 short signals is transposed into the rows of one image.
op: convolution_backward
group: batch_as_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [2200, 4, 7], out_channels: 5, kernel: [3]}
vary:
  dtype: [float16, bfloat16]
  kernel: [[1], [6]]
  stride: [[2], [4]]
  shape: [[1500, 4, 12], [4096, 4, 4], [1501, 4, 41], [2200, 1, 7], [2200, 16, 7]]
  out_channels: [1, 18]
---
# Weights with about as many input as output channels are transposed by the API, here in 3d at 16 channels.
op: convolution_backward
group: transposed_weights_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 16, 4, 5, 18], out_channels: 18, kernel: [2, 2, 2], stride: [1, 2, 2]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[3, 3, 3], [2, 1, 1]]
  stride: [[1, 1, 1], [2, 3, 1], [3, 2, 2]]
  padding: [[1, 1, 1]]
  shape: [[1, 16, 3, 6, 37], [3, 16, 29, 2, 3]]
  out_channels: [12, 16]
---
# Before ascend950, a dilation sends 16-bit calls in 3d to the tiling by basic blocks.
op: convolution_backward
group: basic_blocks_3d
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 140, 3, 6, 7], out_channels: 40, kernel: [2, 2, 2], dilation: [1, 1, 2]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 3, 3]]
  stride: [[2, 2, 2]]
  padding: [[1, 1, 1]]
  dilation: [[2, 1, 1]]
  shape: [[1, 140, 2, 24, 25], [2, 140, 15, 3, 4], [1, 270, 3, 6, 7]]
  out_channels: [270]
---
# So do planes of 5500 pixels with small steps.
op: convolution_backward
group: large_planes_3d
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 5, 3, 82, 90], out_channels: 18, kernel: [2, 2, 2]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1, 1], [3, 3, 3]]
  stride: [[2, 2, 2], [1, 2, 1], [1, 3, 3]]
  padding: [[1, 1, 1]]
  shape: [[1, 18, 3, 82, 90]]
---
# Larger steps stay with the older kernel, here with many channels.
op: convolution_backward
group: older_kernel_3d
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 140, 3, 9, 10], out_channels: 130, kernel: [2, 3, 1], stride: [1, 3, 3]}
vary: {dtype: [bfloat16], kernel: [[1, 6, 4]], padding: [[1, 0, 0]], shape: [[1, 140, 2, 27, 25]]}
---
# A float32 3x3 weight gradient with 16 blocks of 64 by 64 channels is computed by Winograd's method.
op: convolution_backward
group: winograd
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 330, 9, 8], out_channels: 270, kernel: [3, 3]}
vary: {shape: [[2, 321, 7, 9], [1, 256, 11, 5], [3, 300, 4, 5]], out_channels: [256, 400]}
---
# Its second tile suits wide images. With more output channels, the other operand stays in L1.
op: convolution_backward
group: winograd_wide
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 140, 4, 21], out_channels: 580, kernel: [3, 3]}
vary: {shape: [[2, 129, 3, 22], [1, 128, 5, 36]], out_channels: [512]}
---
# With pads, at least half of the tiles must lie within the image.
op: convolution_backward
group: winograd_padded
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 290, 7, 7], out_channels: 280, kernel: [3, 3], padding: [1, 1]}
vary: {padding: [[0, 2], [1, 0]], shape: [[1, 260, 11, 7]]}
---
# The weight gradient has a few more blocks than there are cores. Those of the last round split the batch.
op: convolution_backward
group: last_round_by_batch
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [11, 570, 3, 4], out_channels: 12, kernel: [3, 3]}
vary:
  dtype: [bfloat16, float32]
  shape: [[5, 530, 4, 4], [37, 520, 3, 4], [3, 1070, 3, 4], [4, 730, 3, 5]]
  out_channels: [40]
---
# With one image, they split its rows.
op: convolution_backward
group: last_round_by_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 570, 14, 4], out_channels: 12, kernel: [3, 3]}
vary:
  dtype: [bfloat16, float32]
  stride: [[2, 1]]
  padding: [[1, 1], [4, 0]]
  shape: [[1, 520, 37, 3], [2, 1070, 9, 3], [1, 730, 5, 7], [1, 900, 6, 5]]
  out_channels: [40]
---
# The same in 3d, where each slice of the kernel has blocks of its own, and some meet only the pad.
op: convolution_backward
group: last_round_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 190, 5, 4, 4], out_channels: 10, kernel: [3, 3, 3], padding: [1, 0, 0]}
vary:
  dtype: [bfloat16, float32]
  stride: [[2, 1, 1]]
  padding: [[3, 0, 0], [0, 1, 1]]
  dilation: [[2, 1, 1]]
  shape: [[3, 140, 3, 3, 4], [1, 180, 1, 13, 3]]
---
# The same with several blocks of output channels.
op: convolution_backward
group: last_round_large_blocks
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 290, 4, 4], out_channels: 270, kernel: [3, 3]}
vary: {dtype: [float32], shape: [[1, 280, 9, 3], [7, 300, 3, 4]]}
---
# A small kernel gives the weight gradient blocks of 256 by 256, whose partial sums pass through UB in pieces.
op: convolution_backward
group: full_weight_blocks
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 250, 5, 6], out_channels: 240, kernel: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 2]]
  stride: [[2, 2]]
  padding: [[1, 0]]
  shape: [[2, 520, 9, 5], [19, 256, 2, 3]]
  out_channels: [256, 520]
---
# Merged groups with more blocks than there are cores.
op: convolution_backward
group: last_round_of_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 560, 5, 4], out_channels: 560, kernel: [3, 3], groups: 560}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1], [2, 2], [4, 4]]
  stride: [[2, 1]]
  padding: [[1, 1]]
  groups: [140, 280]
  shape: [[1, 560, 13, 4], [11, 560, 4, 4]]
---
# Merged groups whose block of the weight gradient nearly fills UB.
op: convolution_backward
group: merged_weight_blocks
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 220, 6, 7], out_channels: 260, kernel: [1, 1], groups: 20}
vary:
  dtype: [bfloat16, float32]
  shape: [[2, 300, 6, 7], [2, 140, 6, 7], [1, 60, 30, 9]]
  out_channels: [100, 300]
  kernel: [[1, 2]]
  stride: [[2, 2]]
---
# For the weight gradient, rows of more than 512 are cut into pieces of 128.
op: convolution_backward
group: split_columns
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 3, 700], out_channels: 12, kernel: [2, 2]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1], [3, 3]]
  stride: [[2, 1]]
  padding: [[1, 1], [0, 140], [1, 0, 3, 0]]
  dilation: [[1, 70]]
  groups: [4]
  shape: [[2, 20, 2, 641], [1, 36, 3, 514]]
  out_channels: [70]
---
# Pieces of rows in 3d, with strides.
op: convolution_backward
group: split_columns_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 4, 2, 2, 1300], out_channels: 4, kernel: [2, 2, 3], stride: [1, 1, 2],
   padding: [1, 0, 1]}
vary: {dtype: [bfloat16, float32], stride: [[2, 2, 1]], padding: [[2, 0, 130]], dilation: [[2, 1, 3]], groups: [2, 4]}
---
# Pieces of rows, with several blocks of output channels.
op: convolution_backward
group: split_columns_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 3, 2, 600], out_channels: 280, kernel: [2, 2]}
vary: {dtype: [bfloat16, float32], padding: [[0, 3]], shape: [[1, 18, 2, 530]]}
---
# A pad above 255 cuts the kernel into taps, and rows of more than 256 too.
op: convolution_backward
group: split_columns_wide_pad
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 18, 3, 40], out_channels: 20, kernel: [2, 3], padding: [0, 0, 300, 2]}
vary:
  dtype: [bfloat16, float32]
  stride: [[1, 2], [2, 3]]
  padding: [[1, 270], [1, 0, 0, 260]]
  dilation: [[1, 9]]
  groups: [2]
---
# A stride above 63 makes the weight gradient go tap by tap, here with several blocks of channels.
op: convolution_backward
group: weight_taps
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 36, 4, 200], out_channels: 280, kernel: [2, 3], stride: [1, 70]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1], [3, 5]]
  stride: [[64, 3], [2, 64]]
  padding: [[1, 2], [3, 80]]
  dilation: [[2, 5]]
  groups: [4]
  shape: [[1, 540, 2, 80]]
  out_channels: [20]
---
# Tap by tap in 3d.
op: convolution_backward
group: weight_taps_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 18, 4, 140, 5], out_channels: 20, kernel: [2, 3, 2], stride: [1, 66, 1]}
vary:
  dtype: [bfloat16, float32]
  stride: [[2, 64, 2]]
  padding: [[1, 2, 1], [2, 70, 0]]
  dilation: [[2, 3, 2]]
  groups: [2]
---
# If the rows under one window do not fit L1, the weight gradient cuts them into columns.
op: convolution_backward
group: tall_window
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 4, 84, 240], out_channels: 6, kernel: [3, 2], dilation: [40, 1]}
vary:
  dtype: [bfloat16, float32]
  stride: [[2, 3]]
  padding: [[2, 1]]
  dilation: [[40, 30], [20, 1]]
  groups: [2]
  shape: [[2, 18, 82, 210], [1, 4, 83, 130]]
  out_channels: [70]
---
# The same in 3d. A window that is wide too is cut into taps.
op: convolution_backward
group: tall_window_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 2, 3, 124, 150], out_channels: 4, kernel: [2, 2, 2], dilation: [1, 120, 120]}
vary: {dtype: [bfloat16, float32], stride: [[1, 2, 3]], padding: [[1, 1, 1]], dilation: [[1, 120, 2]], groups: [2]}
---
# A stride of 8 or more that equals the kernel makes the weight gradient pointwise, and the other a matrix product.
op: convolution_backward
group: large_patches
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 3, 24, 32], out_channels: 40, kernel: [8, 8], stride: [8, 8]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 3, 8, 64], [3, 5, 16, 16], [1, 18, 32, 8], [35, 1, 16, 8], [1, 2, 80, 72]]
  out_channels: [1, 270]
  cube_math_type: [1]
---
# The same in 3d.
op: convolution_backward
group: large_patches_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 3, 4, 18, 32], out_channels: 20, kernel: [2, 9, 16], stride: [2, 9, 16]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 3, 2, 9, 64], [3, 5, 6, 9, 16], [1, 18, 2, 27, 16], [1, 1, 10, 36, 48]]
  out_channels: [1, 270]
---
# In 1d, any stride that equals the kernel makes the input gradient a matrix product.
op: convolution_backward
group: patches_1d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 40, 48], out_channels: 50, kernel: [2], stride: [2]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 130, 64], [35, 5, 32], [2, 3, 1024]]
  out_channels: [1, 270]
  cube_math_type: [1]
---
# In 2d it must be above 2, or differ between the axes.
op: convolution_backward
group: patches_2d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 20, 16, 32], out_channels: 50, kernel: [4, 4], stride: [4, 4]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 70, 8, 16], [35, 5, 4, 8], [2, 3, 64, 96]]
  out_channels: [1, 270]
  cube_math_type: [1, 2]
  output_mask: [[false, true, true], [true, false, true]]
---
# The same in 3d. Before ascend950, any stride above 1 will do.
op: convolution_backward
group: patches_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 20, 4, 5, 16], out_channels: 40, kernel: [2, 1, 2], stride: [2, 1, 2]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 70, 2, 3, 8], [35, 5, 4, 1, 4], [1, 3, 16, 9, 32]]
  out_channels: [1, 270]
---
# Before ascend950, patches in 2d become a matrix product only if the weight gradient is not asked for.
op: convolution_backward
group: patches_input_alone
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base:
  {dtype: float16, shape: [3, 20, 16, 32], out_channels: 50, kernel: [2, 2], stride: [2, 2],
   output_mask: [true, false, true]}
vary: {dtype: [bfloat16, float32], shape: [[1, 70, 8, 16], [35, 5, 4, 8], [2, 3, 64, 96]], out_channels: [1, 270]}
---
# Before ascend950, a deterministic weight gradient without the other goes to the 3d kernel.
op: convolution_backward
group: weight_alone
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base:
  {dtype: float16, shape: [3, 40, 9, 11], out_channels: 50, kernel: [3, 3], padding: [1, 1],
   output_mask: [false, true, true]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1], [2, 2]]
  stride: [[2, 2]]
  padding: [[3, 0], [1, 0, 0, 2]]
  dilation: [[2, 2]]
  groups: [10]
  transposed: [true]
  out_channels: [270]
---
# A kernel as large as the image makes both gradients matrix products, in 1d.
op: convolution_backward
group: one_window_1d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [40, 50, 3], out_channels: 70, kernel: [3]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 300, 3], [300, 9, 3]]
  out_channels: [1, 280]
  cube_math_type: [1, 2]
  output_mask: [[false, true, true], [true, false, true]]
  stride: [[2]]
---
# A kernel as large as the image makes both gradients matrix products, in 2d.
op: convolution_backward
group: one_window_2d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [40, 30, 2, 3], out_channels: 70, kernel: [2, 3]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 300, 2, 3], [300, 9, 2, 3]]
  out_channels: [1, 280]
  cube_math_type: [1, 2]
  output_mask: [[false, true, true], [true, false, true]]
  stride: [[2, 2]]
---
# A kernel as large as the image makes both gradients matrix products, in 3d.
op: convolution_backward
group: one_window_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [40, 20, 2, 1, 3], out_channels: 70, kernel: [2, 1, 3]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 300, 2, 1, 3], [300, 9, 2, 1, 3]]
  out_channels: [1, 280]
  cube_math_type: [1, 2]
  output_mask: [[false, true, true], [true, false, true]]
  stride: [[2, 2, 2]]
---
# So does a 1x1 kernel on one image, here with several blocks.
op: convolution_backward
group: one_image_pointwise
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 70, 19, 21], out_channels: 90, kernel: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 300, 5, 7], [1, 3, 90, 70]]
  out_channels: [1, 280]
  cube_math_type: [1, 2]
  output_mask: [[false, true, true], [true, false, true]]
  rank: [3, 5]
  transposed: [true]
---
# Beyond the 128 MiB of L2, it stays a convolution.
op: convolution_backward
group: pointwise_beyond_l2
tier: huge
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 40, 700, 650], out_channels: 40, kernel: [1, 1]}
---
# hifloat8 takes only transposed calls, and its weight gradient never cuts a row into pieces.
op: convolution_backward
group: eight_bits
tier: nightly
socs: [ascend950]
nightly: [around]
base:
  {dtype: hifloat8, shape: [2, 40, 6, 7], out_channels: 50, kernel: [3, 3], transposed: true,
   output_mask: [true, true, false], stride: [2, 1]}
vary:
  kernel: [[1, 1], [2, 5]]
  stride: [[1, 1], [2, 2]]
  padding: [[1, 1]]
  dilation: [[2, 3]]
  shape: [[1, 270, 5, 4], [1, 5, 2, 600], [35, 9, 3, 3]]
  out_channels: [3, 130]
  rank: [3, 5]
---
# A grouped signal is laid along the height, unless its dilation is 45.
op: convolution_backward
group: groups_along_height
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 40, 300], out_channels: 40, kernel: [4], groups: 40}
vary:
  dtype: [bfloat16, float32]
  groups: [2, 10]
  kernel: [[1], [7]]
  stride: [[2], [5], [70]]
  padding: [[3], [140]]
  dilation: [[45], [90]]
  out_channels: [80]
---
# The bias gradient is a reduction of its own, which cube_math_type must not narrow.
op: convolution_backward
group: long_bias_sum
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float32, shape: [12, 1, 36, 40], out_channels: 3, kernel: [1, 1], output_mask: [false, false, true],
   cube_math_type: 2, range: [0, 16]}
vary: {cube_math_type: [0, 1], shape: [[3000, 1, 2, 3], [1, 1, 150, 130]], out_channels: [1, 9]}
---
# The input gradient of a transposed call is a 3d convolution, here with more merged groups than cores.
op: convolution_backward
group: transposed_many_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 560, 3, 4], out_channels: 560, kernel: [2, 3], groups: 560, transposed: true}
vary: {dtype: [bfloat16, float32], groups: [35, 80, 280], stride: [[2, 2]], padding: [[1, 1]], rank: [3, 5]}
---
# Before ascend950, the API spreads the gradient itself for strides above 2, or the result for a 1x1 kernel.
op: convolution_backward
group: spread_gradient
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [2, 40, 19, 23], out_channels: 36, kernel: [3, 3], stride: [3, 4]}
vary:
  dtype: [bfloat16, float32]
  kernel: [[1, 1], [1, 5]]
  stride: [[30, 2], [2, 40]]
  padding: [[1, 1], [2, 0, 0, 3]]
  dilation: [[2, 2]]
  groups: [4]
---
# Before ascend950, the API sends a few shapes that it lists to the 3d kernel, or computes them in float32.
op: convolution_backward
group: listed_shapes
tier: nightly
socs: [ascend910b, ascend910_93]
cases:
  pointwise:
    x: {dtype: float32, shape: [3, 2, 3, 3]}
    weight: {dtype: float32, shape: [2, 2, 1, 1]}
  row:
    x: {dtype: float32, shape: [1, 4, 1, 8]}
    weight: {dtype: float32, shape: [2, 4, 1, 4]}
  padded_row:
    x: {dtype: float32, shape: [1, 4, 1, 9]}
    weight: {dtype: float32, shape: [2, 4, 1, 4]}
    padding: [1, 1]
  strided:
    x: {dtype: float32, shape: [4, 4, 4, 4]}
    weight: {dtype: float32, shape: [8, 4, 3, 3]}
    stride: [3, 3]
  widened:
    x: {dtype: bfloat16, shape: [7, 4096, 1, 1]}
    weight: {dtype: bfloat16, shape: [64, 1024, 1, 2]}
    stride: [1, 5]
    padding: [0, 50]
    dilation: [1, 45]
    groups: 4
  depthwise:
    x: {dtype: float16, shape: [2, 384, 1026, 1]}
    weight: {dtype: float16, shape: [384, 1, 3, 1]}
    groups: 384
---
# The kernels take NDHWC, and a filter in any of three formats. The aclnn function does not, so these are for a graph.
op: convolution_backward
group: channels_last
degenerate: [base, dtype-float16, dtype-bfloat16, weight_format-ndhwc, weight_format-ncdhw, groups-3]
socs: [ascend950]
nightly: [around]
base:
  {dtype: float32, format: NDHWC, shape: [2, 18, 3, 5, 7], out_channels: 6, kernel: [2, 3, 4], stride: [1, 1, 2], output_mask: [true, false, false]}
vary: {dtype: [float16, bfloat16], weight_format: [NDHWC, NCDHW], groups: [3]}
---
op: convolution_backward
group: filter_last
degenerate: [base, weight_format-ndhwc, format-ndhwc, groups-3]
socs: [ascend950]
nightly: [around]
base:
  {dtype: float32, weight_format: DHWCN, shape: [2, 18, 3, 5, 7], out_channels: 6, kernel: [2, 3, 4], stride: [1, 1, 2], output_mask: [false, true, false]}
vary: {weight_format: [NDHWC], format: [NDHWC], groups: [3]}
