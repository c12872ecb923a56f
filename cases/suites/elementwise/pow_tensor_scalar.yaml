op: pow_tensor_scalar
base: {dtype: float32, shape: [3, 7, 5], exponent: 3}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  exponent: {square: 2, one: 1, root: 0.5, inverse_root: -0.5, inverse: -1, inverse_square: -2.0, inexact: 1.7, complex: 1.5+2j, huge: 1e39}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [2, -2, 0, 0.5]}, exponent: 3}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}, exponent: 3}
  real_part_one: {self: {dtype: float32, values: [2, 3]}, exponent: 1+2j, tier: nightly}
  beyond_float64: {self: {dtype: int64, values: [3, -2, 2]}, exponent: 39}
  special_values_root: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}, exponent: 0.5}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, exponent: 3, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  negative_for_integers: {<<: *negative, self: {dtype: int32, shape: [70]}, exponent: -1, rule: exponent_range}
  both_bool: {<<: *negative, self: {dtype: bool, shape: [70]}, exponent: true, rule: not_both_bool}
---
op: pow_tensor_scalar
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true, exponent: 3}
---
# A square has a kernel of its own.
op: pow_tensor_scalar
group: square
nightly: [data, around]
base: {dtype: float16, shape: [5, 9], exponent: 2, range: [-9, 9]}
vary: {dtype: [bfloat16, int8, int32, int64]}
