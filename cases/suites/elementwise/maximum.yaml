op: maximum
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: [1, 4, 8, 9]
  broadcast: [scalar, row, self_column, alternating]
  other_dtype: [float16, int32, float8_e5m2]
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {empty: [3, 0, 5], long: [4099]}
cases:
  worked_example: {self: {dtype: float32, values: [[1], [5]]}, other: {dtype: int32, values: [2, 7]}}
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    other: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
    socs: [ascend910b, ascend910_93, ascend950]
  narrow_out:
    self: {dtype: int32, values: [-200, 3]}
    other: {dtype: int32, values: [5, 5]}
    out: {dtype: int8}
    tier: nightly
  all_of_int64: {self: {dtype: int64, shape: [70]}, other: {dtype: int64, shape: [70]}}
  rank_0: {self: {dtype: float16, values: [0.05, 0.2]}, other: {dtype: float32, values: [0.1], shape: []}}
  null_out:
    <<: &negative {self: &matrix {dtype: float32, shape: [2, 3]}, other: *matrix, expect: reject}
    out: null
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  no_broadcast: {<<: *negative, other: {dtype: float32, shape: [2]}, rule: broadcast}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: maximum
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [bfloat16, float32, int8, int32, int64], broadcast: [scalar, row, column, self_scalar, self_row]}
