op: sigmoid_backward
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [scalar, row, self_column, alternating]
  output_dtype: [float16, int32, float8_e5m2]
  output_range: {low: [0, 1e-6], high: [0.99, 1]}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {grad_output: {dtype: float32, values: [2, 2, -1, 3]}, output: {dtype: float32, values: [0, 0.5, 0.25, 1]}}
  special_values:
    grad_output: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    output: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
  null_out:
    <<: &negative {grad_output: &matrix {dtype: float32, shape: [2, 3]}, output: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, output: {dtype: float32, shape: [2]}, rule: broadcast}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: sigmoid_backward
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [bfloat16, float32], broadcast: [scalar, row, column, self_scalar, self_row]}
