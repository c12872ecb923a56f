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
