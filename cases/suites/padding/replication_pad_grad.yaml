# `shape` is that of self. `padding` is left, right, top, bottom, and in 3d front, back.
op: replication_pad_grad
base: {dtype: float32, shape: [2, 3, 5, 11], padding: [1, 2, 3, 1]}
vary:
  dtype: all
  rank: 1..9
  range: {positive: [0, 1], small: [-1e-4, 1e-4]}
  padding:
    none: [0, 0, 0, 0]
    width_only: [9, 3, 0, 0]
    bottom_only: [0, 0, 0, 2]
    longer_than_axis: [12, 300, 5, 9]
    crop_beyond_together: [-6, -6, 0, 0]
    crop_beyond_left: [-12, 3, 0, 0]
    odd_count: [1, 2, 3, 1, 1]
  shape:
    long_row: [1, 1, 4, 2051]
    one_element: [2, 3, 1, 1]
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
op: replication_pad_grad
group: 1d
nightly: [limit, empty, mode, cross, long, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [4, 8, 7], padding: [9, 20]}
vary:
  dtype: [bfloat16, float32]
  rank: [2]
---
op: replication_pad_grad
group: 3d
nightly: [limit, empty, mode, cross, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [2, 2, 3, 4, 9], padding: [1, 2, 3, 1, 2, 1]}
vary:
  dtype: [bfloat16, float32]
  rank: [4]
  padding: {longer_than_axis: [10, 0, 1, 9, 4, 5]}
  shape: {empty_without_batch: [0, 3, 4, 9]}
---
# Only here is the kernel that crops published.
op: replication_pad_grad
group: crop
socs: [ascend950]
nightly: [limit, relative]
base: {dtype: float32, shape: [2, 2, 3, 4, 5], padding: [-2, 4, 3, -1, 1, 0]}
vary:
  dtype: [float16]
  padding: {only: [-1, -2, 0, -1, -1, 0], beyond_left: [-6, 3, 0, 0, 0, 0]}
---
# Planes that are large both ways, also more of them than cores.
op: replication_pad_grad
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
# Rows that exceed the buffer, padded only in width.
op: replication_pad_grad
group: long_rows
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 3, 21001], padding: [37, 70]}
vary: {dtype: [float16, bfloat16], padding: {short: [3, 2]}}
---
# Volumes whose rows, columns or planes exceed the buffer.
op: replication_pad_grad
group: large_volumes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 1, 2, 231, 223], padding: [3, 2, 1, 2, 1, 1]}
vary: {dtype: [float16, bfloat16], shape: [[1, 1, 1, 2, 17011], [1, 2, 2, 2203, 5]]}
---
# Pads in width that are longer than a tile.
op: replication_pad_grad
group: pads_beyond_the_buffer
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [1, 3, 301], padding: [9001, 4099]}
vary: {dtype: [float16, bfloat16], shape: [[2, 1, 9001]], padding: {right: [0, 17011]}}
