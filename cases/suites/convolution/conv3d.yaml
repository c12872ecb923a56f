# `shape` is that of x; weight and bias follow from it.
op: conv3d
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, relative, around]
base: {dtype: float16, shape: [2, 4, 3, 5, 6], out_channels: 6, kernel: [2, 3, 2], padding: [1, 1, 0], bias: true}
vary:
  dtype: all
  rank: 1..9
  bias: [false]
  kernel: [[1, 1, 1], [3, 3, 3], [5, 7, 6], [6, 3, 2], [2, 0, 2]]
  stride: [[2, 1, 1], [1, 2, 3], [64, 63, 63], [1, 1, 0], [1, 1]]
  padding: [[0, 0, 0], [3, 0, 0], [0, 4, 2], [1, 1, -1], [1, 1, 1, 1, 0, 0]]
  dilation: [[2, 1, 1], [3, 3, 5], [1, 1, 6], [0, 1, 1], [1, 1]]
  groups: [2, 3, 0]
  out_channels: [1, 17, 0]
  cube_math_type: [1, 2, 5]
  range: {positive: [0, 1]}
  shape:
    two_blocks_of_channels: [1, 18, 3, 5, 6]
    long_row: [1, 4, 1, 2, 261]
    empty_batch: [0, 4, 3, 5, 6]
    no_channels: [2, 0, 3, 5, 6]
cases:
  worked_example:
    x: &x {dtype: float16, values: [[[[[1, 2, 3], [4, 5, 6]], [[7, 8, 9], [10, 11, 12]]]]]}
    weight: &weight {dtype: float16, values: [[[[[1, 2]], [[3, 4]]]]]}
    bias: {dtype: float16, values: [0.5]}
  worked_example_strided: {x: *x, weight: *weight, stride: [2, 2, 1], padding: [1, 0, 0], dilation: [1, 1, 2]}
  depthwise:
    x: {dtype: float16, shape: [1, 18, 3, 4, 5]}
    weight: {dtype: float16, shape: [36, 1, 2, 3, 3]}
    groups: 18
  one_plane:  # ascend310p makes a 2d convolution of it
    x: {dtype: float16, shape: [2, 5, 1, 6, 7]}
    weight: {dtype: float16, shape: [3, 5, 1, 3, 2]}
    stride: [3, 2, 1]
    padding: [0, 1, 2]
  float32_as_float16:
    x: {dtype: float32, shape: [1, 8, 3, 4, 5]}
    weight: {dtype: float32, shape: [4, 8, 2, 3, 3]}
    cube_math_type: 2
  float32_as_hf32:
    x: {dtype: float32, shape: [1, 8, 3, 4, 5]}
    weight: {dtype: float32, shape: [4, 8, 2, 3, 3]}
    cube_math_type: 3
    socs: &with_float32 [ascend910b, ascend910_93, ascend950]
  mixed_dtypes:
    x: {dtype: float16, shape: [1, 8, 3, 4, 5]}
    weight: {dtype: float32, shape: [4, 8, 2, 3, 3]}
    socs: *with_float32
  null_stride:
    <<: &negative {x: *x, weight: *weight, expect: reject}
    stride: null
    rule: not_null
  weight_of_unsupported_dtype:
    <<: *negative
    weight: {dtype: int8, shape: [1, 1, 2, 1, 2]}
    y: {dtype: float16}
    rule: weight_dtype
  bias_of_unsupported_dtype: {<<: *negative, bias: {dtype: int32, shape: [1]}, rule: bias_dtype}
  hifloat8_weight_alone:
    <<: *negative
    weight: {dtype: hifloat8, shape: [1, 1, 2, 1, 2]}
    socs: [ascend950]
    rule: hifloat8_unmixed
  x_as_nd: {<<: *negative, x: {dtype: float16, shape: [1, 1, 2, 2, 3], format: ND}, rule: format}
  bias_as_nhwc: {<<: *negative, bias: {dtype: float16, shape: [1], format: NHWC}, rule: bias_format}
  bias_too_long: {<<: *negative, bias: {dtype: float16, shape: [2]}, rule: bias_shape}
  weight_of_another_rank: {<<: *negative, weight: {dtype: float16, shape: [1, 1, 2, 2]}, rule: rank}
  channels_differ: {<<: *negative, weight: {dtype: float16, shape: [1, 2, 2, 1, 2]}, rule: in_channels}
  groups_do_not_divide_out_channels:
    <<: *negative
    x: {dtype: float16, shape: [1, 2, 2, 2, 3]}
    weight: {dtype: float16, shape: [3, 1, 2, 1, 2]}
    groups: 2
    rule: out_channels
  y_of_unsupported_dtype: {<<: *negative, y: {dtype: int32}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [1, 1, 2, 2, 3]}, rule: y_shape}
---
# These two have shortcuts to a matrix product. Each pad, stride and group alone must turn them off.
op: conv3d
group: pointwise
nightly: [limit]
base: {dtype: float16, shape: [2, 6, 3, 4, 5], out_channels: 4, kernel: [1, 1, 1], padding: [0, 0, 0], bias: true}
vary:
  padding: [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
  stride: [[2, 1, 1], [1, 1, 2]]
  groups: [2]
---
op: conv3d
group: whole_image
nightly: [limit]
base: {dtype: float16, shape: [3, 6, 2, 4, 3], out_channels: 4, kernel: [2, 4, 3], padding: [0, 0, 0], bias: true}
vary:
  padding: [[0, 0, 1]]
  kernel: [[1, 4, 3]]
  groups: [2]
---
# The weights of 513 channels are padded with 15 zeros for each tap, a count that once went into 8 bits.
op: conv3d
group: weight_pad
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 513, 2, 4, 20], out_channels: 32, kernel: [1, 3, 6]}  # 270 zeros
vary:
  dtype: [bfloat16]
  kernel: {z255: [1, 1, 17], in_depth: [2, 3, 3]}
---
# The pointwise kernel of ascend910b ends at 65535 pixels.
op: conv3d
group: pointwise_limit
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 3, 15, 17, 257], out_channels: 2, kernel: [1, 1, 1], bias: true}
vary:
  shape: {beyond: [1, 3, 16, 16, 256]}
---
# A further base for the nightly tier, with steps on every axis. float32 has modes of its own.
op: conv3d
group: strided
tier: nightly
nightly: [pair, random]
base: {dtype: float32, shape: [1, 6, 5, 4, 7], out_channels: 6, kernel: [3, 2, 3], padding: [2, 0, 1], stride: [2, 1, 3]}
vary:
  dtype: [float16, bfloat16, hifloat8]
  bias: [true]
  cube_math_type: [1, 2, 3]
  groups: [2, 3, 6]
  dilation: [[2, 1, 1], [1, 3, 2]]
  kernel: [[1, 1, 1], [3, 3, 3]]
socs: [ascend910b, ascend910_93, ascend950]
---
# Several blocks of channels on both sides, with slices of the kernel that meet only the pad.
op: conv3d
group: many_channels
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 70, 4, 5, 6], out_channels: 150, kernel: [3, 2, 2], padding: [1, 0, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 3, 3], [4, 1, 1]]
  stride: [[2, 2, 2]]
  padding: [[3, 1, 0]]
  dilation: [[2, 1, 1]]
  shape: [[1, 300, 3, 3, 4], [2, 18, 19, 3, 3]]
  out_channels: [20, 290]
---
# Weights that do not stay in L1, so that a load may end within a slice of the depth.
op: conv3d
group: long_sum
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 650, 4, 4, 5], out_channels: 18, kernel: [3, 3, 3], padding: [1, 0, 0]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[4, 3, 2]]
  stride: [[2, 1, 1]]
  padding: [[3, 0, 0], [0, 1, 1]]
  dilation: [[2, 1, 1]]
  groups: [2]
---
# An image with more channels and slices than L1 holds.
op: conv3d
group: deep_image
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 110, 3, 3, 200], out_channels: 8, kernel: [3, 3, 1]}
vary: {dtype: [float16, bfloat16, hifloat8], bias: [true], stride: [[1, 1, 3]], padding: [[0, 0, 2]], groups: [2]}
---
# Rows that do not fit L1 are tiled in both directions.
op: conv3d
group: rows_and_columns
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 2, 2, 4, 5800], out_channels: 3, kernel: [2, 3, 2], stride: [1, 1, 6]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 2, 3]]
  padding: [[1, 1, 1], [0, 3, 5]]
  dilation: [[1, 1, 7]]
  shape: [[1, 18, 2, 3, 5600]]
---
# On ascend950, groups are tiled so too.
op: conv3d
group: rows_and_columns_in_groups
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 6, 3, 84, 220], out_channels: 6, kernel: [2, 3, 2], dilation: [1, 40, 1], groups: 3}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [2, 6]
  stride: [[2, 2, 3]]
  padding: [[1, 1, 1]]
  out_channels: [102]
---
# More merged groups than cores, with a shorter last one.
op: conv3d
group: many_merged_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 570, 3, 4, 4], out_channels: 570, kernel: [2, 3, 2], groups: 570}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [190, 285]
  kernel: [[1, 1, 1], [3, 3, 3]]
  stride: [[2, 2, 2]]
  padding: [[1, 1, 1], [2, 0, 0]]
  out_channels: [1140]
---
# More groups than cores, which are too large to merge.
op: conv3d
group: many_separate_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 245, 3, 4, 5], out_channels: 175, kernel: [2, 3, 3], groups: 35}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[3, 3, 3]]
  stride: [[2, 2, 2]]
  padding: [[1, 1, 1]]
  shape: [[1, 700, 3, 3, 4]]
  out_channels: [665]
---
# Groups with several blocks of output channels each.
op: conv3d
group: groups_many_outputs
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 9, 3, 6, 7], out_channels: 900, kernel: [2, 1, 2], groups: 3}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1, 1], [3, 3, 3]]
  padding: [[1, 1, 1]]
  shape: [[1, 48, 3, 6, 7]]
  out_channels: [816]
---
# Merged groups, with many blocks of pixels on each core.
op: conv3d
group: depthwise_large_image
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 3, 40, 45], out_channels: 20, kernel: [2, 2, 2], groups: 20}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [5]
  stride: [[2, 2, 2]]
  padding: [[1, 1, 1]]
  shape: [[2, 20, 19, 9, 11]]
  out_channels: [40]
---
# The pointwise kernel before ascend950, with several blocks of pixels and of channels.
op: conv3d
group: pointwise_blocks
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 70, 3, 11, 13], out_channels: 90, kernel: [1, 1, 1], bias: true}
vary:
  dtype: [bfloat16, float32]
  bias: [false]
  cube_math_type: [1]
  shape: [[1, 1100, 2, 5, 7], [1, 5, 7, 30, 33], [27, 18, 2, 3, 5]]
  out_channels: [3, 290]
---
# A kernel as large as the image makes a matrix product, here of several blocks.
op: conv3d
group: one_window
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [40, 20, 2, 1, 3], out_channels: 70, kernel: [2, 1, 3], bias: true}
vary:
  dtype: [bfloat16, float32]
  bias: [false]
  cube_math_type: [1]
  shape: [[1, 300, 2, 1, 3], [300, 9, 2, 1, 3]]
  out_channels: [1, 280]
  stride: [[2, 2, 2]]
---
# The kernel takes NDHWC with a filter in DHWCN. aclnnConvolution does not, so these are for a graph.
op: conv3d
group: channels_last
socs: [ascend950]
nightly: [around]
base: {dtype: float16, format: NDHWC, shape: [2, 18, 3, 5, 7], out_channels: 6, kernel: [2, 3, 4], stride: [1, 1, 2], padding: [1, 1, 0], bias: true}
vary: {dtype: [bfloat16, float32], groups: [3], dilation: [[2, 1, 1]]}
