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
---
# Each rank has a kernel of its own once several cores are used.
op: nonzero
group: high_ranks
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 5, 2, 7, 3, 4, 3, 5]}
vary: {dtype: [bool, float16, int64], mask: [sparse, dense, last], rank: [4, 5, 6, 7]}
---
# One core takes up to 16384, 8192 or 4096 elements, by rank.
op: nonzero
group: one_core_full
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [89, 91]}
vary:
  dtype: [bool, float16, int64]
  mask: [sparse, dense, last]
  shape: {line: [16381], cube: [19, 20, 21], four_axes: [7, 8, 9, 8]}
---
# A core writes its positions in several rounds.
op: nonzero
group: output_rounds
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: bool, shape: [11, 13, 9, 17, 15], mask: dense}
vary: {dtype: [float16, float32], mask: [half, full]}
---
# From about 2^23 elements, the mask does not stay in the buffer; each rank has a kernel.
op: nonzero
group: big_mask
socs: [ascend950]
tier: huge
nightly: [around]
base: {dtype: bool, shape: [211, 203, 223], mask: sparse}
vary: {dtype: [float16], shape: {line: [9500017], matrix: [3001, 3203], six_axes: [13, 15, 14, 17, 15, 14]}}
