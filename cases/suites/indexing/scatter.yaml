op: scatter
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 4}
vary:
  dtype: all
  rank: [0, 1, 2, 8, 9]
  dim: [0, -1, -3, 3, -4]
  count: [0, 1, 20]
  index: [distinct, descending, same, last, mixed_signs, beyond]
  index_dtype: [int32, int16]
  room: [in_self, in_src]
  reduce: [add]
  in_place: [true]
  shape: {empty_outer: [0, 7, 5]}
cases:
  racing_factors:
    tier: nightly
    self: {dtype: float32, shape: [2], range: [1, 2]}
    index: {dtype: int64, shape: [64], range: [0, 1]}
    src: {dtype: float32, shape: [64], range: [1, 1.1]}
    dim: 0
    reduce: 2
  worked_example:
    self: &self {dtype: float32, values: [[1, 2, 3, 4], [5, 6, 7, 8]]}
    index: &index {dtype: int64, values: [[3, 0, 1], [2, 0, 2]]}
    src: &src {dtype: float32, values: [[10, 20, 30], [40, 50, 60]]}
    dim: 1
  # One index for each row, expanded over it, takes another kernel.
  expanded_index:
    self: {dtype: float16, shape: [9, 33]}
    index: {dtype: int64, shape: [12, 33], strides: [1, 0], storage_shape: [12]}
    src: {dtype: float16, shape: [12, 33]}
    dim: 0
  empty_index_of_floats: {self: *self, index: {dtype: float32, shape: [0]}, src: {dtype: float32, shape: [0]}, dim: 1}
  factors_meet: {socs: [ascend910b, ascend910_93], self: *self, index: *index, src: *src, dim: 1, reduce: 2}
  null_index: {<<: &negative {self: *self, index: *index, src: *src, dim: 1, expect: reject}, index: null, rule: not_null}
  src_of_another_dtype: {<<: *negative, src: {dtype: float16, shape: [2, 3]}, rule: src_dtype}
  src_of_another_rank: {<<: *negative, src: {dtype: float32, shape: [2, 3, 1]}, rule: same_rank}
  self_too_short: {<<: *negative, self: {dtype: float32, shape: [1, 4]}, rule: index_fits_self}
  src_too_short: {<<: *negative, src: {dtype: float32, shape: [2, 2]}, rule: index_fits_src}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
  null_src: {<<: *negative, src: null, rule: src_not_null}
  src_and_value: {<<: *negative, value: 1, rule: one_source}
  complex_value: {<<: *negative, src: null, value: 1+2j, rule: value_kind}
  value_too_large: {<<: *negative, self: {dtype: int8, shape: [2, 4]}, src: null, value: 128, rule: value_range}
  unknown_reduction: {<<: *negative, reduce: 100, rule: reduce_range}
---
op: scatter
group: mul
nightly: [empty, data, triple, balanced, around]
base: {dtype: float16, shape: [6, 9], dim: -1, count: 5, index: distinct, reduce: mul}
vary: {dtype: [float32, int8, bool, complex64], in_place: [true]}
---
op: scatter
group: value
nightly: [argument, empty, pair, mode, cross, triple, balanced, around]
base: {dtype: float16, shape: [6, 9], dim: -1, count: 3, value: 2.3, index_dtype: int32}
vary: {dtype: [int32, bool, complex64], value: [-7], reduce: [add], in_place: [true]}
---
op: scatter
group: mul_duplicates
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [data, random]
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 9, reduce: mul}
vary: {dtype: [float16, bfloat16, int32, complex64], index: [few], room: [in_both]}
---
# There is code for each rank and dim, and axes merge only where the three shapes agree.
op: scatter
group: unmerged_axes
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 2, 4, 2, 3, 2, 3, 4], dim: 3, count: 5, room: in_both}
vary:
  dtype: [float16, bfloat16]
  rank: [4, 5, 6, 7]
  dim: [0, 1, 2, 4, 5, 6, 7]
  index_dtype: [int32]
  room: [in_self, in_src]
---
# The deterministic kernel shares out the outer axes, and sorts in several rounds along both ways.
op: scatter
group: sorted_by_outer
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [171, 9, 29], dim: 1, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# The deterministic kernel shares out the inner axes, and sorts in several rounds along both ways.
op: scatter
group: sorted_by_inner
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [11, 9, 451], dim: 1, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# The deterministic kernel has more lines on a core than it sorts at once, on the last axis.
op: scatter
group: sorted_lines
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [4999, 9], dim: 1, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# On the first axis, a core has more columns than it sorts at once.
op: scatter
group: sorted_columns
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9, 4999], dim: 0, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# An index that is expanded over rows goes to the kernel of index_copy, which shares out the indices.
op: scatter
group: expanded_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [211, 21], dim: 0, count: 601}
views: {index: [broadcast_last]}
vary: {dtype: [int8, bfloat16, float32, int32], index_dtype: [int32], in_place: [true], shape: {tall: [1301, 7]}}
---
# The same with rows from 256 bytes, which are moved as vectors.
op: scatter
group: expanded_vectors
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [41, 201], dim: 0, count: 151}
views: {index: [broadcast_last]}
vary: {dtype: [bfloat16, int32], index_dtype: [int32], in_place: [true]}
---
# With an expanded index and long rows, the cores share out the columns.
op: scatter
group: expanded_columns
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [7, 2501], dim: 0, count: 9}
views: {index: [broadcast_last]}
vary: {dtype: [float16, int32], index_dtype: [int32], in_place: [true], shape: {long: [3, 9001]}}
---
# An index that is expanded over the last of three axes becomes a sorted list of rows.
op: scatter
group: expanded_batches
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 23, 45], dim: 1, count: 41}
views: {index: [broadcast_last]}
vary: {dtype: [float16, bfloat16, int32, int8, uint8], dim: [0], index_dtype: [int32], room: [in_self]}
---
# Neither a line of self nor its indices fit half the buffer.
op: scatter
group: both_cut
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 40001], dim: -1, count: 20011}
vary: {dtype: [float16, bfloat16, int32, uint8], index_dtype: [int32], room: [in_both]}
