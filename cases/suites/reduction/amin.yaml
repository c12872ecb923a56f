op: amin
base: {dtype: float32, shape: [3, 37, 5], dim: [1]}
vary:
  dtype: all
  rank: 1..9
  dim: {first: [0], last: [-1], outer_and_inner: [2, 0], all: [], beyond: [3], twice: [0, -3]}
  keepdim: [true]
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 37, 5]}
  place: [last]
  range: {both_signs: [-1, 1]}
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
---
# A tail past every tile.
op: amin
group: last_axis
nightly: [data, edge, random]
base: {dtype: float16, shape: [5, 4099], dim: [-1]}
vary: {dtype: [bfloat16, float32]}
---
# A long first axis and few columns, so that cores share each result.
op: amin
group: columns_few_outputs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5003, 19], dim: [0]}
vary: {dtype: [float16, bfloat16, int8, int32, int64], place: [first, last], keepdim: [true]}
---
# A few long rows, which cores share too.
op: amin
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 70001], dim: [1]}
vary: {dtype: [float16, bfloat16, int8, int32, int64], place: [first, last], keepdim: [true]}
---
# Two runs of reduced axes, on all cores.
op: amin
group: two_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 151, 37], dim: [0, 2]}
vary: {dtype: [float16, bfloat16, int8, int32, int64], place: [first, last], keepdim: [true]}
---
# Kept and reduced axes alternate.
op: amin
group: three_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 7, 3, 11, 5, 9], dim: [1, 3, 5]}
vary: {dtype: [float16, bfloat16, int8, int32, int64], place: [first, last], keepdim: [true]}
