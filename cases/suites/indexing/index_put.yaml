# `axes` has a letter for each tensor of indices: an index (i), a whole axis (_), a mask of one axis (m) or the rest (r).
op: index_put
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [7, 6, 5], axes: i, index_shape: [4]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  axes: {two: ii, all: iii, too_many: iiii, second: _i, apart: i_i, mask: m, masks_the_rest: _r}
  index: [distinct, same, mixed_signs, beyond]
  index_dtype: [int32, int16]
  values: [scalar, without_first_axis, last_axis_1]
  unsafe: [true]
  index_shape: {matrix: [2, 3], empty: [0]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    indices: &indices [&rows {dtype: int64, values: [1, 0]}, {dtype: int64, values: [0, -1]}]
    values: &values {dtype: int32, values: [7, 8]}
  two_masks:
    self: *self
    indices: [&mask {dtype: bool, values: [true, true]}, {dtype: bool, values: [false, true, true]}]
    values: *values
  null_list:
    <<: &negative {self: *self, indices: *indices, values: *values, expect: reject}
    indices: null
    rule: not_null
  values_of_another_dtype: {<<: *negative, values: {dtype: int64, shape: [2]}, rule: values_dtype}
  mask_too_short: {<<: *negative, indices: [*mask, *mask], rule: mask_shape}
  short_index_beside_a_mask: {<<: *negative, indices: [*mask, *rows], rule: mask_shape}
  lengths_differ: {<<: *negative, indices: [*rows, {dtype: int64, values: [0, 1, 2]}], rule: indices_agree}
  one_value_more: {<<: *negative, values: {dtype: int32, shape: [3]}, rule: values_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
op: index_put
group: broadcast
nightly: [view, pair, triple, balanced, around]
base: {dtype: float16, shape: [3, 7, 6], axes: _ii, index_shape: [3, 4], broadcast: true, index_dtype: int32}
vary: {dtype: [int8], axes: {apart: i_i}, values: [first_axis_1]}
---
op: index_put
group: elements
tier: nightly
nightly: [view, edges, triple, balanced, around]
base: {dtype: float16, shape: [9, 7], axes: ii, index_shape: [6], index: mixed_signs, index_dtype: int32}
vary: {dtype: [int8, float32, int64]}
---
op: index_put
group: masked
tier: nightly
nightly: [empty, view, pair]
base: {dtype: float16, shape: [5, 6], axes: r}
vary: {dtype: [bool, float32], mask: [one, none], values: [scalar], axes: {rows: m, columns: _m}}
---
# More rows than cores, each beyond the buffer.
op: index_put
group: cut_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9, 16411], index_shape: [67]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32]}
---
# More rows than cores, each of 2049 to 12288 elements, which are not gathered.
op: index_put
group: middle_rows
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9, 3001], index_shape: [83]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32]}
---
# Whole axes of length 1 before the indexed one keep the vector kernel.
op: index_put
group: leading_ones
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [1, 23, 301], axes: _i, index_shape: [91]}
vary: {dtype: [float16, bfloat16, int32, int8], index_dtype: [int32]}
---
# Five to eight tensors of indices, each count with limits of its own.
op: index_put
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
op: index_put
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
# Without determinism, rows of 2048 elements are sorted once self and values have 2^25 elements.
op: index_put
group: large_rows
socs: [ascend950]
tier: huge
nightly: [around]
base: {dtype: float16, shape: [9001, 4099], index_shape: [1501]}
vary: {dtype: [float32], index_dtype: [int32]}
