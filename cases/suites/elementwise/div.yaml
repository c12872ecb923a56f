op: div
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: 1..9
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  other_dtype: [float16, float64, int32, complex64, uint16]
  mode: [3, -1]
  div_mod: [true]
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {scalar: [], empty: [3, 0, 5], long: [4099]}
cases:
  int32_past_2_24: {self: {dtype: int32, values: &past [16777217, 2000000001]}, other: {dtype: int32, values: [1, 1]}, mode: 1, tier: nightly}
  int64_past_2_24: {self: {dtype: int64, values: *past}, other: {dtype: int64, values: [1, 1]}, mode: 1, tier: nightly}
  float64_past_2_24: {self: {dtype: float64, values: *past}, other: {dtype: float64, values: [1, 1]}, mode: 1, tier: nightly}
  worked_example: &example
    self: {dtype: int32, values: [7, -7, 7, -7, 6, 0]}
    other: {dtype: int32, values: [2, 2, -2, -2, -3, 5]}
  worked_example_trunc: {<<: *example, mode: 1}
  worked_example_floor: {<<: *example, mode: 2}
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    other: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
  exact_multiples:
    self: {dtype: float32, values: [41, 47, 55, 61, 82, -83, 94, -97]}
    other: {dtype: float32, values: [41, 47, 55, 61, 41, 83, 47, 97]}
    mode: 2
  all_of_int64: {self: {dtype: int64, shape: [70]}, other: {dtype: int64, shape: [70], range: [-999, 999]}, mode: 2}
  in_place_floor: {<<: *example, mode: 2, in_place: true}
  null_other:
    <<: &negative {self: &matrix {dtype: float32, shape: [2, 3]}, other: *matrix, expect: reject}
    other: null
    rule: not_null
  no_broadcast: {<<: *negative, other: {dtype: float32, shape: [2]}, rule: broadcast}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  in_place_grows: {<<: *negative, self: {dtype: float32, shape: [3]}, in_place: true, rule: in_place_shape}
  in_place_demotes: {<<: *negative, self: {dtype: int32, shape: [2, 3]}, in_place: true, rule: can_cast}
  private_format: {<<: *negative, other: {dtype: float32, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
---
op: div
group: in_place
nightly: [argument, view]
base: {dtype: float16, shape: [5, 9], in_place: true}
vary: {dtype: [float32], other_dtype: [float32], broadcast: [row]}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: div
group: broadcast
tier: nightly
nightly: [empty, edge]
base: {dtype: float16, shape: [5, 9], broadcast: alternating}
vary: {dtype: [float32, int8], broadcast: [row, column, self_row]}
---
op: div
group: trunc
nightly: [data]
base: {dtype: float32, shape: [5, 9], mode: 1}
vary: {dtype: [float16, int8, int32, complex64]}
---
op: div
group: floor
nightly: [data]
base: {dtype: float32, shape: [5, 9], mode: 2}
vary: {dtype: [bfloat16, float64, uint8, int64]}
