op: abs
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  out_dtype: [float16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [1, -2.5, -0.0]}}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}}
  all_of_int64: {self: {dtype: int64, shape: [70]}}
  modulus: {self: {dtype: complex64, values: [3+4j, 3e-30-4e-30j, -3e30+4e30j]}, socs: [ascend910b, ascend910_93, ascend950]}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  private_format: {<<: *negative, self: {dtype: float32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  out_of_another_format: {<<: *negative, out: {format: NC}, rule: same_format}
