op: round
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  range: {last_fractions: [-2e7, 2e7], beyond_int32: [-1e10, 1e10]}
  out_dtype: [float16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [0.5, 1.5, 2.5, -0.5, -1.7, 3]}}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}}
  beside_steps: {self: {dtype: float32, values: [0.49999997, 0.99999994, -1.0000001, 8388607.5, -1e-30, 1e-30]}}
  large_float16: {self: {dtype: float16, shape: [300], range: [-2100, 2100]}}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  private_format: {<<: *negative, self: {dtype: float32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
---
op: round
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true}
