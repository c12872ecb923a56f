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
