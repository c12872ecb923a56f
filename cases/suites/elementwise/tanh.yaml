op: tanh
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: 1..9
  range: {tiny: [-1e-6, 1e-6], small: [-0.01, 0.01], branch: [0.5, 0.7], saturated: [-12, 12]}
  out_dtype: [float16, bfloat16, float64, int32]
  shape: {scalar: [], empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [0, 1e-5, -0.5, 1, 20]}}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 50, 3e38, -3e38]}}
  small_float16: {self: {dtype: float16, shape: [300], range: [-1e-3, 1e-3]}}
  small_bfloat16: {self: {dtype: bfloat16, shape: [300], range: [-1e-6, 1e-6]}, socs: [ascend910b, ascend910_93, ascend950]}
  widened: {self: {dtype: float16, shape: [300], range: [-3, 3]}, out: {dtype: float32}}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
  private_format: {<<: *negative, self: {dtype: float32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  out_of_another_format: {<<: *negative, out: {format: NC}, rule: same_format}
---
op: tanh
group: in_place
nightly: [argument, empty, view, edge, random]
base: {dtype: float16, shape: [5, 9], in_place: true}
vary: {dtype: [bfloat16, float32, int32]}
