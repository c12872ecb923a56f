op: logical_not
base: {dtype: bool, shape: [3, 7, 37]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  out_dtype: [float16, int32, uint16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: int32, values: [0, 256, -1]}}
  special_values:
    self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}
    socs: [ascend910b, ascend910_93, ascend950]
  null_out: {<<: &negative {self: {dtype: bool, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
---
op: logical_not
group: in_place
nightly: [argument, around]
base: {dtype: bool, shape: [5, 9], in_place: true}
