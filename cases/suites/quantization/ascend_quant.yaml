op: ascend_quant
base: {dtype: float16, shape: [3, 5, 38]}
vary:
  dtype: all
  rank: [1, 8, 9]
  axis: [-2, 2, 0]
  dst_type: [int4, hifloat8, float8_e5m2, float8_e4m3fn, uint8]
  round_mode: [floor, ceil, trunc, hybrid]
  sqrt_mode: [true]
  version: [v3]
  offset: [false]
  per_tensor: [true]
  full_rank: [true]
  scale_dtype: [float32]
  shape: {empty: [0, 38], odd: [4, 67], square: [34, 34]}
cases:
  worked_example:  # ties go to even, and the ends saturate
    x: {dtype: float16, values: [[1, 2, 3, 100], [-1, -2, -3, -100]]}
    scale: {dtype: float16, values: [0.5, 1, 0.5, 2]}
    offset: {dtype: float16, values: [0, 0.5, 0, 1]}
  nan_and_inf:
    x: {dtype: float32, shape: [3, 16], at: {1: nan, 20: inf, 21: -inf}}
    scale: {dtype: float16, shape: [16], range: [50, 100]}
  hybrid:
    x: {dtype: float32, shape: [3, 16]}
    scale: {dtype: float32, shape: [16], range: [50, 100]}
    dst_type: hifloat8
    round_mode: hybrid
    socs: [ascend950]
  null_scale:
    <<: &negative {x: {dtype: float16, shape: [2, 16]}, scale: {dtype: float16, shape: [16]}, expect: reject}
    scale: null
    rule: not_null
  scale_along_rows: {<<: *negative, scale: {dtype: float16, shape: [2]}, rule: scale_shape}
  offset_of_another_dtype: {<<: *negative, offset: {dtype: float32, shape: [16]}, rule: offset_dtype}
  one_offset: {<<: *negative, offset: {dtype: float16, shape: [1]}, rule: offset_shape}
  odd_int4:
    <<: *negative
    x: {dtype: float16, shape: [2, 15]}
    scale: {dtype: float16, shape: [15]}
    dst_type: int4
    socs: [ascend910b, ascend910_93, ascend950]
    rule: even_last_axis
  private_format: {<<: *negative, x: {dtype: float16, shape: [2, 16], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: int4}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [16, 2]}, rule: y_shape}
---
op: ascend_quant
group: packed
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [5, 72], dst_type: int32}
vary: {shape: {half_a_word: [5, 68]}}
---
# Several tiles on each core, split by rows and then within a row.
op: ascend_quant
group: tiles
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1031, 1030]}
vary: {dtype: [float32], shape: [[3, 200002], [40009, 10]], per_tensor: [true], offset: [false], sqrt_mode: [true]}
---
# A scale for each head, with each of the three axes as the one that the cores share.
op: ascend_quant
group: heads
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [67, 9, 130], axis: -2}
vary: {dtype: [float32], shape: [[2, 1031, 34], [2, 3, 30002]], dst_type: [int4], offset: [false], round_mode: [floor]}
