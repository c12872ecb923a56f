op: add_rms_norm_dynamic_quant
base: {dtype: float16, shape: [3, 5, 38]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  dst_type: [int4, hifloat8, float8_e5m2, float8_e4m3fn, uint8]
  version: [v2]
  beta: [true]
  smooth_scale1: [false]
  smooth_scale2: [false]
  output_mask: {both: [true, true], too_few: [true, false], long: [true, true, true]}
  epsilon: {large: 0.25, none: 0, negative: -1e-6}
  range: {tiny: [-1e-3, 1e-3]}
  shape: {empty: [0, 38], odd: [4, 67], square: [34, 34]}
cases:
  worked_example:  # the mean square and epsilon add up to 4, and the scale is 1
    x1: {dtype: float16, values: [[3, -1, 2, 0]]}
    x2: {dtype: float16, values: [[-2, 0, -1, -1]]}
    gamma: {dtype: float16, values: [2, 4, 6, 254]}
    epsilon: 3
  nan_and_inf:
    <<: &usual {x1: &x {dtype: float16, shape: [3, 16]}, x2: *x, gamma: &row {dtype: float16, shape: [16]}}
    x1: {dtype: float16, shape: [3, 16], at: {1: nan, 20: inf}}
  second_alone: {<<: *usual, smooth_scale2: *row, output_mask: [false, true]}
  flat_scale: {<<: *usual, x1: &cube {dtype: float16, shape: [2, 3, 16]}, x2: *cube, scale1: {shape: [6]}}
  null_gamma: {<<: &negative {<<: *usual, smooth_scale1: *row, smooth_scale2: *row, expect: reject}, gamma: null, rule: not_null}
  scalar: {x1: &scalar {dtype: float16, shape: []}, x2: *scalar, gamma: *row, expect: reject, rule: x1_shape}
  wide_x2: {<<: *negative, x2: {dtype: float32, shape: [3, 16]}, rule: x2_dtype}
  broadcast_x2: {<<: *negative, x2: *row, rule: x2_shape}
  wide_gamma: {<<: *usual, gamma: &wide {dtype: float32, shape: [16]}, expect: reject, rule: gamma_dtype}
  gamma_along_rows: {<<: *usual, gamma: &short {dtype: float16, shape: [3]}, expect: reject, rule: gamma_shape}
  wide_smooth1: {<<: *negative, smooth_scale1: *wide, rule: smooth_scale1_dtype}
  short_smooth1: {<<: *negative, smooth_scale1: *short, rule: smooth_scale1_shape}
  wide_smooth2: {<<: *negative, smooth_scale2: *wide, rule: smooth_scale2_dtype}
  short_smooth2: {<<: *negative, smooth_scale2: *short, rule: smooth_scale2_shape}
  wide_beta: {<<: *negative, beta: *wide, rule: beta_dtype}
  short_beta: {<<: *negative, beta: *short, rule: beta_shape}
  odd_int4: {x1: &odd {dtype: float16, shape: [2, 3]}, x2: *odd, gamma: *short, dst_type: int4, expect: reject, rule: even_last_axis}
  private_format: {<<: *negative, x2: {dtype: float16, shape: [3, 16], format: FRACTAL_NZ}, rule: format}
  y1_of_another_dtype: {<<: *negative, y1: {dtype: int16}, rule: y1_dtype}
  y1_of_another_shape: {<<: *negative, y1: {shape: [16, 3]}, rule: y1_shape}
  y2_of_another_dtype: {<<: *negative, y2: {dtype: int16}, rule: y2_dtype}
  y2_of_another_shape: {<<: *negative, y2: {shape: [16, 3]}, rule: y2_shape}
  x_of_another_dtype: {<<: *negative, x: {dtype: float32}, rule: x_dtype}
  x_of_another_shape: {<<: *negative, x: {shape: [16, 3]}, rule: x_shape}
  narrow_scale1: {<<: *negative, scale1: {dtype: float16}, rule: scale1_dtype}
  scale1_for_columns: {<<: *negative, scale1: {shape: [16]}, rule: scale1_shape}
  narrow_scale2: {<<: *negative, scale2: {dtype: float16}, rule: scale2_dtype}
  scale2_for_columns: {<<: *negative, scale2: {shape: [16]}, rule: scale2_shape}
---
op: add_rms_norm_dynamic_quant
group: packed
degenerate: [smooth_scale2-false]
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [5, 72], dst_type: int32}
vary: {shape: {half_a_word: [5, 68]}, smooth_scale2: [false]}
---
# Several rounds of whole rows on each core.
op: add_rms_norm_dynamic_quant
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [331, 1030]}
vary: {dtype: [bfloat16], shape: [[9001, 30], [131, 5002]], smooth_scale2: [false], beta: [true], dst_type: [int4]}
---
# One row at a time, and rows that exceed the buffer.
op: add_rms_norm_dynamic_quant
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [3, 11010]}
vary: {dtype: [float16], shape: [[67, 14002], [2, 70002]], smooth_scale2: [false], beta: [true], dst_type: [int4]}
