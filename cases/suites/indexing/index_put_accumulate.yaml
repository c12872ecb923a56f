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
---
# More rows than cores, each beyond the buffer.
op: index_put_accumulate
group: cut_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9, 16411], index_shape: [67]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32]}
---
# More rows than cores, each of 2049 to 12288 elements, which are not gathered.
op: index_put_accumulate
group: middle_rows
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9, 3001], index_shape: [83]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32]}
---
# Whole axes of length 1 before the indexed one keep the vector kernel.
op: index_put_accumulate
group: leading_ones
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [1, 23, 301], axes: _i, index_shape: [91]}
vary: {dtype: [float16, bfloat16, int32, int8], index_dtype: [int32]}
---
# Indices around a whole axis, with enough of them for threads along both ways.
op: index_put_accumulate
group: apart_many
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 5, 11, 7], axes: i_i, index_shape: [401]}
vary:
  dtype: [float16, bfloat16, int32, int8]
  index_dtype: [int32]
  axes: {inside: _ii, last: _i_i}
  index_shape: {matrix: [19, 23]}
---
# Five to eight tensors of indices, each count with limits of its own.
op: index_put_accumulate
group: many_indices
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 2, 4, 2, 3, 2, 3, 4], axes: iiiii, index_shape: [301]}
vary:
  dtype: [float16, bfloat16, int32, int8]
  index_dtype: [int32]
  axes: {six: iiiiii, seven: iiiiiii, eight: iiiiiiii}
  index: [mixed_signs]
---
# Without determinism, views of up to four axes are read in place unless they are transposed.
op: index_put_accumulate
group: views_in_place
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 11, 7, 3], axes: ii, index_shape: [17, 19]}
views: {self: [stepped, narrowed, some_rows], values: [stepped, narrowed, broadcast], indices: [stepped, narrowed]}
vary:
  dtype: [float16, int32, int64]
  index_dtype: [int32]
  axes: {all: iiii, apart: i_i}
  values: [scalar]
  broadcast: [true]
---
# Without determinism, few single elements in 12 MiB of a narrow dtype are sorted.
op: index_put_accumulate
group: sparse_elements
socs: [ascend950]
tier: huge
nightly: [around]
base: {dtype: float16, shape: [2503, 3001], axes: ii, index_shape: [5003]}
vary: {dtype: [bfloat16], index_dtype: [int32]}
---
# Without determinism, rows of 2048 elements are sorted once self and values have 2^25 elements.
op: index_put_accumulate
group: large_rows
socs: [ascend950]
tier: huge
nightly: [around]
base: {dtype: float16, shape: [9001, 4099], index_shape: [1501]}
vary: {dtype: [float32], index_dtype: [int32]}
