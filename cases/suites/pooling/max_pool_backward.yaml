# `shape` is that of self. The base has overlapping windows in the height, and gaps between them in the width.
op: max_pool_backward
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
  indices: [crowded, first, last]
  range: {positive: [0, 1]}
  shape: {empty_batch: [0, 3, 7, 11], empty_channels: [2, 0, 7, 11]}
cases:
  worked_example:
    <<: &example
      grad_output: {dtype: float32, values: [[[1, 2, 4], [8, 16, 32]]]}
      self: &self {dtype: float32, shape: [1, 3, 4]}
      kernel_size: [2]
      stride: [1]
    indices: {dtype: int32, values: [[[5, 5, 3], [8, 5, 11]]]}
  # The width has a third window that hangs over. In the height, one would start in the padding, and is dropped.
  ceil_mode_drops_a_window:
    {self: {dtype: float32, shape: [2, 5, 5]}, kernel_size: [2], stride: [3, 2], padding: [1, 0], ceil_mode: true}
  null_indices:
    <<: &negative {self: *self, kernel_size: [2], expect: reject}
    indices: null
    rule: not_null
  index_of_another_window:
    {<<: *example, indices: {dtype: int32, values: [[[5, 5, 3], [8, 5, 9]]]}, expect: reject, rule: indices_in_windows}
  window_over_the_axis: {<<: *negative, padding: [1], dilation: [4, 1], socs: [ascend950], rule: windows_reach_data}
  self_of_another_dtype: {<<: *example, self: {dtype: float16, shape: [1, 3, 4]}, expect: reject, rule: self_dtype}
  grad_output_of_another_shape: {<<: *negative, grad_output: {dtype: float32, shape: [1, 2, 2]}, rule: grad_output_shape}
  indices_of_another_shape:
    <<: *negative
    form: 3d
    self: {dtype: float32, shape: [1, 2, 2, 4]}
    indices: {dtype: int32, shape: [1, 1, 2, 1]}
    rule: indices_shape
  grad_input_of_another_format: {<<: *negative, grad_input: {format: NCL}, rule: same_format}
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: float16}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 4, 3]}, rule: grad_input_shape}
---
op: max_pool_backward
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
  indices: [crowded]
  shape: {empty_channels: [2, 0, 4, 5, 7]}
---
# Up to 405 gradients of one sign meet in an element, which a 16-bit accumulator cannot add.
op: max_pool_backward
group: long_sums
nightly: [pair]
base:
  dtype: float16
  form: 3d
  shape: [1, 2, 7, 14, 14]
  kernel_size: [5, 9, 9]
  stride: [1, 1, 1]
  padding: [2, 4, 4]
  indices: crowded
  range: [0, 1]
vary: {dtype: [bfloat16, float32]}
---
op: max_pool_backward
group: channels_last
socs: [ascend950]
nightly: [limit, pair, triple, balanced, relative, around]
base:
  {dtype: bfloat16, format: NHWC, shape: [2, 7, 8, 5], kernel_size: [3, 2], stride: [2, 1], padding: [1, 1], dilation: [1, 2]}
vary: {dtype: [float32], rank: [3], ceil_mode: [true], indices_dtype: [int64], indices: [crowded]}
---
# With 256 windows or more in a plane, a core takes whole planes.
op: max_pool_backward
group: planes
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [3, 25, 33, 35], kernel_size: [2, 2], stride: [2, 2], padding: [0, 0]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  kernel_size: [[3, 3]]
  padding: [[1, 1]]
  shape: {wide: [3, 45, 8, 135]}
---
# Fewer planes are cut between windows, if those neither overlap nor have padding.
op: max_pool_backward
group: aligned_parts
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [1, 2, 6, 700], kernel_size: [2, 3], stride: [2, 3], padding: [0, 0]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  stride: [[3, 5]]
  shape: {tall: [1, 2, 150, 50]}
---
# Large windows that all overlap are added by scalar code, in planes, rows or parts of rows.
op: max_pool_backward
group: large_windows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [2, 3, 25, 30], kernel_size: [19, 21], stride: [3, 4], padding: [2, 3]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  shape: {planes: [3, 47, 20, 23]}
---
# The same for planes that do not fit.
op: max_pool_backward
group: large_planes
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 2, 3, 17000], kernel_size: [3, 16501], stride: [3, 900], padding: [1, 70]}
vary:
  dtype: [float16, bfloat16]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  kernel_size: {rows: [3, 16900]}
---
# The same for planes that are cut into rows.
op: max_pool_backward
group: tall_planes
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 2, 140, 150], kernel_size: [131, 137], stride: [7, 9], padding: [2, 3]}
vary: {dtype: [float16, bfloat16], ceil_mode: [true], indices_dtype: [int64], indices: [crowded]}
---
# With channels last, windows that neither overlap nor have padding need no check of the range.
op: max_pool_backward
group: last_aligned
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, format: NHWC, shape: [2, 9, 40, 5], kernel_size: [2, 3], stride: [2, 3], padding: [0, 0]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  shape: {batch: [70, 4, 6, 3], tall: [1, 140, 6, 4], tall_and_wide: [1, 140, 30, 7]}
---
# A core takes whole images, with few or many channels.
op: max_pool_backward
group: last_batch
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, format: NHWC, shape: [67, 4, 9, 20], kernel_size: [2, 3], stride: [2, 3], padding: [0, 0]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  padding: [[1, 1]]
  shape: {channels: [67, 4, 5, 70], few: [131, 5, 5, 3]}
---
# Many channels are cut too.
op: max_pool_backward
group: last_many_channels
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, format: NHWC, shape: [1, 4, 6, 3100], kernel_size: [2, 3], stride: [2, 3], padding: [0, 0]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  padding: [[1, 1]]
  shape: {tall: [1, 140, 6, 70]}
---
# A volume that does not fit is cut along the depth, the height or the width.
op: max_pool_backward
group: large_3d
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  form: 3d
  shape: [1, 2, 70, 18, 21]
  kernel_size: [2, 2, 3]
  stride: [2, 2, 3]
  padding: [0, 0, 0]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  indices_dtype: [int64]
  indices: [crowded]
  dilation: [[2, 1, 2]]
  stride: [[3, 3, 5]]
  shape: {tall: [1, 2, 4, 140, 50], wide: [1, 1, 2, 4, 5000]}
---
# One list of windows has a kernel of its own.
op: max_pool_backward
group: small_windows_on_a2
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float16
  form: 3d
  shape: [1, 3, 5, 66, 132]
  kernel_size: [5, 1, 6]
  stride: [8, 13, 18]
  padding: [0, 0, 0]
vary: {dtype: [bfloat16, float32], shape: {planes: [1, 17, 5, 66, 132]}}
---
# Windows too large to transpose are scattered, in parts if there are many.
op: max_pool_backward
group: scattered_on_a2
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float32
  form: 3d
  shape: [2, 27, 6, 9, 20]
  kernel_size: [5, 7, 9]
  stride: [1, 2, 3]
  padding: [2, 3, 4]
vary: {dtype: [float16, bfloat16], ceil_mode: [true], indices: [crowded], stride: [[5, 7, 9]]}
---
# Each core takes several blocks of planes.
op: max_pool_backward
group: rounds
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [3, 67, 70, 141], kernel_size: [2, 3], stride: [2, 3], padding: [0, 0]}
vary: {dtype: [float16], padding: [[1, 1]], indices_dtype: [int64]}
