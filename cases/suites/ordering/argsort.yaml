op: argsort
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float16, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: [1, 8, 9]
  dim: [0, -1, 3]
  descending: [true]
  data: [ties, close, extremes, nans]
  shape: {empty: [3, 0, 5]}
cases:
  worked_example: &call {self: {dtype: int32, values: [[3, 1, 2], [4, 6, 5]]}, descending: true}
  null_self: {<<: &negative {<<: *call, expect: reject}, self: null, rule: not_null}
  axis_past_int32: {<<: *negative, self: {dtype: int8, shape: [0x80000000]}, rule: length_fits}
  one_bfloat16: {<<: *negative, self: {dtype: bfloat16, shape: [3, 1]}, rule: bfloat16_length, socs: [ascend910b, ascend910_93]}
  private_format: {<<: *negative, self: {dtype: int32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  out_of_another_dtype: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
