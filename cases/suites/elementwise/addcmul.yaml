op: addcmul
base: {dtype: float32, shape: [3, 7, 5], value: 3}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [scalar, row, self_column, alternating]
  tensor1_dtype: [float16, int32, float8_e5m2]
  tensor2_broadcast: [scalar, column]
  tensor2_dtype: [float16, int32, float8_e5m2]
  value: {one: 1, inexact: -0.3, complex: 1+2j}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example:
    self: {dtype: float32, values: [1, 2]}
    tensor1: {dtype: float32, values: [[3], [6]]}
    tensor2: {dtype: float32, values: [2, -4]}
    value: 0.5
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    tensor1: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
    tensor2: {dtype: float32, values: [[[0.25]], [[2]]]}
    value: 3
  null_out:
    <<: &negative {self: &matrix {dtype: float32, shape: [2, 3]}, tensor1: *matrix, tensor2: *matrix, value: 3, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, tensor2: {dtype: float32, shape: [2]}, rule: broadcast}
  in_place_grows: {<<: *negative, self: {dtype: float32, shape: [3]}, in_place: true, rule: in_place_shape}
  private_format: {<<: *negative, self: {dtype: float32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  two_bytes_make_int16:
    <<: *negative
    self: {dtype: int8, shape: [70]}
    tensor1: {dtype: uint8, shape: [70]}
    tensor2: {dtype: int8, shape: [70]}
    rule: promotion
---
op: addcmul
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true, value: 3}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: addcmul
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating, value: 3}
vary: {dtype: [bfloat16, float32, int32], broadcast: [scalar, row, column, self_scalar, self_row]}
