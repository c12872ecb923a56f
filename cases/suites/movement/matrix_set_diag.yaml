op: matrix_set_diag
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 5]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  shape: {tall: [2, 7, 3], square: [4, 4], empty: [0, 4, 5]}
cases:
  worked_example: &call {x: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, diagonal: {dtype: int32, values: [7, 8]}}
  null_diagonal: {<<: &negative {<<: *call, expect: reject}, diagonal: null, rule: not_null}
  diagonal_of_another_dtype: {<<: *negative, diagonal: {dtype: int64, shape: [2]}, rule: diagonal_dtype}
  diagonal_too_long: {<<: *negative, diagonal: {dtype: int32, shape: [3]}, rule: diagonal_shape}
  y_of_another_dtype: {<<: *negative, y: {dtype: int64}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [3, 2]}, rule: y_shape}
---
# A matrix beyond the buffer, or beyond a 16-bit index, is cut.
op: matrix_set_diag
group: large_matrices
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 201, 167]}
vary: {dtype: [int8, float16, int64]}
---
# Many small matrices share the buffer.
op: matrix_set_diag
group: many_matrices
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2003, 5, 7]}
vary: {dtype: [int8, float32, int64]}
