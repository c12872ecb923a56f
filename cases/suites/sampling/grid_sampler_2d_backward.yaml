op: grid_sampler_2d_backward
degenerate: [interpolation_mode-nearest, output_mask-input_only]
base: {dtype: float32, shape: [2, 3, 5, 7]}
vary:
  dtype: all
  interpolation_mode: {nearest: 1, beyond: 3, negative: -1}
  padding_mode: {border: 1, reflection: 2, beyond: 3}
  align_corners: [true]
  on_steps: [true]
  shape: {empty_batch: [0, 3, 5, 7], empty_image: [2, 3, 5, 0], one_column: [2, 3, 5, 1]}
  output_mask: {input_only: [true, false], grid_only: [false, true], short: [true]}
cases:
  worked_example: &example
    input: {dtype: float32, values: [[[[1, 2], [4, 8]]]]}
    grid: {dtype: float32, values: [[[[0, 0], [0.25, -0.75], [1, 0.25]]]]}
    grad_output: {dtype: float32, values: [[[[4, 16, 64]]]]}
  special_values:
    input: {dtype: float32, shape: [1, 2, 6, 7], at: {3: nan, 20: inf, 70: -inf}}
    grid: {dtype: float32, shape: [1, 4, 5, 2], at: {0: 1000, 9: -1000}}
    grad_output: {dtype: float32, shape: [1, 2, 4, 5], at: {7: nan, 31: inf}}
  null_grid:
    <<: &negative {<<: *example, expect: reject}
    grid: null
    rule: not_null
  input_of_another_rank: {<<: *negative, input: {dtype: float32, shape: [1, 2, 2]}, rule: input_rank}
  grid_of_another_dtype: {<<: *negative, grid: {dtype: float16, shape: [1, 1, 3, 2]}, rule: grid_dtype}
  grid_of_another_batch: {<<: *negative, grid: {dtype: float32, shape: [2, 1, 3, 2]}, rule: grid_shape}
  too_many_coordinates: {<<: *negative, grid: {dtype: float32, shape: [1, 1, 3, 3]}, rule: grid_shape}
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: float16}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 1, 3, 1]}, rule: grad_input_shape}
  grad_grid_of_another_dtype: {<<: *negative, grad_grid: {dtype: float16}, rule: grad_grid_dtype}
  grad_grid_of_another_shape: {<<: *negative, grad_grid: {shape: [1, 1, 3, 1]}, rule: grad_grid_shape}
  grad_output_of_another_dtype: {<<: *negative, grad_output: {dtype: float16, shape: [1, 1, 1, 3]}, rule: grad_output_dtype}
  grad_output_of_another_shape: {<<: *negative, grad_output: {dtype: float32, shape: [1, 1, 3, 1]}, rule: grad_output_shape}
  null_mask: {<<: *negative, output_mask: null, rule: output_mask_given}
  another_format: {<<: *negative, grad_grid: {format: NCL}, rule: format}
---
# Exact ties, which go to the even pixel.
op: grid_sampler_2d_backward
group: nearest
degenerate: [base, padding_mode-1, padding_mode-2, align_corners-true]
nightly: [data, pair]
base: {dtype: float32, shape: [2, 2, 4, 8], interpolation_mode: 1, on_steps: true}
vary: {padding_mode: [1, 2], align_corners: [true]}
---
# Points that are reflected several times.
op: grid_sampler_2d_backward
group: far
nightly: [data, pair]
base: {dtype: float32, shape: [2, 3, 5, 7], padding_mode: 2, grid_range: [-7, 7]}
vary: {align_corners: [true], on_steps: [true]}
---
op: grid_sampler_2d_backward
group: bicubic
socs: [ascend910b, ascend910_93, ascend950]
nightly: [view, data, edge, pair, random]
base: {dtype: float32, shape: [2, 3, 5, 7], interpolation_mode: 2}
vary: {dtype: [float16, bfloat16], padding_mode: [1, 2], align_corners: [true]}
---
# From 32 or 128 channels on, ascend950 takes its vector kernel.
op: grid_sampler_2d_backward
group: many_channels
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 136, 9, 11], points: [5, 7], padding_mode: 1}
vary: {dtype: [float16, bfloat16], interpolation_mode: [1, 2], padding_mode: [0, 2], align_corners: [true]}
---
# Tiling groups points by 256, 512 and 1024 channels, and leaves the cores past 2048.
op: grid_sampler_2d_backward
group: most_channels
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 1024, 3, 5], points: [3, 5]}
vary: {dtype: [float16, bfloat16], interpolation_mode: [1, 2], padding_mode: [1, 2], align_corners: [true], shape: [[1, 2048, 3, 5], [2, 300, 3, 5]]}
---
# Many points meet in each pixel, from a batch larger than the cores.
op: grid_sampler_2d_backward
group: many_points
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [67, 2, 9, 11], points: [9, 15]}
vary: {dtype: [float16, bfloat16], interpolation_mode: [1, 2], padding_mode: [1, 2], align_corners: [true], on_steps: [true], range: {positive: [0, 1]}}
