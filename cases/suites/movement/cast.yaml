op: cast
base: {dtype: float32, shape: [6, 38], to: float16}
vary:
  dtype: all
  to: all
  rank: [0, 1, 8, 9]
  data: [wide, bits, ties]
  shape: {empty: [0, 38], long: [2, 2051]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[-2.7, -0.5, 0.99], [127.9, nan, 3]]}
    dtype: int8
  # Through float32, the first lands on a tie, so it is undefined. The second is that tie.
  near_a_tie: {self: {dtype: float64, values: [1.000488281250001, 1.00048828125, 65520, 3e-8]}, dtype: float16}
  low_bits: {self: {dtype: int64, values: [300, -1, 65536, 0x100000005]}, dtype: uint8}
  to_int4: {self: &ints {dtype: int32, shape: [3, 10], range: [-8, 7]}, dtype: int4, socs: [ascend950]}
  null_self: {<<: &negative {self: *self, dtype: int8, expect: reject}, self: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
  formats_differ:
    <<: *negative
    self: {dtype: float32, shape: [1, 2, 3, 4], format: NCHW}
    out: {format: NHWC}
    rule: format
  float8_to_integer:
    <<: &on_950 {expect: reject, socs: [ascend950]}
    self: {dtype: float8_e5m2, shape: [4]}
    dtype: int32
    rule: pair
  int4_odd: {<<: *on_950, self: {<<: *ints, shape: [2, 5]}, dtype: int4, rule: int4_even}
  int4_from_a_view: {<<: *on_950, self: {<<: *ints, strides: [1, 3]}, dtype: int4, rule: int4_contiguous}
---
# Each pair of dtypes again, on the values at which its result changes.
op: cast
group: ties
tier: nightly
nightly: [pair]
base: {dtype: float32, shape: [1030], to: float16, data: ties}
vary: {dtype: all, to: all}
---
op: cast
group: bits
tier: nightly
nightly: [pair]
base: {dtype: float32, shape: [4100], to: float16, data: bits}
vary: {dtype: all, to: all}
---
op: cast
group: to_integer
tier: nightly
nightly: [data]
base: {dtype: float32, shape: [3, 38], to: int32}
vary: {dtype: [float16, bfloat16, float64]}
