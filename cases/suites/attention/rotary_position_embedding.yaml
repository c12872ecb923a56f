op: rotary_position_embedding
base: {dtype: float16, shape: [2, 5, 3, 24]}
vary:
  dtype: all
  mode: [1, 2, 3, 4]
  angles: [S11D, 11SD, BS1D, B1SD, BSND, 111D]
  shape: {empty: [2, 0, 3, 24], aligned: [2, 5, 3, 64], odd: [2, 5, 3, 7], wide: [1, 2, 1, 898], too_wide: [1, 2, 1, 1028]}
cases:
  worked_example:
    x: {dtype: float32, values: [[[[1, 2, 3, 4]]]]}
    cos: {dtype: float32, values: [[[[1, 0, 0.5, 2]]]]}
    sin: {dtype: float32, values: [[[[0, 1, 2, -1]]]]}
  nan_and_inf:
    x: {dtype: float16, shape: [1, 3, 2, 8], at: {1: nan, 20: inf}}
    cos: &table {dtype: float16, shape: [1, 3, 1, 8]}
    sin: *table
  null_sin:
    <<: &negative {x: {dtype: float16, shape: [2, 3, 2, 8]}, cos: *table, sin: *table, expect: reject}
    sin: null
    rule: not_null
  wide_cos: {<<: *negative, cos: {<<: *table, dtype: float32}, rule: cos_dtype}
  wide_sin: {<<: *negative, sin: {<<: *table, dtype: float32}, rule: sin_dtype}
  half_a_table: {<<: *negative, cos: &half {dtype: float16, shape: [1, 3, 1, 4]}, sin: *half, rule: shapes_agree}
  without_the_batch: {<<: *negative, cos: &inner {dtype: float16, shape: [1, 3, 2, 8]}, sin: *inner, rule: cos_broadcasts}
  wide_out: {<<: *negative, out: {dtype: float32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 2, 3, 8]}, rule: out_shape}
---
op: rotary_position_embedding
group: heads_first
nightly: [around]
base: {dtype: bfloat16, shape: [2, 3, 17, 32], angles: 11SD}
vary: {dtype: [float32], mode: [1], shape: {unaligned: [2, 2, 9, 88]}}
---
# The tokens of a core, then the batch, then the heads exceed the buffer.
op: rotary_position_embedding
group: rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2, 301, 8, 128], mode: 1}
vary: {dtype: [bfloat16, float32], mode: [0], shape: [[21, 13, 8, 120], [1, 7, 300, 128]]}
