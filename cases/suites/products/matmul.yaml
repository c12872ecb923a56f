# `shape` is the batch, M and K; `columns` is N.
op: matmul
nightly: [limit, argument, empty, view, data, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float16, shape: [2, 3, 5, 19], columns: 7}
vary:
  dtype: all
  rank: [0, 1, 2, 3, 5, 6, 7, 8, 9]
  form: [by_matrix, by_vector, matrix_by, vector_by, dot, self_ones, mat2_ones, crossed, shorter]
  self_storage: [transposed]
  mat2_storage: [transposed]
  mat2_dtype: [float32, bfloat16, int8]
  out_dtype: [float32, bfloat16, int32]
  cube_math_type: [1, 2, 4, 5, -1]
  range: {positive: [0, 1]}
  shape:
    no_terms: [2, 3, 5, 0]
    empty_batch: [2, 0, 5, 19]
degenerate: [shape-no_terms]
cases:
  worked_example:
    self: &self {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
    mat2: &mat2 {dtype: float16, values: [[1, 0], [-1, 2], [0.5, 3]]}
  float32_in_lower_precision: &float32
    self: {dtype: float32, shape: [5, 19]}
    mat2: {dtype: float32, shape: [19, 7]}
    cube_math_type: 1
  float32_as_float16: {<<: *float32, cube_math_type: 2}
  float32_kept: {<<: *float32, cube_math_type: 0, socs: [ascend910b, ascend910_93, ascend950]}
  null_mat2:
    <<: &negative {self: *self, mat2: *mat2, expect: reject}
    mat2: null
    rule: not_null
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [4, 2]}, rule: inner_lengths}
  batches_differ:
    <<: *negative
    self: {dtype: float16, shape: [2, 2, 3]}
    mat2: {dtype: float16, shape: [3, 3, 2]}
    rule: batches_broadcast
  out_of_another_size: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# Two matrices. Where a length is 1, strides cannot tell a transposed operand from a plain one.
op: matmul
group: matrices
nightly: [empty, edge, edges, triple, balanced, around, random]
base: {dtype: float16, shape: [5, 19], columns: 7, mat2_storage: transposed}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [plain]
  form: [by_vector]
  columns: {one: 1, wide: 272}  # M under 64 with N over 256 once put 256 into an 8-bit stride
  shape:
    one_row: [1, 19]
    one_term: [5, 1]  # becomes an elementwise product
    long: [3, 2051]
cases:
  one_two_one:
    self: {dtype: float16, shape: [1, 2]}
    mat2: {dtype: float16, shape: [2, 1]}
  one_two_one_transposed:
    self: {dtype: float16, shape: [1, 2], strides: [1, 1]}
    mat2: {dtype: float16, shape: [2, 1], strides: [1, 2]}
  two_one_two_transposed:
    self: {dtype: float16, shape: [2, 1], strides: [1, 2]}
    mat2: {dtype: float16, shape: [1, 2], strides: [1, 1]}
  square_transposed:  # the shapes do not give an ignored transpose away
    self: {dtype: float16, shape: [16, 16], strides: [1, 16]}
    mat2: {dtype: float16, shape: [16, 16], strides: [1, 16]}
  sliced_rows:  # ascend950 reads this without a copy, if the rows kept divide 16
    self: {dtype: float16, shape: [3, 4, 19], strides: [133, 19, 1], offset: 38, storage_shape: [3, 7, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
---
# K is split between cores from 8192 bytes on ascend950, and within one from 27392 on ascend910b. Rows end at 65535.
op: matmul
group: long
tier: nightly
nightly: [pair]
base: {dtype: float16, shape: [3, 8200], columns: 5}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1, 4]
  range: {positive: [0, 1]}
  shape: {k15000: [3, 15000], k27391: [3, 27391], k27392: [3, 27392], k65535: [2, 65535], k65536: [2, 65536]}
---
# cube_math_type 4 adds float32 in groups from K = 2048 on. ascend950 uses vector cores for a row, a column or a
# transposed self.
op: matmul
group: grouped_sums
tier: nightly
nightly: [pair]
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [17, 2049], columns: 33, cube_math_type: 4, range: [0, 1]}
vary:
  self_storage: [transposed]
  mat2_storage: [transposed]
  columns: [1]
  range: {both_signs: [-1, 1]}
  shape: {k2047: [17, 2047], k2048: [17, 2048], k9001: [17, 9001], one_row: [1, 4099]}
---
op: matmul
group: dot
tier: nightly
nightly: [view, edge]
base: {dtype: float16, shape: [19], columns: 1, form: dot}
vary: {dtype: [bfloat16, float32], out_dtype: [float32], range: {positive: [0, 1]}}
