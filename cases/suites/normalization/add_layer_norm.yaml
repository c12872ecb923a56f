op: add_layer_norm
base: {dtype: float16, shape: [3, 5, 37], additional_output: true}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  axes: [2, 4]
  biased: [by_column, by_element]
  x2_dtype: [float32, bfloat16]
  wide_affine: [true]
  additional_output: [false]
  epsilon: {large: 0.25}
  range: {tiny: [-3e-3, 3e-3], large_mean: [992, 1008]}
  shape: {empty_outer: [0, 5, 37], empty_rows: [3, 5, 0], short: [9, 3], long: [2, 4099]}
cases:
  worked_example:
    x1: {dtype: float32, values: [1, 2, 3, 4, 5, 6, 7, 8]}
    x2: {dtype: float32, values: [-1, 0, -3, -2, -5, -4, -7, -6]}
    bias: {dtype: float32, shape: [8], range: [1, 1]}
    gamma: {dtype: float32, values: [2, 4, 6, 8, 2, 4, 6, 8]}
    beta: {dtype: float32, values: [0, 0, 0, 0, 10, 10, 10, 10]}
    epsilon: 3
    additional_output: true
  nan_and_inf:
    <<: &call {x1: &x {dtype: float16, shape: [3, 16]}, x2: *x, gamma: &row {dtype: float16, shape: [16]}, beta: *row}
    x1: {dtype: float16, shape: [3, 16], at: {1: nan, 20: inf}}
  null_beta: {<<: &negative {<<: *call, expect: reject}, beta: null, rule: not_null}
  x2_to_broadcast: {<<: *negative, x2: {dtype: float16, shape: [1, 16]}, rule: x2_shape}
  affine_of_another_dtype: {<<: *negative, gamma: &other {dtype: bfloat16, shape: [16]}, beta: *other, rule: gamma_dtype}
  beta_unlike_gamma: {<<: *negative, beta: *other, rule: beta_dtype}
  bias_of_another_dtype: {<<: *negative, bias: *other, rule: bias_dtype}
  short_beta: {<<: *negative, beta: &short {dtype: float16, shape: [8]}, rule: beta_shape}
  short_bias: {<<: *negative, bias: *short, rule: bias_shape}
  private_format: {<<: *negative, x2: {dtype: float16, shape: [3, 16], format: FRACTAL_NZ}, rule: format}
  wide_y: {<<: *negative, y: {dtype: float32}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [16, 3]}, rule: y_shape}
  narrow_mean: {<<: *negative, mean: {dtype: float16}, rule: mean_dtype}
  mean_without_the_axis: {<<: *negative, mean: {shape: [3]}, rule: mean_shape}
  narrow_rstd: {<<: *negative, rstd: {dtype: float16}, rule: rstd_dtype}
  rstd_without_the_axis: {<<: *negative, rstd: {shape: [3]}, rule: rstd_shape}
  wide_x: {<<: *negative, x: {dtype: float32}, rule: x_dtype}
  x_of_another_shape: {<<: *negative, x: {shape: [16, 3]}, rule: x_shape}
---
# Whole rows, and more of them on a core than its buffer takes.
op: add_layer_norm
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [131, 2512]}
vary: {dtype: [bfloat16, float32], biased: [by_column, by_element], x2_dtype: [float32], wide_affine: [true], additional_output: [true], shape: [[4099, 131]]}
---
# Rows that are taken one by one, or in slices.
op: add_layer_norm
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [66, 11003]}
vary: {dtype: [bfloat16, float32], biased: [by_column, by_element], x2_dtype: [float32], wide_affine: [true], additional_output: [true], shape: [[3, 50021]]}
