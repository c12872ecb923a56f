# `shape` is that of the image. The base has overlapping windows in the height, and gaps between them in the width.
op: col2im
base: {dtype: float16, shape: [2, 3, 7, 11], kernel_size: [3, 2], dilation: [2, 1], padding: [1, 2], stride: [1, 3]}
vary:
  dtype: all
  rank: 2..5
  kernel_size: {one_tap: [1, 1], too_long: [6, 2], zero: [3, 0], one_value: [3]}
  dilation: {none: [1, 1], zero: [0, 1], one_value: [1]}
  padding: {none: [0, 0], negative: [-1, 0], one_value: [1]}
  stride: {none: [1, 1], zero: [0, 1], three_values: [1, 1, 1]}
  out_dtype: [float32]
  range: {positive: [0, 1]}
  shape: {empty_batch: [0, 3, 7, 11], empty_image: [2, 3, 7, 0]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [[1, 2, 4], [8, 16, 32]]}
    output_size: [1, 4]
    kernel_size: [1, 2]
  special_values:
    self: {dtype: float16, shape: [1, 8, 12], at: {3: nan, 17: inf, 40: -inf}}
    output_size: [4, 5]
    kernel_size: [2, 2]
  long_sums: {self: {dtype: float16, shape: [1, 225, 225], range: [0, 1]}, output_size: [29, 29], kernel_size: [15, 15]}
  null_stride:
    <<: &negative {<<: *example, expect: reject}
    stride: null
    rule: not_null
  one_size: {<<: *negative, output_size: [4], rule: output_size_count}
  another_count_of_windows: {<<: *negative, output_size: [1, 5], rule: self_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 4, 1]}, rule: out_shape}
---
# Patches that tile the image, as in a vision transformer.
op: col2im
group: patches
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 3, 64, 96], kernel_size: [16, 16], stride: [16, 16]}
vary: {dtype: [float16, bfloat16], rank: [3]}
---
# The windows of a 3 x 3 convolution, on all cores.
op: col2im
group: overlapping
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 33, 28, 31], kernel_size: [3, 3], padding: [1, 1]}
vary: {dtype: [float16, bfloat16], stride: [[2, 2]], dilation: [[2, 3]]}
