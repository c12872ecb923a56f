op: pow
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: 1..9
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  exponent_dtype: [float16, float64, int32, complex64, uint16]
  range: {near_one: [0.99, 1.01], small: [1e-6, 1e-3]}
  exponent_range: {large: [-40, 40]}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {scalar: [], empty: [3, 0, 5], long: [4099]}
cases:
  worked_example:
    self: {dtype: float32, values: [[2], [-2], [0]]}
    exponent: {dtype: float32, values: [0, 3, -2, 0.5]}
  worked_example_integers:
    self: {dtype: int32, values: [[3], [1], [-1], [-2], [0]]}
    exponent: {dtype: int32, values: [0, 2, 19, -1, -2]}
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    exponent: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
  negative_bases:
    self: {dtype: float16, shape: [70], range: [-3, 3]}
    exponent: {dtype: int8, shape: [70], range: [-4, 5]}
  beyond_float64: {self: {dtype: int64, values: [3, -7, 2]}, exponent: {dtype: int64, values: [39, 21, 62]}}
  bool_base: {self: {dtype: bool, shape: [70]}, exponent: {dtype: int32, shape: [70], range: [0, 2]}}
  null_exponent:
    <<: &negative {self: &matrix {dtype: float32, shape: [2, 3]}, exponent: *matrix, expect: reject}
    exponent: null
    rule: not_null
  no_broadcast: {<<: *negative, exponent: {dtype: float32, shape: [2]}, rule: broadcast}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  in_place_grows: {<<: *negative, self: {dtype: float32, shape: [3]}, in_place: true, rule: in_place_shape}
  in_place_demotes: {<<: *negative, self: {dtype: int32, shape: [2, 3]}, in_place: true, rule: can_cast}
---
op: pow
group: in_place
nightly: [argument, view]
base: {dtype: float16, shape: [5, 9], in_place: true}
vary: {dtype: [int32], exponent_dtype: [float32], broadcast: [row]}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: pow
group: broadcast
tier: nightly
nightly: [empty, edge]
base: {dtype: float16, shape: [5, 9], broadcast: alternating}
vary: {dtype: [float32, int8], broadcast: [row, column, self_row]}
---
# An exponent of one element has a kernel for each dtype.
op: pow
group: one_exponent
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 37, 75], broadcast: scalar}
vary:
  dtype: [float16, bfloat16, int8, uint8, int16, int32]
  shape: [[3, 5, 37], [7, 20011]]
  in_place: [true]
