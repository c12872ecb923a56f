op: var_mean
degenerate: [shape-empty_axis]
base: {dtype: float32, shape: [3, 37, 5], dim: [1]}
vary:
  dtype: all
  rank: 1..9
  dim: {first: [0], last: [-1], outer_and_inner: [2, 0], all: [], beyond: [3], twice: [0, -3]}
  keepdim: [true]
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 37, 5]}
  correction: {none: 0, two: 2, one_left: 36}
  var_dtype: [float16]
  mean_dtype: [float16]
  range: {offset: [99, 101]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}
    dim: [1]
  scalar: {self: {dtype: float32, values: 2.5}, correction: 0}
  null_self:
    <<: &negative {<<: *example, expect: reject}
    self: null
    rule: not_null
  var_of_another_dtype: {<<: *negative, var: {dtype: int32}, rule: var_dtype}
  var_with_kept_axis: {<<: *negative, var: {shape: [2, 1]}, rule: var_shape}
  mean_of_another_dtype: {<<: *negative, mean: {dtype: int32}, rule: mean_dtype}
  mean_with_kept_axis: {<<: *negative, mean: {shape: [2, 1]}, rule: mean_shape}
  special_values:
    self: {dtype: float32, values: [[1, nan, 2], [inf, 1, -2], [-inf, -inf, -inf], [0, -0.0, 0], [3, 2, 1]]}
    dim: [1]
  null_dim: {<<: *example, dim: null}
---
# A tail past every tile.
op: var_mean
group: last_axis
nightly: [data, edge, random]
base: {dtype: float16, shape: [5, 4099], dim: [-1]}
vary: {dtype: [float32]}
---
# A long first axis and few columns, so that cores share each result.
op: var_mean
group: columns_few_outputs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5003, 19], dim: [0]}
vary: {dtype: [float16], range: {offset: [99, 101]}, keepdim: [true]}
---
# A few long rows, which cores share too.
op: var_mean
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 70001], dim: [1]}
vary: {dtype: [float16], range: {offset: [99, 101]}, keepdim: [true]}
---
# Two runs of reduced axes, on all cores.
op: var_mean
group: two_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 151, 37], dim: [0, 2]}
vary: {dtype: [float16], range: {offset: [99, 101]}, keepdim: [true]}
---
# Kept and reduced axes alternate.
op: var_mean
group: three_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 7, 3, 11, 5, 9], dim: [1, 3, 5]}
vary: {dtype: [float16], range: {offset: [99, 101]}, keepdim: [true]}
