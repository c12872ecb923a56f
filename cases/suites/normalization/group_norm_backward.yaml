op: group_norm_backward
degenerate: [output_mask-gamma]
base: {dtype: float16, shape: [2, 6, 5, 7], group: 3}
vary:
  dtype: all
  rank: [1]
  group: [0, 1, 4, 6]
  weighted: [false]
  wide: [true]
  output_mask: {input: [true, false, false], gamma: [false, true, false], beta: [true, false, true], short: [true, true]}
  input_range: {offset: [2, 4]}
  range: {positive: [0, 1]}
  shape: {empty: [2, 6, 0], rows: [5, 39], long: [1, 6, 2051], many_channels: [1, 24003], many_axes: [2, 3, 1, 1, 1, 1, 1, 1, 2]}
cases:
  worked_example:
    grad_out: {dtype: float32, values: [[[4, 0], [0, 0]]]}
    input: {dtype: float32, values: [[[3, -1], [3, -1]]]}
    mean: {dtype: float32, values: [[1]]}
    rstd: {dtype: float32, values: [[0.5]]}
    gamma: {dtype: float32, values: [2, 3]}
    group: 1
  nan_and_inf:
    <<: &call
      grad_out: &x {dtype: float16, shape: [2, 4, 9]}
      input: *x
      mean: {dtype: float16, shape: [2, 2]}
      rstd: {dtype: float16, shape: [2, 2], range: [0.5, 2]}
      group: 2
    grad_out: {dtype: float16, shape: [2, 4, 9], at: {1: nan, 20: inf}}
  null_mean: {<<: &negative {<<: *call, expect: reject}, mean: null, rule: not_null}
  null_grad_beta: {<<: *negative, grad_beta: null, rule: asked_not_null}
  wide_input: {<<: *negative, input: {dtype: float32, shape: [2, 4, 9]}, rule: input_dtype}
  input_to_broadcast: {<<: *negative, input: {dtype: float16, shape: [1, 4, 9]}, rule: input_shape}
  statistics_of_another_dtype: {<<: *negative, mean: &other {dtype: bfloat16, shape: [2, 2]}, rstd: *other, rule: mean_dtype}
  rstd_unlike_mean: {<<: *negative, rstd: *other, rule: rstd_dtype}
  gamma_unlike_mean: {<<: *negative, gamma: {dtype: float32, shape: [4]}, rule: gamma_dtype}
  short_mean: {<<: *negative, mean: &short {dtype: float16, shape: [2]}, rule: mean_size}
  short_rstd: {<<: *negative, rstd: *short, rule: rstd_size}
  gamma_by_group: {<<: *negative, gamma: *short, rule: gamma_size}
  wide_grad_input: {<<: *negative, grad_input: {dtype: float32}, rule: grad_input_dtype}
  wide_grad_gamma: {<<: *negative, grad_gamma: {dtype: float32}, rule: grad_gamma_dtype}
  wide_grad_beta: {<<: *negative, grad_beta: {dtype: float32}, rule: grad_beta_dtype}
  flat_grad_input: {<<: *negative, grad_input: {shape: [72]}, rule: grad_input_shape}
  short_grad_gamma: {<<: *negative, grad_gamma: *short, rule: grad_gamma_shape}
  short_grad_beta: {<<: *negative, grad_beta: *short, rule: grad_beta_shape}
---
# Groups that fit the buffer, several on each core.
op: group_norm_backward
group: whole_groups
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 320, 8, 9], group: 32}
vary: {dtype: [bfloat16, float32], output_mask: [[true, false, false], [false, true, true]]}
---
# Groups that exceed the buffer, with channels that do or do not.
op: group_norm_backward
group: long_groups
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1, 16, 129, 192], group: 4}
vary: {dtype: [bfloat16, float32], output_mask: [[true, false, false], [false, true, true]], shape: [[2, 256, 33, 32]]}
---
# More samples than the buffer takes for the sums.
op: group_norm_backward
group: many_samples
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2051, 64], group: 4}
vary: {dtype: [bfloat16, float32], output_mask: [[true, false, false], [false, true, true]]}
