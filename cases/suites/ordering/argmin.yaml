op: argmin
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
  one_element_of_another_rank: {self: {dtype: float32, values: [3, -9, 4]}, dim: 0, out: {shape: [1, 1]}}
  null_self:
    <<: &negative {self: *self, dim: 1, expect: reject}
    self: null
    rule: not_null
  private_format: {<<: *negative, self: {dtype: float32, shape: [2, 4], format: FRACTAL_NZ}, rule: format}
  out_with_kept_axis: {<<: *negative, out: {shape: [3, 1]}, rule: out_shape}
---
# Equal winners in different tiles, at indices that float16 cannot hold.
op: argmin
group: last_axis
nightly: [edge, large, random]
base: {dtype: float16, shape: [3, 4099], data: far_ties}
vary:
  dtype: [float32, int32, int64]
  data: [random, ties, close]
---
# The first axis is short, and the columns of a core exceed the buffer.
op: argmin
group: first_axis_by_columns
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 7, 250007], dim: 1}
vary: {dtype: [float16, bfloat16, int32, int64], out_dtype: [int32], data: [ties, far_ties, close]}
---
# 55 or more slices of a few columns, each longer than the buffer.
op: argmin
group: narrow_slices_cut
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [65, 9001, 3], dim: 1}
vary: {dtype: [float16, bfloat16, int32, int64], out_dtype: [int32], data: [ties, far_ties, close]}
