# `axes` has a letter for each tensor of indices: an index (i), a whole axis (_), a mask of one axis (m) or the rest (r).
op: index_put_accumulate
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [7, 6, 5], axes: i, index_shape: [9]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  axes: {two: ii, all: iii, too_many: iiii, second: _i, apart: i_i, mask: m}
  index: [distinct, same, mixed_signs, below]
  index_dtype: [int32, int16]
  values: [scalar, last_axis_1]
  index_shape: {matrix: [2, 3], empty: [0]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    indices: &indices [&rows {dtype: int64, values: [1, 0, 1]}, {dtype: int64, values: [2, 0, -1]}]
    values: &values {dtype: int32, values: [10, 20, 30]}
  null_values:
    <<: &negative {self: *self, indices: *indices, values: *values, expect: reject}
    values: null
    rule: not_null
  values_of_another_dtype: {<<: *negative, values: {dtype: int64, shape: [3]}, rule: values_dtype}
  mask_too_long: {<<: *negative, indices: [{dtype: bool, values: [true, false, true]}], rule: mask_shape}
  lengths_differ: {<<: *negative, indices: [*rows, {dtype: int64, values: [0, 1]}], rule: indices_agree}
  one_value_more: {<<: *negative, values: {dtype: int32, shape: [4]}, rule: values_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# Long sums of one sign, on which a 16-bit accumulator stalls.
op: index_put_accumulate
group: elements
nightly: [view, edges, triple, balanced, around]
base: {dtype: float16, shape: [4, 5], axes: ii, index_shape: [600], index: few, index_dtype: int32, range: [0, 1]}
vary: {dtype: [bfloat16, float32], broadcast: [true]}
---
# The API takes a sorting kernel for many duplicates of long rows.
op: index_put_accumulate
group: sorted
tier: nightly
nightly: [view]
base: {dtype: float16, shape: [13, 128], index_shape: [520]}
vary:
  dtype: [bfloat16, float32, int32, int8]
  index: [few, mixed_signs, ascending]
  index_shape: {many: [20001]}
  shape: {unaligned: [13, 263], long: [5, 4099]}
