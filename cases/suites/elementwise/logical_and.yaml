op: logical_and
base: {dtype: bool, shape: [3, 7, 37]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [column, row, self_column, alternating]
  other_dtype: [float32, int64, uint16]
  out_dtype: [float16, int32, uint16, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [[0], [0.5]]}, other: {dtype: int32, values: [0, 256]}}
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    other: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
    socs: [ascend910b, ascend910_93, ascend950]
  null_out:
    <<: &negative {self: &matrix {dtype: bool, shape: [2, 3]}, other: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, other: {dtype: bool, shape: [2]}, rule: broadcast}
  in_place_grows: {<<: *negative, self: {dtype: bool, shape: [3]}, in_place: true, rule: in_place_shape}
---
op: logical_and
group: in_place
nightly: [argument, around]
base: {dtype: bool, shape: [5, 9], in_place: true}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: logical_and
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: bool, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [float16, float32, int8, int64], broadcast: [scalar, row, column, self_scalar, self_row]}
