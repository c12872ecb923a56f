op: le
base: {dtype: float32, shape: [3, 7, 37]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [column, row, self_column, alternating]
  other_dtype: [float16, int32, uint16, uint64, float8_e5m2]
  range: {random: [-2, 2]}
  out_dtype: [float16, int8, complex64, uint32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [[1], [2], [3]]}, other: {dtype: int32, values: [2, 3]}}
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    other: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
    socs: [ascend910b, ascend910_93, ascend950]
  rank_0:
    self: {dtype: float16, values: [0.1, 0.2, 0.05, 0.1, 0.0999, 0.1001]}
    other: {dtype: float32, values: [0.1], shape: []}
    socs: [ascend950]
  beyond_float64:
    self: {dtype: int64, values: [9007199254740993, 9007199254740992, 9007199254740991]}
    other: {dtype: int64, values: [9007199254740992]}
  null_out:
    <<: &negative {self: &matrix {dtype: float32, shape: [2, 3]}, other: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, other: {dtype: float32, shape: [2]}, rule: broadcast}
  in_place_grows: {<<: *negative, self: {dtype: float32, shape: [3]}, in_place: true, rule: in_place_shape}
---
op: le
group: in_place
nightly: [argument, around]
base: {dtype: float16, shape: [5, 9], in_place: true}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: le
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [bfloat16, float32, int8, int32, int64], broadcast: [scalar, row, column, self_scalar, self_row]}
