op: rsubs
base: {dtype: float32, shape: [3, 7, 5], other: 3}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  other: {fraction: 0.3, negative: -7, complex: 1+2j, bool: true}
  alpha: {whole: -3, inexact: 0.3}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: int32, values: [1, 2, 3]}, other: 0.5, alpha: 4}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}, other: 3}
  all_of_int64: {self: {dtype: int64, shape: [70]}, other: 9007199254740993}
  inexact_float16: {self: {dtype: float16, values: [-0.1, -0.0999, 1]}, other: 0.1}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, other: 3, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  fraction_of_integers: {<<: *negative, self: {dtype: int32, shape: [70]}, alpha: 0.5, rule: alpha_kind}
---
# With an alpha, the dtype decides between three kernels.
op: rsubs
group: scaled
nightly: [data, around]
base: {dtype: float16, shape: [5, 9], other: 0.3, alpha: 3}
vary: {dtype: [bfloat16, int32], other: [5]}
