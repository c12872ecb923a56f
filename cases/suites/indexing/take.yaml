op: take
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float32, shape: [4, 5], index_shape: [2, 3]}
vary:
  dtype: all
  rank: [1, 8, 9]
  shape: {empty: [0, 5]}
  index: [distinct, beyond, below]
  index_dtype: [int32, int16]
  index_shape: {scalar: [], empty: [0], nine_axes: [1, 1, 1, 1, 1, 1, 1, 1, 2]}
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, index: {dtype: int64, values: [4, 0, -1]}}
  null_index: {<<: &negative {<<: *call, expect: reject}, index: null, rule: not_null}
  private_format: {<<: *negative, self: {dtype: int32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2]}, rule: out_shape}
