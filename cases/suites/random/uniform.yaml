op: uniform
degenerate: [one_value]
base: {dtype: float32, shape: [3, 11, 131], low: 3, high: 100, seed: 7, offset: 12}
vary:
  dtype: all
  rank: 1..9
  low: {negative: -20.5, beyond_high: 101}
  seed: {large: 0x7edcba9876543210}
  offset: {large: 0x10000000004}
  shape: {empty: [3, 0, 131]}
cases:
  one_value: {self: {dtype: float16, shape: [40]}, low: 1.5, high: 1.5}
  stepped: {self: {dtype: float32, shape: [33, 65], strides: [140, 2]}}
  null_self: {self: null, out: {dtype: float32, shape: [3]}, expect: reject, rule: not_null}
  out_of_another_dtype: {self: &self {dtype: float32, shape: [3]}, out: {dtype: float16}, expect: reject, rule: out_dtype}
  out_of_another_shape: {self: *self, out: {shape: [4]}, expect: reject, rule: out_shape}
---
# 1 must not occur, although a 16-bit dtype rounds many numbers up to it.
op: uniform
group: unit
nightly: [edge]
base: {dtype: float16, shape: [20011]}
vary: {dtype: [bfloat16, float32, float64]}
---
# More elements than the 159,744 threads that ascend950 stands in for, four times over.
op: uniform
group: rounds
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [701, 1013], low: -2, high: 5, seed: 3}
vary: {dtype: [float16, bfloat16]}
