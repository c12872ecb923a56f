op: mean_v2
degenerate: [shape-empty_axis]
base: {dtype: float32, shape: [3, 37, 5], dim: [1]}
vary:
  dtype: all
  rank: 1..9
  dim: {first: [0], last: [-1], outer_and_inner: [2, 0], all: [], beyond: [3], twice: [0, -3]}
  keepdim: [true]
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 37, 5]}
  noop_with_empty_axes: [true]
  range: {positive: [0, 1]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}
    dim: [1]
  scalar: {self: {dtype: float32, values: 2.5}}
  null_self:
    <<: &negative {<<: *example, expect: reject}
    self: null
    rule: not_null
  out_of_another_dtype: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_with_kept_axis: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
  special_values:
    self: {dtype: float32, values: [[1, nan, 2], [inf, 1, -2], [-inf, -inf, -inf], [0, -0.0, 0], [3, 2, 1]]}
    dim: [1]
  copy: {<<: *example, dim: [], noop_with_empty_axes: true}
  empty_complex: {<<: *negative, self: {dtype: complex64, shape: [2, 0]}, rule: empty_not_complex}
---
op: mean_v2
group: no_axes
tier: nightly
nightly: [view, edge, pair]
base: {dtype: float16, shape: [3, 37], dim: [], noop_with_empty_axes: true}
vary: {dtype: [float32, int32], noop_with_empty_axes: [false], keepdim: [true]}
