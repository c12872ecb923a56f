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
