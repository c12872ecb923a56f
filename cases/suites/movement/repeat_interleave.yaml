op: repeat_interleave
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 7, 5], dim: 1}
vary:
  dtype: all
  rank: [1, 2, 5, 8, 9]
  dim: [0, -1, -3, 3, -4]
  flat: [true]
  repeats:
    zero_first: zero_first
    zero_last: zero_last
    every_other_zero: every_other_zero
    zeros_all_but_one: zeros_all_but_one
    one_long: one_long
    single_in_list: [3]
    all_zero: [0, 0, 0]
    negative: [3, -1, 2]
  repeats_dtype: [int32, int16]
  shape: {empty_outer: [0, 7, 5], empty_axis: [3, 0, 5]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    repeats: &repeats {dtype: int64, values: [2, 0, 1]}
    dim: 1
    output_size: 3
  scalar: {self: {dtype: int32, values: 7}, int_repeats: 3}
  null_self: {<<: &negative {self: *self, repeats: *repeats, dim: 1, expect: reject}, self: null, rule: not_null}
  null_repeats: {<<: *negative, repeats: null, rule: repeats_not_null}
  both_ways: {<<: *negative, int_repeats: 2, rule: one_way}
  counts_in_a_matrix: {<<: *negative, repeats: {dtype: int64, values: [[2, 0, 1]]}, rule: repeats_rank}
  too_few_counts: {<<: *negative, repeats: {dtype: int64, values: [2, 1]}, rule: repeats_length}
  wrong_output_size: {<<: *negative, output_size: 6, rule: output_size_fits}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 4]}, rule: out_shape}
---
op: repeat_interleave
group: int
nightly: [limit, argument, empty, edge, edges, mode, cross, triple, balanced, around]
base: {dtype: float16, shape: [6, 9], dim: -1, repeats: 3}
vary: {dtype: [int8, float32], flat: [true], as_tensor: [true], repeats: [0, 1, -1]}
---
op: repeat_interleave
group: flat
tier: nightly
nightly: [argument, view, edge, mode, cross, triple, balanced, around]
base: {dtype: float16, shape: [3, 5], flat: true, repeats: every_other_zero, repeats_dtype: int32}
vary: {dtype: [bool, int64]}
---
op: repeat_interleave
group: flat_int
tier: nightly
nightly: [argument, empty, view]
base: {dtype: int32, shape: [3, 5], flat: true, repeats: 2}
vary: {repeats: [1], as_tensor: [true]}
---
# Here each count is a slot of its own, so one run grows long beside short and empty ones.
op: repeat_interleave
group: runs
tier: nightly
nightly: [limit, edge, triple, balanced, around]
base: {dtype: bfloat16, shape: [3, 3], dim: 0, repeats: [2, 0, 3]}
---
# With few outer slices, the cores share out over 64 counts that sum to over 1024.
op: repeat_interleave
group: shared_counts
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 901, 5], dim: 1}
vary:
  dtype: [int8, bfloat16, float32, int64]
  repeats_dtype: [int32]
  repeats: [zero_first, zero_last, every_other_zero, one_long]
---
# The cores share out both the counts and rows above 128 bytes.
op: repeat_interleave
group: shared_counts_rows
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1, 601, 151], dim: 1}
vary: {dtype: [int8, float32], repeats_dtype: [int32], repeats: [zero_first, zero_last, every_other_zero, one_long]}
---
# A core's part of a row is beyond the buffer.
op: repeat_interleave
group: cut_rows
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [33, 2, 6007], dim: 1}
vary: {repeats: [zero_first, 2]}
---
# One count for rows below 32 bytes is a gather, here in several rounds on a core.
op: repeat_interleave
group: one_count_gathered
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [9001, 3], dim: 0, repeats: 29}
vary: {dtype: [int64], repeats: [17, 40], as_tensor: [true]}
---
# One count for rows of 32 bytes or more, many of them on a core.
op: repeat_interleave
group: one_count_rows
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [701, 23], dim: 0, repeats: 5}
vary: {dtype: [int8, bfloat16, float32, int64], shape: {past_128_bytes: [401, 75]}, as_tensor: [true]}
---
# With one count, the copies of a row below 32 bytes are gathered in one register if they fit.
op: repeat_interleave
group: one_count_register
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [301, 7], dim: 0, repeats: 29}
vary: {dtype: [bool, float16, float32], repeats: [9, 18, 37], as_tensor: [true]}
