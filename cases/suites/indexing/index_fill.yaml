op: index_fill
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [4, 7, 5], dim: 1, count: 3}
vary:
  dtype: all
  rank: [1, 2, 5, 8, 9]
  dim: [0, -1, 3, -4]
  index: [few, negative, mixed_signs, beyond, below]
  index_dtype: [int32, int16]
  value: {integer: 100, zero: 0, nan: nan}
  in_place: [true]
  count: [0]
  shape: {empty_inner: [4, 7, 0]}
degenerate: [scalars, list_at_rank_0]
cases:
  list_past_2_24: {self: {dtype: int32, shape: [3, 2]}, index: {dtype: int64, values: [2]}, value: 16777217, as_list: true, tier: nightly}
  list_at_rank_0: {self: {dtype: float32, values: 1}, index: {dtype: int64, values: [-1]}, value: 3, as_list: true, tier: nightly}
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    dim: 1
    index: &index {dtype: int64, values: [-1, 0, 3]}
    value: 9
  scalars: {self: {dtype: float16, values: 1}, index: {dtype: int32, values: 0}, value: -0.0}
  # Neither fits float32, nor the low half of an int64.
  wide_value_and_index:
    self: {dtype: int64, shape: [3, 2]}
    index: {dtype: int64, values: [2, 0x100000001]}
    value: 0x20000000000001
  null_value: {<<: &negative {self: *self, dim: 1, index: *index, value: 9, expect: reject}, value: null, rule: not_null}
  index_in_a_matrix: {<<: *negative, index: {dtype: int64, values: [[2, 0]]}, rule: index_rank}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
op: index_fill
group: list
nightly: [limit, argument, empty, view, pair]
base: {dtype: float16, shape: [5, 6], dim: 0, count: 2, as_list: true}
vary:
  dtype: [int64, bool]
  dim: [-1]
  index: [negative, beyond, below]
  value: {complex: 1+2j}
  in_place: [true]
  count: [0]
---
# The last axis has paths of its own in the kernels, and on Atlas A2 and A3 the API transposes int64 and bool.
op: index_fill
group: last_axis
tier: nightly
nightly: [edge, edges]
base: {dtype: float16, shape: [3, 11], dim: -1, count: 4, index: mixed_signs, index_dtype: int32}
vary: {dtype: [bool, float32, int64], in_place: [true]}
---
# Many indices on a short axis fill all of it, which would hide a misread one.
op: index_fill
group: long_axis
tier: nightly
nightly: []
base: {dtype: float16, shape: [140001, 2], dim: 0, count: 70001}
vary: {dtype: [bool, float32], count: [4097], index_dtype: [int32], index: [mixed_signs], in_place: [true]}
---
# A core's part of a row is beyond the buffer.
op: index_fill
group: cut_rows
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [33, 12007], dim: 0, count: 9}
vary: {index_dtype: [int32], in_place: [true]}
---
# The mask of the axis does not fit the buffer beside rows above 128 bytes.
op: index_fill
group: long_mask
socs: [ascend950]
tier: huge
nightly: [around]
base: {dtype: int64, shape: [260003, 17], dim: 0, count: 40009}
vary: {index_dtype: [int32], in_place: [true]}
---
# Rows above 128 bytes, with several outer slices and many rows on a core.
op: index_fill
group: many_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [7, 91, 101], dim: 1, count: 37}
vary: {dtype: [bool, float32, int64], index_dtype: [int32], in_place: [true], index: [mixed_signs]}
