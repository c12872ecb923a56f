op: argmax
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, -3, 3, -4]
  keepdim: [true]
  out_dtype: [int32, int16]
  data: [ties, far_ties, close]
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 37, 5]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[1, 7, 7, 1], [-4, -9, 0, -9], [5, 5, 2, 8]]}
    dim: 1
  zeros_tie: {self: {dtype: float32, values: [[-0.0, 0, -1], [0, -0.0, -1], [1, -0.0, 0], [-1, -0.0, 0]]}, dim: 1}
  first_nan: {self: {dtype: float32, values: [[inf, nan, -inf, nan], [1, 2, 0, 1]]}, dim: 1}
  beyond_float64: {self: {dtype: int64, values: [0x4000000000000001, 0x4000000000000002, 0x4000000000000000]}, dim: 0}
  one_element_of_another_rank: {self: {dtype: float32, values: [3, 9, 4]}, dim: 0, out: {shape: [1, 1]}}
  null_self:
    <<: &negative {self: *self, dim: 1, expect: reject}
    self: null
    rule: not_null
  out_with_kept_axis: {<<: *negative, out: {shape: [3, 1]}, rule: out_shape}
---
# Equal winners in different tiles, at indices that float16 cannot hold.
op: argmax
group: last_axis
nightly: [edge, large, random]
base: {dtype: float16, shape: [3, 4099], data: far_ties}
vary:
  dtype: [float32, int32, int64]
  data: [random, ties, close]
---
# 55 or more rows, each longer than the buffer.
op: argmax
group: rows_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [57, 30011], dim: 1}
vary: {dtype: [float16, bfloat16, int32, int64], out_dtype: [int32], data: [ties, far_ties, close]}
---
# The first axis is reduced in several tiles.
op: argmax
group: first_axis_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 131, 17011], dim: 1}
vary: {dtype: [float16, bfloat16, int32, int64], out_dtype: [int32], data: [ties, far_ties, close]}
---
# Cores split the axes on both sides, and a slice fits the buffer.
op: argmax
group: both_outer_axes
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [71, 131, 37], dim: 1}
vary:
  dtype: [float16, bfloat16, int32, int64]
  shape: [[131, 141, 17], [23, 131, 75]]
  out_dtype: [int32]
  data: [ties, far_ties, close]
---
# The same where a slice exceeds the buffer.
op: argmax
group: both_outer_axes_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [17, 467, 139], dim: 1}
vary:
  dtype: [bfloat16, int32, int64]
  shape: [[3, 467, 751]]
  out_dtype: [int32]
  data: [ties, far_ties, close]
---
# Few outputs, of 128 bytes or more in a row: the axis is split across cores.
op: argmax
group: wide_across_cores
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 8209, 67], dim: 1}
vary:
  dtype: [float16, bfloat16, int32, int64]
  shape: [[2, 4111, 37]]
  out_dtype: [int32]
  data: [ties, far_ties, close]
