op: nonzero
degenerate: [mask-empty, mask-full, mask-first]
base: {dtype: float32, shape: [3, 37, 5]}
vary:
  dtype: all
  rank: 1..9
  mask: [sparse, dense, empty, full, first, last]
  shape: {empty: [3, 0, 5], long: [2, 4099]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[0, 3, -0.0], [nan, 0, -0.5]]}
  scalar: {self: {dtype: float32, values: 0}}
  null_self:
    <<: &negative {self: *self, expect: reject}
    self: null
    rule: not_null
  length_beyond_int32: {<<: *negative, self: {dtype: float32, shape: [0, 2147483648]}, rule: lengths_fit}
  int32_indices: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_without_room: {<<: *negative, out: {shape: [2, 2]}, rule: out_shape}
  out_as_a_view: {<<: *negative, out: {strides: [1, 6]}, rule: out_contiguous}
---
op: nonzero
group: flat
nightly: [edge, large, random]
base: {dtype: bool, shape: [4099], mask: sparse}
degenerate: [mask-empty]
vary:
  dtype: [float16, int64]
  mask: [half, dense, empty, full, last]
