op: cumsum
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, -3, 3, -4]
  to: [float16, float64, complex64, bool, uint32]
  range: {positive: [0, 1]}
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 37, 5], one_term: [3, 1, 5]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}
    dim: 1
  scalar: {self: {dtype: float32, values: 2.5}, dim: 0}
  floats_cut_first: {self: {dtype: float32, values: [1.9, 1.9, -2.9]}, dim: 0, dtype: int32}
  null_self:
    <<: &negative {self: *self, dim: 1, expect: reject}
    self: null
    rule: not_null
  cast_in_reverse: {<<: *negative, reverse: true, dtype: float16, rule: v2_keeps_dtype}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# Long enough for a 16-bit accumulator to show. ascend950 splits so few rows across its cores.
op: cumsum
group: last_axis
nightly: [data, edge]
base: {dtype: float16, shape: [2, 4099]}
vary:
  dtype: [bfloat16, float32]
  range: {positive: [0, 1]}
---
# With more than 32 rows it does not, so a 16-bit result is rounded once.
op: cumsum
group: many_rows
nightly: []
base: {dtype: float16, shape: [33, 515]}
vary: {dtype: [bfloat16]}
---
op: cumsum
group: v2
nightly: [argument, empty, edge, random]
base: {dtype: float32, shape: [3, 9, 5], dim: 1, v2: true}
vary: {dtype: [float16, int32], exclusive: [true], reverse: [true]}
cases:
  worked_example: {self: {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}, dim: 1, exclusive: true, reverse: true}
---
# From 64 narrow rows on, several share a register.
op: cumsum
group: rows_side_by_side
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [131, 301, 1], dim: 1, v2: true}
vary:
  dtype: [bfloat16, float32]
  shape: [[67, 515, 3], [259, 263, 1]]
  reverse: [true]
  exclusive: [true]
  v2: [false]
---
# The same with rows longer than the buffer.
op: cumsum
group: rows_side_by_side_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [67, 2111, 1], dim: 1, v2: true}
vary:
  dtype: [bfloat16, float32]
  shape: [[65, 4099, 1], [71, 2111, 3]]
  reverse: [true]
  exclusive: [true]
  v2: [false]
---
# 33 to 63 long narrow rows are folded, one on each core, in several tiles.
op: cumsum
group: folded_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [41, 5003, 1], dim: 1, v2: true}
vary: {dtype: [bfloat16, float32], shape: [[35, 2503, 3]], reverse: [true], exclusive: [true], v2: [false]}
---
# More than 32 long rows of 17 to 63 columns, in several tiles.
op: cumsum
group: narrow_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [34, 1401, 17], dim: 1, v2: true}
vary: {dtype: [bfloat16], reverse: [true], exclusive: [true], v2: [false]}
---
# Fewer such rows are split across cores, and each part is still cut.
op: cumsum
group: narrow_across_cores_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [23, 2901, 17], dim: 1, v2: true}
vary: {dtype: [bfloat16], reverse: [true], exclusive: [true], v2: [false]}
---
# The same for folded rows.
op: cumsum
group: folded_across_cores_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 100003, 1], dim: 1, v2: true}
vary: {dtype: [bfloat16, float32], shape: [[23, 5003, 3]], reverse: [true], exclusive: [true], v2: [false]}
---
# 64 or more rows of 64 or more columns, loaded whole.
op: cumsum
group: wide_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [71, 13, 75], dim: 1, v2: true}
vary: {dtype: [bfloat16, float32], shape: [[131, 5, 129]], reverse: [true], exclusive: [true], v2: [false]}
---
# The same where only some of the columns fit the buffer.
op: cumsum
group: wide_rows_by_columns
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [64, 170, 259], dim: 1, v2: true}
vary: {dtype: [bfloat16], reverse: [true], exclusive: [true], v2: [false]}
---
# More than 32 wide rows whose axis exceeds the buffer.
op: cumsum
group: wide_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [35, 371, 67], dim: 1, v2: true}
vary: {dtype: [bfloat16], reverse: [true], exclusive: [true], v2: [false]}
---
# Fewer such rows share their columns among the cores.
op: cumsum
group: wide_cut_columns_shared
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 371, 651], dim: 1, v2: true}
vary: {dtype: [bfloat16], shape: [[17, 401, 67]], reverse: [true], exclusive: [true], v2: [false]}
---
# With few columns too, the axis is split across cores.
op: cumsum
group: wide_across_cores
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 1103, 75], dim: 1, v2: true}
vary: {dtype: [bfloat16, float32], shape: [[1, 1501, 197]], reverse: [true], exclusive: [true], v2: [false]}
---
# The same where each part exceeds the buffer.
op: cumsum
group: wide_across_cores_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [11, 801, 67], dim: 1, v2: true}
vary: {dtype: [bfloat16], shape: [[1, 11003, 67]], reverse: [true], exclusive: [true], v2: [false]}
---
# Narrow rows of integers, several to a register, whose axis exceeds the buffer.
op: cumsum
group: integers_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [67, 701, 3], dim: 1, v2: true}
vary: {dtype: [int8, uint8, int64], shape: [[67, 2048, 1]], reverse: [true], exclusive: [true], v2: [false]}
---
# Wide rows of integers whose axis exceeds the buffer.
op: cumsum
group: integers_wide_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [17, 467, 35], dim: 1, v2: true}
vary: {dtype: [int8, int64], shape: [[1, 263, 1103]], reverse: [true], exclusive: [true], v2: [false]}
---
# Few long rows of integers are split across cores.
op: cumsum
group: integers_across_cores
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [1, 1501, 45], dim: 1, v2: true}
vary:
  dtype: [int8, uint8, int64]
  shape: [[3, 9001, 3], [2, 701, 131]]
  reverse: [true]
  exclusive: [true]
  v2: [false]
---
# From 12,800 rows of 512 on, the last axis is summed by products of matrices.
op: cumsum
group: on_the_cube
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [12803, 521]}
vary: {dtype: [bfloat16, float32]}
---
# Rows that share a register, around the longest that the buffer takes whole.
op: cumsum
group: side_by_side_just_fits
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [128, 1291, 1], dim: 1, v2: true}
vary:
  dtype: [bfloat16]
  shape: [[192, 859, 1], [256, 641, 1], [67, 1291, 2]]
  reverse: [true]
  exclusive: [true]
  v2: [false]
---
# Few rows, around the longest axis that the buffer takes whole.
op: cumsum
group: axis_just_fits
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 327, 67], dim: 1, v2: true}
vary:
  dtype: [bfloat16, float32]
  shape: [[1, 985, 67], [1, 1311, 19], [1, 2621, 19]]
  reverse: [true]
  exclusive: [true]
  v2: [false]
