op: add_rms_norm_cast
base: {dtype: float16, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  axes: [0, 2, 4]
  epsilon: {large: 0.25, negative: -1e-6}
  range: {tiny: [-2e-3, 2e-3], large_mean: [992, 1008]}
  shape: {empty_outer: [0, 5, 37], empty_rows: [3, 5, 0], long: [2, 4099]}
cases:
  worked_example:
    x1: {dtype: float16, values: [[3, 0, 1, -1], [1, 2, 3, 4]]}
    x2: {dtype: float16, values: [[-2, -1, 0, 0], [1, -2, -3, -4]]}
    gamma: {dtype: float16, values: [1, 2, 3, 4]}
    epsilon: 3
  nan_and_inf:
    x1: {dtype: bfloat16, shape: [3, 16], at: {1: nan}}
    x2: {dtype: bfloat16, shape: [3, 16], at: {20: inf}}
    gamma: {dtype: bfloat16, shape: [16]}
  null_gamma:
    <<: &negative {x1: &x {dtype: float16, shape: [2, 16]}, x2: *x, gamma: {dtype: float16, shape: [16]}, expect: reject}
    gamma: null
    rule: not_null
  x2_of_another_dtype: {<<: *negative, x2: {dtype: bfloat16, shape: [2, 16]}, rule: x2_dtype}
  x2_to_broadcast: {<<: *negative, x2: {dtype: float16, shape: [1, 16]}, rule: x2_shape}
  wide_gamma: {<<: *negative, gamma: {dtype: float32, shape: [16]}, rule: gamma_dtype}
  private_format: {<<: *negative, x1: {dtype: float16, shape: [2, 16], format: FRACTAL_NZ}, rule: format}
  scalar: {<<: *negative, x1: &scalar {dtype: float16, shape: []}, x2: *scalar, gamma: *scalar, rule: gamma_shape}
  narrow_y1: {<<: *negative, y1: {dtype: float16}, rule: y1_dtype}
  y1_of_another_shape: {<<: *negative, y1: {shape: [16, 2]}, rule: y1_shape}
  wide_y2: {<<: *negative, y2: {dtype: float32}, rule: y2_dtype}
  y2_of_another_shape: {<<: *negative, y2: {shape: [16, 2]}, rule: y2_shape}
  narrow_rstd: {<<: *negative, rstd: {dtype: float16}, rule: rstd_dtype}
  rstd_of_another_shape: {<<: *negative, rstd: {shape: [3, 1]}, rule: rstd_shape}
  wide_x: {<<: *negative, x: {dtype: float32}, rule: x_dtype}
  x_of_another_shape: {<<: *negative, x: {shape: [16, 2]}, rule: x_shape}
---
# Whole rows, and more of them on a core than its buffer takes.
op: add_rms_norm_cast
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [131, 2512]}
vary: {dtype: [bfloat16], shape: [[4099, 131]]}
---
# Rows that exceed the buffer, and more of them than cores.
op: add_rms_norm_cast
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [66, 16411]}
vary: {dtype: [bfloat16], shape: [[66, 9001]]}
---
# No more rows than cores.
op: add_rms_norm_cast
group: row_for_each_core
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [19, 7168]}
vary: {dtype: [bfloat16]}
