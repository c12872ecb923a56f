op: one_hot
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: int64, shape: [3, 4], num_classes: 5}
vary:
  dtype: all
  rank: [1, 7, 8]
  num_classes: [1, 0, -1]
  axis: [0, 1, 2, 3, -2]
  value_dtype: [float16, int32, int64, int8, uint8, bfloat16]
cases:
  worked_example: &call
    self: {dtype: int32, values: [2, 0, -1, 3]}
    num_classes: 3
    on_value: {dtype: int32, values: 7}
    off_value: {dtype: int32, values: -1}
  null_value: {<<: &negative {<<: *call, expect: reject}, off_value: null, rule: not_null}
  values_of_two_dtypes: {<<: *negative, off_value: {dtype: int64, values: 0}, rule: off_value_dtype}
  no_on_value: {<<: *negative, on_value: {dtype: int32, shape: [0]}, rule: values_readable}
  two_on_values: {<<: *call, on_value: {dtype: int32, values: [1, 2]}}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 4]}, rule: out_shape}
---
op: one_hot
group: many_classes
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [7, 11], num_classes: 3001}
vary: {dtype: [int32], axis: [0, 1], value_dtype: [float16, int64]}
