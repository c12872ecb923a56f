op: rms_norm_grad
base: {dtype: float16, shape: [3, 5, 64]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  axes: [2, 4]
  wide_gamma: [true]
  keepdim: [false]
  range: {positive: [0, 1]}
  shape: {empty_rows: [3, 5, 0], ragged: [3, 5, 37], long: [2, 4160], many_rows: [515, 64]}
cases:
  worked_example:
    dy: {dtype: float32, shape: [2, 64], range: [0, 0], at: {0: 64, 65: 32}}
    x: {dtype: float32, shape: [2, 64], range: [2, 2]}
    rstd: {dtype: float32, values: [0.5, 1]}
    gamma: {dtype: float32, shape: [64], range: [1, 1], at: {1: 2}}
  nan_and_inf:
    dy: {dtype: float16, shape: [3, 64], at: {1: nan}}
    x: {dtype: float16, shape: [3, 64], at: {70: inf}}
    rstd: {dtype: float32, shape: [3, 1], range: [0.5, 2]}
    gamma: &gamma {dtype: float16, shape: [64]}
  stepped_dx:
    dy: {dtype: float16, shape: [3, 64]}
    x: {dtype: float16, shape: [3, 64]}
    rstd: {dtype: float32, shape: [3, 1], range: [0.5, 2]}
    gamma: *gamma
    dx: {strides: [128, 2]}
    tier: nightly
  null_rstd:
    <<: &negative
      {dy: &x {dtype: float16, shape: [2, 64]}, x: *x, rstd: {dtype: float32, shape: [2]}, gamma: *gamma, expect: reject}
    rstd: null
    rule: not_null
  x_of_another_dtype: {<<: *negative, x: {dtype: float32, shape: [2, 64]}, rule: x_dtype}
  x_to_broadcast: {<<: *negative, x: {dtype: float16, shape: [1, 64]}, rule: x_shape}
  narrow_rstd: {<<: *negative, rstd: {dtype: float16, shape: [2]}, rule: rstd_dtype}
  rstd_as_a_row: {<<: *negative, rstd: {dtype: float32, shape: [1, 2]}, rule: rstd_shape}
  gamma_of_another_dtype: {<<: *negative, gamma: {dtype: bfloat16, shape: [64]}, rule: gamma_dtype}
  private_format: {<<: *negative, x: {dtype: float16, shape: [2, 64], format: FRACTAL_NZ}, rule: format}
  wide_dx: {<<: *negative, dx: {dtype: float32}, rule: dx_dtype}
  dx_of_another_shape: {<<: *negative, dx: {shape: [64, 2]}, rule: dx_shape}
  narrow_dgamma: {<<: *negative, dgamma: {dtype: float16}, rule: dgamma_dtype}
  dgamma_as_a_row: {<<: *negative, dgamma: {shape: [1, 64]}, rule: dgamma_shape}
---
op: rms_norm_grad
group: edge
degenerate: [shape-no_rows]
nightly: []
base: {dtype: float32, shape: [4, 64]}
vary: {shape: {no_rows: [0, 64], short: [4, 3]}}
---
# More rows than the buffer takes for dgamma, and more columns than the cores have lanes.
op: rms_norm_grad
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [259, 4160]}
vary: {dtype: [bfloat16, float32], wide_gamma: [true]}
---
# Far more rows than columns, which the cores share for dgamma.
op: rms_norm_grad
group: many_short_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [4099, 192]}
vary: {dtype: [bfloat16, float32], wide_gamma: [true], shape: [[2051, 704]]}
---
# Rows that exceed the buffer, and more of them than cores.
op: rms_norm_grad
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [66, 6208]}
vary: {dtype: [bfloat16, float32], wide_gamma: [true], shape: [[3, 20032]]}
