op: layer_norm_quant
base: {dtype: float16, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: [1, 8, 9]
  quant_mode: [1]
  epsilon: {large: 0.25, negative: -1e-6}
  range: {tiny: [-3e-3, 3e-3], large_mean: [92, 108]}
  shape: {empty: [0, 37], square: [33, 33]}
cases:
  worked_example:  # the variance and epsilon add up to 4
    x: {dtype: float16, values: [[6, 4, 6, 4]]}
    gamma: {dtype: float16, values: [[1, 2, 3, 400]]}
    beta: {dtype: float16, values: [[0.5, 0, -1, 0]]}
    scale: {dtype: float16, values: [0.25]}
    zero_points: {dtype: int8, values: [3]}
    epsilon: 3
  nan_and_inf:
    <<: &usual
      x: {dtype: float16, shape: [3, 16]}
      gamma: &row {dtype: float16, shape: [1, 16]}
      beta: *row
      scale: {dtype: float16, values: [0.03]}
      zero_points: {dtype: int8, values: [3]}
    x: {dtype: float16, shape: [3, 16], at: {1: nan, 20: inf}}
  no_scale_out: {<<: *usual, scale_out: null}
  null_zero_points: {<<: &negative {<<: *usual, expect: reject}, zero_points: null, rule: not_null}
  scalar: {<<: *negative, x: {dtype: float16, shape: []}, rule: min_rank}
  wide_gamma: {<<: *negative, gamma: &wide {dtype: float32, shape: [1, 16]}, rule: gamma_dtype}
  wide_beta: {<<: *negative, beta: *wide, rule: beta_dtype}
  short_gamma: {<<: *negative, gamma: &short {dtype: float16, shape: [1, 3]}, beta: *short, rule: gamma_shape}
  short_beta: {<<: *negative, beta: *short, rule: beta_shape}
  wide_scale: {<<: *negative, scale: {dtype: float32, shape: [1]}, rule: scale_dtype}
  scale_for_columns: {<<: *negative, scale: {dtype: float16, shape: [16]}, rule: scale_shape}
  wide_zero_points: {<<: *negative, zero_points: {dtype: int32, shape: [1]}, rule: zero_points_dtype}
  zero_points_matrix: {<<: *negative, zero_points: {dtype: int8, shape: [1, 1]}, rule: zero_points_shape}
  private_format: {<<: *negative, x: {dtype: float16, shape: [3, 16], format: FRACTAL_NZ}, rule: format}
  res_of_another_dtype: {<<: *negative, res: {dtype: uint8}, rule: res_dtype}
  res_of_another_shape: {<<: *negative, res: {shape: [16, 3]}, rule: res_shape}
  narrow_scale_out: {<<: *negative, scale_out: {dtype: float16}, rule: scale_out_dtype}
  long_scale_out: {<<: *negative, scale_out: {shape: [16]}, rule: scale_out_shape}
---
# Several rounds of whole rows on each core.
op: layer_norm_quant
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [331, 1030]}
vary: {dtype: [bfloat16], shape: [[9001, 30], [131, 5002]]}
---
# Rows that exceed the buffer.
op: layer_norm_quant
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [3, 20010]}
vary: {dtype: [float16], shape: [[67, 14002], [2, 70002]]}
