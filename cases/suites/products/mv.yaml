op: mv
nightly: [limit, argument, empty, view, data, edge, pair, scalar, special, dtypes, mode, triple, balanced, around, random]
base: {dtype: float16, shape: [7, 19]}
vary:
  dtype: all
  rank: [1, 3]
  self_storage: [transposed]
  cube_math_type: [1, 4, 5]
  shape: {no_rows: [0, 19], no_terms: [5, 0], long: [3, 2051]}
degenerate: [shape-no_terms]
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
      vec: {dtype: float16, values: [1, -1, 0.5]}
  float32_in_lower_precision: {self: {dtype: float32, shape: [5, 19]}, vec: {dtype: float32, shape: [19]}, cube_math_type: 1}
  null_vec:
    <<: &negative {<<: *example, expect: reject}
    vec: null
    rule: not_null
  vec_of_another_dtype: {<<: *negative, vec: {dtype: int8, shape: [3]}, rule: vec_dtype}
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  vec_too_long: {<<: *negative, vec: {dtype: float16, shape: [4]}, rule: vec_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: float32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
