op: grid_sampler_3d
base: {dtype: float32, shape: [2, 3, 4, 5, 7]}
vary:
  dtype: all
  interpolation_mode: {nearest: 1, bicubic: 2, negative: -1}
  padding_mode: {border: 1, reflection: 2, beyond: 3}
  align_corners: [true]
  on_steps: [true]
  shape: {empty_batch: [0, 3, 4, 5, 7], empty_image: [2, 3, 4, 5, 0], one_column: [2, 3, 4, 5, 1]}
cases:
  worked_example: &example
    input: {dtype: float32, format: NCDHW, values: [[[[[1, 2], [4, 8]]]]]}
    grid: {dtype: float32, values: [[[[[0, 0, 0], [0.25, -0.75, 0], [1, 0.25, 0]]]]]}
  special_values:
    input: {dtype: float32, format: NCDHW, shape: [1, 2, 1, 6, 7], at: {3: nan, 20: inf, 70: -inf}}
    grid: {dtype: float32, shape: [1, 1, 4, 5, 3], at: {0: 1000, 9: -1000}}
  channels_last: {input: {dtype: float32, format: NDHWC, shape: [2, 3, 5, 6, 4]}, grid: {dtype: float32, shape: [2, 2, 3, 7, 3]}}
  null_grid:
    <<: &negative {<<: *example, expect: reject}
    grid: null
    rule: not_null
  input_of_another_rank: {<<: *negative, input: {dtype: float32, shape: [1, 2, 2]}, rule: input_rank}
  grid_of_another_dtype: {<<: *negative, grid: {dtype: float16, shape: [1, 1, 1, 3, 3]}, rule: grid_dtype}
  grid_of_another_batch: {<<: *negative, grid: {dtype: float32, shape: [2, 1, 1, 3, 3]}, rule: grid_shape}
  too_many_coordinates: {<<: *negative, grid: {dtype: float32, shape: [1, 1, 1, 3, 4]}, rule: grid_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 1, 1, 3, 1]}, rule: out_shape}
  another_format: {<<: *negative, out: {format: NCHW}, rule: format}
  two_formats: {<<: *negative, out: {format: ND}, rule: same_format}
---
# Exact ties, which go to the even pixel.
op: grid_sampler_3d
group: nearest
nightly: [data, pair]
base: {dtype: float32, shape: [2, 2, 2, 4, 8], interpolation_mode: 1, on_steps: true}
vary: {padding_mode: [1, 2], align_corners: [true]}
---
# Points that are reflected several times.
op: grid_sampler_3d
group: far
nightly: [data, pair]
base: {dtype: float32, shape: [2, 3, 4, 5, 7], padding_mode: 2, grid_range: [-7, 7]}
vary: {align_corners: [true], on_steps: [true]}
---
# More channels than one block of 64, and more points than one of 512.
op: grid_sampler_3d
group: many_channels
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 68, 5, 7, 9], points: [5, 9, 13]}
vary: {dtype: [float16, bfloat16], interpolation_mode: [1], padding_mode: [1, 2], align_corners: [true], channels_last: [true]}
