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
---
# A 16-bit float meets float32 in the kernel, without a cast.
op: div
group: half_with_float32
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [13, 37, 75], other_dtype: float32}
vary:
  dtype: [bfloat16]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[3, 5, 37], [3, 5, 7, 301], [2, 20011]]
  in_place: [true]
---
# The same the other way round.
op: div
group: float32_with_half
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 37, 75], other_dtype: float16}
vary:
  other_dtype: [bfloat16]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[3, 5, 37], [3, 5, 7, 301], [2, 20011]]
  in_place: [true]
---
# Views are read in place, here on many cores and with broadcasting.
op: div
group: views_in_place
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [13, 37, 75]}
views: {self: [permuted, narrowed, stepped, rotated], other: [permuted, narrowed, some_rows, broadcast]}
vary:
  dtype: [float16, bfloat16, int8, int32, int64, bool, complex64]
  broadcast: [row, column, self_column, alternating]
  shape: [[3, 5, 7, 301], [3, 5, 7, 9, 37]]
---
# The kernel of mode 1 for floats, also mixed, on many cores and with broadcasting.
op: div
group: trunc_floats
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 37, 75], mode: 1}
vary:
  dtype: [float16, bfloat16]
  other_dtype: [float16, bfloat16, float32, int32]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[3, 5, 37], [3, 5, 7, 301], [2, 20011]]
  in_place: [true]
---
# The same for integers.
op: div
group: trunc_integers
tier: nightly
nightly: [around]
base: {dtype: int32, shape: [13, 37, 75], mode: 1}
vary:
  dtype: [int8, uint8, int16, int64]
  other_dtype: [float32, int64]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[3, 5, 37], [3, 5, 7, 301], [2, 20011]]
  in_place: [true]
---
# The kernel of mode 2 for floats, also mixed, on many cores and with broadcasting.
op: div
group: floor_floats
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 37, 75], mode: 2}
vary:
  dtype: [float16, bfloat16]
  other_dtype: [float16, bfloat16, float32, int32]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[3, 5, 37], [3, 5, 7, 301], [2, 20011]]
  in_place: [true]
---
# The same for integers.
op: div
group: floor_integers
tier: nightly
nightly: [around]
base: {dtype: int32, shape: [13, 37, 75], mode: 2}
vary:
  dtype: [int8, uint8, int16, int64]
  other_dtype: [float32, int64]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[3, 5, 37], [3, 5, 7, 301], [2, 20011]]
  in_place: [true]
---
# Modes 1 and 2 with a 16-bit float and float32, which some kernels take without a cast.
op: div
group: mixed_with_a_mode
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 5, 37], other_dtype: float32, mode: 1}
vary:
  dtype: [bfloat16]
  mode: [2]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[13, 37, 75]]
  in_place: [true]
---
# A divisor of rank 0 takes other routes in modes 1 and 2.
op: div
group: by_one_element
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 37], broadcast: scalar, mode: 1}
vary:
  dtype: [float16, bfloat16, int32]
  other_dtype: [float16, bfloat16, float32, int32]
  mode: [2]
  shape: [[7, 2003]]
---
# The same for float32 by a 16-bit float.
op: div
group: float32_by_one_half
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 37], broadcast: scalar, other_dtype: float16, mode: 1}
vary: {other_dtype: [bfloat16], mode: [0, 2], shape: [[7, 2003]]}
