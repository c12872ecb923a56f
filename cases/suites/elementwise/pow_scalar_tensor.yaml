op: pow_scalar_tensor
degenerate: [one, self-negative]
base: {dtype: float32, shape: [3, 7, 5], self: 3}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  self: {inexact: 0.3, rotary: 10000.0, negative: -2, complex: 1+2j}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {exponent: {dtype: float32, values: [0, 3, -2, 0.5]}, self: 4}
  special_values: {exponent: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}, self: 3}
  one: {exponent: {dtype: float32, values: [nan, inf, -2]}, self: 1}
  null_out: {<<: &negative {exponent: {dtype: float32, shape: [2, 3]}, self: 3, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  both_bool: {<<: *negative, exponent: {dtype: bool, shape: [70]}, self: true, rule: not_both_bool}
