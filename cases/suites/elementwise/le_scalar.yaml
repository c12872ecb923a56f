op: le_scalar
base: {dtype: float32, shape: [3, 7, 37], other: 0}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  other: {negative: -1, fraction: 0.3, complex: 1+1j, bool: true}
  out_dtype: [float16, int8, complex64, uint32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: int32, values: [1, 2, 3, 2, -2, 9]}, other: 2}
  special_values:
    self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}
    other: 0.5
    socs: [ascend910b, ascend910_93, ascend950]
  inexact_float16: {self: {dtype: float16, values: [0.1, 0.2, 0.05]}, other: 0.1}
  fraction_and_integers: {self: {dtype: int8, values: [1, 2, 3]}, other: 1.5}
  beyond_float64:
    self: {dtype: int64, values: [9007199254740993, 9007199254740992, 9007199254740991, 0, 9007199254740993]}
    other: 9007199254740992
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, other: 0.5, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
---
op: le_scalar
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true, other: 0}
