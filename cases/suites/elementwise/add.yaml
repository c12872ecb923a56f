op: add
degenerate: [alpha-zero, alpha_nan]
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: 1..9
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  other_dtype: [float16, float64, int32, complex64, uint16]
  alpha: {zero: 0, whole: -3, inexact: 0.3, complex: 1+2j}
  out_dtype: [float16, float64, int32, float8_e5m2]
  shape: {scalar: [], empty: [3, 0, 5], long: [4099]}
cases:
  alpha_nan: {self: {dtype: float32, shape: [3]}, other: {dtype: float32, shape: [3]}, alpha: nan, tier: nightly}
  alpha_past_2_24: {self: {dtype: int32, values: [1, 2]}, other: {dtype: int32, values: [1, -1]}, alpha: 16777217, tier: nightly}
  worked_example:
    self: {dtype: float32, values: [[1, 2, 3], [4, 5, 6]]}
    other: {dtype: int32, values: [10, 20, 30]}
    alpha: 0.5
  special_values:
    self: {dtype: float32, values: [[nan], [inf], [-inf], [0], [-0.0], [1e-40], [3e38], [-2], [1]]}
    other: {dtype: float32, values: [nan, inf, -inf, 0, -0.0, 3e38, -3, 0.5]}
  two_halves_make_float32:
    self: {dtype: float16, shape: [70]}
    other: {dtype: bfloat16, shape: [70]}
    socs: [ascend910b, ascend910_93, ascend950]
  two_bytes_make_int16: {self: {dtype: int8, shape: [70]}, other: {dtype: uint8, shape: [70]}}
  rank_0_promotes: {self: {dtype: float16, shape: [70]}, other: {dtype: float32, shape: []}}
  all_of_int8: {self: &int8 {dtype: int8, shape: [70]}, other: *int8}
  all_of_int32: {self: &int32 {dtype: int32, shape: [70]}, other: *int32}
  all_of_int64: {self: &int64 {dtype: int64, shape: [70]}, other: *int64}
  null_other:
    <<: &negative {self: &matrix {dtype: float32, shape: [2, 3]}, other: *matrix, expect: reject}
    other: null
    rule: not_null
  no_broadcast: {<<: *negative, other: {dtype: float32, shape: [2]}, rule: broadcast}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
  in_place_grows: {<<: *negative, self: {dtype: float32, shape: [3]}, in_place: true, rule: in_place_shape}
  in_place_demotes: {<<: *negative, self: {dtype: int32, shape: [2, 3]}, in_place: true, rule: can_cast}
  null_alpha: {<<: *negative, alpha: null, rule: not_null}
  fraction_of_integers: {<<: *negative, self: *int32, other: *int32, alpha: 0.5, rule: alpha_kind}
---
op: add
group: in_place
nightly: [argument, view]
base: {dtype: float16, shape: [5, 9], in_place: true}
vary: {dtype: [int32], other_dtype: [float32], broadcast: [row]}
---
# A kernel that broadcasts is another than the one for equal shapes.
op: add
group: broadcast
tier: nightly
nightly: [empty, edge]
base: {dtype: float16, shape: [5, 9], broadcast: alternating}
vary: {dtype: [float32, int8], broadcast: [row, column, self_row]}
---
# With an alpha, the dtype decides between three kernels.
op: add
group: scaled
nightly: [data]
base: {dtype: float16, shape: [5, 9], alpha: 3}
vary: {dtype: [bfloat16, float32, int8, int32, int64, bool, complex64]}
---
# A 16-bit float meets float32 in the kernel, without a cast.
op: add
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
op: add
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
op: add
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
# The same with a 16-bit float and float32, at any rank.
op: add
group: mixed_views_in_place
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [13, 37, 75], other_dtype: float32}
views: {self: [permuted, narrowed, stepped, rotated], other: [permuted, narrowed, some_rows, broadcast]}
vary: {dtype: [bfloat16], broadcast: [row, column, alternating], shape: [[3, 5, 37], [3, 5, 7, 9, 37]]}
---
# The kernels for an alpha, on many cores and with broadcasting.
op: add
group: scaled_on_all_cores
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 37, 75], alpha: -3}
vary:
  dtype: [float16, bfloat16, int8, uint8, int16, int32, int64]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  shape: [[3, 5, 37], [3, 5, 7, 301], [2, 20011]]
  in_place: [true]
---
# With an alpha, a 16-bit float and float32 are cast first.
op: add
group: scaled_mixed
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 5, 37], other_dtype: float32, alpha: 0.3}
vary:
  dtype: [bfloat16]
  broadcast: [scalar, row, column, self_scalar, self_column, alternating]
  in_place: [true]
