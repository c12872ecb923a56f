op: gelu_backward
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [scalar, row, self_column, alternating]
  self_dtype: [float16, int32, float8_e5m2]
  self_range: {small: [-1e-3, 1e-3], tail: [-6, -3], large: [-100, 100]}
  approximate: [erf]
  v2: [true]
  out_dtype: [float16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {grad_output: {dtype: float32, values: [2, 2, -1, 3]}, self: {dtype: float32, values: [0, 1, -1, -3]}}
  special_values:
    grad_output: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    self: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
  worked_example_erf:
    grad_output: {dtype: float32, values: [2, 2, -1, 3]}
    self: {dtype: float32, values: [0, 1, -1, -3]}
    approximate: none
  special_values_erf:
    grad_output: {dtype: float32, values: [2]}
    self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 0.5, 3e38, -3e38]}
    approximate: none
  null_out:
    <<: &negative {grad_output: &matrix {dtype: float32, shape: [2, 3]}, self: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, self: {dtype: float32, shape: [2]}, rule: broadcast}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: gelu_backward
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [bfloat16, float32], broadcast: [scalar, row, column, self_scalar, self_row]}
---
op: gelu_backward
group: erf
nightly: [argument, data, edge, around]
base: {dtype: float32, shape: [9, 31], approximate: none}
vary: {dtype: [float16, bfloat16], broadcast: [row]}
