# The base has overlapping windows in the height, and gaps between them in the width.
op: max_pool
nightly: [limit, argument, empty, view, data, edge, large, mode, cross, long, triple, balanced, relative, around, random]
base: {dtype: float32, shape: [2, 3, 7, 11], kernel_size: [3, 2], stride: [2, 3], padding: [1, 1]}
vary:
  dtype: all
  rank: 1..9
  kernel_size: {one_value: [3], beyond_the_axes: [9, 13], too_long: [10, 2], none: [], zero: [3, 0]}
  stride: {none: [], one_value: [1], zero: [0, 1], three_values: [1, 1, 1]}
  padding: {none: [0], negative: [-1, 0], over_half: [1, 2], three_values: [1, 1, 1]}
  dilation: {both: [2, 3], zero: [1, 0], none: []}
  ceil_mode: [true]
  format: [NCHW, FRACTAL_NZ]
  indices_dtype: [int64, int16]
  data: [ties, close, negative, lowest, with_nan]
  shape: {empty_batch: [0, 3, 7, 11], empty_channels: [2, 0, 7, 11]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[[-1, -5, -2, -9], [-4, -3, -8, -2], [-7, -6, -1, -3]]]}
    kernel_size: [2]
    padding: [1, 0]
  # The width has a third window that hangs over. In the height, one would start in the padding, and is dropped.
  ceil_mode_drops_a_window:
    {self: {dtype: float16, shape: [2, 5, 5]}, kernel_size: [2], stride: [3, 2], padding: [1, 0], ceil_mode: true}
  large_kernel: {self: {dtype: bfloat16, shape: [1, 2, 40, 70]}, kernel_size: [33, 65], stride: [4], padding: [2]}
  null_stride:
    <<: &negative {self: *self, kernel_size: [2], expect: reject}
    stride: null
    rule: not_null
  window_over_the_axis: {<<: *negative, padding: [1], dilation: [4, 1], socs: [ascend950], rule: windows_reach_data}
  out_of_another_format: {<<: *negative, out: {format: NCL}, rule: same_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 2]}, rule: out_shape}
  indices_of_another_shape: {<<: *negative, indices: {shape: [1, 2, 1]}, rule: indices_shape}
---
op: max_pool
group: 3d
nightly: [limit, argument, view, derived, mode, cross, triple, balanced, relative, around, random]
base: {dtype: float16, form: 3d, shape: [2, 2, 4, 5, 7], kernel_size: [2, 3, 3], stride: [1, 2, 3], padding: [1, 0, 1]}
vary:
  dtype: [bfloat16, float32]
  rank: [4]
  kernel_size: [[3]]
  stride: [[]]
  dilation: [[2, 1, 2]]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest]
  shape: {empty_channels: [2, 0, 4, 5, 7]}
---
op: max_pool
group: channels_last
socs: [ascend950]
nightly: [limit, pair, triple, balanced, relative, around]
base:
  {dtype: bfloat16, format: NHWC, shape: [2, 7, 8, 5], kernel_size: [3, 2], stride: [2, 1], padding: [1, 1], dilation: [1, 2]}
vary: {dtype: [float32], rank: [3], ceil_mode: [true], indices_dtype: [int64], data: [lowest, with_nan]}
---
op: max_pool
group: channels_last_3d
socs: [ascend950]
nightly: [limit, relative]
base: {dtype: float32, form: 3d, format: NDHWC, shape: [2, 4, 5, 6, 3], kernel_size: [2, 3, 2], padding: [1], ceil_mode: true}
vary: {rank: [4]}
---
# Under 16 unpadded windows of 1024 elements or more are each shared by cores, by rows or in parts of rows.
op: max_pool
group: shared_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 3, 45, 50], kernel_size: [37, 41], stride: [8, 30], padding: [0, 0]}
vary: {dtype: [float16, bfloat16], ceil_mode: [true], indices_dtype: [int64], data: [ties, lowest, with_nan]}
---
# The same for windows of few, long rows.
op: max_pool
group: shared_rows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 2, 3, 2100], kernel_size: [3, 1500], stride: [1, 500], padding: [0, 0]}
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  kernel_size: {one_row: [1, 2000]}
---
# The same where a core's share does not fit its buffer.
op: max_pool
group: shared_large_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 13, 400, 330], kernel_size: [397, 325], stride: [397, 325], padding: [0, 0]}
vary: {dtype: [bfloat16], data: [ties, with_nan]}
---
# Other windows with rows of over 128 bytes go one by one.
op: max_pool
group: wide_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [2, 5, 9, 300], kernel_size: [3, 90], stride: [2, 50], padding: [1, 20]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  padding: [[0, 0]]
---
# They are cut into rows, or parts of rows, if they do not fit.
op: max_pool
group: large_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 2, 3, 66000], kernel_size: [2, 64001], stride: [2, 1900], padding: [1, 70]}
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  kernel_size: {rows: [3, 25001]}
  stride: [[3, 30000]]
---
# With channels last and no dilation, few channels are gathered for several windows at once.
op: max_pool
group: last_few_channels
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, format: NHWC, shape: [2, 19, 23, 5], kernel_size: [3, 2], stride: [2, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  padding: [[0, 0]]
  shape: {batch: [70, 7, 8, 3], tall: [1, 150, 9, 12]}
---
# More than half a vector of channels goes window by window, and may be cut.
op: max_pool
group: last_many_channels
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, format: NHWC, shape: [2, 9, 13, 70], kernel_size: [3, 2], stride: [2, 2], padding: [1, 1]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  padding: [[0, 0]]
  shape: {batch: [67, 4, 4, 37], tall: [1, 140, 4, 40], channels: [1, 4, 5, 1100]}
---
# Without padding, a core takes images, rows or parts of rows.
op: max_pool
group: last_unpadded
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, format: NHWC, shape: [67, 6, 8, 5], kernel_size: [2, 2], stride: [2, 2], padding: [0, 0]}
vary:
  dtype: [bfloat16, float32]
  indices_dtype: [int64]
  data: [ties, with_nan]
  shape: {channels: [67, 4, 4, 37], tall: [1, 140, 4, 40], wide: [1, 4, 150, 50], few: [1, 140, 9, 7]}
---
# A window that does not fit with its channels is cut too.
op: max_pool
group: last_large_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, format: NHWC, shape: [1, 40, 45, 70], kernel_size: [33, 37], stride: [7, 9], padding: [2, 3]}
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  padding: [[0, 0]]
---
# The same for a row that is too long by itself.
op: max_pool
group: last_long_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  format: NHWC
  shape: [1, 3, 1300, 40]
  kernel_size: [2, 1100]
  stride: [1, 190]
  padding: [1, 30]
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  padding: [[0, 0]]
---
# From 3072 planes with 32 small unpadded windows each, planes are transposed in the buffer.
op: max_pool
group: transposed_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [3, 1030, 3, 5, 9]
  kernel_size: [2, 2, 2]
  stride: [1, 1, 2]
  padding: [0, 0, 0]
vary: {dtype: [bfloat16, float32], indices_dtype: [int64], data: [ties, with_nan], shape: {deep: [1, 3100, 10, 5, 3]}}
---
# The same with rows that are cut.
op: max_pool
group: transposed_cut_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  form: 3d
  shape: [1, 3100, 2, 2, 130]
  kernel_size: [2, 2, 4]
  stride: [2, 2, 4]
  padding: [0, 0, 0]
vary: {dtype: [float16]}
---
# Windows with long rows go one by one, or are each shared by cores if there are up to 32.
op: max_pool
group: wide_windows_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [1, 3, 4, 5, 200]
  kernel_size: [3, 3, 90]
  stride: [2, 2, 70]
  padding: [1, 0, 20]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  padding: [[0, 0, 0]]
  shape: {many: [2, 7, 5, 7, 200]}
---
# They are cut if they do not fit.
op: max_pool
group: large_windows_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  form: 3d
  shape: [1, 2, 9, 60, 90]
  kernel_size: [8, 57, 81]
  stride: [2, 6, 9]
  padding: [1, 2, 3]
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  shape: {many: [1, 5, 9, 60, 90]}
---
# The same for a row that is too long by itself.
op: max_pool
group: long_windows_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float32
  form: 3d
  shape: [1, 1, 2, 2, 35000]
  kernel_size: [2, 2, 33001]
  stride: [1, 1, 1900]
  padding: [0, 0, 3]
vary: {dtype: [float16, bfloat16], ceil_mode: [true], indices_dtype: [int64], data: [ties, lowest, with_nan]}
---
# Small windows without padding are gathered, by planes or in parts.
op: max_pool
group: dense_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [2, 3, 30, 9, 21]
  kernel_size: [2, 3, 3]
  stride: [2, 2, 2]
  padding: [0, 0, 0]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  data: [ties, lowest, with_nan]
  shape: {planes: [3, 47, 4, 7, 9], large: [1, 1, 9, 60, 70]}
---
# A window and a stride of 1 make a copy, in parts if a plane is large.
op: max_pool
group: copy_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [1, 2, 5, 70, 91]
  kernel_size: [1, 1, 1]
  stride: [1, 1, 1]
  padding: [0, 0, 0]
vary: {dtype: [bfloat16, float32], indices_dtype: [int64]}
---
# Windows too large to transpose go one by one, and are cut if they do not fit.
op: max_pool
group: large_windows_on_a2
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float32
  form: 3d
  shape: [1, 2, 9, 60, 70]
  kernel_size: [7, 55, 61]
  stride: [2, 6, 9]
  padding: [1, 2, 3]
vary: {dtype: [float16, bfloat16], ceil_mode: [true], data: [ties]}
---
# Without padding, a window that hangs over one axis under ceil_mode takes the padded kernel.
op: max_pool
group: overhang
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
vary: {dtype: [bfloat16, float32], data: [negative, lowest], kernel_size: [[2, 2, 3], [3, 3, 2]]}
