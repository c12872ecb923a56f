op: muls
base: {dtype: float32, shape: [3, 7, 5], other: 3}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  other: {fraction: 0.3, negative: -7, complex: 1+2j, bool: true}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: int32, values: [1, -2, 3]}, other: 0.5}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}, other: 3}
  all_of_int64: {self: {dtype: int64, shape: [70]}, other: 3}
  beyond_float16: {self: {dtype: float16, values: [0.001, -0.5]}, other: 1e5, socs: [ascend950]}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, other: 3, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
---
op: muls
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true, other: 3}
---
# A view is read in place, here on many cores.
op: muls
group: views_in_place
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [13, 37, 75], other: 3}
views: {self: [permuted, narrowed, stepped, broadcast]}
vary: {dtype: [float16, bfloat16, int32], shape: [[3, 5, 7, 301]]}
---
# 16-bit floats times a float go to the kernel Muls.
op: muls
group: by_a_float
nightly: [data, around]
base: {dtype: float16, shape: [5, 9], other: 0.3}
vary: {dtype: [bfloat16]}
