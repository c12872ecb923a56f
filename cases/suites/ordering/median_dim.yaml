op: median_dim
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, around, random]
base: {dtype: float16, shape: [3, 38, 5], dim: 1}
vary:
  dtype: all
  rank: [0, 1, 8, 9]
  dim: [0, -1, 3]
  keepdim: [true]
  shape: {empty_axis: [3, 0, 5], empty_outer: [0, 38, 5]}
  data: [ties, close, extremes]
cases:
  worked_example: &call {self: {dtype: float32, values: [[4, 1, 3, 2], [5, 8, 7, 6]]}}
  with_nan: {self: {dtype: float32, values: [[4, nan, 3, 2], [5, 8, 7, 6], [nan, nan, nan, nan]]}}
  null_indices: {<<: &negative {<<: *call, expect: reject}, indices_out: null, rule: not_null}
  one_bfloat16: {<<: *negative, self: {dtype: bfloat16, shape: [2, 1]}, socs: [ascend910b, ascend910_93, ascend950], rule: bfloat16_length}
  scalar_bfloat16: {<<: *negative, self: {dtype: bfloat16, shape: []}, socs: [ascend910b, ascend910_93], rule: bfloat16_rank}
  values_of_another_dtype: {<<: *negative, values_out: {dtype: float16}, rule: values_out_dtype}
  values_of_another_shape: {<<: *negative, values_out: {shape: [3]}, rule: values_out_shape}
  narrow_indices: {<<: *negative, indices_out: {dtype: int32}, rule: indices_out_dtype}
  indices_of_another_shape: {<<: *negative, indices_out: {shape: [3]}, rule: indices_out_shape}
---
# ascend950 takes an axis of up to 2048 elements where it lies, and moves a longer one to the end.
op: median_dim
group: long_axis
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 2047, 19], dim: 1}
vary: {dtype: [bfloat16, int8, int64], data: [ties], shape: [[3, 40009, 1], [1031, 701, 3]]}
