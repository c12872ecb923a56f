op: ascend_anti_quant
base: {dtype: int8, shape: [3, 5, 38]}
vary:
  dtype: all
  rank: [1, 8, 9]
  axis: [-2, 0]
  dst_type: [bfloat16, float32]
  sqrt_mode: [true]
  offset: [false]
  per_tensor: [true]
  full_rank: [true]
  scale_dtype: [bfloat16, float16]
  shape: {empty: [0, 38], odd: [4, 67], square: [34, 34]}
cases:
  worked_example:
    x: {dtype: int8, values: [[1, 2, -128], [-1, 0, 127]]}
    scale: {dtype: float32, values: [0.5, 3, 2]}
    offset: {dtype: float32, values: [1, -0.5, 8]}
  overflow:
    x: {dtype: int8, values: [1, 127, -128, 0]}
    scale: {dtype: float32, values: [1000]}
  null_scale:
    <<: &negative {x: {dtype: int8, shape: [2, 16]}, scale: &scale {dtype: float32, shape: [16]}, expect: reject}
    scale: null
    rule: not_null
  offset_of_another_dtype: {<<: *negative, offset: {dtype: float16, shape: [16]}, rule: offset_dtype}
  one_offset: {<<: *negative, offset: {dtype: float32, shape: [1]}, rule: offset_shape}
  odd_int4:
    <<: *negative
    x: {dtype: int4, shape: [2, 15]}
    scale: {dtype: float32, shape: [15]}
    socs: [ascend910b, ascend910_93, ascend950]
    rule: even_last_axis
  scalar: {<<: *negative, x: {dtype: int8, shape: []}, scale: {dtype: float32, shape: [1]}, socs: [ascend950], rule: min_rank}
  squared_scale_of_floats:
    <<: *negative
    x: {dtype: hifloat8, shape: [2, 16]}
    sqrt_mode: true
    socs: [ascend950]
    rule: plain_scale_for_floats
  private_format: {<<: *negative, x: {dtype: int8, shape: [2, 16], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: float32}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [16, 2]}, rule: y_shape}
---
op: ascend_anti_quant
group: int4
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: int4, shape: [5, 72]}
vary: {packed: [true], per_tensor: [true]}
---
# Several tiles on each core. Short rows have a kernel of their own.
op: ascend_anti_quant
group: tiles
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [1031, 1030]}
vary: {shape: [[3, 200002], [40009, 10]], per_tensor: [true], offset: [false], sqrt_mode: [true]}
---
op: ascend_anti_quant
group: heads
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int8, shape: [67, 9, 130], axis: -2}
vary: {dtype: [int4, hifloat8], shape: [[2, 1031, 34], [2, 3, 30002]], dst_type: [bfloat16], full_rank: [true]}
