op: tril
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 5, 7], diagonal: 1}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  diagonal: [0, -2, -4, 7]
  in_place: [true]
  shape: {tall: [7, 3], empty: [3, 0, 7]}
degenerate: [nothing_kept]
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}}
  nothing_kept: {<<: *call, diagonal: -0x100000000}
  null_self: {<<: &negative {<<: *call, expect: reject}, self: null, rule: not_null}
  formats_differ: {<<: *negative, out: {format: NCHW}, rule: same_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# A matrix is cut into tiles, which are copied, cleared or masked.
op: tril
group: large_matrices
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2, 401, 517], diagonal: 3}
vary: {dtype: [int8, float32, int64], diagonal: [-131], in_place: [true]}
---
# Many small matrices share the buffer.
op: tril
group: many_matrices
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2003, 5, 7], diagonal: -1}
vary: {dtype: [int8, float32, int64]}
