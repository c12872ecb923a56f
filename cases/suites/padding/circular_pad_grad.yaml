# `shape` is that of self. `padding` is left, right, top, bottom, and in 3d front, back.
op: circular_pad_grad
base: {dtype: float32, shape: [2, 3, 5, 7], padding: [1, 2, 3, 1]}
vary:
  dtype: all
  rank: 1..9
  range: {positive: [0, 1], small: [-1e-4, 1e-4]}
  padding:
    none: [0, 0, 0, 0]
    left_only: [3, 0, 0, 0]
    bottom_only: [0, 0, 0, 2]
    equal_to_width: [7, 7, 1, 0]
    equal_to_height: [0, 1, 5, 5]
    equal_to_both: [7, 7, 5, 5]
    beyond_left: [8, 1, 1, 1]
    beyond_right: [1, 8, 1, 1]
    beyond_top: [1, 1, 6, 1]
    beyond_bottom: [1, 1, 1, 6]
    crop: [-1, -2, 0, -1]
    crop_one_axis_pad_the_other: [-2, 0, 2, 1]
    too_few: [1, 2]
    odd_count: [1, 2, 3, 1, 1]
  shape:
    many_planes: [5, 13, 5, 7]
    long_row: [1, 1, 3, 2051]
    empty_batch: [0, 3, 5, 7]
    empty_channels: [2, 0, 5, 7]
cases:
  worked_example:
    grad_output: &grad {dtype: float32, values: [[[1, 2, 3, 4, 5], [6, 7, 8, 9, 10], [11, 12, 13, 14, 15]]]}
    padding: [1, 1, 1, 0]
  worked_example_pad_equal_to_axis:
    grad_output: {dtype: float32, values: [[[1, 2, 3, 4, 5, 6, 7, 8, 9]]]}
    padding: [3, 3, 0, 0]
  worked_example_3d:
    grad_output: {dtype: float32, values: [[[[1, 2, 3]], [[4, 5, 6]], [[7, 8, 9]]]]}
    padding: [1, 0, 0, 0, 0, 1]
  null_self:
    <<: &negative {grad_output: *grad, padding: [1, 1, 1, 0], expect: reject}
    self: null
    rule: not_null
  self_of_another_dtype: {<<: *negative, self: {dtype: float16, shape: [1, 2, 3]}, rule: self_dtype}
  self_of_another_format: {<<: *negative, self: {dtype: float32, shape: [1, 2, 3], format: NCL}, rule: same_format}
  self_of_another_rank: {<<: *negative, self: {dtype: float32, shape: [1, 1, 2, 3]}, rule: same_rank}
  self_of_another_batch: {<<: *negative, self: {dtype: float32, shape: [2, 2, 3]}, rule: leading_lengths}
  self_of_another_width: {<<: *negative, self: {dtype: float32, shape: [1, 2, 4]}, rule: padded_lengths}
  private_format:
    <<: *negative
    grad_output: {dtype: float32, shape: [1, 3, 5], format: FRACTAL_NZ}
    rule: plain_format
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: float16}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 3, 2]}, rule: grad_input_shape}
---
op: circular_pad_grad
group: 3d
nightly: [limit, argument, empty, view, data, edge, edges, large, pair, mode, cross, triple, balanced, relative, around, random]
base: {dtype: float16, shape: [2, 2, 3, 4, 5], padding: [1, 2, 3, 1, 2, 1]}
vary:
  dtype: [bfloat16, float32, float64]
  rank: 3..6
  range: {positive: [0, 1]}
  padding:
    back_only: [0, 0, 0, 0, 0, 2]
    equal_to_depth: [1, 0, 0, 1, 3, 3]
    equal_to_all: [5, 5, 4, 4, 3, 3]
    beyond_front: [1, 1, 1, 1, 4, 1]
    beyond_back: [1, 1, 1, 1, 1, 4]
    crop: [-1, 0, 0, -1, -1, 0]
    crop_depth_pad_the_rest: [1, 2, 1, 0, 0, -1]
    crop_width_pad_the_rest: [0, -2, 1, 1, 2, 0]
  shape:
    empty_batch: [0, 2, 3, 4, 5]
    empty_batch_at_rank_4: [0, 3, 4, 5]
---
op: circular_pad_grad
group: a2_a3
socs: [ascend910b, ascend910_93]
cases:
  longest_row_float16: {grad_output: {dtype: float16, shape: [1, 2, 16361]}, padding: [1, 1, 0, 0]}
  longest_row_float32: {grad_output: {dtype: float32, shape: [1, 2, 24543]}, padding: [1, 1, 0, 0]}
  row_too_long_float16:
    grad_output: {dtype: float16, shape: [1, 2, 16362]}
    padding: [1, 1, 0, 0]
    expect: reject
    rule: row_fits_on_core
  row_too_long_float32:
    grad_output: {dtype: float32, shape: [1, 2, 24544]}
    padding: [1, 1, 0, 0]
    expect: reject
    rule: row_fits_on_core
  pad_beyond_what_cropping_leaves:
    grad_output: {dtype: float32, shape: [1, 2, 7]}
    padding: [-1, 4, 0, 0]
    expect: reject
    rule: pads_wrap_once
---
# A further base for the nightly tier. Beside pads of 0, each pad is free to crop.
op: circular_pad_grad
group: lone_pads
tier: nightly
nightly: [limit, random]
base: {dtype: bfloat16, shape: [2, 2, 3, 4, 5], padding: [0, 1, 0, 0, 0, 0]}
vary: {dtype: [float16, float32], rank: [4]}
---
op: circular_pad_grad
group: unbatched
tier: nightly
nightly: [limit, argument, empty, random]
base: {dtype: bfloat16, shape: [3, 4, 6], padding: [0, 0, 1, 0]}
vary: {dtype: [float16, float32]}
---
# Planes that exceed the buffer, also cropped, and more of them than cores.
op: circular_pad_grad
group: large_planes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 2, 151, 171], padding: [3, 2, 1, 7]}
vary:
  dtype: [float16, bfloat16]
  shape: [[7, 7, 141, 171]]
  padding: {crop: [-3, 2, 4, -1], crop_only: [-1, -2, -3, 0]}
---
# The same in volumes.
op: circular_pad_grad
group: large_volumes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float32, shape: [1, 1, 3, 151, 171], padding: [3, 2, 1, 2, 1, 1]}
vary: {dtype: [float16, bfloat16], padding: {crop: [-3, 2, 4, -1, 1, 0], crop_depth: [1, 2, 0, 3, -1, 1]}}
