op: exp
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: 1..9
  range: {small: [-1e-3, 1e-3], tail: [-87, -20], large: [20, 88], beyond: [-110, 95]}
  out_dtype: [float16, bfloat16, float64, complex64, int64, float8_e5m2]
  shape: {scalar: [], empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [0, 1, -1, -20]}}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 88.7, 88.8, 3e38, -3e38]}}
  all_of_float16: {self: {dtype: float16, shape: [600], range: [-18, 12]}}
  widened: {self: {dtype: float16, shape: [300], range: [-8, 8]}, out: {dtype: float32}}
  many_turns: {self: {dtype: complex64, values: [1+100j, -2-1000j, 12345j]}}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
  complex_into_real: {<<: *negative, self: {dtype: complex64, shape: [3]}, out: {dtype: float32}, rule: can_cast}
---
op: exp
group: in_place
nightly: [argument, empty, view, edge, random]
base: {dtype: float16, shape: [5, 9], in_place: true}
vary: {dtype: [bfloat16, float32, complex64, int64]}
