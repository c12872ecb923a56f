op: add_rms_norm
base: {dtype: float16, shape: [3, 5, 48]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  axes: [0, 2, 4]
  epsilon: {large: 0.25, negative: -1e-6}
  range: {tiny: [-2e-3, 2e-3], large_mean: [992, 1008]}
  shape: {empty_outer: [0, 5, 48], ragged: [3, 5, 37], one_term: [3, 5, 1]}
cases:
  worked_example:
    x1: {dtype: float32, values: [[3, 0, 1, -1], [1, 2, 3, 4]]}
    x2: {dtype: float32, values: [[-2, -1, 0, 0], [1, -2, -3, -4]]}
    gamma: {dtype: float32, values: [1, 2, 3, 4]}
    epsilon: 3
  nan_and_inf:
    x1: {dtype: float16, shape: [3, 16], at: {1: nan}}
    x2: {dtype: float16, shape: [3, 16], at: {20: inf}}
    gamma: &gamma {dtype: float16, shape: [16]}
  null_gamma:
    <<: &negative {x1: &x {dtype: float16, shape: [2, 16]}, x2: *x, gamma: *gamma, expect: reject}
    gamma: null
    rule: not_null
  rstd_without_x: {<<: *negative, x: null, rule: x_beside_rstd}
  float32_without_rstd:
    <<: *negative
    x1: &wide {dtype: float32, shape: [1, 16]}
    x2: *wide
    gamma: *wide
    rstd: null
    rule: narrow_without_rstd
  x2_of_another_dtype: {<<: *negative, x2: {dtype: float32, shape: [2, 16]}, rule: x2_dtype}
  x2_to_broadcast: {<<: *negative, x2: {dtype: float16, shape: [1, 16]}, rule: x2_shape}
  wide_gamma: {<<: *negative, gamma: {dtype: float32, shape: [16]}, rule: gamma_dtype}
  short_gamma: {<<: *negative, gamma: {dtype: float16, shape: [8]}, rule: gamma_shape}
  y_of_another_dtype: {<<: *negative, y: {dtype: float32}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [16, 2]}, rule: y_shape}
  narrow_rstd: {<<: *negative, rstd: {dtype: float16}, rule: rstd_dtype}
  rstd_of_another_shape: {<<: *negative, rstd: {shape: [3, 1]}, rule: rstd_shape}
  x_of_another_dtype: {<<: *negative, x: {dtype: float32}, rule: x_dtype}
  x_of_another_shape: {<<: *negative, x: {shape: [16, 2]}, rule: x_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: add_rms_norm
group: long
nightly: [edge]
base: {dtype: float32, shape: [2, 4099]}
vary: {dtype: [float16]}
---
op: add_rms_norm
group: without_rstd
socs: [ascend310p, ascend910b, ascend910_93]
nightly: [edge, around]
base: {dtype: float16, shape: [3, 5, 48], outputs: y}
vary: {outputs: [y_and_x]}
---
# Whole rows, and more of them on a core than its buffer takes.
op: add_rms_norm
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [131, 2512]}
vary: {dtype: [bfloat16, float32], shape: [[4099, 131]]}
---
# Rows that exceed the buffer, and more of them than cores.
op: add_rms_norm
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [66, 12301]}
vary: {dtype: [bfloat16, float32]}
---
# No more rows than cores.
op: add_rms_norm
group: row_for_each_core
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [19, 5120]}
vary: {dtype: [bfloat16, float32]}
