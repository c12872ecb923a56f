# `axes` has a letter for each tensor of indices: an index (i), a whole axis (_), a mask of one axis (m) or the rest (r).
op: index
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [7, 6, 5], axes: i, index_shape: [4]}
vary:
  dtype: all
  rank: [2, 8, 9]
  axes: {two: ii, all: iii, too_many: iiii, second: _i, apart: i_i, mask: m, masks_the_rest: _r, whole: _}
  index: [same, mixed_signs, beyond]
  index_dtype: [int32, int16]
  index_shape: {matrix: [2, 3], scalar: [], seven_axes: [1, 1, 1, 1, 1, 1, 2]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    indices: &indices [&rows {dtype: int64, values: [1, 0]}, {dtype: int64, values: [0, -1]}]
  mask_beside_an_index: {self: *self, indices: [&mask {dtype: bool, values: [true, true]}, *rows]}
  null_list: {<<: &negative {self: *self, indices: *indices, expect: reject}, indices: null, rule: not_null}
  private_format: {<<: *negative, self: {dtype: int32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  mask_too_short: {<<: *negative, indices: [*mask, *mask], rule: mask_shape}
  lengths_differ: {<<: *negative, indices: [*rows, {dtype: int64, values: [0, 1, 2]}], rule: indices_agree}
  complex_by_a_mask: {<<: *negative, self: {dtype: complex64, shape: [2]}, indices: [*mask], rule: plain_for_complex, socs: [ascend950]}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3]}, rule: out_shape}
---
op: index
group: broadcast
nightly: [view, pair, triple, around]
base: {dtype: float16, shape: [3, 7, 6], axes: _ii, index_shape: [3, 4], broadcast: true, index_dtype: int32}
vary: {axes: {apart: i_i}}
---
op: index
group: masked
tier: nightly
nightly: [empty, view, around]
base: {dtype: float16, shape: [5, 6], axes: r}
vary: {dtype: [bool, float32], mask: [one, none, all], axes: {rows: m, columns: _m}}
---
# Long rows go to the vector kernel.
op: index
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9, 5, 2051], axes: ii, index_shape: [131], index: mixed_signs}
vary: {dtype: [float16, int8, int64], index_dtype: [int32], axes: {one: i}}
---
# A small self beside many indices is loaded whole.
op: index
group: small_self
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [37, 11], axes: i, index_shape: [20011], index: mixed_signs}
vary: {dtype: [int8, float32, int64], index_dtype: [int32], axes: {both: ii, second: _i}}
---
# With several indices, views of up to four axes are read in place.
op: index
group: views_in_place
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 11, 7, 3], axes: ii, index_shape: [17, 19], index: mixed_signs}
views: {self: [stepped, narrowed, permuted], indices: [stepped, narrowed, broadcast]}
vary: {dtype: [float16, int8, int64], index_dtype: [int32], axes: {all: iiii, apart: i_i, inner: _ii}}
