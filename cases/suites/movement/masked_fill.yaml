op: masked_fill
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float32, shape: [3, 4, 9]}
vary:
  dtype: all
  rank: [1, 8, 9]
  mask: [none, last]
  mask_extent: [row, column, odd_axes]
  mask_dtype: [uint8]
  value: {integer: 100, negative_zero: -0.0, negative_infinity: -inf, nan: nan, too_large: 1e39}
  shape: {empty: [3, 0]}
cases:
  worked_example: &call
    self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    mask: {dtype: bool, values: [true, false, true]}
    value: 9
  wide_value: {<<: *call, self: {dtype: int64, shape: [2, 3]}, value: 0x20000000000001}
  null_value: {<<: &negative {<<: *call, expect: reject}, value: null, rule: not_null}
  mask_larger_than_self: {<<: *negative, mask: {dtype: bool, shape: [2, 2, 3]}, rule: mask_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# One mask for all heads of attention.
op: masked_fill
group: attention
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [4, 67, 131], mask_extent: first_axis_1, value: -inf}
vary: {dtype: [bfloat16, float32], mask_extent: [row, column, even_axes], mask: [sparse, dense]}
