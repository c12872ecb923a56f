op: batch_norm
degenerate: [shape-no_batch, shape-one_term]
base: {dtype: float16, shape: [3, 5, 4, 7], momentum: 0.25}
vary:
  dtype: all
  rank: [1, 2, 3, 5, 6, 9]
  layout: [channels_last, nd]
  training: [false]
  affine: [weight, bias, none]
  running: [running_mean, running_var, none]
  narrow: [affine, affine_and_running, all]
  saved: [false]
  momentum: {usual: 0.1, large: 0.875}
  eps: {large: 0.25}
  range: {tiny: [-3e-3, 3e-3], offset: [2, 4]}
  shape: {no_batch: [0, 5, 4, 7], one_term: [1, 5, 1, 1], many_channels: [2, 67, 1, 3], long: [2, 2, 1, 2051]}
cases:
  worked_example:
    input: {dtype: float32, values: [[1, 7], [3, 5]]}
    weight: {dtype: float32, values: [2, 4]}
    bias: {dtype: float32, values: [0, 10]}
    running_mean: {dtype: float32, values: [4, 0]}
    running_var: {dtype: float32, values: [1, 4]}
    momentum: 0.5
    eps: 3
  nan_and_inf: {input: {dtype: float32, shape: [9, 3], at: {0: nan, 4: inf}}}
  null_output: {<<: &negative {input: {dtype: float16, shape: [4, 3]}, expect: reject}, output: null, rule: not_null}
  volume_as_nd: {<<: *negative, input: {dtype: float16, shape: [2, 3, 2, 2, 2]}, rule: format}
  output_in_another_format: {<<: *negative, output: {format: NC}, rule: same_format}
  output_in_float64: {<<: *negative, output: {dtype: float64}, rule: output_dtype}
  output_of_another_shape: {<<: *negative, output: {shape: [3, 4]}, rule: output_shape}
  weight_in_float64: {<<: *negative, weight: &wide {dtype: float64, shape: [3]}, rule: weight_dtype}
  bias_in_float64: {<<: *negative, bias: *wide, rule: bias_dtype}
  running_mean_in_float64: {<<: *negative, running_mean: *wide, rule: running_mean_dtype}
  running_var_in_float64: {<<: *negative, running_var: *wide, rule: running_var_dtype}
  save_mean_in_float64: {<<: *negative, save_mean: *wide, rule: save_mean_dtype}
  save_invstd_in_float64: {<<: *negative, save_invstd: *wide, rule: save_invstd_dtype}
  long_weight: {<<: *negative, weight: &long {dtype: float32, shape: [4]}, rule: weight_shape}
  long_bias: {<<: *negative, bias: *long, rule: bias_shape}
  long_running_mean: {<<: *negative, running_mean: *long, rule: running_mean_shape}
  long_running_var: {<<: *negative, running_var: *long, rule: running_var_shape}
  long_save_mean: {<<: *negative, save_mean: *long, rule: save_mean_shape}
  long_save_invstd: {<<: *negative, save_invstd: *long, rule: save_invstd_shape}
  update_of_nothing: {<<: *negative, new_running_mean: {shape: [3]}, rule: updated_in_place}
---
op: batch_norm
group: inference
nightly: [edge, data, view, around]
base: {dtype: float32, shape: [3, 5, 4, 7], training: false}
vary: {dtype: [float16], layout: [channels_last], running: [none], saved: [false], eps: [0.25]}
---
# Here the mean of squares less the squared mean loses its digits.
op: batch_norm
group: large_mean
socs: [ascend950, ascend910b, ascend910_93]
nightly: []
base: {dtype: float32, shape: [3, 64, 2, 7], range: [992, 1008], momentum: 0.25}
---
# Channels that fit the buffer, several on each core.
op: batch_norm
group: whole_channels
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [4, 259, 14, 14]}
vary: {dtype: [bfloat16, float32], narrow: [affine], training: [false]}
---
# Channels that exceed the buffer, and take Welford's method.
op: batch_norm
group: long_channels
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 67, 56, 57]}
vary: {dtype: [bfloat16, float32], narrow: [affine]}
---
# Fewer channels than cores, which share each.
op: batch_norm
group: few_long_channels
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [67, 3, 56, 57]}
vary: {dtype: [bfloat16, float32], narrow: [affine], training: [false]}
---
# Few or many rows of channels.
op: batch_norm
group: channels_last
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 7, 7, 2051], layout: channels_last}
vary: {dtype: [bfloat16, float32], narrow: [affine], training: [false], shape: [[3, 14, 15, 1027], [9, 56, 57, 19]]}
