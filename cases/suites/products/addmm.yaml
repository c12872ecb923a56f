# `shape` is M and K; `columns` is N.
op: addmm
nightly: [limit, argument, empty, view, data, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float16, shape: [5, 19], columns: 7, alpha: 0.5, beta: -1.5}
vary:
  dtype: all
  rank: [1, 3, 9]
  addend: [transposed, bias, row, column, one]
  alpha: [1, 0, -3]
  beta: [1, 0, 0.3]
  in_place: [true]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  self_dtype: [float32, bfloat16]
  mat2_dtype: [float32, int8]
  out_dtype: [float32, bfloat16, int32]
  cube_math_type: [1, 2, 4, 5, -1]
  range: {positive: [0, 1]}
  shape:
    no_terms: [5, 0]
    no_rows: [0, 19]
    long: [3, 2051]
degenerate:
  [alpha-0, beta-0, nan_in_ignored_self, nan_in_ignored_self_in_place, nan_in_ignored_matrix, both_scalars_zero]
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, values: [[10, 20], [30, 40]]}
      mat1: {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
      mat2: {dtype: float16, values: [[1, 0], [-1, 2], [0.5, 3]]}
    alpha: 2
    beta: 0.5
  nan_in_ignored_self: {<<: *example, self: &wild {dtype: float16, values: [[nan, inf], [-inf, 1]]}, beta: 0}
  nan_in_ignored_self_in_place: {<<: *example, self: *wild, beta: 0, alpha: 2, in_place: true}
  nan_in_ignored_matrix: {<<: *example, mat1: {dtype: float16, values: [[nan, 2, 3], [4, inf, 6]]}, alpha: 0}
  both_scalars_zero: {<<: *example, alpha: 0, beta: 0}
  float32_in_lower_precision:
    self: {dtype: float32, shape: [5, 7]}
    mat1: {dtype: float32, shape: [5, 19]}
    mat2: {dtype: float32, shape: [19, 7]}
    cube_math_type: 1
  one_two_one_transposed:  # these strides fit a plain operand too
    self: {dtype: float16, shape: [1, 1]}
    mat1: {dtype: float16, shape: [1, 2], strides: [1, 1]}
    mat2: {dtype: float16, shape: [2, 1], strides: [1, 2]}
  null_alpha:
    <<: &negative {<<: *example, expect: reject}
    alpha: null
    rule: not_null
  mat1_of_unsupported_dtype: {<<: *negative, mat1: {dtype: int8, shape: [2, 3]}, rule: mat1_dtype}
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [2, 2], format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [4, 2]}, rule: inner_lengths}
  self_of_rank_0: {<<: *negative, self: {dtype: float16, shape: []}, rule: self_rank}
  self_of_rank_3: {<<: *negative, self: {dtype: float16, shape: [1, 2, 2]}, rule: self_rank}
  self_too_long: {<<: *negative, self: {dtype: float16, shape: [3]}, rule: self_broadcasts}
  broadcast_in_place: {<<: *negative, self: {dtype: float16, shape: [1, 2]}, in_place: true, rule: out_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
  in_place_to_another_dtype: {<<: *negative, in_place: true, out: {dtype: float32}, rule: out_is_self}
---
# With both scalars at 1, a row is added inside the product's kernel.
op: addmm
group: bias
nightly: [empty, view, edge, edges, pair, triple, balanced, around, random]
base: {dtype: float16, shape: [5, 19], columns: 7, addend: bias, mat2_storage: transposed}
vary:
  dtype: [bfloat16, float32]
  addend: [row, column]
  mat1_storage: [transposed]
  mat2_storage: [plain]
  self_dtype: [float32]
  out_dtype: [float32]
  columns: {wide: 272}
  shape: {one_term: [5, 1], square: [7, 7]}
---
# In place, a large float32 self is accumulated into by a kernel of its own.
op: addmm
group: accumulating
tier: nightly
nightly: []
base: {dtype: float16, shape: [513, 257], columns: 515, self_dtype: float32, in_place: true}
vary:
  dtype: [bfloat16, float32]
  addend: [transposed]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  shape: {too_few_rows: [511, 257], too_few_terms: [513, 256]}
---
op: addmm
group: long
tier: nightly
nightly: [pair]
base: {dtype: float16, shape: [3, 8200], columns: 5, addend: bias}
vary:
  dtype: [bfloat16, float32]
  addend: [matrix]
  alpha: [-0.5]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  cube_math_type: [1, 4]
  range: {positive: [0, 1]}
  shape: {k2049: [3, 2049], k27392: [3, 27392], k65536: [2, 65536]}
