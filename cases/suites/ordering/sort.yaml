# On ascend910, which rounds float32 to float16, `close` values are all the same.
op: sort
degenerate: [data-close, shape-axis_of_one]
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, 3, -4]
  descending: [true]
  stable: [true]
  data: [ties, close, nans, bits]
  values_dtype: [float16, float64, complex64]
  shape: {empty_axis: [3, 0, 5], axis_of_one: [3, 1, 5]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[1, 7, 3, 7, 5], [-4, -9, 0, -4, -4]]}
    stable: true
    descending: true
  zeros_tie: {self: {dtype: float16, values: [[0, -0.0, 1, 0, -0.0], [-0.0, 0, -1, -0.0, 0]]}, stable: true}
  down_to_the_pad: {self: {dtype: float16, values: [[-inf, 2, -inf, nan, 1], [-inf, inf, 0, 3, -inf]]}, descending: true}
  beyond_float64:
    self: {dtype: int64, values: [0x4000000000000001, 0x4000000000000000, 0x4000000000000003, 0x4000000000000002]}
  rank_0: {self: {dtype: float32, values: 5}, dim: 0}
  null_self:
    <<: &negative {self: *self, expect: reject}
    self: null
    rule: not_null
  indices_in_int32: {<<: *negative, indices_out: {dtype: int32}, rule: indices_out_dtype}
  values_too_short: {<<: *negative, values_out: {shape: [2, 4]}, rule: values_out_shape}
  indices_transposed: {<<: *negative, indices_out: {shape: [5, 2]}, rule: indices_out_shape}
  copy_to_another_dtype:
    <<: *negative
    self: {dtype: float32, shape: [3, 1]}
    values_out: {dtype: float16}
    rule: copy_keeps_dtype
---
# Ties across tiles, on an axis that float16 sorts by radix and float32 by merging.
op: sort
group: stable
degenerate: [dtype-float32]
nightly: [edge, edges, triple, balanced, around]
base: {dtype: float16, shape: [2, 2503], stable: true, data: close}
vary:
  dtype: [bfloat16, float32, int8, int64]
  dim: [0]
  descending: [true]
  data: [random, extremes, nans]
---
# Thousands of rows of up to 8 floats, but too few for two stages, are sorted by insertion.
op: sort
group: insertion
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3301, 4], stable: true}
vary:
  dtype: [bfloat16, float32]
  shape: [[3601, 7], [1501, 3]]
  descending: [true]
  stable: [false]
  data: [ties, close, nans]
---
# Integers take that path from a few rows a core on.
op: sort
group: insertion_integers
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [301, 7], stable: true}
vary:
  dtype: [int8, int16, int64, uint64]
  shape: [[131, 3]]
  descending: [true]
  stable: [false]
  data: [ties, close, extremes]
---
# Many rows of up to 512 integers are sorted together, and then by row.
op: sort
group: two_stages
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [1103, 101], stable: true}
vary:
  dtype: [uint8, int16, uint32, int64]
  shape: [[601, 301], [2203, 67], [12001, 45]]
  descending: [true]
  stable: [false]
  data: [ties, close, extremes]
---
# The same along an inner axis.
op: sort
group: two_stages_inner
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [5, 101, 223], dim: 1, stable: true}
vary:
  dtype: [uint8, int16, int64]
  shape: [[71, 75, 17], [1, 301, 601]]
  descending: [true]
  stable: [false]
  data: [ties, close, extremes]
---
# An inner axis of 1,025 to 2,048 is read in place, in fewer columns at a time.
op: sort
group: inner_long
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [3, 1531, 21], dim: 1, stable: true}
vary:
  dtype: [float16, bfloat16, int8, int64]
  shape: [[2, 2048, 9], [23, 1100, 11]]
  descending: [true]
  stable: [false]
  data: [ties, close, extremes]
---
# An inner axis of integers, with more tiles than cores.
op: sort
group: inner_radix_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [71, 523, 3], dim: 1, stable: true}
vary:
  dtype: [int8, uint16, int64]
  shape: [[37, 531, 9]]
  descending: [true]
  stable: [false]
  data: [ties, close, extremes]
---
# float32 rows of 2,049 to 4,096 are merged without a second buffer.
op: sort
group: merged_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [67, 2903], stable: true}
vary: {shape: [[3, 4096]], descending: [true], stable: [false], data: [ties, close, nans]}
---
# Rows that leave no room for a second buffer, several on each core.
op: sort
group: radix_one_buffer
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [66, 8501], stable: true}
vary:
  dtype: [bfloat16, int8, int32, int64]
  shape: [[66, 5003]]
  descending: [true]
  stable: [false]
  data: [ties, close, extremes]
---
# From 32 long float32 rows on, each core merges its own, four blocks at a time.
op: sort
group: merged_within_core
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [33, 17011], stable: true}
vary: {shape: [[67, 10007]], descending: [true], stable: [false], data: [ties, close, nans]}
---
# Rows cut across cores, and more of them than the cores take at once.
op: sort
group: radix_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [35, 15013], stable: true}
vary: {dtype: [bfloat16, int32, int64], descending: [true], stable: [false], data: [ties, close, extremes]}
---
# A row with more tiles than cores.
op: sort
group: radix_many_tiles
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 800011], stable: true}
vary: {dtype: [float32, int8, int64], descending: [true], stable: [false], data: [ties, close, extremes]}
