op: relu
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  out_dtype: [float16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [1.5, -2, 0]}}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}}
  all_of_int64: {self: {dtype: int64, shape: [70]}}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
---
op: relu
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true}
