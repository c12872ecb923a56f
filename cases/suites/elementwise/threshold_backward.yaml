op: threshold_backward
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [scalar, row, self_column, alternating]
  self_dtype: [float16]
  threshold: {inexact: 0.3, negative: -0.5, complex: 1+2j}
  out_dtype: [float16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {grad_output: {dtype: float32, values: [2, 2, -1, 3]}, self: {dtype: float32, values: [0, 1, -1, 0.5]}}
  special_values:
    grad_output: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    self: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
    socs: [ascend910b, ascend910_93, ascend950]
  int32_past_2_24:
    grad_output: {dtype: int32, values: [16777217]}
    self: {dtype: int32, values: [2]}
    threshold: 1
    tier: nightly
  tiny_threshold:
    grad_output: {dtype: float32, values: [1, 2]}
    self: {dtype: float32, values: [1e-9, 1]}
    threshold: 1e-8
    tier: nightly
  at_the_threshold:
    grad_output: {dtype: float32, values: [1, 2, 3]}
    self: {dtype: float32, values: [0.49999997, 0.5, 0.50000006]}
    threshold: 0.5
  null_out:
    <<: &negative {grad_output: &matrix {dtype: float32, shape: [2, 3]}, self: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, self: {dtype: float32, shape: [2]}, rule: broadcast}
  int64_with_a_threshold:
    <<: *negative
    grad_output: {dtype: int64, shape: [70]}
    self: {dtype: int64, shape: [70]}
    threshold: 1
    socs: [ascend950]
    rule: int64_threshold
---
# A kernel that broadcasts is another than the one for equal shapes.
op: threshold_backward
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [bfloat16, float32, int8, int32], broadcast: [scalar, row, column, self_scalar, self_row]}
---
# Any threshold but 0 has another kernel.
op: threshold_backward
group: not_relu
nightly: [data, around]
base: {dtype: float16, shape: [5, 9], threshold: 0.25}
vary: {dtype: [bfloat16, int8, int32]}
