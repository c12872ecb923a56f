# `shape` is that of self. `padding` is left, right, top, bottom, and in 3d front, back.
op: reflection_pad_grad
base: {dtype: float32, shape: [2, 3, 5, 11], padding: [1, 2, 3, 1]}
vary:
  dtype: all
  rank: 1..9
  range: {positive: [0, 1], small: [-1e-4, 1e-4]}
  padding:
    none: [0, 0, 0, 0]
    width_only: [9, 3, 0, 0]
    bottom_only: [0, 0, 0, 2]
    longest: [10, 10, 4, 4]
    beyond_right: [1, 11, 1, 1]
    beyond_top: [1, 1, 5, 1]
    crop_beyond_together: [-6, -6, 0, 0]
    crop_beyond_left: [-12, 3, 0, 0]
    odd_count: [1, 2, 3, 1, 1]
  shape:
    long_row: [1, 1, 4, 2051]
    empty_batch: [0, 3, 5, 11]
    empty_channels: [2, 0, 5, 11]
    empty_without_batch: [0, 5, 11]
degenerate: [cropped_to_nothing]
cases:
  cropped_to_nothing:
    tier: nightly
    grad_output: {dtype: float32, shape: [1, 2, 3, 3, 0]}
    self: {dtype: float32, shape: [1, 2, 3, 3, 4]}
    padding: [-2, -2, 0, 0, 0, 0]
  worked_example:
    grad_output: &grad {dtype: float32, values: [[[1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12], [13, 14, 15, 16, 17, 18]]]}
    padding: [2, 1, 1, 0]
  bfloat16_largest_pads: {grad_output: {dtype: bfloat16, shape: [2, 3, 22, 23]}, padding: [7, 7, 7, 7]}
  bfloat16_long_pad_in_width_only: {grad_output: &bfloat16 {dtype: bfloat16, shape: [2, 5, 20]}, padding: [8, 1, 0, 0]}
  null_self:
    <<: &negative {grad_output: *grad, padding: [2, 1, 1, 0], expect: reject}
    self: null
    rule: not_null
  bfloat16_long_pad: {<<: *negative, grad_output: *bfloat16, padding: [8, 1, 0, 1], rule: bfloat16_pads}
  bfloat16_crop: {<<: *negative, grad_output: *bfloat16, padding: [-1, 1, 0, 0], rule: bfloat16_pads}
  self_of_another_dtype: {<<: *negative, self: {dtype: float16, shape: [1, 2, 3]}, rule: self_dtype}
  self_of_another_format: {<<: *negative, self: {dtype: float32, shape: [1, 2, 3], format: NCL}, rule: same_format}
  self_of_another_rank: {<<: *negative, self: {dtype: float32, shape: [1, 1, 2, 3]}, rule: same_rank}
  self_of_other_channels: {<<: *negative, self: {dtype: float32, shape: [2, 2, 3]}, rule: leading_lengths}
  self_of_another_width: {<<: *negative, self: {dtype: float32, shape: [1, 2, 4]}, rule: padded_lengths}
  private_format: {<<: *negative, grad_output: {dtype: float32, shape: [1, 3, 6], format: FRACTAL_NZ}, rule: format}
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: float16}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 3, 2]}, rule: grad_input_shape}
---
op: reflection_pad_grad
group: 1d
nightly: [limit, empty, mode, cross, long, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [4, 8, 7], padding: [5, 6]}
vary:
  dtype: [bfloat16, float32]
  rank: [2]
---
op: reflection_pad_grad
group: 3d
nightly: [limit, empty, mode, cross, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [2, 2, 3, 4, 9], padding: [1, 2, 3, 1, 2, 1]}
vary:
  dtype: [bfloat16, float32]
  rank: [4]
  padding: {longest: [8, 8, 3, 3, 2, 2], beyond_front: [1, 1, 1, 1, 3, 1]}
  shape: {empty_without_batch: [0, 3, 4, 9]}
---
# Only here is the kernel that crops published.
op: reflection_pad_grad
group: crop
socs: [ascend950]
nightly: [limit, relative]
base: {dtype: float32, shape: [2, 2, 3, 4, 5], padding: [-2, 4, 3, -1, 1, 0]}
vary:
  dtype: [float16]
  padding: {only: [-1, -2, 0, -1, -1, 0], beyond_left: [-6, 3, 0, 0, 0, 0]}
---
# Rows of which a tile holds just one.
op: reflection_pad_grad
group: row_tiles
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 5, 7001], padding: [37, 70]}
vary: {dtype: [float16, bfloat16], padding: {longest: [7000, 7000]}}
---
# Volumes whose rows fill a tile, or exceed it.
op: reflection_pad_grad
group: volumes_by_row
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 1, 2, 3, 7001], padding: [3, 2, 1, 2, 1, 1]}
vary: {dtype: [float16, bfloat16], shape: [[1, 1, 2, 3, 13001]], padding: {long: [701, 6001, 1, 0, 0, 1]}}
---
# Volumes with rows above 64, in tiles of rows, planes or volumes.
op: reflection_pad_grad
group: volumes_wide
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 3, 5, 37, 75], padding: [3, 2, 1, 2, 1, 1]}
vary: {dtype: [float16, bfloat16], shape: [[1, 3, 37, 3, 67], [7, 19, 2, 3, 63]]}
---
# The same with several volumes in a tile.
op: reflection_pad_grad
group: whole_volumes_wide
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [11, 19, 2, 2, 67], padding: [3, 2, 1, 0, 0, 1]}
vary: {dtype: [float16, bfloat16]}
---
# Volumes with rows of up to 64, in tiles of rows or planes.
op: reflection_pad_grad
group: volumes_narrow
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 2, 3, 301, 19], padding: [3, 2, 1, 2, 1, 1]}
vary: {dtype: [float16, bfloat16], shape: [[1, 3, 71, 9, 19]]}
---
# Planes above 32 by 32 that exceed the buffer, in float32 with a path up to 560 by 560.
op: reflection_pad_grad
group: large_planes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 2, 2, 101, 123], padding: [3, 2, 1, 2, 1, 1]}
vary: {dtype: [float16, bfloat16], shape: [[1, 1, 2, 37, 601], [1, 1, 2, 601, 37]]}
---
# Planes that exceed the buffer, with a side of up to 32.
op: reflection_pad_grad
group: flat_planes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 2, 2, 13, 801], padding: [3, 2, 1, 2, 1, 1]}
vary: {dtype: [float16, bfloat16], shape: [[1, 2, 2, 801, 13], [7, 7, 2, 3, 801]]}
---
# Planes that are large both ways, also more of them than cores.
op: reflection_pad_grad
group: tall_and_wide
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 2, 141, 151], padding: [3, 2, 1, 7]}
vary:
  dtype: [float16, bfloat16]
  shape: [[7, 7, 71, 123], [1, 1, 131, 1103]]
  padding: {height_only: [0, 0, 3, 2]}
---
# More planes than cores, which are tall or wide but not both.
op: reflection_pad_grad
group: many_oblong_planes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [3, 17, 141, 11], padding: [3, 2, 1, 4]}
vary: {dtype: [float16, bfloat16], shape: [[3, 17, 9, 231]], padding: {height_only: [0, 0, 3, 2]}}
