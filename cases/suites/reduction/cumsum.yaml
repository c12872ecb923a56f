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
