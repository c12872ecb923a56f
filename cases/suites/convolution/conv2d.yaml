# `shape` is that of x; weight and bias follow from it.
op: conv2d
nightly: [limit, argument, empty, view, data, edges, derived, large, pair, mode, cross, long, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [2, 12, 9, 11], out_channels: 24, kernel: [3, 2], padding: [1, 1], bias: true}
vary:
  dtype: all
  rank: 1..9
  bias: [false]
  kernel: [[1, 1], [5, 5], [1, 7], [11, 13], [12, 2], [3, 14], [0, 2]]
  stride: [[2, 1], [2, 3], [63, 63], [0, 1], [1, -1], [1], [1, 1, 1]]
  padding: [[0, 0], [0, 2], [1, 0, 0, 2], [4, 5], [1, -1], [1, 1, 1]]
  dilation: [[2, 1], [5, 11], [6, 1], [1, 0], [1]]
  groups: [2, 12, 8, 0]
  out_channels: [1, 17, 0]
  cube_math_type: [1, 2, 5, -1]
  range: {positive: [0, 1], small: [-0.01, 0.01]}
  shape:
    small_channels: [2, 3, 9, 11]
    long_row: [1, 12, 3, 517]
    empty_batch: [0, 12, 9, 11]
    no_channels: [2, 0, 9, 11]
cases:
  worked_example:
    x: &x {dtype: float16, values: [[[[1, 2, 3], [4, 5, 6], [7, 8, 9]]]]}
    weight: &weight {dtype: float16, values: [[[[1, 2], [3, 4]]]]}
    bias: {dtype: float16, values: [0.5]}
  worked_example_strided: {x: *x, weight: *weight, stride: [2, 2], padding: [1, 0, 0, 1]}
  kernel_as_large_as_image:  # becomes a matrix multiply
    x: {dtype: float16, shape: [5, 8, 4, 3]}
    weight: {dtype: float16, shape: [19, 8, 4, 3]}
  float32_as_float16:
    x: {dtype: float32, shape: [1, 8, 6, 7]}
    weight: {dtype: float32, shape: [16, 8, 3, 3]}
    cube_math_type: 2
  mixed_dtypes:
    x: {dtype: float16, shape: [1, 8, 6, 7]}
    weight: {dtype: float32, shape: [16, 8, 3, 3]}
    socs: [ascend310b, ascend910b, ascend910_93, ascend950]
  null_stride:
    <<: &negative {x: *x, weight: *weight, expect: reject}
    stride: null
    rule: not_null
  weight_of_unsupported_dtype:
    <<: *negative
    weight: {dtype: int8, shape: [1, 1, 2, 2]}
    y: {dtype: float16}
    rule: weight_dtype
  bias_of_unsupported_dtype: {<<: *negative, bias: {dtype: int32, shape: [1]}, rule: bias_dtype}
  hifloat8_weight_alone:
    <<: *negative
    weight: {dtype: hifloat8, shape: [1, 1, 2, 2]}
    socs: [ascend950]
    rule: hifloat8_unmixed
  x_as_nd: {<<: *negative, x: {dtype: float16, shape: [1, 1, 3, 3], format: ND}, rule: format}
  bias_as_nhwc: {<<: *negative, bias: {dtype: float16, shape: [1], format: NHWC}, rule: bias_format}
  bias_too_long: {<<: *negative, bias: {dtype: float16, shape: [2]}, rule: bias_shape}
  weight_of_another_rank: {<<: *negative, weight: {dtype: float16, shape: [1, 1, 2]}, rule: rank}
  channels_differ: {<<: *negative, weight: {dtype: float16, shape: [1, 2, 2, 2]}, rule: in_channels}
  groups_do_not_divide_out_channels:
    <<: *negative
    x: {dtype: float16, shape: [1, 2, 3, 3]}
    weight: {dtype: float16, shape: [3, 1, 2, 2]}
    groups: 2
    rule: out_channels
  y_of_unsupported_dtype: {<<: *negative, y: {dtype: int32}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [1, 1, 3, 2]}, rule: y_shape}
---
# ascend950 pads the weights with Z = kh * kw * ((-Cin) mod C0) zeros, a count that once went into 8 bits.
# Here C0 is 16, and 513 channels leave 15 to pad. The path needs a large Cin, and kh * kw no multiple of 8.
op: conv2d
group: weight_pad
nightly: []
base: {dtype: float16, shape: [1, 513, 8, 20], out_channels: 32, kernel: [3, 6]}  # Z = 270
vary:
  dtype: [bfloat16]
  kernel: {z255: [1, 17], z735: [7, 7]}
  range: {positive: [0, 1]}
  shape: {z252: [1, 514, 8, 20], z0: [1, 512, 8, 20]}
---
# For 8-bit types C0 is 32.
op: conv2d
group: weight_pad_8bit
nightly: []
socs: [ascend950]
base: {dtype: hifloat8, shape: [1, 515, 6, 9], out_channels: 32, kernel: [3, 3]}  # Z = 261
vary:
  shape: {z252: [1, 516, 6, 9]}
---
# Further bases for the nightly tier. Four pads can differ, and float32 has modes of its own.
op: conv2d
group: four_pads
tier: nightly
nightly: [limit, edge, pair, random]
base: {dtype: float32, shape: [1, 6, 7, 8], out_channels: 6, kernel: [2, 3], padding: [1, 0, 2, 3], stride: [2, 1]}
vary:
  dtype: [float16, bfloat16, hifloat8]
  bias: [true]
  cube_math_type: [1, 2, 3]
  groups: [2, 3, 6]
  dilation: [[2, 1], [1, 3]]
  kernel: [[1, 1], [3, 3], [5, 4]]
socs: [ascend310b, ascend910b, ascend910_93, ascend950]
---
# These two become matrix products, unless a pad, a stride or a group is in the way.
op: conv2d
group: pointwise
tier: nightly
nightly: [limit, view, pair, random]
base: {dtype: float16, shape: [2, 8, 5, 6], out_channels: 8, kernel: [1, 1], padding: [0, 0, 0, 0]}
vary: {dtype: [bfloat16, float32], bias: [true], groups: [2, 8], stride: [[2, 1], [1, 2]]}
---
op: conv2d
group: whole_image
tier: nightly
nightly: [limit, argument, view]
base: {dtype: float16, shape: [3, 8, 4, 3], out_channels: 6, kernel: [4, 3], padding: [0, 0, 0, 0], bias: true}
vary: {dtype: [bfloat16, float32]}
---
op: conv2d
group: many_channels
tier: nightly
nightly: [pair]
base: {dtype: float16, shape: [1, 130, 7, 7], out_channels: 4, kernel: [3, 3], padding: [1, 1]}
vary: {dtype: [bfloat16, float32, hifloat8], kernel: [[5, 5], [7, 7], [3, 6]], cube_math_type: [1], bias: [true]}
---
# More blocks than cores, with 16 output channels or more, are tiled by basic blocks.
op: conv2d
group: basic_blocks
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [40, 5, 24, 24], out_channels: 18, kernel: [2, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [2, 2]]
  padding: [[1, 1], [3, 0, 0, 4]]
  shape: [[1, 5, 200, 190]]
---
# Basic blocks, several across the output channels.
op: conv2d
group: basic_blocks_many_outputs
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [22, 8, 13, 11], out_channels: 290, kernel: [2, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1]]
  padding: [[0, 1]]
  shape: [[22, 20, 13, 11]]
---
# Basic blocks of several images, whose weights do not stay in L1 and pass through UB.
op: conv2d
group: basic_blocks_long_sum
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [36, 560, 4, 4], out_channels: 40, kernel: [3, 3]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  cube_math_type: [1]
  kernel: [[2, 4], [4, 3]]
  stride: [[2, 1]]
  shape: [[40, 530, 3, 4]]
---
# Basic blocks whose image does not stay in L1 with all its channels.
op: conv2d
group: basic_blocks_deep_image
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [36, 130, 24, 23], out_channels: 18, kernel: [1, 1]}
vary: {bias: [true]}
---
# Basic blocks of merged groups.
op: conv2d
group: basic_blocks_depthwise
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [11, 64, 7, 8], out_channels: 64, kernel: [3, 3], groups: 64, padding: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [2, 4, 16]
  kernel: [[1, 1], [5, 5]]
  stride: [[2, 2]]
  padding: [[4, 0]]
  shape: [[3, 64, 37, 30]]
  out_channels: [128]
---
# Basic blocks of groups that are too large to merge.
op: conv2d
group: basic_blocks_separate_groups
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [19, 70, 6, 7], out_channels: 74, kernel: [5, 5], groups: 2}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 1]]
  padding: [[1, 0]]
  shape: [[40, 70, 5, 6]]
  out_channels: [300]
---
# Small images are multiplied several at a time, with a shorter last lot.
op: conv2d
group: inner_batch
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [150, 20, 4, 5], out_channels: 24, kernel: [3, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1]]
  stride: [[2, 2]]
  padding: [[1, 1], [3, 2]]
  dilation: [[1, 3]]
  shape: [[67, 70, 3, 4], [700, 5, 3, 3], [131, 3, 6, 7]]
  out_channels: [7, 70]
---
# A 1x1 kernel loads such a lot in a way of its own.
op: conv2d
group: inner_batch_pointwise
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [150, 40, 3, 3], out_channels: 24, kernel: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  shape: [[67, 300, 2, 3], [700, 5, 3, 2], [131, 3, 6, 7], [90, 18, 1, 17]]
  out_channels: [7, 140]
---
# Lots of small images, with several blocks of output channels.
op: conv2d
group: inner_batch_many_outputs
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [70, 18, 3, 3], out_channels: 1100, kernel: [2, 3]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1]]
  shape: [[70, 18, 2, 5]]
  out_channels: [530]
---
# Rows of more than 1024 outputs are tiled in both directions.
op: conv2d
group: rows_and_columns
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 4, 1200], out_channels: 20, kernel: [2, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [3, 3]]
  stride: [[2, 1]]
  padding: [[1, 1], [3, 0, 40, 2]]
  dilation: [[2, 19]]
  groups: [2]
  shape: [[3, 6, 3, 1030], [1, 5, 37, 1100]]
---
# With many output channels, that starts at rows of 641.
op: conv2d
group: rows_and_columns_many_outputs
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 6, 3, 700], out_channels: 270, kernel: [2, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  padding: [[1, 1]]
  groups: [2, 6]
  shape: [[1, 36, 2, 660]]
  out_channels: [132]
---
# Tiles in both directions, with more channels than L1 holds.
op: conv2d
group: rows_and_columns_deep_image
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 70, 3, 1100], out_channels: 6, kernel: [3, 1]}
vary: {dtype: [float16, bfloat16, hifloat8], bias: [true], padding: [[0, 5]], groups: [2]}
---
# Tiles in both directions, for merged groups.
op: conv2d
group: rows_and_columns_depthwise
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 4, 1200], out_channels: 20, kernel: [2, 3], groups: 20}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [5]
  stride: [[2, 1]]
  padding: [[1, 1], [3, 4]]
  out_channels: [40]
---
# Narrower rows are tiled so too, if those under one window do not fit L1.
op: conv2d
group: tall_window
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 6, 88, 230], out_channels: 20, kernel: [3, 2], dilation: [40, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 3], [1, 20]]
  padding: [[3, 1]]
  groups: [2]
  shape: [[1, 18, 84, 215], [2, 3, 83, 900]]
---
# Before ascend950, such rows go to the 3d kernel.
op: conv2d
group: rows_beyond_l1
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 4, 5600], out_channels: 20, kernel: [3, 3], stride: [1, 4]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  stride: [[2, 3]]
  padding: [[1, 1]]
  dilation: [[1, 5]]
  shape: [[2, 3, 5, 6000]]
---
# Up to four input channels are packed. Rows beyond 32767 are then tiled in both directions.
op: conv2d
group: four_channels_wide_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 3, 2, 36000], out_channels: 4, kernel: [2, 3], stride: [1, 3]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  stride: [[2, 7]]
  padding: [[1, 1], [0, 5]]
  shape: [[1, 1, 4, 33000], [1, 4, 2, 40000]]
---
# Packed channels, with more weights than the vector cores repack at once.
op: conv2d
group: four_channels_large_weights
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 3, 30, 44], out_channels: 560, kernel: [14, 14], stride: [14, 14]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[7, 7], [16, 16]]
  padding: [[1, 2]]
  shape: [[1, 4, 29, 30], [35, 1, 15, 28], [1, 2, 60, 58]]
---
# From about 1000 taps on, one block of the weights does not fit L1, and the vector cores gather the windows.
op: conv2d
group: large_kernel
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 6, 36, 39], out_channels: 18, kernel: [33, 34]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[30, 31], [31, 32]]
  stride: [[2, 3]]
  padding: [[2, 1]]
  groups: [2, 6]
  shape: [[2, 18, 34, 36]]
---
# They also do so for a stride above 63, here with several blocks of channels.
op: conv2d
group: gathered_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 40, 5, 150], out_channels: 280, kernel: [2, 3], stride: [1, 66]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[64, 9]]
  padding: [[1, 2], [3, 70]]
  dilation: [[2, 4]]
  groups: [2, 40]
  shape: [[1, 600, 3, 70]]
  out_channels: [40]
---
# And for a dilation above 255, here with several blocks of pixels.
op: conv2d
group: gathered_many_pixels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 30, 400], out_channels: 20, kernel: [2, 2], dilation: [1, 300]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 3]]
  padding: [[1, 17], [3, 0, 0, 260]]
  groups: [2]
  shape: [[35, 5, 4, 330]]
---
# Weights that do not stay in L1 are rearranged by the vector cores, unless their taps are a multiple of 8.
op: conv2d
group: weights_through_ub
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 700, 8, 9], out_channels: 20, kernel: [5, 5]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  cube_math_type: [1]
  kernel: [[3, 3], [7, 7], [4, 6]]
  stride: [[2, 2]]
  padding: [[1, 1]]
  shape: [[2, 513, 7, 7], [1, 1030, 7, 8]]
  out_channels: [5, 40]
---
# An image with more channels than L1 holds, in few blocks.
op: conv2d
group: deep_image
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 330, 3, 200], out_channels: 8, kernel: [3, 1]}
vary:
  dtype: [float16, bfloat16, hifloat8]
  bias: [true]
  kernel: [[2, 1]]
  stride: [[1, 3]]
  padding: [[0, 2]]
  groups: [2]
  out_channels: [40]
---
# A core's share of the bias is loaded in pieces if it exceeds 65535 bytes.
op: conv2d
group: long_bias
tier: huge
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 1, 1, 2], out_channels: 560000, kernel: [1, 1], bias: true}
---
# More merged groups than cores, with a shorter last one.
op: conv2d
group: many_merged_groups
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 570, 6, 7], out_channels: 570, kernel: [3, 3], groups: 570}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [190, 285]
  kernel: [[1, 1], [5, 5]]
  stride: [[2, 2]]
  padding: [[1, 1]]
  shape: [[3, 570, 5, 5]]
  out_channels: [1140]
---
# More groups than cores, which are too large to merge.
op: conv2d
group: many_separate_groups
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 245, 6, 7], out_channels: 175, kernel: [3, 3], groups: 35}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[5, 5]]
  stride: [[2, 2]]
  padding: [[1, 1], [3, 3]]
  shape: [[3, 245, 5, 5], [1, 700, 5, 6]]
  out_channels: [665]
---
# Groups with several blocks of output channels each.
op: conv2d
group: groups_many_outputs
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 9, 8, 9], out_channels: 900, kernel: [1, 2], groups: 3}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [3, 3]]
  padding: [[1, 1]]
  shape: [[1, 48, 8, 9]]
  out_channels: [816]
---
# Depthwise calls have a simpler kernel, here with many blocks of pixels on each core.
op: conv2d
group: depthwise_large_image
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 70, 75], out_channels: 20, kernel: [3, 2], groups: 20}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[3, 3], [1, 7]]
  stride: [[2, 2]]
  padding: [[1, 1], [4, 0, 0, 5]]
  dilation: [[2, 3]]
  shape: [[37, 20, 11, 13], [1, 20, 9, 600]]
  out_channels: [40, 60]
---
# A core takes several merged groups in turn. With several blocks of pixels, it does not preload the next.
op: conv2d
group: groups_in_turn
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 1000, 36, 37], out_channels: 1000, kernel: [1, 1], groups: 1000}
vary: {dtype: [float32], bias: [true], kernel: [[1, 2]]}
---
# A depthwise call with so many outputs for each channel that a block needs all of L0C.
op: conv2d
group: depthwise_full_block
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [32, 8, 18, 18], out_channels: 144, kernel: [1, 2], groups: 8}
vary: {dtype: [float32], bias: [true]}
---
# With few pixels, the cores split both the merged groups and their output channels.
op: conv2d
group: groups_split_by_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 240, 3, 4], out_channels: 1080, kernel: [2, 2], groups: 15, bias: true}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [false]
  kernel: [[1, 1], [3, 3]]
  padding: [[1, 1]]
  shape: [[2, 480, 3, 4], [1, 120, 3, 4]]
  out_channels: [480, 2400, 4080]
---
# A core has more output channels of one merged group than a block takes.
op: conv2d
group: groups_wider_than_l0
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [32, 4, 2, 3], out_channels: 2400, kernel: [1, 2], groups: 2}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [2, 2]]
  groups: [4]
  shape: [[32, 32, 2, 2]]
---
# Merged weights must fit UB twice. A depthwise kernel ends at about 240 taps.
op: conv2d
group: depthwise_large_kernel
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 20, 18, 19], out_channels: 20, kernel: [15, 15], groups: 20}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[7, 7], [11, 11], [15, 16], [16, 16]]
  stride: [[2, 2]]
  padding: [[2, 1]]
  out_channels: [40]
---
# A kernel as large as the image makes a matrix product, here of several blocks.
op: conv2d
group: one_window
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [40, 30, 2, 3], out_channels: 70, kernel: [2, 3], bias: true}
vary:
  dtype: [bfloat16, float32]
  bias: [false]
  cube_math_type: [1]
  shape: [[1, 300, 2, 3], [300, 9, 2, 3]]
  out_channels: [1, 280]
  stride: [[2, 2]]
---
# An x that is stored in the order H, W, N, C is read in place, in each of the tilings.
op: conv2d
group: pixels_outermost
tier: nightly
socs: [ascend950]
cases:
  plain:
    x: {dtype: float16, shape: [3, 20, 9, 11], strides: [20, 1, 660, 60]}
    weight: {dtype: float16, shape: [24, 20, 3, 3]}
    bias: {dtype: float16, shape: [24]}
    padding: [1, 1]
  strided:
    x: {dtype: float32, shape: [2, 13, 12, 9], strides: [13, 1, 234, 26]}
    weight: {dtype: float32, shape: [18, 13, 3, 2]}
    stride: [2, 3]
    padding: [4, 0, 1, 2]
  dilated:
    x: {dtype: bfloat16, shape: [5, 33, 9, 14], strides: [33, 1, 2310, 165]}
    weight: {dtype: bfloat16, shape: [7, 33, 2, 3]}
    dilation: [3, 2]
  one_image:
    x: {dtype: float16, shape: [1, 40, 23, 25], strides: [40, 1, 1000, 40]}
    weight: {dtype: float16, shape: [20, 40, 3, 3]}
  four_channels:
    x: {dtype: float16, shape: [3, 3, 17, 19], strides: [3, 1, 171, 9]}
    weight: {dtype: float16, shape: [20, 3, 3, 3]}
    bias: {dtype: float16, shape: [20]}
    padding: [1, 1]
  four_channels_batch:
    x: {dtype: float32, shape: [70, 4, 5, 6], strides: [4, 1, 1680, 280]}
    weight: {dtype: float32, shape: [9, 4, 2, 2]}
  four_channels_wide:
    x: {dtype: bfloat16, shape: [2, 2, 2, 33000], strides: [2, 1, 132000, 4]}
    weight: {dtype: bfloat16, shape: [3, 2, 2, 3]}
    stride: [1, 5]
  inner_batch:
    x: {dtype: float16, shape: [150, 20, 4, 5], strides: [20, 1, 15000, 3000]}
    weight: {dtype: float16, shape: [24, 20, 3, 2]}
    bias: {dtype: float16, shape: [24]}
  inner_batch_pointwise:
    x: {dtype: bfloat16, shape: [131, 40, 3, 3], strides: [40, 1, 15720, 5240]}
    weight: {dtype: bfloat16, shape: [24, 40, 1, 1]}
  inner_batch_few_outputs:
    x: {dtype: float32, shape: [70, 9, 2, 7], strides: [9, 1, 4410, 630]}
    weight: {dtype: float32, shape: [5, 9, 2, 2]}
    padding: [1, 1]
  basic_blocks:
    x: {dtype: float16, shape: [35, 6, 25, 24], strides: [6, 1, 5040, 210]}
    weight: {dtype: float16, shape: [18, 6, 2, 2]}
  rows_and_columns:
    x: {dtype: float32, shape: [2, 10, 4, 1100], strides: [10, 1, 22000, 20]}
    weight: {dtype: float32, shape: [6, 10, 2, 3]}
    bias: {dtype: float32, shape: [6]}
    padding: [1, 1]
  long_sum:
    x: {dtype: float16, shape: [2, 700, 7, 8], strides: [700, 1, 11200, 1400]}
    weight: {dtype: float16, shape: [20, 700, 5, 5]}
  many_outputs:
    x: {dtype: bfloat16, shape: [3, 18, 12, 13], strides: [18, 1, 702, 54]}
    weight: {dtype: bfloat16, shape: [290, 18, 2, 1]}
    bias: {dtype: bfloat16, shape: [290]}
  longest_step:
    x: {dtype: float16, shape: [257, 255, 2, 3], strides: [255, 1, 196605, 65535]}
    weight: {dtype: float16, shape: [5, 255, 2, 2]}
  step_too_long:
    x: {dtype: float16, shape: [256, 256, 2, 3], strides: [256, 1, 196608, 65536]}
    weight: {dtype: float16, shape: [5, 256, 2, 2]}
---
# The kernel takes NHWC with a filter in HWCN. aclnnConvolution does not, so these are for a graph.
op: conv2d
group: channels_last
socs: [ascend950]
nightly: [around]
base: {dtype: float16, format: NHWC, shape: [2, 12, 9, 11], out_channels: 20, kernel: [3, 2], stride: [1, 2], padding: [1, 0], bias: true}
vary: {dtype: [bfloat16, float32], groups: [4], dilation: [[2, 1]], kernel: [[1, 1]], shape: {few_channels: [1, 3, 17, 70]}}
cases:
  worked_example:
    x: {dtype: float16, format: NHWC, values: [[[[1, 10], [2, 20], [3, 30]]]]}
    weight: {dtype: float16, format: HWCN, values: [[[[1], [2]], [[3], [4]]]]}
  y_with_channels_first:
    x: {dtype: float16, format: NHWC, shape: [1, 2, 2, 2]}
    weight: {dtype: float16, format: HWCN, shape: [1, 1, 2, 2]}
    y: {format: NCHW}
    expect: reject
    rule: format
---
# An x in the order H, W, N, C, with more images than cores, so that a block holds several.
op: conv2d
group: pixels_outermost_batches
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [70, 16, 9, 10], out_channels: 24, kernel: [3, 3]}
views: {x: [first_two_inside]}
vary: {dtype: [float32, bfloat16], stride: [[2, 2], [3, 1]], padding: [[1, 1]], bias: [true]}
