# `shape` is that of self. The base has overlapping windows in the height, and gaps between them in the width.
op: avg_pool_backward
nightly: [limit, argument, empty, view, data, edge, large, mode, cross, long, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [2, 3, 7, 11], kernel_size: [3, 2], stride: [2, 3], padding: [1, 1]}
vary:
  dtype: all
  rank: 1..9
  kernel_size: {one_value: [3], beyond_the_axes: [9, 13], too_long: [11, 2], none: [], zero: [3, 0]}
  stride: {none: [], one_value: [1], zero: [0, 1], three_values: [1, 1, 1]}
  padding: {none: [0], negative: [-1, 0], over_half: [1, 2], three_values: [1, 1, 1]}
  count_include_pad: [false]
  divisor_override: [5, -3, 300]
  cube_math_type: [2, 4]
  range: {positive: [0, 1]}
  shape: {empty_batch: [0, 3, 7, 11], empty_channels: [2, 0, 7, 11]}
cases:
  worked_example:
    <<: &example
      grad_output: {dtype: float16, format: NCL, values: [[[4, 8], [16, 32]]]}
      self: &self {dtype: float16, format: NCL, shape: [1, 3, 5]}
      kernel_size: [2]
      stride: [1, 3]
  # Up to 306 gradients of one sign meet in an element, which a 16-bit accumulator cannot add.
  long_sums:
    grad_output: {dtype: float16, format: NCHW, shape: [1, 2, 21, 20], range: [0, 1]}
    self: {dtype: float16, format: NCHW, shape: [1, 2, 20, 20]}
    kernel_size: [18, 17]
    stride: [1]
    padding: [9, 8]
  whole_plane: {self: {dtype: float16, format: NCHW, shape: [2, 3, 10, 13]}, kernel_size: [10, 13]}
  float32_as_float16: {self: {dtype: float32, format: NCL, shape: [2, 5, 6]}, kernel_size: [3, 2], cube_math_type: 2}
  null_padding:
    <<: &negative {self: *self, kernel_size: [2], expect: reject}
    padding: null
    rule: not_null
  null_stride: {<<: *negative, stride: null, rule: stride_not_null}
  in_3d: {<<: *negative, form: 3d, self: {dtype: float16, shape: [1, 2, 2, 2]}, socs: [ascend310p, ascend910], rule: only_2d}
  unlabelled: {<<: *negative, self: {dtype: float16, shape: [1, 2, 4, 4]}, rule: format}
  self_of_another_dtype: {<<: *example, self: {dtype: int8, format: NCL, shape: [1, 3, 5]}, expect: reject, rule: self_dtype}
  grad_output_of_another_shape: {<<: *example, stride: [1], expect: reject, rule: grad_output_shape}
  grad_input_of_another_format: {<<: *negative, grad_input: {format: ND}, rule: same_format}
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: float32}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 5, 3]}, rule: grad_input_shape}
---
# The last window hangs over the padding in the height. In the width it would start there, and is dropped.
op: avg_pool_backward
group: ceil_mode
socs: [ascend910b, ascend910_93, ascend950]
nightly: [limit, pair]
base: {dtype: float32, shape: [2, 3, 6, 5], kernel_size: [3, 2], stride: [2, 3], padding: [1, 1], ceil_mode: true}
vary: {dtype: [float16, bfloat16], count_include_pad: [false], divisor_override: [7]}
---
op: avg_pool_backward
group: 3d
socs: [ascend910b, ascend910_93, ascend950]
nightly: [limit, argument, view, derived, mode, cross, triple, balanced, relative, around, random]
base:
  dtype: float32
  form: 3d
  shape: [2, 2, 4, 6, 8]
  kernel_size: [2, 3, 3]
  stride: [1, 2, 4]
  padding: [1, 1, 1]
  ceil_mode: true
vary:
  dtype: [float16, bfloat16]
  rank: [4]
  kernel_size: {one_value: [3], beyond_the_axes: [5, 7, 3]}
  stride: [[]]
  ceil_mode: [false]
  count_include_pad: [false]
  divisor_override: [-300]
  shape: {empty_channels: [2, 0, 4, 6, 8]}
---
# A core takes whole planes whose rows are longer than a vector.
op: avg_pool_backward
group: wide_planes
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [3, 25, 4, 150], kernel_size: [2, 2], stride: [2, 2], padding: [0, 0]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  kernel_size: [[3, 3]]
  stride: [[1, 1]]
  padding: [[1, 1]]
---
# A window along the depth alone spreads whole planes, in parts if they are large.
op: avg_pool_backward
group: depth_only
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, form: 3d, shape: [2, 3, 9, 5, 7], kernel_size: [3, 1, 1], stride: [2, 1, 1], padding: [1, 0, 0]}
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  stride: [[3, 1, 1]]
  shape: {large: [1, 2, 4, 150, 301]}
---
# 12 to 255 planes are transposed in blocks of 64, and long rows are cut.
op: avg_pool_backward
group: blocks
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  form: 3d
  shape: [2, 7, 2, 3, 600]
  kernel_size: [2, 2, 5]
  stride: [1, 2, 3]
  padding: [1, 0, 2]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  stride: [[2, 2, 5]]
  shape: {more_planes: [3, 47, 3, 5, 19]}
---
# They are scattered instead if one row of a window does not fit.
op: avg_pool_backward
group: scattered
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  form: 3d
  shape: [2, 7, 2, 3, 900]
  kernel_size: [2, 2, 710]
  stride: [1, 1, 90]
  padding: [1, 0, 20]
vary:
  dtype: [bfloat16, float32]
  ceil_mode: [true]
  count_include_pad: [false]
  divisor_override: [7]
  stride: [[2, 2, 710]]
---
# Other calls put the planes last, and cut them if they do not fit.
op: avg_pool_backward
group: many_channels
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float32
  form: 3d
  shape: [3, 10001, 2, 2, 3]
  kernel_size: [2, 2, 2]
  stride: [1, 1, 1]
  padding: [0, 0, 0]
vary: {dtype: [float16, bfloat16], stride: [[2, 2, 2]], divisor_override: [7]}
---
# Overlapping windows of 16 bits are added in float32, which is cast back in several rounds.
op: avg_pool_backward
group: cast_in_rounds
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base:
  dtype: float16
  form: 3d
  shape: [3, 101, 5, 40, 41]
  kernel_size: [2, 3, 2]
  stride: [1, 2, 2]
  padding: [0, 0, 0]
vary: {dtype: [bfloat16]}
---
# Without padding, a window that hangs over under ceil_mode needs a check of the range.
op: avg_pool_backward
group: overhang
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [3, 25, 12, 17], kernel_size: [3, 2], stride: [3, 2], padding: [0, 0], ceil_mode: true}
vary: {dtype: [bfloat16, float32], count_include_pad: [false], kernel_size: [[2, 2]], shape: {few: [1, 2, 70, 17]}}
---
# The kernels take channels last. The aclnn functions do not, so these are for a graph.
op: avg_pool_backward
group: channels_last
socs: [ascend950]
nightly: [around]
base: {dtype: float16, format: NHWC, shape: [2, 7, 11, 5], kernel_size: [3, 2], stride: [2, 3], padding: [1, 1]}
vary: {dtype: [bfloat16, float32], count_include_pad: [false], divisor_override: [5], shape: {many_channels: [1, 5, 4, 150]}}
---
op: avg_pool_backward
group: channels_last_3d
socs: [ascend950]
nightly: [around]
base: {dtype: float32, form: 3d, format: NDHWC, shape: [2, 4, 5, 7, 3], kernel_size: [2, 3, 2], stride: [1, 2, 3], padding: [1, 0, 1]}
vary: {dtype: [float16], ceil_mode: [true], count_include_pad: [false], shape: {many_channels: [1, 2, 3, 4, 150]}}
