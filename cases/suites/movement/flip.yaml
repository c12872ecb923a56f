op: flip
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 5], dims: [1]}
vary:
  dtype: all
  rank: [1, 8, 9]
  dims: {first: [0], last: [-1], apart: [2, 0], all: [0, 1, 2], beyond: [3], twice: [1, -2]}
  shape: {empty: [3, 0, 5]}
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, dims: [1]}
  scalar: {self: {dtype: float16, values: -0.0}, dims: [-1]}
  null_dims: {<<: &negative {<<: *call, expect: reject}, dims: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# The last axis is reversed in the buffer.
op: flip
group: last_axis
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 7, 1031], dims: [-1]}
vary: {dtype: [int8, float32, int64], dims: {apart: [0, 2], all: [0, 1, 2], outer: [0, 1]}}
