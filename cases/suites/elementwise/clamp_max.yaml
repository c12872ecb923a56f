op: clamp_max
base: {dtype: float32, shape: [3, 7, 5], max: 5}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  max: {inexact: -0.3, complex: 1+2j}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: int32, values: [-3, 0, 1, 9]}, max: 0.5}
  special_values:
    self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}
    max: 5
    socs: [ascend910b, ascend910_93, ascend950]
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, max: 5, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
---
op: clamp_max
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true, max: 5}
