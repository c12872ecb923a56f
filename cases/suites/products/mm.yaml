# `shape` is M and K; `columns` is N. matmul has the bases for the kernel's paths.
op: mm
nightly: [limit, argument, empty, view, data, edge, pair, scalar, special, dtypes, mode, triple, balanced, around, random]
base: {dtype: float16, shape: [5, 19], columns: 7}
vary:
  dtype: all
  rank: [1, 3]
  self_storage: [transposed]
  mat2_storage: [transposed]
  mat2_dtype: [float32, int8]
  out_dtype: [float32, int32]
  cube_math_type: [1, 4, 5]
  shape: {no_rows: [0, 19], no_terms: [5, 0], long: [3, 2051]}
degenerate: [shape-no_terms]
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
      mat2: {dtype: float16, values: [[1, 0], [-1, 2], [0.5, 3]]}
  float32_in_lower_precision:
    {self: {dtype: float32, shape: [5, 19]}, mat2: {dtype: float32, shape: [19, 7]}, cube_math_type: 1}
  null_mat2:
    <<: &negative {<<: *example, expect: reject}
    mat2: null
    rule: not_null
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [4, 2]}, rule: inner_lengths}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 4]}, rule: out_shape}
