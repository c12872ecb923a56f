op: gather
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 4}
vary:
  dtype: all
  rank: [0, 1, 2, 5, 8, 9]
  dim: [0, -1, -3, 3, -4]
  count: [0, 1, 7, 20]
  index: [few, distinct, descending, first, last, negative, mixed_signs, beyond, below]
  index_dtype: [int32, int16]
  narrower: [true]
  shape: {empty_outer: [0, 7, 5], empty_axis: [3, 0, 5]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}
    index: &index {dtype: int64, values: [[2, 0], [1, 1]]}
    dim: 1
  # One index for each row, expanded over it, takes another kernel.
  expanded_index:
    self: {dtype: float16, shape: [9, 33]}
    index: {dtype: int64, shape: [12, 33], strides: [1, 0], storage_shape: [12]}
    dim: 0
  scalar_with_a_list: {self: {dtype: int32, values: 7}, index: {dtype: int32, values: [0, 0]}, dim: -1}
  empty_index_of_floats: {self: *self, index: {dtype: float32, shape: [5, 0]}, dim: 1}
  null_index: {<<: &negative {self: *self, index: *index, dim: 1, expect: reject}, index: null, rule: not_null}
  index_of_another_rank: {<<: *negative, index: {dtype: int64, values: [0, 1]}, rule: same_rank}
  index_too_long: {<<: *negative, index: {dtype: int64, shape: [4, 2]}, rule: index_fits}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# The last axis has kernels of its own.
op: gather
group: last_axis
tier: nightly
nightly: [edge]
base: {dtype: float16, shape: [6, 9], dim: -1, count: 5, index_dtype: int32}
vary: {dtype: [int8, float32, int64], index: [last, mixed_signs], narrower: [true]}
---
# The last three axes are gathered in the buffer, with several slices on a core.
op: gather
group: resident
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [13, 17, 9, 5, 3], dim: 2, count: 11}
vary: {dtype: [int8, bfloat16, float32, int64], index_dtype: [int32], narrower: [true], dim: [3]}
---
# The same with more lines on a core than the buffer holds.
op: gather
group: resident_rounds
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [401, 801], dim: -1, count: 1001}
vary: {narrower: [true]}
---
# The same for slices with positions past 15 bits.
op: gather
group: resident_long
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [2, 45007], dim: -1, count: 3001}
vary: {dtype: [float16], index_dtype: [int32], shape: {most_positions: [2, 65535]}}
---
# There is code for each rank and dim, and axes merge only where both shapes agree.
op: gather
group: unmerged_axes
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 3, 4, 2, 3, 3, 3, 4], dim: 3, count: 5, narrower: true}
vary: {dtype: [int8, bfloat16, float32, int64], index_dtype: [int32], rank: [4, 5, 6, 7], dim: [0, 1, 2, 4, 5, 6, 7]}
---
# Views are read in place, by code for each rank and dim.
op: gather
group: views_in_place
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 4, 5, 3, 4, 5], dim: 2, count: 7}
views: {self: [stepped, permuted, narrowed, broadcast], index: [stepped, reversed, some_rows, broadcast_middle]}
vary:
  dtype: [int8, bfloat16, float32, int64]
  index_dtype: [int32]
  narrower: [true]
  rank: [4, 5, 7, 8]
  dim: [0, 1, 3, 4, 5]
---
# An index above 128 KiB that is broadcast over the first of three axes is walked in another order.
op: gather
group: shared_index
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 151, 41], dim: 2, count: 211}
views: {index: [broadcast]}
vary: {dtype: [float16, int64], narrower: [true]}
---
# An index that is expanded over rows goes to the kernels of index_select.
op: gather
group: expanded_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [41, 45], dim: 0, count: 151}
views: {index: [broadcast_last]}
vary: {dtype: [int8, bfloat16, float32, int64], index_dtype: [int32], shape: {vectors: [41, 251], elements: [41, 2]}}
---
# An inner axis is gathered through a transposed workspace, if that is smaller than the tensors.
op: gather
group: transposed_inside
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 37, 45], dim: 1, count: 19}
vary: {dtype: [bfloat16, float32, int32], narrower: [true], shape: {few_outer: [2, 23, 7001]}}
---
# An inner axis beyond the buffer is gathered element by element.
op: gather
group: scalar_inside
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [60013, 37], dim: 0, count: 301}
vary: {dtype: [int32], index_dtype: [int32]}
---
# A last axis beyond half the buffer is loaded in up to five slices, and masked.
op: gather
group: sliced_lines
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 40009], dim: -1, count: 9001}
vary: {dtype: [float16, int32], index_dtype: [int32]}
---
# With over 256 elements to an index, lines are gathered element by element.
op: gather
group: sparse_lines
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [71, 2003], dim: -1, count: 3}
vary: {dtype: [float32, int32], index_dtype: [int32], count: [1]}
