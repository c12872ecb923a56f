op: put
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float32, shape: [4, 5], index_shape: [2, 3]}
vary:
  dtype: all
  rank: [1, 8, 9]
  shape: {empty: [0, 5]}
  index: [distinct, same, negative, beyond]
  index_dtype: [int32, int16]
  index_shape: {scalar: [], empty: [0]}
cases:
  worked_example: &call
    self: {dtype: float32, values: [[1, 2, 3], [4, 5, 6]]}
    index: {dtype: int64, values: [4, 0]}
    source: {dtype: float32, values: [7, 8]}
  as_the_kernel_takes_it: {<<: *call, self: {dtype: float32, shape: [6]}, index: {dtype: int32, values: [[4], [0]]}}
  null_index: {<<: &negative {<<: *call, expect: reject}, index: null, rule: not_null}
  source_of_another_dtype: {<<: *negative, source: {dtype: float16, shape: [2]}, rule: source_dtype}
  one_value_more: {<<: *negative, source: {dtype: float32, shape: [3]}, rule: source_size}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
