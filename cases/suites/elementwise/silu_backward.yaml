op: silu_backward
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [scalar, row, self_column, alternating]
  self_dtype: [float16, int32]
  self_range: {small: [-1e-3, 1e-3], tail: [-80, -10], beyond: [-120, 120]}
  out_dtype: [float16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {grad_output: {dtype: float32, values: [2, 2, -1, 3]}, self: {dtype: float32, values: [0, 1, -20, 20]}}
  special_values:
    grad_output: {dtype: float32, values: [1, 2, 3, 4, 5, 6, 7, 8]}
    self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}
  null_out:
    <<: &negative {grad_output: &matrix {dtype: float32, shape: [2, 3]}, self: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, self: {dtype: float32, shape: [2]}, rule: broadcast}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: silu_backward
group: broadcast
tier: nightly
socs: [ascend950]
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [bfloat16, float32], broadcast: [scalar, row, column, self_scalar, self_row]}
