op: add_rms_norm_quant_v2
degenerate: [dual-false]
base: {dtype: float16, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: [1, 8, 9]
  axes: [3]
  dst_type: [hifloat8, float8_e5m2, float8_e4m3fn, int4]
  div_mode: [false]
  dual: [false]
  zero_points: [false]
  scales_dtype: [float16, float64]
  zero_points_dtype: [float32]
  epsilon: {large: 0.25, negative: -1e-6}
  range: {tiny: [-1e-3, 1e-3]}
  shape: {empty: [0, 37], square: [33, 33]}
  beta: [false]
  x: [false]
  rms_norm: [false]
cases:
  worked_example:  # the mean square and epsilon add up to 4
    x1: {dtype: float16, values: [[3, -1, 2, 0]]}
    x2: {dtype: float16, values: [[-2, 0, -1, -1]]}
    gamma: {dtype: float16, values: [1, 2, 3, 400]}
    scales1: {dtype: float32, values: [0.125, 0.25, 0.5, 1]}
    scales2: {dtype: float32, values: [0.5, 0.5, 0.5, 4]}
    zero_points1: {dtype: int32, values: [1, 2, 3, 4]}
    epsilon: 3
  nan_and_inf:
    <<: &usual
      x1: &x {dtype: float16, shape: [3, 16]}
      x2: *x
      gamma: &row {dtype: float16, shape: [16]}
      scales1: &scales {dtype: float32, shape: [16], range: [0.02, 0.04]}
      scales2: *scales
    x1: {dtype: float16, shape: [3, 16], at: {1: nan, 20: inf}}
  float8_saturates:
    <<: *usual
    socs: [ascend950]
    scales1: {dtype: float32, shape: [16], range: [0.0005, 0.001]}
    dst_type: float8_e4m3fn
  null_gamma: {<<: &negative {<<: *usual, expect: reject}, gamma: null, rule: not_null}
  wide_x2: {<<: *negative, x2: {dtype: float32, shape: [3, 16]}, rule: x2_dtype}
  broadcast_x2: {<<: *negative, x2: *row, rule: x2_shape}
  wide_gamma: {<<: *negative, gamma: *scales, rule: gamma_dtype}
  gamma_along_rows: {<<: *negative, gamma: {dtype: float16, shape: [3]}, rule: gamma_shape}
  one_scale: {<<: *negative, scales1: {dtype: float32, shape: [1]}, scales2: null, rule: scales1_shape}
  narrow_scales2: {<<: *negative, scales2: *row, rule: scales2_dtype}
  short_scales2: {<<: *negative, scales2: {dtype: float32, shape: [15]}, rule: scales2_shape}
  narrow_points1: {<<: *negative, zero_points1: {dtype: int8, shape: [16]}, rule: zero_points1_dtype}
  short_points1: {<<: *negative, zero_points1: {dtype: int32, shape: [15]}, rule: zero_points1_shape}
  narrow_points2: {<<: *negative, zero_points2: {dtype: int8, shape: [16]}, rule: zero_points2_dtype}
  short_points2: {<<: *negative, zero_points2: {dtype: int32, shape: [15]}, rule: zero_points2_shape}
  wide_beta: {<<: *negative, beta: *scales, rule: beta_dtype}
  short_beta: {<<: *negative, beta: {dtype: float16, shape: [15]}, rule: beta_shape}
  private_format: {<<: *negative, x2: {dtype: float16, shape: [3, 16], format: FRACTAL_NZ}, rule: format}
  y1_of_another_dtype: {<<: *negative, y1: {dtype: int32}, rule: y1_dtype}
  y1_of_another_shape: {<<: *negative, y1: {shape: [16, 3]}, rule: y1_shape}
  y2_of_another_dtype: {<<: *negative, y2: {dtype: int32}, rule: y2_dtype}
  y2_of_another_shape: {<<: *negative, y2: {shape: [16, 3]}, rule: y2_shape}
  x_of_another_dtype: {<<: *negative, x: {dtype: float32}, rule: x_dtype}
  x_of_another_shape: {<<: *negative, x: {shape: [16, 3]}, rule: x_shape}
  wide_rms_norm: {<<: *negative, rms_norm: {dtype: float32}, rule: rms_norm_dtype}
  rms_norm_of_another_shape: {<<: *negative, rms_norm: {shape: [16, 3]}, rule: rms_norm_shape}
---
# Several rounds of whole rows on each core.
op: add_rms_norm_quant_v2
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [331, 1030]}
vary: {dtype: [bfloat16], shape: [[9001, 30], [131, 5002]], dual: [false], beta: [false], rms_norm: [false]}
---
# One row at a time, and rows that exceed the buffer.
op: add_rms_norm_quant_v2
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [3, 11010]}
vary: {dtype: [float16], shape: [[67, 14002], [2, 70002]], dual: [false], beta: [false], rms_norm: [false]}
