op: scatter_add
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 6}
vary:
  dtype: all
  rank: [0, 1, 2, 5, 8, 9]
  dim: [0, -1, -3, 3, -4]
  count: [0, 1, 40]
  index: [few, distinct, ascending, same, last, mixed_signs, beyond]
  index_dtype: [int32, int16]
  room: [in_self, in_src, in_both]
  range: {positive: [0, 1]}
  shape: {empty_outer: [0, 7, 5]}
cases:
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
  # A sum kept in float16 would stall.
  long_sum:
    socs: [ascend910b, ascend910_93]
    self: {dtype: float16, values: [0, 1]}
    index: {dtype: int32, shape: [3000], range: [0, 0]}
    src: {dtype: float16, shape: [3000], range: [0.5, 1]}
    dim: 0
  null_index: {<<: &negative {self: *self, index: *index, src: *src, dim: 1, expect: reject}, index: null, rule: not_null}
  src_of_another_dtype: {<<: *negative, src: {dtype: float16, shape: [2, 3]}, rule: src_dtype}
  src_of_another_rank: {<<: *negative, src: {dtype: float32, shape: [2, 3, 1]}, rule: same_rank}
  self_too_short: {<<: *negative, self: {dtype: float32, shape: [1, 4]}, rule: index_fits_self}
  src_too_short: {<<: *negative, src: {dtype: float32, shape: [2, 2]}, rule: index_fits_src}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
op: scatter_add
group: last_axis
tier: nightly
nightly: [edge]
base: {dtype: float16, shape: [6, 9], dim: -1, count: 5, index_dtype: int32}
vary: {dtype: [bfloat16, float32, int8], index: [few, distinct], room: [in_both], range: {positive: [0, 1]}}
---
# There is code for each rank and dim, and axes merge only where the three shapes agree.
op: scatter_add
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
op: scatter_add
group: sorted_by_outer
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [171, 9, 29], dim: 1, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# The deterministic kernel shares out the inner axes, and sorts in several rounds along both ways.
op: scatter_add
group: sorted_by_inner
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [11, 9, 451], dim: 1, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# The deterministic kernel has more lines on a core than it sorts at once, on the last axis.
op: scatter_add
group: sorted_lines
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [4999, 9], dim: 1, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# On the first axis, a core has more columns than it sorts at once.
op: scatter_add
group: sorted_columns
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9, 4999], dim: 0, count: 37}
vary: {dtype: [float16, bfloat16], room: [in_both], index: [few]}
---
# Narrow integers and bool are added in a wider workspace, in several rounds on a core.
op: scatter_add
group: widened
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [701, 1003], dim: 1, count: 9}
vary: {dtype: [uint8, int16, bool], dim: [0], index_dtype: [int32]}
---
# An expanded index is sorted, and rows below 128 bytes are added by threads.
op: scatter_add
group: expanded_short
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [301, 11], dim: 0, count: 1501}
views: {index: [broadcast_last]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32], shape: {few_rows: [90, 5], many_rows: [9001, 3]}}
---
# An expanded index is sorted, and cores join the runs of whole rows that they share.
op: scatter_add
group: expanded_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [23, 131], dim: 0, count: 271}
views: {index: [broadcast_last]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32], shape: {aligned: [23, 128], many_rows: [301, 90]}}
---
# With an expanded index, rows beyond the buffer are cut, also when runs are joined.
op: scatter_add
group: expanded_long
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 30011], dim: 0, count: 5}
views: {index: [broadcast_last]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32]}
---
# With an expanded index, integers are sorted if each row has over ten indices.
op: scatter_add
group: expanded_integers
tier: nightly
nightly: [around]
base: {dtype: int32, shape: [9, 150], dim: 0, count: 301}
views: {index: [broadcast_last]}
vary: {dtype: [int8], index_dtype: [int32], shape: {short: [9, 13]}}
---
# With fewer expanded indices, uint8 and short rows of int8 are added in a wider workspace.
op: scatter_add
group: expanded_bytes
tier: nightly
nightly: [around]
base: {dtype: uint8, shape: [101, 150], dim: 0, count: 131}
views: {index: [broadcast_last]}
vary: {dtype: [int8], index_dtype: [int32], shape: {short: [301, 13]}}
---
# Up to 32 expanded indices and 512 updates are not sorted.
op: scatter_add
group: expanded_few
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [7, 19], dim: 0, count: 9}
views: {index: [broadcast_last]}
vary: {dtype: [float16, bfloat16], index_dtype: [int32], shape: {wide: [3, 41]}}
---
# An index that is expanded over the last of three axes becomes a sorted list of rows.
op: scatter_add
group: expanded_batches
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 23, 45], dim: 1, count: 41}
views: {index: [broadcast_last]}
vary: {dtype: [float16, bfloat16, int32, int8, uint8], dim: [0], index_dtype: [int32], room: [in_self]}
---
# Neither a line of self nor its indices fit half the buffer.
op: scatter_add
group: both_cut
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 40001], dim: -1, count: 20011}
vary: {dtype: [float16, bfloat16, int32, uint8], index_dtype: [int32], room: [in_both]}
