op: exponential
base: {dtype: float32, shape: [3, 11, 131], lambd: 2.5, seed: 7, offset: 12}
vary:
  dtype: all
  rank: 1..9
  lambd: {small: 0.01, zero: 0, negative: -1}
  seed: {negative: -5, large: 0x7edcba9876543210}
  offset: {odd: 5, large: 0x10000000004}
  shape: {empty: [3, 0, 131]}
cases:
  stepped: {self: {dtype: float32, shape: [33, 65], strides: [140, 2]}}
  null_self: {self: null, count: 3, out: {dtype: float32, shape: [3]}, expect: reject, rule: not_null}
  out_of_another_dtype: {self: &self {dtype: float32, shape: [3]}, out: {dtype: float16}, expect: reject, rule: out_dtype}
  out_of_another_shape: {self: *self, out: {shape: [4]}, expect: reject, rule: out_shape}
  wrong_count: {self: {dtype: float32, shape: [300]}, count: 299, expect: reject, rule: count_is_size}
---
# More elements than the 159,744 threads that the kernels stand in for, four times over.
op: exponential
group: rounds
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [701, 1013], lambd: 0.7, seed: 3}
vary: {dtype: [float16, bfloat16]}
