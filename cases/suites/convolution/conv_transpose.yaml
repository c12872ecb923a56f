# `shape` is that of x; weight and bias follow from it.
op: conv_transpose
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, relative, around]
base:
  {dtype: float16, shape: [2, 4, 4, 5], out_channels: 8, kernel: [3, 2], stride: [2, 3], padding: [1, 1],
   dilation: [1, 1], output_padding: [0, 0]}
vary:
  dtype: all
  rank: 1..9
  bias: [true]
  kernel: [[1, 1], [0, 2]]
  stride: [[1, 1], [0, 1], [1]]
  padding: [[0, 0], [1, 0, 0, 2], [4, 1], [5, 1], [1, -1], [1, 1, 1]]
  dilation: [[2, 3], [1, 0], [1]]
  output_padding: [[1, 2], [2, 0], [0, -1], [0]]
  groups: [2, 4, 3, 0]
  out_channels: [1, 0]
  cube_math_type: [1, 2, 5]
  range: {positive: [0, 1]}
  shape: {empty_batch: [0, 4, 4, 5], no_channels: [2, 0, 4, 5]}
cases:
  worked_example:
    x: &x {dtype: float16, values: [[[[1, 2], [3, 4]]]]}
    weight: &weight {dtype: float16, values: [[[[1, 2], [0, -1]]]]}
    bias: {dtype: float16, values: [0.5]}
    stride: [1, 2]
    output_padding: [0, 1]
  output_padding_below_the_dilation: {x: *x, weight: *weight, dilation: [3, 1], output_padding: [2, 0]}
  float32_as_float16:
    x: {dtype: float32, shape: [1, 3, 4, 5]}
    weight: {dtype: float32, shape: [3, 4, 3, 3]}
    cube_math_type: 2
  null_output_padding:
    <<: &negative {x: *x, weight: *weight, expect: reject}
    output_padding: null
    rule: not_null
  weight_of_unsupported_dtype: {<<: *negative, weight: {dtype: int8, shape: [1, 1, 2, 2]}, y: {dtype: float16}, rule: weight_dtype}
  bias_of_unsupported_dtype: {<<: *negative, bias: {dtype: int32, shape: [1]}, rule: bias_dtype}
  hifloat8_weight_alone: {<<: *negative, weight: {dtype: hifloat8, shape: [1, 1, 2, 2]}, socs: [ascend950], rule: eight_bits_unmixed}
  hifloat8_with_bias:
    <<: *negative
    x: {dtype: hifloat8, shape: [1, 1, 2, 2]}
    weight: {dtype: hifloat8, shape: [1, 1, 2, 2]}
    bias: {dtype: float32, shape: [1]}
    socs: [ascend950]
    rule: eight_bits_unbiased
  x_as_nd: {<<: *negative, x: {dtype: float16, shape: [1, 1, 2, 2], format: ND}, rule: format}
  bias_as_nhwc: {<<: *negative, bias: {dtype: float16, shape: [1], format: NHWC}, rule: bias_format}
  bias_too_long: {<<: *negative, bias: {dtype: float16, shape: [2]}, rule: bias_shape}
  no_rows: {<<: *negative, x: {dtype: float16, shape: [1, 1, 0, 2]}, rule: image_not_empty}
  y_of_unsupported_dtype: {<<: *negative, y: {dtype: int32}, rule: y_dtype}
  y_without_its_output_padding: {<<: *negative, stride: [2, 2], output_padding: [1, 1], y: {shape: [1, 1, 4, 4]}, rule: y_shape}
---
op: conv_transpose
group: 3d
nightly: [limit, edges, derived, pair, triple, balanced, relative, around, random]
socs: [ascend910b, ascend910_93, ascend950]
base:
  {dtype: bfloat16, shape: [2, 4, 2, 3, 4], out_channels: 6, kernel: [2, 3, 2], bias: true, groups: 2,
   stride: [2, 1, 3], padding: [0, 1, 1], dilation: [1, 2, 1], output_padding: [1, 0, 2]}
vary: {dtype: [float16, float32], bias: [false], cube_math_type: [3], padding: [[0, 1, 2]]}
---
# The kernel pads x by (kernel - 1) * dilation - pad. Only ascend950 takes more than 255, and once left blocks unwritten.
op: conv_transpose
group: implied_pad
nightly: []
base: {dtype: float16, shape: [1, 2, 2, 9], out_channels: 2, kernel: [1, 3], dilation: [1, 129], padding: [0, 3]}  # 255
vary:
  padding: {pad256: [0, 2]}
---
# The channels of y once went into 16 bits.
op: conv_transpose
group: many_channels
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 2, 1, 2], out_channels: 65537, kernel: [2, 2]}
vary: {dtype: [bfloat16, float32], out_channels: [65535, 65536], bias: [true], rank: [3]}
---
# One pixel becomes a matrix product, unless a pad, a group or a bias is in the way.
op: conv_transpose
group: one_pixel
tier: nightly
nightly: [limit, view]
base: {dtype: float16, shape: [3, 6, 1], out_channels: 4, kernel: [5], stride: [2], padding: [0], output_padding: [0]}
vary: {dtype: [float32], bias: [true], groups: [2], kernel: [[1]]}
---
# Before ascend950, a row of more than 4096 is turned into a column.
op: conv_transpose
group: long_row
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 3, 1, 2049], out_channels: 2, kernel: [1, 3], stride: [1, 2], padding: [0, 1]}
vary: {shape: {w4095: [1, 3, 1, 2048]}, padding: [[0, 0, 1, 0]], rank: [3], bias: [true]}
