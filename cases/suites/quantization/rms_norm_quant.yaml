op: rms_norm_quant
base: {dtype: float16, shape: [3, 5, 40]}
vary:
  dtype: all
  rank: [1, 8, 9]
  dst_type: [int4, int32, hifloat8, float8_e5m2, float8_e4m3fn, uint8]
  per_channel: [true]
  gamma_as_row: [true]
  wide_scale: [true]
  offset_dtype: [float16, int16]
  epsilon: {large: 0.25, negative: -1e-6}
  range: {tiny: [-1e-3, 1e-3]}
  shape: {empty: [0, 40], odd: [4, 67]}
cases:
  worked_example:  # the mean square and epsilon add up to 4
    x: {dtype: float16, values: [[1, -1, 1, -1]]}
    gamma: {dtype: float16, values: [1, 2, 3, 400]}
    beta: {dtype: float16, values: [0.5, 0, -1, 0]}
    scale: {dtype: float16, values: [0.25]}
    offset: {dtype: int8, values: [3]}
    epsilon: 3
  nan_and_inf:
    <<: &usual
      x: {dtype: float16, shape: [3, 15]}
      gamma: &row {dtype: float16, shape: [15]}
      beta: *row
      scale: {dtype: float16, values: [0.03]}
      offset: {dtype: int8, values: [3]}
    x: {dtype: float16, shape: [3, 15], at: {1: nan, 20: inf}}
  null_beta: {<<: &negative {<<: *usual, expect: reject}, beta: null, rule: not_null}
  wide_gamma: {<<: *negative, gamma: &wide {dtype: float32, shape: [15]}, rule: gamma_dtype}
  wide_beta: {<<: *negative, beta: *wide, rule: beta_dtype}
  short_gamma: {<<: *negative, gamma: &short {dtype: float16, shape: [3]}, beta: *short, rule: gamma_shape}
  short_beta: {<<: *negative, beta: *short, rule: beta_shape}
  scale_of_another_dtype: {<<: *negative, scale: {dtype: bfloat16, shape: [1]}, rule: scale_dtype}
  scale_along_rows: {<<: *negative, scale: *short, offset: {dtype: int8, shape: [3]}, rule: scale_shape}
  more_offsets: {<<: *negative, offset: {dtype: int8, shape: [15]}, rule: offset_shape}
  odd_int4: {<<: *negative, dst_type: int4, rule: even_last_axis}
  private_format: {<<: *negative, x: {dtype: float16, shape: [3, 15], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: int16}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [15, 3]}, rule: y_shape}
---
# Several rounds of whole rows on each core.
op: rms_norm_quant
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [331, 1030]}
vary: {dtype: [bfloat16], shape: [[9001, 30], [131, 5002]], dst_type: [int4], per_channel: [true]}
---
# Rows that exceed the buffer.
op: rms_norm_quant
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [3, 20010]}
vary: {dtype: [float16], shape: [[67, 14002], [2, 70002]], dst_type: [int4], per_channel: [true]}
