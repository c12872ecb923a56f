op: sum
degenerate: [shape-empty_axis, dtype-bool]
base: {dtype: float32, shape: [3, 37, 5], dim: [1]}
vary:
  dtype: all
  rank: 1..9
  dim: {first: [0], last: [-1], outer_and_inner: [2, 0], adjacent: [1, 2], all: [], beyond: [3], twice: [0, -3]}
  keepdim: [true]
  to: [float16, float64, complex64, uint32]
  range: {positive: [0, 1]}
  shape:
    empty_axis: [3, 0, 5]
    empty_outer: [0, 37, 5]
    one_term: [3, 1, 5]
cases:
  worked_example:
    self: &self {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}
    dim: [1]
  scalar: {self: {dtype: float32, values: 2.5}}
  null_self:
    <<: &negative {self: *self, dim: [1], expect: reject}
    self: null
    rule: not_null
  floats_cut_first: {self: {dtype: float32, values: [[1.9, 1.9], [-2.9, 0.5]]}, dim: [1], dtype: int32}
  count_of_a_mask: {self: {dtype: bool, shape: [3, 300]}, dim: [1], dtype: int64}
  logical_or: {self: {dtype: int32, values: [[0, 0], [1, -1], [0, 256]]}, dim: [1], dtype: bool}
  int8_widened: {self: {dtype: int8, shape: [3, 300]}, dim: [1], dtype: int64}
  one_element_of_another_rank: {self: *self, out: {shape: [1, 1]}}
  null_dim: {<<: *negative, dim: null, rule: not_null}
  empty_complex: {<<: *negative, self: {dtype: complex64, shape: [2, 0]}, rule: empty_not_complex}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_with_kept_axis: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: sum
group: last_axis
nightly: [data, edge, random]
base: {dtype: float16, shape: [3, 4099], dim: [-1]}
vary:
  dtype: [bfloat16, float32]
  range: {positive: [0, 1]}
---
op: sum
group: two_axes
tier: nightly
nightly: [limit, view, edges]
base: {dtype: float16, shape: [3, 4, 5], dim: [0, 2], keepdim: true}
vary: {dtype: [bfloat16, float32], range: {positive: [0, 1]}}
---
op: sum
group: mask
tier: nightly
nightly: [edge]
base: {dtype: bool, shape: [3, 9], dim: [-1], to: int64}
