op: prod
degenerate: [shape-empty_axis]
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, 3]
  keepdim: [true]
  to: [float16, int32, complex64, uint32]
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 37, 5]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}
    dim: 1
  scalar: {self: {dtype: float32, values: 2.5}}
  null_self:
    <<: &negative {<<: *example, expect: reject}
    self: null
    rule: not_null
  out_of_another_dtype: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_with_kept_axis: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
  special_values:
    self: {dtype: float32, values: [[1, nan, 2], [inf, 1, -2], [-inf, -inf, -inf], [0, -0.0, 0], [3, 2, 1]]}
    dim: 1
  all_elements: {self: {dtype: float32, shape: [3, 7], range: [0.5, 1.5]}}
  int64_wraps: {self: {dtype: int64, shape: [3, 9]}, dim: 1}
  empty_complex: {<<: *negative, self: {dtype: complex64, shape: [2, 0]}, rule: empty_not_complex}
---
# A tail past every tile.
op: prod
group: last_axis
nightly: [data, edge, random]
base: {dtype: float16, shape: [5, 4099], dim: -1}
vary: {dtype: [bfloat16, float32]}
---
# A long first axis and few columns, so that cores share each result.
op: prod
group: columns_few_outputs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5003, 19], dim: 0}
vary: {dtype: [float16, bfloat16, int32, int64], place: [first, last], keepdim: [true]}
---
# A few long rows, which cores share too.
op: prod
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 70001], dim: 1}
vary: {dtype: [float16, bfloat16, int32, int64], place: [first, last], keepdim: [true]}
---
op: prod
group: whole
tier: nightly
nightly: [argument, empty, view, edge, random]
base: {dtype: float32, shape: [3, 7]}
vary: {dtype: [float16, bfloat16, int64]}
