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
