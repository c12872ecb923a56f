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
---
# Strides of 2 split a kernel of 2 to 4 into four dense ones. Both operands stay whole in L1.
op: conv_transpose
group: phases_resident
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 24, 9, 11], out_channels: 20, kernel: [3, 3], stride: [2, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 2], [4, 4]]
  padding: [[0, 0], [2, 2], [3, 3]]
  shape: [[1, 24, 21, 3], [1, 24, 3, 201], [1, 24, 19, 20], [35, 24, 4, 5], [2, 8, 9, 11], [2, 100, 9, 11]]
  out_channels: [1, 3, 130]
  output_padding: [[1, 1], [0, 1]]
---
# The same in 3d, where the kernel or the smaller image has a depth of 1.
op: conv_transpose
group: phases_resident_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 20, 5, 7, 10], out_channels: 12, kernel: [1, 3, 3], stride: [1, 2, 2],
   padding: [0, 1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 2, 2], [1, 4, 4], [5, 3, 3]]
  stride: [[2, 2, 2]]
  padding: [[0, 0, 0], [1, 2, 2]]
  shape: [[2, 20, 19, 4, 3]]
  output_padding: [[0, 1, 1], [0, 0, 1]]
---
# Four dense kernels, with too many summed channels to stay in L1.
op: conv_transpose
group: phases_long_sum
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 300, 7, 10], out_channels: 10, kernel: [3, 3], stride: [2, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 2], [4, 4]]
  padding: [[0, 0], [2, 2], [3, 3]]
  shape: [[1, 300, 7, 17], [1, 300, 3, 33], [3, 300, 5, 16], [1, 257, 7, 10], [1, 530, 7, 10]]
  out_channels: [1, 35]
  output_padding: [[1, 1], [0, 1]]
---
# Four dense kernels, with several blocks of channels in the result.
op: conv_transpose
group: phases_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 4, 10], out_channels: 290, kernel: [3, 3], stride: [2, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 2], [4, 4]]
  padding: [[0, 0], [3, 3]]
  shape: [[1, 20, 3, 17], [1, 20, 2, 16], [1, 3, 4, 10], [1, 70, 4, 10]]
  out_channels: [257, 530]
  output_padding: [[1, 1], [0, 1]]
---
# Four dense kernels that also sum over the depth.
op: conv_transpose
group: phases_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 20, 3, 5, 11], out_channels: 9, kernel: [3, 3, 3], stride: [2, 2, 2], padding: [1, 1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 2, 2], [4, 4, 4], [2, 3, 3]]
  stride: [[1, 2, 2], [4, 2, 2]]
  padding: [[0, 0, 0], [2, 3, 3]]
  dilation: [[2, 1, 1]]
  shape: [[1, 20, 19, 2, 10], [2, 20, 2, 4, 16]]
  out_channels: [16, 33]
  output_padding: [[1, 1, 1], [0, 0, 1]]
---
# A kernel too deep for the vector cores to transpose is split as it is.
op: conv_transpose
group: phases_deep_kernel
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 2, 2, 9], out_channels: 2, kernel: [260, 4, 4], stride: [1, 2, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[1, 1, 1], [1, 3, 2]]
  padding: [[0, 1, 1]]
  output_padding: [[0, 1, 1], [0, 0, 1]]
---
# Four dense kernels, with several blocks of pixels. Their results are interleaved in UB or in the workspace.
op: conv_transpose
group: phases_large_image
tier: nightly
socs: [ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 18, 2, 25, 27], out_channels: 5, kernel: [2, 3, 3], stride: [1, 2, 2],
   padding: [0, 1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 2, 2], [2, 4, 4]]
  padding: [[1, 0, 0], [0, 3, 3]]
  shape: [[1, 18, 2, 24, 32], [1, 18, 2, 90, 7], [1, 18, 2, 4, 256], [1, 18, 2, 2, 550]]
  out_channels: [20, 40]
  output_padding: [[0, 1, 1], [0, 0, 1]]
---
# Four dense kernels, on rows so wide that the blocks shrink to fit L1.
op: conv_transpose
group: phases_wide_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 3, 3000], out_channels: 2, kernel: [3, 3], stride: [2, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 2], [4, 4]]
  shape: [[1, 20, 2, 4800], [1, 20, 4, 1300]]
  output_padding: [[1, 1], [0, 1]]
---
# A 1x1 kernel with strides of 2 is split too, given more blocks than cores, wide rows and over 32 channels.
op: conv_transpose
group: phases_pointwise
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [8, 72, 1, 290], out_channels: 36, kernel: [1, 1], stride: [2, 2]}
vary: {dtype: [bfloat16, float32, hifloat8], shape: [[5, 72, 2, 320]], output_padding: [[1, 1], [0, 1]]}
---
# The same with a kernel that has depth, which needs no wide rows.
op: conv_transpose
group: phases_pointwise_3d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 130, 18, 8, 10], out_channels: 34, kernel: [2, 1, 1], stride: [1, 2, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  stride: [[2, 2, 2]]
  kernel: [[3, 1, 1]]
  padding: [[1, 0, 0]]
  output_padding: [[0, 1, 1], [0, 0, 1]]
---
# Any other stride in height splits the rows of the kernel alone, from 16 channels and 32 columns on.
op: conv_transpose
group: row_phases
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 24, 7, 41], out_channels: 20, kernel: [5, 3], stride: [2, 1], padding: [2, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[3, 1], [4, 5], [7, 7], [12, 2]]
  stride: [[3, 3], [4, 2], [2, 2], [5, 1]]
  padding: [[0, 0], [4, 3], [5, 0]]
  shape: [[1, 24, 20, 37], [17, 24, 5, 33], [1, 16, 7, 41], [1, 130, 7, 41]]
  out_channels: [16, 70]
  output_padding: [[1, 0]]
---
# A stride in height splits the rows of the kernel into dense ones, here in 3d.
op: conv_transpose
group: row_phases_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base:
  {dtype: float16, shape: [1, 20, 3, 3, 18], out_channels: 18, kernel: [2, 4, 2], stride: [1, 3, 2],
   padding: [0, 1, 0]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 3, 3], [3, 5, 1]]
  stride: [[2, 2, 1], [3, 2, 3]]
  padding: [[1, 0, 1], [0, 4, 2]]
  dilation: [[2, 1, 1]]
  shape: [[1, 20, 12, 2, 16]]
  output_padding: [[0, 2, 1], [0, 0, 1]]
---
# Split rows, with several blocks of channels on both sides.
op: conv_transpose
group: row_phases_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 90, 4, 13], out_channels: 150, kernel: [3, 2], stride: [2, 3], padding: [1, 0]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[4, 1], [5, 3]]
  stride: [[3, 1]]
  shape: [[1, 20, 4, 13], [1, 290, 4, 13]]
  out_channels: [270]
  output_padding: [[1, 2], [0, 2]]
---
# Split rows that are so wide that the blocks shrink to fit L1.
op: conv_transpose
group: row_phases_wide
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 2, 825], out_channels: 17, kernel: [4, 2], stride: [2, 4]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[5, 3]]
  shape: [[1, 18, 3, 275], [1, 18, 2, 1300]]
  output_padding: [[1, 3], [0, 3]]
---
# From 80 blocks on, or at a multiple of the cores, small weights stay in L1 and each core takes whole rows.
op: conv_transpose
group: resident_weights
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [96, 12, 9, 8], out_channels: 3, kernel: [3, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[1, 1], [3, 3]]
  stride: [[1, 2], [3, 2]]
  padding: [[0, 0], [3, 2]]
  dilation: [[2, 2]]
  groups: [3]
  shape: [[83, 12, 6, 12], [32, 12, 21, 14], [96, 3, 9, 8], [96, 40, 9, 8]]
  out_channels: [20]
---
# With many blocks, small weights stay in L1. Here a core takes several slices of the depth.
op: conv_transpose
group: resident_weights_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 10, 48, 9, 6], out_channels: 4, kernel: [1, 2, 3], padding: [0, 1, 1]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[1, 1, 1]]
  stride: [[2, 1, 1], [3, 1, 2]]
  padding: [[2, 0, 0]]
  groups: [2]
  shape: [[1, 10, 83, 8, 5], [8, 10, 12, 6, 9], [2, 4, 48, 9, 6]]
---
# Resident weights, with several blocks of pixels on each core.
op: conv_transpose
group: resident_weights_large_image
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [32, 3, 35, 36], out_channels: 2, kernel: [2, 2]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[1, 1], [1, 3]]
  stride: [[3, 1]]
  padding: [[1, 1]]
  shape: [[32, 3, 2, 499], [81, 3, 24, 22], [32, 9, 35, 36]]
---
# Resident weights with so long a sum that the block of channels is halved.
op: conv_transpose
group: resident_weights_long_sum
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [32, 120, 6, 5], out_channels: 36, kernel: [3, 3]}
vary: {dtype: [float16], bias: [true], stride: [[1, 2]], shape: [[32, 64, 6, 5]]}
---
# The general tiling, in several rounds for each core, with a sum over the depth.
op: conv_transpose
group: many_blocks_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 12, 33, 3, 6], out_channels: 5, kernel: [3, 2, 2], padding: [1, 0, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 1, 1], [2, 3, 3]]
  stride: [[2, 1, 1], [4, 3, 2]]
  padding: [[0, 0, 0], [3, 2, 2]]
  dilation: [[3, 1, 2]]
  shape: [[3, 3, 33, 3, 6], [3, 40, 33, 3, 6]]
  out_channels: [35]
---
# The general tiling in several rounds, as rows of more than 512 are too wide for resident weights.
op: conv_transpose
group: many_blocks_wide
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [32, 3, 2, 639], out_channels: 2, kernel: [2, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [3, 3]]
  stride: [[1, 3]]
  padding: [[1, 2]]
  shape: [[83, 3, 1, 522], [32, 7, 2, 639]]
---
# Several blocks of pixels and of channels at once.
op: conv_transpose
group: blocks_both_ways
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 12, 24, 24], out_channels: 280, kernel: [1, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [2, 2]]
  stride: [[3, 2]]
  padding: [[1, 1]]
  groups: [2]
  shape: [[1, 4, 24, 24], [1, 70, 24, 24]]
---
# With many blocks, float32 sums of more than 2048 terms are added up in several passes.
op: conv_transpose
group: split_sum_float32
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [96, 290, 2, 2], out_channels: 4, kernel: [3, 3]}
vary:
  bias: [true]
  cube_math_type: [1]
  kernel: [[2, 4]]
  stride: [[1, 2]]
  padding: [[1, 0]]
  shape: [[32, 290, 3, 4], [83, 290, 1, 3], [96, 232, 2, 2], [96, 470, 2, 2]]
  out_channels: [19]
---
# The same in 3d, where the passes nest with the depth.
op: conv_transpose
group: split_sum_float32_3d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 290, 95, 2, 2], out_channels: 3, kernel: [2, 3, 3]}
vary:
  bias: [true]
  kernel: [[3, 3, 3]]
  stride: [[2, 1, 1], [3, 1, 1]]
  padding: [[1, 0, 1]]
  shape: [[4, 290, 7, 3, 4]]
  out_channels: [18]
---
# Other dtypes split a sum of more than 32768 terms, and keep the partial sums in the workspace.
op: conv_transpose
group: split_sum
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 900, 2, 3], out_channels: 3, kernel: [7, 7]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[5, 9]]
  stride: [[1, 3]]
  padding: [[1, 2]]
  shape: [[35, 900, 1, 2], [1, 900, 6, 7], [2, 673, 2, 3], [2, 1400, 2, 3]]
  out_channels: [1, 17]
---
# A split sum whose block fills L0C, so that its partial sums exceed UB.
op: conv_transpose
group: split_sum_full_block
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 700, 26, 2], out_channels: 64, kernel: [7, 7], stride: [1, 25]}
vary: {dtype: [bfloat16], bias: [true]}
---
# A split sum that also runs over the depth.
op: conv_transpose
group: split_sum_3d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 900, 3, 1, 3], out_channels: 2, kernel: [2, 7, 7]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 1, 1], [3, 1, 1]]
  padding: [[1, 1, 0]]
  shape: [[2, 900, 17, 1, 2]]
---
# A split sum with several blocks of channels.
op: conv_transpose
group: split_sum_many_channels
tier: huge
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 800, 20, 21], out_channels: 150, kernel: [7, 7]}
vary: {dtype: [bfloat16, float32, hifloat8], bias: [true]}
---
# A kernel that is loaded row by row splits its sum from 8192 terms on.
op: conv_transpose
group: cut_rows_split_sum
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 1200, 3, 4], out_channels: 2, kernel: [2, 9], dilation: [300, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[1, 2]]
  padding: [[2, 1]]
  shape: [[3, 1200, 2, 2], [1, 930, 3, 4], [1, 1900, 3, 4]]
  out_channels: [18]
---
# So does one that is loaded tap by tap.
op: conv_transpose
group: cut_taps_split_sum
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 9000, 2, 3], out_channels: 2, kernel: [1, 2], dilation: [1, 300]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 2]]
  stride: [[1, 2]]
  padding: [[0, 2]]
  shape: [[1, 8200, 2, 3], [1, 16500, 2, 3]]
  out_channels: [17]
---
# A kernel is loaded row by row if its implied pad in height is above 255. Here with several blocks of channels.
op: conv_transpose
group: cut_rows_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 5, 2], out_channels: 150, kernel: [3, 2], dilation: [150, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[2, 1]]
  stride: [[2, 2], [3, 1]]
  padding: [[5, 1]]
  groups: [2, 10]
  shape: [[2, 20, 10, 1]]
  out_channels: [270]
---
# Row by row, an image of one column has blocks of its own.
op: conv_transpose
group: cut_rows_one_column
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 420, 340, 1], out_channels: 6, kernel: [3, 1], dilation: [150, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 1], [5, 1]]
  padding: [[20, 0]]
  groups: [2]
  shape: [[1, 12, 340, 1]]
  out_channels: [20]
---
# Row by row in 3d.
op: conv_transpose
group: cut_rows_3d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 3, 10, 3], out_channels: 6, kernel: [2, 2, 3], dilation: [1, 300, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 2, 1], [3, 1, 2]]
  padding: [[1, 4, 1], [0, 0, 2]]
  groups: [2, 6]
  out_channels: [36]
---
# Rows that no window reaches add to the implied pad at the bottom, and take it past 255.
op: conv_transpose
group: implied_pad_edge_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 5, 5, 3], out_channels: 3, kernel: [2, 2], dilation: [253, 1], stride: [6, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 1], [3, 2], [11, 1]]
  dilation: [[254, 1], [255, 1], [256, 1]]
  padding: [[1, 0], [3, 0, 0, 1]]
  output_padding: [[5, 0], [3, 0], [1, 0]]
---
# The same on the right.
op: conv_transpose
group: implied_pad_edge_columns
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 5, 3, 5], out_channels: 3, kernel: [2, 2], dilation: [1, 253], stride: [1, 6]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[1, 2], [2, 3], [1, 11]]
  dilation: [[1, 254], [1, 255], [1, 256]]
  padding: [[0, 1], [0, 1, 3, 0]]
  output_padding: [[0, 5], [0, 3], [0, 1]]
---
# Tap by tap in 3d, as the implied pad in width is above 255.
op: conv_transpose
group: cut_taps_3d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 3, 3, 20], out_channels: 6, kernel: [2, 2, 2], dilation: [1, 1, 300]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[2, 2, 1], [3, 1, 2], [1, 3, 5]]
  padding: [[1, 1, 4], [2, 1, 0]]
  groups: [2, 6]
  shape: [[1, 70, 3, 3, 20]]
  out_channels: [36]
---
# Tap by tap, with several blocks of channels.
op: conv_transpose
group: cut_taps_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 40, 1, 6], out_channels: 280, kernel: [2, 2], dilation: [1, 300]}
vary: {dtype: [bfloat16, float32, hifloat8], bias: [true], stride: [[2, 3]], padding: [[1, 7]], groups: [2, 40]}
---
# A kernel is also cut if the rows under it do not fit L1.
op: conv_transpose
group: cut_by_size
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 4, 4, 3599], out_channels: 2, kernel: [5, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  stride: [[1, 3], [2, 2]]
  padding: [[2, 1], [0, 2]]
  groups: [2]
  shape: [[1, 4, 5, 2299], [1, 4, 2, 8299], [1, 20, 4, 3599]]
---
# Around 1000 taps, one block of the weights fills L1. Before that, the blocks shrink.
op: conv_transpose
group: large_kernel
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 4, 6], out_channels: 6, kernel: [32, 33]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[20, 21], [28, 29], [31, 31]]
  stride: [[1, 2], [3, 3]]
  padding: [[2, 1]]
  groups: [2, 6]
  out_channels: [20]
---
# Many taps and channels make the blocks shrink, and then cost L1 its double buffers.
op: conv_transpose
group: shrunk_blocks
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 2, 3], out_channels: 120, kernel: [9, 9]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[7, 7], [9, 11]]
  stride: [[1, 2]]
  padding: [[1, 1]]
  shape: [[1, 40, 2, 3]]
  out_channels: [270]
---
# 16-bit sums over at most four channels are packed, at a stride of 1. Here in 3d.
op: conv_transpose
group: four_channels_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 3, 5, 6, 6], out_channels: 20, kernel: [2, 3, 2], padding: [1, 1, 0]}
vary:
  dtype: [bfloat16]
  bias: [true]
  kernel: [[3, 3, 3], [1, 1, 5]]
  stride: [[2, 1, 1], [3, 1, 1]]
  padding: [[0, 0, 0], [2, 2, 1]]
  dilation: [[2, 1, 1]]
  shape: [[1, 3, 84, 3, 2], [1, 3, 3, 25, 23], [2, 1, 5, 6, 6], [2, 2, 5, 6, 6], [2, 4, 5, 6, 6]]
---
# Packed channels, with more weights than the vector cores repack at once.
op: conv_transpose
group: four_channels_wide_result
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 3, 3, 4], out_channels: 400, kernel: [7, 7]}
vary:
  dtype: [bfloat16]
  bias: [true]
  kernel: [[3, 3], [9, 9]]
  padding: [[1, 1]]
  shape: [[1, 1, 3, 4], [1, 4, 3, 4]]
  out_channels: [130, 1100]
---
# Small groups are merged into blocks of 16 channels, with a shorter last one.
op: conv_transpose
group: merged_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 111, 7, 9], out_channels: 74, kernel: [3, 3], groups: 37, padding: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [5, 5], [4, 4]]
  stride: [[2, 2], [3, 1]]
  padding: [[0, 0], [3, 4]]
  dilation: [[2, 3]]
  shape: [[1, 111, 25, 24], [33, 111, 4, 3], [2, 37, 7, 9], [2, 296, 7, 9]]
  out_channels: [37, 148]
---
# Merged groups in 3d.
op: conv_transpose
group: merged_groups_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 40, 5, 4, 6], out_channels: 40, kernel: [3, 2, 3], groups: 20, padding: [1, 0, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  groups: [5, 40]
  kernel: [[2, 1, 1], [1, 3, 3]]
  stride: [[2, 2, 2], [4, 1, 3]]
  padding: [[3, 1, 0]]
  dilation: [[2, 1, 2]]
  shape: [[2, 40, 21, 2, 3], [1, 120, 5, 4, 6]]
---
# Merged groups of several blocks of channels, in several rounds. The last group has fewer blocks.
op: conv_transpose
group: merged_groups_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [9, 35, 2, 2], out_channels: 2485, kernel: [1, 2], groups: 35}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1], [2, 2]]
  stride: [[1, 2]]
  padding: [[0, 1]]
  shape: [[19, 35, 2, 1], [2, 35, 5, 5], [9, 105, 2, 2]]
  out_channels: [1155, 3500]
---
# Merged weights must fit UB twice. A depthwise kernel ends at about 240 taps.
op: conv_transpose
group: merged_groups_limit
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 20, 3, 5], out_channels: 20, kernel: [15, 15], groups: 20}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[11, 11], [15, 16], [16, 16]]
  stride: [[2, 2]]
  padding: [[2, 1]]
  shape: [[1, 40, 3, 5]]
---
# Groups that are too large to merge, with channels that fill no block.
op: conv_transpose
group: separate_groups
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 99, 6, 7], out_channels: 105, kernel: [3, 3], groups: 3, padding: [1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[5, 5]]
  stride: [[2, 2], [3, 2]]
  padding: [[0, 0], [3, 3]]
  shape: [[29, 99, 3, 3], [1, 96, 6, 7], [1, 210, 6, 7]]
  out_channels: [96, 420]
---
# A batch of 1500 to 4096 short signals is transposed into the rows of one image.
op: conv_transpose
group: batch_as_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [2200, 5, 5], out_channels: 4, kernel: [3]}
vary:
  dtype: [float16, bfloat16, hifloat8]
  bias: [true]
  kernel: [[1], [6]]
  stride: [[2], [4]]
  shape: [[1500, 5, 10], [4096, 5, 2], [1501, 5, 39], [2200, 1, 5], [2200, 18, 5]]
  out_channels: [1, 16]
---
# The same for images of one row.
op: conv_transpose
group: batch_as_rows_2d
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1900, 14, 1, 3], out_channels: 16, kernel: [1, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 3]]
  stride: [[1, 2]]
  cube_math_type: [1]
  shape: [[1900, 4, 1, 3], [1900, 33, 1, 3]]
---
# And in 3d, where the API does not ask for the SoC.
op: conv_transpose
group: batch_as_rows_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [1900, 4, 1, 1, 4], out_channels: 3, kernel: [1, 1, 2]}
vary: {dtype: [bfloat16, float32], bias: [true], kernel: [[1, 1, 3]], stride: [[1, 1, 2]]}
---
# With 128 channels, the weights are transposed too.
op: conv_transpose
group: batch_as_rows_many_channels
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1600, 90, 2], out_channels: 128, kernel: [2]}
vary: {dtype: [bfloat16, float32], bias: [true], stride: [[2]]}
---
# The API transposes weights whose two counts of channels are alike.
op: conv_transpose
group: transposed_weights
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 44, 7, 9], out_channels: 48, kernel: [3, 3], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[1, 2], [4, 4], [5, 5]]
  stride: [[2, 2], [3, 1]]
  padding: [[0, 0], [3, 3]]
  dilation: [[2, 2]]
  shape: [[1, 44, 9, 36], [32, 44, 3, 3]]
---
# Weights with about as many input as output channels are transposed by the API, here in 3d at 16 channels.
op: conv_transpose
group: transposed_weights_3d
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 18, 3, 2, 9], out_channels: 16, kernel: [2, 2, 2], stride: [1, 2, 2]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[3, 3, 3], [2, 1, 1]]
  stride: [[1, 1, 1], [2, 3, 1], [3, 2, 2]]
  padding: [[1, 1, 1]]
  shape: [[1, 18, 2, 3, 18], [3, 18, 28, 1, 1], [3, 12, 3, 2, 9], [3, 16, 3, 2, 9]]
  output_padding: [[0, 1, 1], [0, 0, 1]]
---
# Transposed weights with several blocks of channels on both sides.
op: conv_transpose
group: transposed_weights_wide
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [3, 280, 2, 5], out_channels: 290, kernel: [2, 2], stride: [2, 1]}
vary:
  dtype: [float16, bfloat16]
  bias: [true]
  kernel: [[3, 3]]
  stride: [[1, 1], [2, 2]]
  shape: [[1, 280, 2, 33]]
  output_padding: [[1, 0]]
---
# Else the vector cores transpose them, from 32 channels on. 16-bit weights need a depth for that.
op: conv_transpose
group: vector_transposed_weights
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 12, 3, 5, 5], out_channels: 40, kernel: [2, 2, 3], padding: [0, 1, 1]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[3, 3, 3], [3, 1, 1]]
  stride: [[2, 1, 1], [3, 3, 1]]
  padding: [[2, 2, 3]]
  shape: [[3, 12, 28, 3, 3], [1, 12, 2, 20, 20], [2, 5, 3, 5, 5], [2, 130, 3, 5, 5]]
  out_channels: [16, 140]
---
# Strides beyond the kernel leave slices and rows that no tap reaches, so the result is cleared first.
op: conv_transpose
group: unreached_slices
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 20, 3, 7, 11], out_channels: 18, kernel: [2, 2, 1], stride: [3, 4, 2]}
vary:
  dtype: [bfloat16, float32, hifloat8]
  bias: [true]
  kernel: [[1, 1, 1], [2, 3, 3]]
  stride: [[4, 1, 1], [1, 9, 1]]
  padding: [[2, 3, 1]]
  dilation: [[3, 1, 1]]
  groups: [2]
  output_padding: [[2, 3, 1], [0, 0, 1]]
---
# Before ascend950, a dilation sends 16-bit calls in 3d to the tiling by basic blocks.
op: conv_transpose
group: basic_blocks_3d
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 40, 2, 5, 5], out_channels: 140, kernel: [2, 2, 2], dilation: [1, 1, 2]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[1, 3, 3]]
  stride: [[2, 2, 2]]
  padding: [[1, 1, 1]]
  dilation: [[2, 1, 1]]
  shape: [[1, 40, 1, 23, 23], [2, 40, 14, 2, 2], [1, 270, 2, 5, 5]]
  out_channels: [270]
---
# So do planes of 5500 pixels with small steps.
op: conv_transpose
group: large_planes_3d
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 2, 81, 89], out_channels: 5, kernel: [2, 2, 2]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[1, 1, 1], [3, 3, 3]]
  stride: [[2, 2, 2], [1, 2, 1], [1, 3, 3]]
  padding: [[1, 1, 1]]
  out_channels: [18]
---
# Larger steps stay with the older kernel, here with many channels.
op: conv_transpose
group: older_kernel_3d
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 130, 2, 3, 4], out_channels: 140, kernel: [2, 3, 1], stride: [1, 3, 3]}
vary: {dtype: [bfloat16], bias: [true], kernel: [[1, 6, 4]], padding: [[1, 0, 0]], shape: [[1, 130, 1, 9, 9]]}
---
# Before ascend950, one long row is turned into a column, for up to 768 channels.
op: conv_transpose
group: row_as_column
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 18, 1, 2600], out_channels: 6, kernel: [1, 4], stride: [1, 2]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  groups: [2, 6]
  kernel: [[1, 1], [1, 7]]
  padding: [[0, 3]]
  dilation: [[1, 3]]
  output_padding: [[0, 1]]
---
# A signal of length 1 becomes a matrix product, here of several blocks.
op: conv_transpose
group: one_pixel_wide
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [70, 150, 1], out_channels: 90, kernel: [5]}
vary:
  dtype: [bfloat16, float32]
  bias: [true]
  kernel: [[1], [16]]
  stride: [[3]]
  cube_math_type: [1]
  shape: [[1, 150, 1], [300, 40, 1]]
---
# The kernel takes NDHWC, and a filter in any of three formats. aclnnConvolution does not, so these are for a graph.
op: conv_transpose
group: channels_last
socs: [ascend950]
nightly: [around]
base: {dtype: float16, format: NDHWC, shape: [2, 18, 3, 4, 5], out_channels: 6, kernel: [2, 3, 4], stride: [1, 2, 3], output_padding: [0, 1, 2]}
vary: {dtype: [bfloat16, float32], weight_format: [NDHWC, NCDHW], groups: [3], dilation: [[2, 1, 1]]}
---
op: conv_transpose
group: filter_last
socs: [ascend950]
nightly: [around]
base: {dtype: float32, weight_format: DHWCN, shape: [2, 18, 3, 4, 5], out_channels: 6, kernel: [2, 3, 4], stride: [1, 2, 3], bias: true}
vary: {weight_format: [NDHWC]}
