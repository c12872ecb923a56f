# `shape` is that of x; weight and bias follow from it.
op: conv1d
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, relative, around]
base: {dtype: float16, shape: [2, 6, 19], out_channels: 18, kernel: [3], padding: [1], bias: true}
vary:
  dtype: all
  rank: 1..9
  bias: [false]
  kernel: [[1], [4], [21], [22], [0]]
  stride: [[2], [5], [64], [0], [1, 1]]
  padding: [[0], [0, 2], [4, 1], [256], [-1], [1, 1, 1]]
  dilation: [[2], [10], [11], [0], [1, 1]]
  groups: [2, 6, 0]
  out_channels: [1, 0]
  cube_math_type: [1, 2, 5]
  range: {positive: [0, 1]}
  shape:
    one_channel: [2, 1, 19]
    long_row: [1, 6, 517]
    empty_batch: [0, 6, 19]
    no_channels: [2, 0, 19]
cases:
  worked_example:
    x: &x {dtype: float16, values: [[[1, 2, 3, 4, 5]]]}
    weight: &weight {dtype: float16, values: [[[1, 10]]]}
    bias: {dtype: float16, values: [0.5]}
  worked_example_strided: {x: *x, weight: *weight, stride: [2], padding: [2, 1], dilation: [3]}
  length_outermost:  # ascend950 reads this view in place
    x: {dtype: float16, shape: [3, 5, 11], strides: [5, 1, 15]}
    weight: {dtype: float16, shape: [7, 5, 3]}
    padding: [1]
  float32_as_float16:
    x: {dtype: float32, shape: [1, 8, 13]}
    weight: {dtype: float32, shape: [16, 8, 3]}
    cube_math_type: 2
  float32_as_hf32:
    x: {dtype: float32, shape: [1, 8, 13]}
    weight: {dtype: float32, shape: [16, 8, 3]}
    cube_math_type: 3
    socs: &with_float32 [ascend910b, ascend910_93, ascend950]
  mixed_dtypes:
    x: {dtype: float16, shape: [1, 8, 13]}
    weight: {dtype: float32, shape: [16, 8, 3]}
    socs: *with_float32
  null_stride:
    <<: &negative {x: *x, weight: *weight, expect: reject}
    stride: null
    rule: not_null
  weight_of_unsupported_dtype:
    <<: *negative
    weight: {dtype: int8, shape: [1, 1, 2]}
    y: {dtype: float16}
    rule: weight_dtype
  bias_of_unsupported_dtype: {<<: *negative, bias: {dtype: int32, shape: [1]}, rule: bias_dtype}
  hifloat8_weight_alone:
    <<: *negative
    weight: {dtype: hifloat8, shape: [1, 1, 2]}
    socs: [ascend950]
    rule: hifloat8_unmixed
  x_as_nd: {<<: *negative, x: {dtype: float16, shape: [1, 1, 5], format: ND}, rule: format}
  bias_as_nhwc: {<<: *negative, bias: {dtype: float16, shape: [1], format: NHWC}, rule: bias_format}
  bias_too_long: {<<: *negative, bias: {dtype: float16, shape: [2]}, rule: bias_shape}
  weight_of_another_rank: {<<: *negative, weight: {dtype: float16, shape: [1, 1, 2, 2]}, rule: rank}
  channels_differ: {<<: *negative, weight: {dtype: float16, shape: [1, 2, 2]}, rule: in_channels}
  groups_do_not_divide_out_channels:
    <<: *negative
    x: {dtype: float16, shape: [1, 2, 5]}
    weight: {dtype: float16, shape: [3, 1, 2]}
    groups: 2
    rule: out_channels
  y_of_unsupported_dtype: {<<: *negative, y: {dtype: int32}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [1, 1, 5]}, rule: y_shape}
---
# One channel cut into frames of more than 63 becomes a matrix product. Each level is on that path or just off it.
op: conv1d
group: frames
nightly: [pair]
base: {dtype: float16, shape: [2, 1, 192], out_channels: 5, kernel: [64], stride: [64]}
vary:
  bias: [true]
  stride: [[63], [65]]
  padding: [[0, 1]]
  dilation: [[2]]
  shape: {with_remainder: [2, 1, 200], two_channels: [2, 2, 192]}
---
# The weights of 513 channels are padded with 15 zeros for each tap, a count that once went into 8 bits.
op: conv1d
group: weight_pad
nightly: []
base: {dtype: float16, shape: [1, 513, 20], out_channels: 4, kernel: [18]}  # 270 zeros
vary:
  kernel: {z255: [17]}
---
# A further base for the nightly tier. Two pads can differ, and float32 has modes of its own.
op: conv1d
group: two_pads
tier: nightly
nightly: [limit, pair, random]
base: {dtype: float32, shape: [1, 6, 23], out_channels: 6, kernel: [4], padding: [1, 3], stride: [2]}
vary:
  dtype: [float16, bfloat16, hifloat8]
  bias: [true]
  cube_math_type: [1, 2, 3]
  groups: [2, 3, 6]
  dilation: [[3]]
  kernel: [[1], [7]]
socs: [ascend910b, ascend910_93, ascend950]
---
# A signal of more than 128 outputs is tiled by columns. These weights do not stay in L1, and pass through UB.
op: conv1d
group: long_sum
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 1300, 150], out_channels: 8, kernel: [9]}
vary: {dtype: [bfloat16], bias: [true], kernel: [[8]], padding: [[3]]}
---
# Tiles of columns, with several blocks of output channels. Up to four input channels are packed.
op: conv1d
group: many_outputs
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 4, 300], out_channels: 290, kernel: [5]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1]]
  stride: [[2]]
  padding: [[2], [7, 0]]
  groups: [2]
  shape: [[1, 20, 700], [1, 1, 1100], [9, 2, 140]]
---
# Tiles of columns, with more merged groups than cores.
op: conv1d
group: many_groups
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 560, 150], out_channels: 560, kernel: [4], groups: 560}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [35, 80, 280]
  kernel: [[1], [7]]
  padding: [[3, 0]]
  dilation: [[3]]
---
# Signals of length 1 are packed without a pad, and the last lot may be a single row.
op: conv1d
group: one_pixel_batch
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2081, 20, 1], out_channels: 24, kernel: [1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  shape: [[65, 20, 1], [97, 3, 1], [4129, 5, 1], [2049, 9, 1], [6177, 6, 1], [700, 9, 2]]
  out_channels: [5]
---
# If one window does not fit L1, the vector cores gather the windows.
op: conv1d
group: wide_window
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 6, 20040], out_channels: 20, kernel: [101], dilation: [200]}
vary: {dtype: [bfloat16, float32, hifloat8], bias: [true], stride: [[3]], padding: [[9]], groups: [2]}
---
# Frames of one channel as a matrix product of several blocks.
op: conv1d
group: many_frames
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 1, 6400], out_channels: 70, kernel: [64], stride: [64]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  cube_math_type: [1]
  shape: [[1, 1, 32768], [40, 1, 512]]
  out_channels: [1, 280]
---
# An x that is stored in the order L, N, C is read in place, in each of the tilings.
op: conv1d
group: read_in_place
tier: nightly
socs: [ascend950]
cases:
  strided:
    x: {dtype: float32, shape: [2, 13, 90], strides: [13, 1, 26]}
    weight: {dtype: float32, shape: [18, 13, 4]}
    bias: {dtype: float32, shape: [18]}
    stride: [3]
    padding: [5, 1]
  dilated:
    x: {dtype: bfloat16, shape: [5, 33, 70], strides: [33, 1, 165]}
    weight: {dtype: bfloat16, shape: [7, 33, 3]}
    dilation: [9]
  one_signal:
    x: {dtype: float16, shape: [1, 40, 100], strides: [40, 1, 40]}
    weight: {dtype: float16, shape: [20, 40, 3]}
  columns:
    x: {dtype: float16, shape: [3, 20, 1100], strides: [20, 1, 60]}
    weight: {dtype: float16, shape: [24, 20, 5]}
    bias: {dtype: float16, shape: [24]}
    padding: [2]
  columns_strided:
    x: {dtype: float32, shape: [2, 9, 2500], strides: [9, 1, 18]}
    weight: {dtype: float32, shape: [140, 9, 3]}
    stride: [2]
  columns_batch:
    x: {dtype: bfloat16, shape: [35, 6, 300], strides: [6, 1, 210]}
    weight: {dtype: bfloat16, shape: [18, 6, 2]}
  four_channels:
    x: {dtype: float16, shape: [3, 3, 90], strides: [3, 1, 9]}
    weight: {dtype: float16, shape: [20, 3, 7]}
    bias: {dtype: float16, shape: [20]}
    padding: [3]
  four_channels_columns:
    x: {dtype: float32, shape: [2, 4, 3000], strides: [4, 1, 8]}
    weight: {dtype: float32, shape: [9, 4, 5]}
  four_channels_batch:
    x: {dtype: bfloat16, shape: [70, 1, 20], strides: [1, 1, 70]}
    weight: {dtype: bfloat16, shape: [9, 1, 3]}
  inner_batch:
    x: {dtype: float16, shape: [150, 20, 9], strides: [20, 1, 3000]}
    weight: {dtype: float16, shape: [24, 20, 3]}
    bias: {dtype: float16, shape: [24]}
  inner_batch_pointwise:
    x: {dtype: float32, shape: [131, 40, 7], strides: [40, 1, 5240]}
    weight: {dtype: float32, shape: [24, 40, 1]}
  long_sum:
    x: {dtype: float16, shape: [2, 2100, 20], strides: [2100, 1, 4200]}
    weight: {dtype: float16, shape: [20, 2100, 9]}
  many_outputs:
    x: {dtype: bfloat16, shape: [3, 18, 100], strides: [18, 1, 54]}
    weight: {dtype: bfloat16, shape: [290, 18, 2]}
    bias: {dtype: bfloat16, shape: [290]}
  longest_step:
    x: {dtype: float16, shape: [257, 255, 4], strides: [255, 1, 65535]}
    weight: {dtype: float16, shape: [5, 255, 2]}
  step_too_long:
    x: {dtype: float16, shape: [256, 256, 4], strides: [256, 1, 65536]}
    weight: {dtype: float16, shape: [5, 256, 2]}
