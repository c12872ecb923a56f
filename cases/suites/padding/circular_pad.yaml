# `padding` is left, right, top, bottom, and in 3d front, back. self is large enough for every 8-bit code.
op: circular_pad
base: {dtype: float16, shape: [2, 4, 5, 13], padding: [1, 2, 3, 1]}
vary:
  dtype: all
  rank: 1..9
  padding:
    none: [0, 0, 0, 0]
    left_only: [3, 0, 0, 0]
    bottom_only: [0, 0, 0, 2]
    equal_to_axes: [13, 13, 5, 5]
    beyond_left: [14, 1, 1, 1]
    beyond_right: [1, 14, 1, 1]
    beyond_top: [1, 1, 6, 1]
    beyond_bottom: [1, 1, 1, 6]
    crop: [-1, -2, 0, -1]
    crop_and_pad: [-3, 10, 2, -1]
    crop_to_nothing: [-6, -7, 1, 1]
    beyond_what_cropping_leaves: [-3, 11, 0, 0]
    crop_beyond_together: [-7, -7, 0, 0]
    odd_count: [1, 2, 3, 1, 1]
  shape:
    long_row: [1, 1, 4, 2051]
    empty_batch: [0, 4, 5, 13]
    empty_channels: [2, 0, 5, 13]
    empty_without_batch: [0, 5, 13]
cases:
  worked_example:
    self: &self {dtype: float32, values: [[[1, 2, 3], [4, 5, 6]]]}
    padding: [2, 1, 1, 0]
  null_padding:
    <<: &negative {self: *self, padding: [2, 1, 1, 0], expect: reject}
    padding: null
    rule: not_null
  cropped_to_nothing_without_batch: {<<: *negative, padding: [-1, -2, 0, 0], rule: unbatched_not_empty}
  private_format: {<<: *negative, self: {dtype: float32, shape: [1, 2, 3], format: FRACTAL_NZ}, rule: format}
  out_of_another_format: {<<: *negative, out: {format: NCL}, rule: same_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_width: {<<: *negative, out: {shape: [1, 3, 5]}, rule: out_shape}
  out_of_other_channels: {<<: *negative, out: {shape: [2, 3, 6]}, rule: out_shape}
  pads_of_1d: {<<: *negative, padding: [2, 1], rule: not_1d}
  longest_row: {self: {dtype: float32, shape: [1, 2, 24543]}, padding: [0, 0, 1, 1]}
  row_too_long_float32: {<<: *negative, self: {dtype: float32, shape: [1, 2, 24544]}, rule: row_fits_on_core}
  row_too_long_int8: {<<: *negative, self: {dtype: int8, shape: [1, 2, 98176]}, rule: row_fits_on_core}
---
op: circular_pad
group: 3d
nightly: [limit, argument, empty, view, mode, cross, triple, balanced, relative, around, random]
base: {dtype: float32, shape: [2, 2, 3, 4, 5], padding: [1, 2, 3, 1, 2, 1]}
vary:
  dtype: [float16, int8]
  rank: [4]
  padding:
    back_only: [0, 0, 0, 0, 0, 2]
    equal_to_axes: [5, 5, 4, 4, 3, 3]
    beyond_front: [1, 1, 1, 1, 4, 1]
    crop_and_pad: [-1, 2, 0, -1, 1, -1]
---
# Planes that exceed the buffer, also cropped, and more of them than cores.
op: circular_pad
group: large_planes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 2, 231, 223], padding: [3, 2, 1, 7]}
vary:
  dtype: [int8, float16, bfloat16, int32]
  shape: [[7, 7, 151, 171], [1, 1, 331, 323]]
  padding: {crop: [-3, 2, 4, -1], crop_only: [-1, -2, -3, 0]}
---
# The same in volumes.
op: circular_pad
group: large_volumes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 1, 3, 231, 223], padding: [3, 2, 1, 2, 1, 1]}
vary:
  dtype: [int8, float16, bfloat16, int32]
  shape: [[1, 1, 2, 331, 323]]
  padding: {crop: [-3, 2, 4, -1, 1, 0], crop_depth: [1, 2, 0, 3, -1, 1]}
