# `shape` is that of self; source has `count` slices on `dim`.
op: index_add
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 6}
vary:
  dtype: all
  rank: [1, 2, 5, 8, 9]
  dim: [0, -1, 3, -4]
  index: [distinct, few, same, negative, beyond]
  index_dtype: [int32, int16]
  alpha: [3, -0.3]
  count: [1, 150]
  shape: {empty_inner: [3, 7, 0]}
cases:
  empty_source: {self: {dtype: float32, shape: [3, 2]}, index: {dtype: int64, shape: [0]}, source: {dtype: float32, shape: [0, 2]}, tier: nightly}
  worked_example:
    self: &self {dtype: int32, values: [[1, 2], [3, 4], [5, 6]]}
    index: &index {dtype: int64, values: [2, 0, 2]}
    source: &source {dtype: int32, values: [[10, 20], [30, 40], [50, 60]]}
    alpha: 2
  scalars: {self: {dtype: float16, values: 1}, index: {dtype: int32, values: 0}, source: {dtype: float16, values: 3}}
  null_alpha: {<<: &negative {self: *self, index: *index, source: *source, expect: reject}, alpha: null, rule: not_null}
  source_of_another_dtype: {<<: *negative, source: {dtype: int64, shape: [3, 2]}, rule: source_dtype}
  index_in_a_matrix: {<<: *negative, index: {dtype: int64, values: [[2, 0, 2]]}, rule: index_rank}
  slices_differ: {<<: *negative, source: {dtype: int32, shape: [3, 3]}, rule: source_shape}
  one_slice_more: {<<: *negative, source: {dtype: int32, shape: [4, 2]}, rule: index_length}
  alpha_too_large: {<<: *negative, alpha: 1e10, rule: alpha_fits}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# On Atlas A2 and A3, the first axis has a sorting kernel for 16-bit floats, and another for float32 with an alpha of 1.
op: index_add
group: first_axis
nightly: [view, edge, edges, triple, balanced, around]
base: {dtype: float16, shape: [9, 6], dim: 0, count: 14, index_dtype: int32}
vary: {dtype: [bfloat16, float32, int32], alpha: [2.7], index: [distinct]}
---
# Many indices without duplicates: long sums in 16 bits would hide a misread one.
op: index_add
group: long_axis
tier: nightly
nightly: []
base: {dtype: float16, shape: [70001, 3], dim: 0, count: 66001, index: distinct}
vary: {dtype: [bfloat16, float32], index: [random], index_dtype: [int32], alpha: [-0.3]}
---
# Short slices are summed in fixed point; with ten of them to an index, only those named are converted back.
op: index_add
group: quantised_sparse
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 2501, 7], dim: 1, count: 101}
vary: {dtype: [float16, bfloat16], index_dtype: [int32], alpha: [-3], index: [few]}
---
# Short slices are summed in fixed point, with more indices and slices on a core than its buffer holds.
op: index_add
group: quantised_rounds
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [1, 23003, 19], dim: 1, count: 30011}
vary: {dtype: [float16, bfloat16], index_dtype: [int32], alpha: [-3]}
---
# The deterministic kernel shares out the outer axes, and loads the indices in several rounds.
op: index_add
group: by_outer
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [67, 301, 2], dim: 1, count: 2203}
vary: {dtype: [float16, bfloat16], index_dtype: [int32], alpha: [-3]}
---
# The deterministic kernel shares out the inner axes, and loads the indices in several rounds.
op: index_add
group: by_inner
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 301, 71], dim: 1, count: 2203}
vary: {dtype: [float16, bfloat16], index_dtype: [int32], alpha: [-3]}
---
# With five indices to a slice, rows from 128 bytes are sorted and added as vectors.
op: index_add
group: dense_rows
tier: nightly
nightly: [around]
base: {dtype: int32, shape: [2, 13, 141], dim: 1, count: 171}
vary:
  dtype: [int8, int16, bool, float32, bfloat16]
  index_dtype: [int32]
  alpha: [-3]
  shape: {many_outer: [67, 5, 33]}
---
# With five indices to a slice, short rows are sorted as 8-bit or 16-bit keys and added by threads.
op: index_add
group: dense_elements
tier: nightly
nightly: [around]
base: {dtype: int32, shape: [2, 401, 3], dim: 1, count: 5003}
vary: {dtype: [int64, float32], index_dtype: [int32], alpha: [-3], shape: {byte_keys: [2, 254, 3]}}
---
# From 32767 slices, the keys of that sort have 32 bits.
op: index_add
group: dense_wide_keys
tier: nightly
nightly: [around]
base: {dtype: int32, shape: [33001], dim: 0, count: 250007}
vary: {dtype: [int64, float32], index_dtype: [int32]}
---
# On the first axis, a core has over 1536 sorted indices of 16-bit rows.
op: index_add
group: sorted_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [30011, 2], dim: 0, count: 130003}
vary: {dtype: [bfloat16], index_dtype: [int32], alpha: [-3]}
---
# The deterministic kernel chooses its way by whether the outer, inner and index lengths pass 32.
op: index_add
group: half_the_cores
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [32, 23, 32], dim: 1, count: 32}
vary:
  dtype: [float16, bfloat16]
  index_dtype: [int32]
  count: [33]
  shape: {short_rows: [32, 23, 3], few_outer: [3, 23, 32]}
