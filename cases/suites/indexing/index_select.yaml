op: index_select
base: {dtype: float32, shape: [3, 7, 5], dim: 1, count: 4}
vary:
  dtype: all
  rank: [0, 1, 2, 5, 8, 9]
  dim: [0, -1, -3, 3, -4]
  count: [0, 1, 7, 20]
  index: [few, distinct, ascending, same, first, last, negative, beyond]
  index_dtype: [int32, int16]
  scalar_index: [true]
  shape: {empty_outer: [0, 7, 5], empty_inner: [3, 7, 0], empty_axis: [3, 0, 5]}
cases:
  worked_example:
    self: &self {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    index: &index {dtype: int64, values: [2, 0, 2]}
    dim: 1
  nothing_from_nothing: {self: {dtype: float16, shape: [2, 0]}, index: {dtype: int32, shape: [0]}, dim: 1}
  null_index: {<<: &negative {self: *self, index: *index, dim: 1, expect: reject}, index: null, rule: not_null}
  private_format: {<<: *negative, self: {dtype: int32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  index_in_a_matrix: {<<: *negative, index: {dtype: int64, values: [[2, 0, 2]]}, rule: index_rank}
  scalar_twice:
    <<: *negative
    self: {dtype: int32, values: 7}
    index: {dtype: int64, values: [0, 0]}
    dim: 0
    rule: one_index_for_scalar
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 2]}, rule: out_shape}
---
# Single elements move here, and not rows.
op: index_select
group: last_axis
tier: nightly
nightly: [edge]
base: {dtype: float16, shape: [6, 9], dim: -1, count: 5, index_dtype: int32}
vary: {dtype: [int8, float32, int64], index: [last, descending]}
---
# With two indices to an element, lines of the last axis are gathered in the buffer, many on a core.
op: index_select
group: resident_lines
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [331, 45], dim: -1, count: 203}
vary: {dtype: [int8, float32], index_dtype: [int32]}
---
# A gather in the buffer from a line that takes most of the buffer, with positions past 15 bits.
op: index_select
group: resident_long_line
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2, 45007], dim: -1, count: 140009}
vary: {dtype: [int8, float32], index_dtype: [int32], shape: {most_floats: [2, 55296], most_positions: [2, 65535]}}
---
# With two indices to a row of 33 to 2047 bytes, whole tables are held in the buffer.
op: index_select
group: resident_rows
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 23, 45], dim: 1, count: 203}
vary:
  dtype: [int8, bfloat16, float32, int64]
  index_dtype: [int32]
  shape: {padded: [5, 23, 64], one_table: [1, 61, 101]}
---
# The same with more tables on a core than the buffer holds.
op: index_select
group: resident_tables
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [131, 1201, 5], dim: 1, count: 2609}
vary: {index_dtype: [int32]}
---
# The same for a table that takes most of the buffer.
op: index_select
group: resident_large_table
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 701, 45], dim: 1, count: 2003}
vary: {index_dtype: [int32], shape: {full: [2, 974, 45]}}
---
# From 32 rows of some hundred bytes, they are copied as vectors; the limit depends on their alignment.
op: index_select
group: vector_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 71, 251], dim: 1, count: 37}
vary: {dtype: [int8, float32], index_dtype: [int32], shape: {one_table: [1, 71, 251]}}
---
# From 32 rows, they are copied as vectors; here each is beyond half the buffer.
op: index_select
group: cut_rows
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [1, 3, 20011], dim: 1, count: 37}
vary: {index_dtype: [int32], shape: {two_tables: [2, 3, 17003]}}
---
# A core copies more vector rows than it loads indices at once.
op: index_select
group: index_rounds
socs: [ascend950]
tier: huge
nightly: [around]
base: {dtype: int8, shape: [1, 301, 219], dim: 1, count: 80021}
vary: {shape: {two_tables: [2, 301, 219]}}
