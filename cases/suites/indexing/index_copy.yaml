# `shape` is that of self; source has `count` slices on `dim`.
op: index_copy
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 4}
vary:
  dtype: all
  rank: [1, 2, 5, 8, 9]
  dim: [-1, 3, -4]
  index: [few, same, ascending, negative, beyond]
  index_dtype: [int32, int16]
  in_place: [true]
  count: [1]
  shape: {empty_inner: [3, 7, 0]}
cases:
  empty_index: {self: {dtype: int32, shape: [3, 2]}, index: {dtype: int64, shape: [0]}, source: {dtype: int32, shape: [0, 2]}, tier: nightly}
  worked_example:
    self: &self {dtype: int32, values: [[1, 2], [3, 4], [5, 6]]}
    index: &index {dtype: int64, values: [2, 0]}
    source: &source {dtype: int32, values: [[7, 8], [9, 10]]}
  scalars: {self: {dtype: int8, values: [1, 2]}, index: {dtype: int32, values: 1}, source: {dtype: int8, values: 3}}
  nothing_in_place: {self: *self, index: {dtype: int64, shape: [0]}, source: {dtype: int32, shape: [0, 2]}, in_place: true}
  null_index: {<<: &negative {self: *self, index: *index, source: *source, expect: reject}, index: null, rule: not_null}
  source_of_another_dtype: {<<: *negative, source: {dtype: int64, shape: [2, 2]}, rule: source_dtype}
  index_in_a_matrix: {<<: *negative, index: {dtype: int64, values: [[2, 0]]}, rule: index_rank}
  slices_differ: {<<: *negative, source: {dtype: int32, shape: [2, 3]}, rule: source_shape}
  one_slice_more: {<<: *negative, source: {dtype: int32, shape: [3, 2]}, rule: index_length}
  out_of_another_format: {<<: *negative, out: {format: NC}, rule: format}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# The first axis has a kernel of its own. In place, the API does not copy self first.
op: index_copy
group: first_axis
nightly: [empty, view, edge, edges, triple, balanced, around]
base: {dtype: float16, shape: [9, 6], dim: 0, count: 5, index: random, index_dtype: int32, in_place: true}
vary: {dtype: [int8, int64], index: [distinct], in_place: [false]}
---
# With up to 4 KiB in a row, the cores share out the indices; here each has more rows than its buffer holds.
op: index_copy
group: by_indices_rounds
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [3001, 15], dim: 0, count: 70001, index: random}
vary: {index_dtype: [int32], in_place: [true]}
---
# More indices than rows are sorted, as 32-bit keys from 32767 rows.
op: index_copy
group: wide_keys
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [40009, 2], dim: 0, count: 70001, index: random}
vary: {dtype: [int8, bfloat16, float32, int64], index_dtype: [int32], in_place: [true]}
---
# Without determinism, over 500 rows on a core are sorted, and over 1000 are filtered by a mask.
op: index_copy
group: crowded
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [301, 33], dim: 0, count: 80021, index: random}
vary: {index_dtype: [int32], count: [40009]}
