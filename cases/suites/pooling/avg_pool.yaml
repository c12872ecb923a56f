# The base has overlapping windows in the height, and gaps between them in the width.
op: avg_pool
nightly: [limit, argument, empty, view, data, edge, large, mode, cross, long, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [2, 3, 7, 11], kernel_size: [3, 2], stride: [2, 3], padding: [1, 1]}
vary:
  # All but hifloat8, which has cases of its own.
  dtype:
    [bool, int8, int16, int32, int64, uint8, uint16, uint32, uint64, bfloat16, float32, float64, complex64, complex128,
     float8_e5m2, float8_e4m3fn, float8_e8m0, float4_e2m1, float4_e1m2]
  rank: 1..9
  kernel_size: {one_value: [3], beyond_the_axes: [9, 13], too_long: [11, 2], none: [], zero: [3, 0]}
  stride: {none: [], one_value: [1], zero: [0, 1], three_values: [1, 1, 1]}
  padding: {none: [0], negative: [-1, 0], over_half: [1, 2], three_values: [1, 1, 1]}
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [5, -3]
  cube_math_type: [2, 5]
  range: {negative: [-100, -1]}
  shape: {empty_batch: [0, 3, 7, 11], empty_channels: [2, 0, 7, 11]}
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, format: NCL, values: [[[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15]]]}
      kernel_size: [2]
    padding: [1, 0]
    ceil_mode: true
  # The width has a third window that hangs over. In the height, one would start in the padding, and is dropped.
  ceil_mode_drops_a_window:
    <<: &overhang {self: {dtype: float16, format: NCL, shape: [2, 5, 6]}, ceil_mode: true}
    kernel_size: [2, 3]
    stride: [3, 2]
    padding: [1, 0]
  overhang_beyond_the_padding: {<<: *overhang, kernel_size: [4, 3], stride: [2], padding: [1]}
  overhang_without_counting_pads: {<<: *overhang, kernel_size: [4, 3], stride: [2], padding: [1], count_include_pad: false}
  large_kernel:
    {self: {dtype: float16, format: NCHW, shape: [1, 2, 40, 70], range: [0, 1]}, kernel_size: [33, 65], stride: [4], padding: [2]}
  whole_plane: {self: {dtype: float16, format: NCHW, shape: [2, 3, 10, 13]}, kernel_size: [10, 13], divisor_override: 7}
  float32_as_float16: {self: &float32 {dtype: float32, format: NCL, shape: [2, 5, 6]}, kernel_size: [3, 2], cube_math_type: 2}
  null_stride:
    <<: &negative {<<: *example, expect: reject}
    stride: null
    rule: not_null
  hifloat8:
    <<: *negative
    self: {dtype: hifloat8, format: NCL, shape: [1, 2, 2]}
    socs: [ascend310p, ascend910, ascend910b, ascend910_93]
    rule: dtype
  hifloat8_in_3d: {<<: *negative, form: 3d, self: {dtype: hifloat8, shape: [1, 2, 2, 2]}, socs: [ascend950], rule: dtype}
  float32_as_hf32:
    {<<: *negative, self: *float32, cube_math_type: 3, socs: [ascend310p, ascend910, ascend910b, ascend910_93], rule: float32_math}
  in_3d: {<<: *negative, form: 3d, self: &cube {dtype: float16, shape: [1, 2, 2, 2]}, socs: [ascend910], rule: only_2d}
  kernel_beyond_the_axis_in_3d:
    <<: *negative
    form: 3d
    self: *cube
    kernel_size: [3]
    padding: [1]
    socs: [ascend310p, ascend910b, ascend910_93, ascend950]
    rule: kernel_within_axis
  unlabelled: {<<: *negative, self: {dtype: float16, shape: [1, 2, 4, 4]}, rule: format}
  out_of_another_format: {<<: *negative, out: {format: ND}, rule: same_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: float32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 2]}, rule: out_shape}
---
op: avg_pool
group: 3d
socs: [ascend310p, ascend910b, ascend910_93, ascend950]
nightly: [limit, argument, view, derived, pair, mode, cross, triple, balanced, relative, around, random]
base:
  dtype: float32
  form: 3d
  shape: [2, 2, 4, 6, 8]
  kernel_size: [2, 3, 3]
  stride: [1, 2, 3]
  padding: [1, 1, 1]
  ceil_mode: true
vary:
  dtype: [float16, bfloat16]
  rank: [4]
  kernel_size: {one_value: [3], whole_plane: [4, 6, 8]}
  stride: [[]]
  ceil_mode: [false]
  count_include_pad: [false]
  divisor_override: [-300]
  range: {positive: [0, 1]}
  shape: {empty_channels: [2, 0, 4, 6, 8]}
---
# Windows too large for the buffer are added row by row, or in parts of a row.
op: avg_pool
group: large_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 2, 170, 190], kernel_size: [150, 170], stride: [20, 30], padding: [3, 5]}
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  padding: [[0, 0]]
  kernel_size: {plane: [170, 190]}
---
# The same for a row that is too long by itself.
op: avg_pool
group: long_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [1, 2, 3, 34000], kernel_size: [2, 33001], stride: [1, 900], padding: [1, 70]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  padding: [[0, 0]]
---
# Far apart, large windows are added one by one, and small ones by threads.
op: avg_pool
group: sparse_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [2, 9, 70, 50], kernel_size: [11, 13], stride: [24, 5], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  kernel_size: {small: [3, 2]}
  padding: [[0, 0]]
---
# Windows too large for the buffer are cut along the depth, the height or the width.
op: avg_pool
group: large_windows_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  form: 3d
  shape: [1, 2, 9, 60, 70]
  kernel_size: [7, 55, 61]
  stride: [2, 6, 9]
  padding: [1, 2, 3]
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  padding: [[0, 0, 0]]
---
# The same where a plane or a row of a window is too large by itself.
op: avg_pool
group: flat_windows_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  form: 3d
  shape: [1, 1, 3, 3, 33000]
  kernel_size: [2, 2, 32001]
  stride: [1, 1, 900]
  padding: [1, 0, 3]
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  kernel_size: {rows: [2, 3, 12001]}
  stride: [[2, 2, 11000]]
---
# Without padding, only the planes, rows and columns that windows reach are loaded.
op: avg_pool
group: gaps_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [2, 3, 9, 11, 170]
  kernel_size: [2, 2, 3]
  stride: [4, 5, 75]
  padding: [0, 0, 0]
vary:
  dtype: [bfloat16, float32]
  divisor_override: [7]
  stride: {depth: [5, 2, 2], height: [1, 4, 3], width: [2, 1, 70], depth_and_width: [4, 2, 80]}
  shape: {planes: [5, 14, 7, 7, 90], deep: [1, 2, 140, 7, 90]}
---
# With padding, such windows are left to threads, or added one by one if they are large.
op: avg_pool
group: padded_gaps_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [2, 5, 14, 15, 19]
  kernel_size: [2, 3, 3]
  stride: [4, 7, 2]
  padding: [1, 1, 1]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  kernel_size: {large: [2, 5, 15]}
---
# A window along the depth alone adds whole planes, in parts if they are large.
op: avg_pool
group: depth_only
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float16
  form: 3d
  shape: [1, 2, 5, 90, 201]
  kernel_size: [3, 1, 1]
  stride: [2, 1, 1]
  padding: [1, 0, 0]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  shape: {small: [2, 3, 9, 5, 7]}
---
# 257 to 959 planes with small windows of one divisor are transposed in the buffer.
op: avg_pool
group: many_planes
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float16
  form: 3d
  shape: [3, 101, 4, 5, 19]
  kernel_size: [2, 3, 3]
  stride: [1, 2, 2]
  padding: [1, 1, 1]
vary: {dtype: [bfloat16, float32], divisor_override: [7], padding: [[0, 0, 0]], shape: {wide: [2, 131, 2, 3, 150]}}
---
# Other calls put channels last, and cut the channels or a window's row that do not fit.
op: avg_pool
group: many_channels
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float16
  form: 3d
  shape: [1, 8000, 2, 2, 5]
  kernel_size: [2, 2, 3]
  stride: [1, 1, 2]
  padding: [1, 0, 1]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  shape: {more: [1, 18001, 2, 2, 3]}
---
# The same for fewer channels and a wide window.
op: avg_pool
group: wide_windows
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float16
  form: 3d
  shape: [1, 1100, 1, 2, 70]
  kernel_size: [1, 2, 50]
  stride: [1, 1, 9]
  padding: [0, 0, 3]
vary: {dtype: [bfloat16, float32], ceil_mode: [true], count_include_pad: [false], divisor_override: [7]}
---
# Each core takes several blocks, and works out the divisors of each.
op: avg_pool
group: rounds
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  shape: [3, 47, 90, 101]
  kernel_size: [3, 3]
  stride: [2, 2]
  padding: [1, 1]
  count_include_pad: false
vary: {ceil_mode: [true], count_include_pad: [true]}
---
# The same in 3d.
op: avg_pool
group: rounds_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  form: 3d
  shape: [3, 47, 10, 30, 31]
  kernel_size: [2, 3, 3]
  stride: [2, 2, 2]
  padding: [1, 1, 1]
vary: {count_include_pad: [false], padding: [[0, 0, 0]]}
---
# Without padding, a window that hangs over one axis under ceil_mode takes the padded kernel.
op: avg_pool
group: overhang
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [2, 5, 12, 17], kernel_size: [3, 2], stride: [3, 3], padding: [0, 0], ceil_mode: true}
vary: {dtype: [bfloat16, float32], count_include_pad: [false], kernel_size: [[2, 3], [4, 2]], stride: [[2, 2]]}
---
# The same in 3d.
op: avg_pool
group: overhang_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [2, 5, 6, 12, 17]
  kernel_size: [2, 3, 2]
  stride: [2, 3, 3]
  padding: [0, 0, 0]
  ceil_mode: true
vary:
  dtype: [bfloat16, float32]
  count_include_pad: [false]
  kernel_size: [[2, 2, 3], [2, 4, 2], [3, 3, 2]]
  stride: [[2, 2, 2]]
---
# The kernels take channels last. The aclnn functions do not, so these are for a graph.
op: avg_pool
group: channels_last
socs: [ascend950]
nightly: [around]
base: {dtype: float16, format: NHWC, shape: [2, 7, 11, 5], kernel_size: [3, 2], stride: [2, 3], padding: [1, 1]}
vary: {dtype: [bfloat16, float32], count_include_pad: [false], divisor_override: [5], shape: {many_channels: [1, 5, 4, 150]}}
---
op: avg_pool
group: channels_last_3d
socs: [ascend950]
nightly: [around]
base: {dtype: float32, form: 3d, format: NDHWC, shape: [2, 4, 5, 7, 3], kernel_size: [2, 3, 2], stride: [1, 2, 3], padding: [1, 0, 1]}
vary: {dtype: [float16], ceil_mode: [true], count_include_pad: [false], shape: {many_channels: [1, 2, 3, 4, 150]}}
