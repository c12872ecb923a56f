# `shape` is that of x_grad; y_grad is longer by the counts.
op: repeat_interleave_grad
base: {dtype: float32, shape: [3, 7, 5], axis: 1}
vary:
  dtype: all
  rank: 1..9
  axis: [0, 2, -1, -3, 3, -4]
  repeats:
    zero_first: zero_first
    zero_middle: zero_middle
    zero_last: zero_last
    zeros_adjacent: zeros_adjacent
    zeros_all_but_one: zeros_all_but_one
    one_long: one_long
    single_scalar: 3
    single_in_list: [3]
    single_one: 1
    all_ones: [1, 1, 1, 1]
    long_run: [2, 3000, 1]
    negative: [3, -1, 2]
    all_zero: [0, 0, 0]
  repeats_dtype: [int64, int16, uint32, float32]
  range: {positive: [0, 1], small: [-1e-4, 1e-4]}
  shape:
    many_counts: [2, 700, 3]
    long_inner: [1, 3, 2051]
    empty_outer: [0, 7, 5]
    empty_inner: [3, 7, 0]
cases:
  worked_example:
    y_grad: &y_grad {dtype: float32, values: [[1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12]]}
    repeats: &repeats {dtype: int32, values: [2, 0, 3, 1]}
    axis: 1
  worked_example_single_count: {y_grad: *y_grad, repeats: {dtype: int32, values: [3]}, axis: 1}
  null_repeats:
    <<: &negative {y_grad: *y_grad, repeats: *repeats, axis: 1, expect: reject}
    repeats: null
    rule: not_null
  private_format: {<<: *negative, y_grad: {dtype: float32, shape: [2, 6], format: FRACTAL_NZ}, rule: format}
  axis_beyond_with_single_count: {<<: *negative, repeats: {dtype: int32, values: [3]}, axis: 2, rule: axis_range}
  no_counts: {<<: *negative, repeats: {dtype: int32, shape: [0]}, rule: repeats_not_empty}
  counts_in_a_matrix: {<<: *negative, repeats: {dtype: int32, values: [[2, 0], [3, 1]]}, rule: repeats_rank}
  counts_sum_short: {<<: *negative, repeats: {dtype: int32, values: [2, 0, 2, 1]}, rule: counts_sum}
  counts_sum_long: {<<: *negative, repeats: {dtype: int32, values: [2, 1, 3, 1]}, rule: counts_sum}
  single_count_with_remainder:
    <<: *negative
    y_grad: {dtype: float32, shape: [2, 7]}
    repeats: {dtype: int32, values: [2]}
    rule: single_count_divides
  single_count_without_data:
    <<: *negative
    y_grad: {dtype: float32, shape: [2, 0]}
    repeats: {dtype: int32, values: [3]}
    x_grad: {shape: [2, 1]}
    rule: single_count_has_data
  x_grad_of_another_dtype: {<<: *negative, x_grad: {dtype: float16}, rule: x_grad_dtype}
  x_grad_of_another_shape:
    <<: *negative
    repeats: {dtype: int32, values: [3]}
    x_grad: {shape: [2, 4]}
    rule: x_grad_shape
---
# ascend950 takes another kernel path when the axis is last. Both paths once left zero counts unwritten.
op: repeat_interleave_grad
group: last_axis
nightly: [empty, view, edge, edges, large, pair, random]
base: {dtype: float16, shape: [6, 9], axis: -1, repeats: zero_middle, repeats_dtype: int64}
vary:
  dtype: [bfloat16, float32]
  repeats:
    no_zero: no_zero
    zero_first: zero_first
    zero_last: zero_last
    zeros_adjacent: zeros_adjacent
    zeros_all_but_one: zeros_all_but_one
    one_long: one_long
    single: 4
    long_run: [0, 5000, 3]
  repeats_dtype: [int32]
  range: {positive: [0, 1]}
  shape:
    many_rows: [131, 9]
---
# Further bases for the nightly tier. With a single count, the kernel is a plain reduction.
op: repeat_interleave_grad
group: single
tier: nightly
nightly: [limit, argument, empty, view, data, edge, edges, triple, balanced, around, random]
base: {dtype: float16, shape: [3, 4, 5], axis: 1, repeats: 3}
vary: {dtype: [bfloat16, float32], axis: [0, -1], repeats_dtype: [int64], range: {positive: [0, 1]}}
---
op: repeat_interleave_grad
group: single_last_axis
tier: nightly
nightly: [empty, edge, edges]
base: {dtype: float16, shape: [5], repeats: 3}
vary: {dtype: [bfloat16, float32], repeats_dtype: [int64], range: {positive: [0, 1]}}
---
# Here each count is a slot of its own, so one run grows long beside short and empty ones.
op: repeat_interleave_grad
group: runs
tier: nightly
nightly: [limit, data, edge, edges, random]
base: {dtype: bfloat16, shape: [2, 3, 3], axis: 1, repeats: [2, 0, 3]}
vary: {dtype: [float16, float32], repeats_dtype: [int64], range: {positive: [0, 1]}}
---
op: repeat_interleave_grad
group: runs_last_axis
tier: nightly
nightly: [edge, edges, random]
base: {dtype: float16, shape: [3, 2], repeats: [1, 3]}
vary: {dtype: [bfloat16, float32], repeats_dtype: [int64], range: {positive: [0, 1]}}
---
# Only equal counts can be a broadcast view.
op: repeat_interleave_grad
group: equal_counts
tier: nightly
nightly: [view]
base: {dtype: float32, shape: [3, 4, 5], axis: 1, repeats: [2, 2, 2, 2]}
---
# With up to 32 outer slices that are beyond the buffer, the cores share out the columns.
op: repeat_interleave_grad
group: by_columns
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 301, 401], axis: 1}
vary:
  dtype: [float16, bfloat16]
  repeats_dtype: [int64]
  repeats: [zero_first, zero_middle, zero_last, zeros_adjacent, one_long]
---
# A run has more rows than the buffer holds, and rows have more than 128 columns.
op: repeat_interleave_grad
group: long_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 3, 151], axis: 1, repeats: [301, 0, 450]}
vary: {dtype: [float16, bfloat16], repeats_dtype: [int64]}
---
# The same on the last axis, for several lines on a core.
op: repeat_interleave_grad
group: long_runs_last_axis
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [331, 3], axis: 1, repeats: [5003, 0, 41]}
vary: {dtype: [bfloat16, float32], repeats_dtype: [int64]}
---
# A core's part of a row has more than 6144 elements.
op: repeat_interleave_grad
group: cut_rows
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [25, 2, 7001], axis: 1}
vary: {dtype: [float16, bfloat16], repeats: [zero_first, 2]}
