op: matrix_set_diag_v2
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 6], low: -1, high: 2}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  low: [-3, 1, 2, -4, 3]
  high: [-1, 5, 6]
  shape: {tall: [2, 7, 3], empty: [0, 4, 5]}
cases:
  worked_example: &call
    input: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    diagonal: {dtype: int32, values: [[7, 8], [9, 10], [11, 0]]}
    k: {dtype: int32, values: [-1, 1]}
  one_number: {<<: *call, diagonal: {dtype: int32, values: [7]}, k: {dtype: int32, values: 2}}
  null_k: {<<: &negative {<<: *call, expect: reject}, k: null, rule: not_null}
  diagonal_of_another_dtype: {<<: *negative, diagonal: {dtype: int64, shape: [3, 2]}, rule: diagonal_dtype}
  one_diagonal_less: {<<: *negative, diagonal: {dtype: int32, shape: [2, 2]}, rule: diagonal_shape}
  k_of_another_dtype: {<<: *negative, k: {dtype: int64, values: [-1, 1]}, rule: k_dtype}
  k_in_a_matrix: {<<: *negative, k: {dtype: int32, values: [[-1, 1]]}, rule: k_shape}
  output_of_another_dtype: {<<: *negative, output: {dtype: int64}, rule: output_dtype}
  output_of_another_shape: {<<: *negative, output: {shape: [3, 2]}, rule: output_shape}
---
# A matrix beyond the buffer is cut. The share of the band chooses the kernel.
op: matrix_set_diag_v2
group: large_matrices
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 201, 167], low: -3, high: 5}
vary: {dtype: [int8, float16, int64], low: [-150, 0, 5], high: [120]}
---
# Many small matrices share the buffer.
op: matrix_set_diag_v2
group: many_matrices
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1003, 9, 7], low: 0}
vary: {dtype: [int8, float32, int64], low: [-2], high: [1, 6]}
