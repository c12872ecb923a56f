op: addmv
nightly: [limit, argument, empty, view, data, edge, pair, scalar, special, dtypes, mode, triple, balanced, around, random]
base: {dtype: float16, shape: [7, 19], alpha: 0.5, beta: -1.5}
vary:
  dtype: all
  rank: [1, 3]
  addend: [one, scalar]
  alpha: [1, 0]
  beta: [1, 0]
  mat_storage: [transposed]
  vec_dtype: [float32, uint16]
  out_dtype: [float32]
  cube_math_type: [1, 4, 5]
  shape: {no_rows: [0, 19], no_terms: [5, 0], long: [3, 2051]}
degenerate: [alpha-0.0, beta-0.0, nan_in_ignored_self]
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, values: [10, 20]}
      mat: {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
      vec: {dtype: float16, values: [1, -1, 0.5]}
    alpha: 2
    beta: 0.5
  nan_in_ignored_self: {<<: *example, self: {dtype: float16, values: [nan, inf]}, beta: 0}
  float32_in_lower_precision:
    self: {dtype: float32, shape: [5]}
    mat: {dtype: float32, shape: [5, 19]}
    vec: {dtype: float32, shape: [19]}
    cube_math_type: 1
  null_alpha:
    <<: &negative {<<: *example, expect: reject}
    alpha: null
    rule: not_null
  mat_in_nz: {<<: *negative, mat: {dtype: float16, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  self_too_long: {<<: *negative, self: {dtype: float16, shape: [3]}, rule: self_broadcasts}
  vec_too_long: {<<: *negative, vec: {dtype: float16, shape: [4]}, rule: vec_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
