op: leaky_relu
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  negative_slope: {zero: 0, steep: 1.7, negative: -0.3, complex: 1+2j}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [1.5, -2, 0]}, negative_slope: 0.25}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
---
op: leaky_relu
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true}
