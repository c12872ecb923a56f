# The base goes to aclnnGelu, which is the tanh form.
op: gelu
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: 1..9
  range: {tiny: [-1e-6, 1e-6], small: [-0.01, 0.01], tail: [-11, -3], large: [-100, 100]}
  approximate: [2, -1]
  v2: [true]
  out_dtype: [float16]
  shape: {scalar: [], empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: &x {dtype: float32, values: [0, 1e-5, 1, -1, -3]}}
  worked_example_erf: {self: *x, approximate: 0}
  special_values: {self: &special {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 1e15, 3e38, -3e38]}}
  special_values_erf: {self: *special, approximate: 0}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
  private_format: {<<: *negative, self: {dtype: float32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
---
op: gelu
group: erf
nightly: [argument, empty, view, data, edge, random]
base: {dtype: float32, shape: [9, 31], approximate: 0}
vary:
  dtype: [float16, bfloat16]
  range: {tiny: [-1e-6, 1e-6], small: [-0.01, 0.01], tail: [-6, -2]}
