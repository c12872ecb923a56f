op: masked_fill_tensor
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float32, shape: [3, 4, 9]}
vary:
  dtype: all
  rank: [1, 8, 9]
  mask: [last]
  mask_extent: [row, column, odd_axes]
  mask_dtype: [uint8]
  value_dtype: [float16, int64, float64]
  shape: {empty: [3, 0]}
cases:
  worked_example: &call
    self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    mask: {dtype: bool, values: [true, false, true]}
    value: {dtype: float32, values: 9.75}
  null_value: {<<: &negative {<<: *call, expect: reject}, value: null, rule: not_null}
  mask_larger_than_self: {<<: *negative, mask: {dtype: bool, shape: [2, 2, 3]}, rule: mask_shape}
  value_with_an_axis: {<<: *negative, value: {dtype: int32, values: [9]}, rule: value_rank}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
