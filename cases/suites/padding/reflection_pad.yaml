# `padding` is left, right, top, bottom, and in 3d front, back. self is large enough for every 8-bit code.
op: reflection_pad
base: {dtype: float16, shape: [2, 4, 5, 13], padding: [1, 2, 3, 1]}
vary:
  dtype: all
  rank: 1..9
  padding:
    none: [0, 0, 0, 0]
    left_only: [3, 0, 0, 0]
    bottom_only: [0, 0, 0, 2]
    longest: [12, 12, 4, 4]
    beyond_left: [13, 1, 1, 1]
    beyond_right: [1, 13, 1, 1]
    beyond_top: [1, 1, 5, 1]
    beyond_bottom: [1, 1, 1, 5]
    crop_beyond_together: [-7, -7, 0, 0]
    crop_beyond_left: [-14, 3, 0, 0]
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
---
op: reflection_pad
group: 1d
nightly: [limit, empty, mode, cross, long, triple, balanced, relative, around, random]
base: {dtype: float32, shape: [2, 3, 7], padding: [2, 3]}
vary:
  dtype: [float16, int8, int64]
  rank: [2]
  padding: {longest: [6, 6], beyond: [7, 0]}
---
op: reflection_pad
group: 3d
socs: [ascend910, ascend910b, ascend910_93, ascend950]
nightly: [limit, empty, mode, cross, triple, balanced, relative, around, random]
base: {dtype: float32, shape: [2, 2, 3, 4, 5], padding: [1, 2, 3, 1, 2, 1]}
vary:
  dtype: [float16, int8, int64]
  rank: [4]
  padding:
    back_only: [0, 0, 0, 0, 0, 2]
    longest: [4, 4, 3, 3, 2, 2]
    beyond_front: [1, 1, 1, 1, 3, 1]
---
# Only here is the kernel that crops published.
op: reflection_pad
group: crop
socs: [ascend950]
nightly: [limit, relative]
base: {dtype: float32, shape: [2, 3, 5, 7], padding: [-2, 6, 3, -1]}
vary:
  dtype: [float16, int8]
  padding: {only: [-1, -2, 0, -1], whole_axis: [-7, 3, 0, 0], to_nothing: [-3, -4, 1, 1]}
---
# Rows above 128 bytes, with whole volumes in one tile.
op: reflection_pad
group: four_axes_in_a_tile
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [7, 19, 2, 2, 67], padding: [3, 2, 1, 0, 0, 1]}
vary: {dtype: [int8, float32, int64]}
---
# Without a positive pad, the kernel of slice runs, which has paths by row length.
op: reflection_pad
group: large_crop
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [13, 37, 131], padding: [-5, -2, -2, -3]}
vary:
  dtype: [int8, float32, int64]
  shape: [[131, 71, 11], [2, 6, 40009]]
  padding: {rows: [0, 0, -2, -1], columns: [-3, -1, 0, 0]}
