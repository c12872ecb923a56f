op: lerp
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [scalar, row, self_column, alternating]
  end_dtype: [float16]
  weight_broadcast: [scalar, column]
  weight_dtype: [float16]
  out_dtype: [float16]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example:
    self: {dtype: float32, values: [1, 2]}
    end: {dtype: float32, values: [[5], [10]]}
    weight: {dtype: float32, values: [0.25, 1]}
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    end: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
    weight: {dtype: float32, values: [[[0.25]], [[2]]]}
  null_out:
    <<: &negative {self: &matrix {dtype: float32, shape: [2, 3]}, end: *matrix, weight: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, weight: {dtype: float32, shape: [2]}, rule: broadcast}
  in_place_grows: {<<: *negative, self: {dtype: float32, shape: [3]}, in_place: true, rule: in_place_shape}
---
op: lerp
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: lerp
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [bfloat16, float32], broadcast: [scalar, row, column, self_scalar, self_row]}
