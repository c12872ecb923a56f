op: bitwise_not
base: {dtype: int32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  out_dtype: [int64]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: int8, values: [12, -1, 0]}}
  null_out: {<<: &negative {self: {dtype: int32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  private_format: {<<: *negative, self: {dtype: int32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
