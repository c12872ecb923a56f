# `shape` is that of the first chunk; `others` has the length on `dim` of each further one.
op: split
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 5, 6], dim: 1, others: [7, 2]}
vary:
  dtype: all
  rank: [1, 2, 5, 8, 9]
  dim: [0, -1, -3, 3, -4]
  by: [sections]
  others: {none: [], equal: [5, 5], empty_between: [0, 4], empty_last: [4, 0], long: [1, 700]}
  shape: {empty_first: [3, 0, 6], empty_outer: [0, 5, 6]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3, 4, 5], [6, 7, 8, 9, 10]]}
    split_size: [1, 0, 4]
    dim: 1
  worked_example_sections: {self: *self, split_sections: 2, dim: 1}
  section_beyond_the_axis: {self: *self, split_sections: 9, dim: 1}
  empty_axis: {self: &empty {dtype: int32, shape: [2, 0]}, split_sections: 0, dim: 1}
  chunks_of_two_dtypes: {self: *self, split_size: [2, 3], dim: 1, out: [{dtype: float16}, {dtype: int64}]}
  null_out: {<<: &negative {self: *self, dim: 1, expect: reject}, split_sections: 2, out: null, rule: not_null}
  null_sizes: {<<: *negative, split_size: null, rule: sizes_not_null}
  both_ways: {<<: *negative, split_sections: 3, split_size: [3, 2], rule: one_way}
  sections_of_0: {<<: *negative, split_sections: 0, rule: sections_zero}
  sections_of_an_empty_axis: {<<: *negative, self: *empty, split_sections: 2, rule: sections_zero}
  sizes_short: {<<: *negative, split_size: [2, 2], rule: sizes_sum}
  negative_size: {<<: *negative, split_size: [6, -1], rule: sizes_usable}
  out_is_float8: {<<: *negative, split_size: [3, 2], out: [{}, {dtype: float8_e5m2}], rule: out_dtype}
  sections_of_two_dtypes: {<<: *negative, split_sections: 3, out: [{}, {dtype: int64}], rule: out_dtypes_agree}
  too_few_outs: {<<: *negative, split_sections: 2, out: [{}, {}], rule: out_count}
  too_many_outs: {<<: *negative, split_size: [3, 2], out: [{}, {}, {}], rule: out_count}
  last_out_too_long: {<<: *negative, split_sections: 3, out: [{}, {shape: [2, 3]}], rule: out_shape}
---
# Past 32 chunks, or 512 on ascend950, the APIs copy them one by one.
op: split
group: many
nightly: []
base: {dtype: float16, shape: [2, 3], dim: 1, others: [1, 2], count: 33}
vary: {count: [32, 65], by: [sections]}
---
op: split
group: counts
tier: nightly
nightly: []
base: {dtype: float32, shape: [2, 3], dim: 1, others: [1, 0, 2], count: 513}
vary: {count: [31, 32, 33, 64, 65, 129, 511, 512, 1025], dtype: [int8, bfloat16, int32, float64], dim: [0]}
---
op: split
group: counts_sections
tier: nightly
nightly: []
base: {dtype: float16, shape: [3, 16], dim: 0, by: sections, others: [2], count: 513}
vary: {count: [31, 32, 33, 64, 65, 511, 512, 514, 1025], dtype: [int8, bfloat16, int32, float64], dim: [1]}
---
op: split
group: past_32
tier: nightly
nightly: [view, edges, triple, balanced, around]
base: {dtype: float16, shape: [2, 3], dim: 1, others: [1], count: 34}
vary: {dtype: [int8, float32], by: [sections]}
---
op: split
group: sections
tier: nightly
nightly: [limit, argument, edge]
base: {dtype: float16, shape: [3, 5], dim: -1, by: sections, others: [5, 3]}
vary: {dtype: [int8, float32, int64]}
---
op: split
group: converted
tier: nightly
nightly: [pair]
base: {dtype: float32, shape: [3, 9], dim: -1, others: [4], out_dtype: float16, range: [0, 100]}
vary: {dtype: [float16, int32, uint8], out_dtype: [float32, int8, int64, complex64], by: [sections]}
---
# 33 to 128 unequal chunks of like sizes are copied by threads.
op: split
group: threads
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [41, 11], dim: 1, others: [13, 9], count: 61}
vary: {dtype: [int8, float32, int64], count: [33, 64, 101, 128]}
---
# With 17 to 32 such chunks, each is shared among cores.
op: split
group: threads_shared
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [71, 23], dim: 1, others: [21, 26], count: 21}
vary: {dtype: [int8, float32, int64], count: [17, 31, 32]}
---
# Equal chunks below 128 bytes in a row are gathered, in tiles of rows and of chunks.
op: split
group: equal_narrow
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [131, 7], dim: 1, others: [], count: 91}
vary: {dtype: [int8, float32, int64], by: [sections]}
---
# Two chunks of one element in a row are deinterleaved.
op: split
group: deinterleaved
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [30011, 1], dim: 1, others: [], count: 2}
vary: {dtype: [int8, float32, int64], by: [sections], shape: {one_tile: [101, 1]}}
---
# Equal chunks from 128 bytes in a row are copied in tiles of rows and of chunks.
op: split
group: equal_wide
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [37, 71], dim: 1, others: [], count: 23}
vary: {dtype: [float16, int64], by: [sections]}
---
# Equal chunks with rows beyond half the buffer.
op: split
group: equal_cut
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [2, 40009], dim: 1, others: [], count: 3}
vary: {dtype: [float32], by: [sections]}
---
# Unequal chunks with 48 KiB of each on a core are copied plainly.
op: split
group: plain_copies
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [5003, 101], dim: 1, others: [131]}
vary: {shape: {few_rows: [3, 170003]}}
---
# Narrow chunks are gathered and wide ones copied in one call, with cores along both axes.
op: split
group: mixed_widths
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 3], dim: 1, others: [501, 0, 17, 70]}
vary: {dtype: [int8, float32, int64], count: [13]}
---
# Over 32 chunks of over 65536 elements in all, in at most a block of rows, have a kernel of their own.
op: split
group: few_rows_many_chunks
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 601], dim: 1, others: [451, 700], count: 41}
vary: {dtype: [bfloat16, float32], by: [sections], count: [33]}
