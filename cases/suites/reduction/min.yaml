op: min
degenerate: [dtype-bool]
base: {dtype: float32, shape: [3, 37, 5]}
vary:
  dtype: all
  rank: 0..9
  place: [first, none]
  range: {both_signs: [-1, 1]}
  shape: {empty: [3, 0], long: [4099]}
cases:
  worked_example: &example {self: {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}}
  infinities: {self: {dtype: float16, values: [1, inf, -inf]}}
  zeros: {self: {dtype: float16, values: [0, -0.0, 0]}}
  not_a_number: {self: {dtype: float16, values: [1, nan, inf]}, socs: [ascend950]}
  out_of_rank_1: {<<: *example, out: {shape: [1]}}
  null_self:
    <<: &negative {<<: *example, expect: reject}
    self: null
    rule: not_null
  out_of_another_dtype: {<<: *negative, out: {dtype: complex64}, rule: out_dtype}
  out_of_two: {<<: *negative, out: {shape: [2]}, rule: out_shape}
---
# So many elements that cores share the work.
op: min
group: long
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [7, 20011]}
vary: {dtype: [float16, bfloat16, int8, int32, int64], place: [first, none]}
