op: masked_select
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 9]}
vary:
  dtype: all
  rank: [1, 8, 9]
  mask: [none, all, last]
  mask_extent: [row, column]
  self_extent: [row]
  mask_dtype: [uint8, int8]
  out_dtype: [float16, complex64]
  shape: {empty: [3, 0]}
cases:
  worked_example: &call
    self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    mask: {dtype: bool, values: [true, false, true]}
  scalars: {self: {dtype: float16, values: -0.0}, mask: {dtype: bool, values: true}}
  null_mask: {<<: &negative {<<: *call, expect: reject}, mask: null, rule: not_null}
  mask_too_short: {<<: *negative, mask: {dtype: bool, shape: [2]}, rule: broadcast}
  out_only_as_long_as_the_result: {<<: *negative, out: {shape: [4]}, rule: out_shape}
  out_with_gaps: {<<: *negative, out: {strides: [2]}, rule: out_contiguous}
---
# Each core gathers its part, and the parts are then joined by their counts.
op: masked_select
group: many_cores
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [200003]}
vary: {dtype: [float16, int8, int64], mask: [sparse, dense, all, last]}
