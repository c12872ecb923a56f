op: rms_norm
degenerate: [zero_rows]
base: {dtype: float16, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: 1..9
  axes: [0, 2, 3, 4]
  wide_gamma: [true]
  epsilon: {none: 0, large: 0.25, negative: -1e-6}
  range: {tiny: [-3e-3, 3e-3], large_mean: [992, 1008]}
  shape:
    empty_outer: [0, 5, 37]
    empty_rows: [3, 5, 0]
    one_term: [3, 5, 1]
cases:
  worked_example:
    x: {dtype: float32, values: [[1, -1, 1, -1, 1, -1, 1, -1], [2, 0, 0, 0, 0, -2, 0, 0]]}
    gamma: {dtype: float32, values: [1, 2, 3, 4, 5, 6, 7, 8]}
    epsilon: 3
  zero_rows:
    x: {dtype: float16, shape: [4, 16], range: [0, 0]}
    gamma: &gamma {dtype: float16, shape: [16]}
  nan_and_inf:
    x: {dtype: float16, shape: [3, 16], at: {1: nan, 20: inf}}
    gamma: *gamma
  past_16_bits: {x: {dtype: float32, shape: [65537]}, gamma: {dtype: float32, shape: [65537]}}
  null_gamma:
    <<: &negative {x: {dtype: float16, shape: [2, 16]}, gamma: *gamma, expect: reject}
    gamma: null
    rule: not_null
  gamma_of_another_dtype: {<<: *negative, gamma: {dtype: bfloat16, shape: [16]}, rule: gamma_dtype}
  private_format: {<<: *negative, x: {dtype: float16, shape: [2, 16], format: FRACTAL_NZ}, rule: format}
  scalar: {<<: *negative, x: {dtype: float16, shape: []}, gamma: {dtype: float16, shape: []}, rule: gamma_shape}
  y_of_another_dtype: {<<: *negative, y: {dtype: float32}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [16, 2]}, rule: y_shape}
  narrow_rstd: {<<: *negative, rstd: {dtype: float16}, rule: rstd_dtype}
  rstd_of_another_shape: {<<: *negative, rstd: {shape: [3, 1]}, rule: rstd_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: rms_norm
group: long
nightly: [edge]
base: {dtype: float32, shape: [2, 4099]}
vary: {dtype: [float16, bfloat16]}
---
# The mean square is below epsilon, which is not the default one.
op: rms_norm
group: tiny
nightly: []
base: {dtype: float16, shape: [3, 37], range: [-3e-3, 3e-3], epsilon: 1e-5}
vary: {dtype: [bfloat16, float32]}
---
op: rms_norm
group: two_axes
tier: nightly
nightly: [view, edges]
base: {dtype: float32, shape: [3, 4, 17], axes: 2}
vary: {dtype: [float16, bfloat16]}
---
# Whole rows, and more of them on a core than its buffer takes.
op: rms_norm
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [131, 5501]}
vary: {dtype: [float16, bfloat16], shape: [[8209, 131]], wide_gamma: [true]}
---
# Rows that exceed the buffer, and more of them than cores.
op: rms_norm
group: long_rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [66, 16411]}
vary: {dtype: [bfloat16, float32], wide_gamma: [true]}
---
# With a float32 gamma, 16-bit rows of about 12,200 to 13,900 have a kernel of their own.
op: rms_norm
group: single_row
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [3, 13001], wide_gamma: true}
vary: {dtype: [bfloat16], shape: [[2, 12209], [2, 13921], [51, 12503]]}
---
# Rows above 2,000 are taken one by one, several on each core.
op: rms_norm
group: several_rows_on_a_core
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [101, 2111]}
vary: {dtype: [bfloat16, float32], shape: [[13, 7, 2560]], wide_gamma: [true]}
---
# 16-bit rows around the most that fit the buffer beside a float32 gamma.
op: rms_norm
group: long_rows_wide_gamma
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 12007], wide_gamma: true}
vary: {dtype: [bfloat16], shape: [[2, 16384]]}
---
# From 256 tiles on, the partial sums of a row are kept in a second level.
op: rms_norm
group: levels_of_sums
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 2129920]}
vary: {dtype: [float32]}
