# `shape` is M and K; `columns` is N.
op: matmul_weight_nz
base: {dtype: float16, shape: [5, 19], columns: 21}
vary:
  dtype: all
  rank: [1, 3]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32, bfloat16, int32]
  cube_math_type: [4, 5]
  columns: [1, 2, 32]
  shape: {no_rows: [0, 19], one_row: [1, 19], long: [3, 2051]}
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
      mat2: {dtype: float16, values: [[1, 0], [-1, 2], [0.5, 3]]}
  null_mat2:
    <<: &negative {<<: *example, expect: reject}
    mat2: null
    rule: not_null
  mat2_in_nd: {<<: *negative, mat2: {dtype: float16, shape: [3, 2], format: ND}, rule: mat2_format}
  mat2_in_wider_blocks: {<<: *negative, mat2: {dtype: float16, shape: [3, 2], c0: 32}, rule: mat2_blocks}
  mat2_of_another_dtype: {<<: *negative, mat2: {dtype: bfloat16, shape: [3, 2]}, rule: mat2_dtype}
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [4, 2]}, rule: mat2_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# Few rows against a large weight, where the cores may share K.
op: matmul_weight_nz
group: decode
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [12, 8200], columns: 520}
vary: {dtype: [float16], mat2_storage: [transposed], out_dtype: [float32]}
---
# More tiles than cores, whose last ones are split again.
op: matmul_weight_nz
group: last_round
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1300, 200], columns: 1800}
vary: {dtype: [bfloat16], self_storage: [transposed], mat2_storage: [transposed]}
