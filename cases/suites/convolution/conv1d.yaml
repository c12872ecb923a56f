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
