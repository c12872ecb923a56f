op: stack
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [4, 5], dim: 1}
vary:
  dtype: all
  rank: [1, 7, 9]
  dim: [0, 2, -1, -3, 3, -4]
  count: [1, 33]
  other_dtype: [float16, int64, uint32, hifloat8]
  out_dtype: [float16, int32, hifloat8]
  shape: {empty: [3, 0]}
cases:
  worked_example: &call
    tensors: [&first {dtype: int32, values: [1, 2, 3]}, {dtype: float32, values: [4.5, 5, 6]}]
    dim: 1
  scalars: {tensors: [{dtype: int8, values: 1}, {dtype: int8, values: 2}]}
  null_list: {<<: &negative {<<: *call, expect: reject}, tensors: null, rule: not_null}
  shapes_differ: {<<: *negative, tensors: [*first, {dtype: int32, shape: [2]}], rule: shapes_agree}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# The API stacks 32 tensors at a time, and joins the results.
op: stack
group: many_tensors
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 37], dim: 1, count: 67}
vary: {dtype: [int8, float32], dim: [0, 2]}
