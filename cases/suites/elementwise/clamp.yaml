op: clamp
degenerate: [crossed]
base: {dtype: float32, shape: [3, 7, 5], min: 1, max: 5}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  min: {inexact: -0.3, absent: null, complex: 1+2j}
  max: {inexact: 2.7, absent: null}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: int32, values: [-3, 0, 1, 9]}, min: -1, max: 2.5}
  special_values:
    self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}
    min: 1
    max: 5
    socs: [ascend910b, ascend910_93, ascend950]
  crossed: {self: {dtype: int32, values: [-3, 0, 1, 9]}, min: 4, max: 2}
  null_out:
    <<: &negative {self: {dtype: float32, shape: [2, 3]}, min: 1, max: 5, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_limit: {<<: *negative, min: null, max: null, rule: has_limit}
