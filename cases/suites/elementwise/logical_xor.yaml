op: logical_xor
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
  complex_of_8_axes: {<<: *negative, self: {dtype: complex64, shape: [1, 1, 1, 1, 1, 1, 2, 3]}, rule: complex_rank}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: logical_xor
group: broadcast
tier: nightly
nightly: [edge, around]
base: {dtype: bool, shape: [13, 37, 75], broadcast: alternating}
vary: {dtype: [float16, float32, int8, int64], broadcast: [scalar, row, column, self_scalar, self_row]}
