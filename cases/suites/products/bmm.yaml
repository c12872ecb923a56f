# `shape` is the batch, M and K; `columns` is N.
op: bmm
base: {dtype: float16, shape: [3, 5, 19], columns: 7}
vary:
  dtype: all
  rank: [1, 2, 4, 9]
  broadcast: [self, mat2]
  self_storage: [transposed, batch_inside, batch_inside_transposed]
  mat2_storage: [transposed, batch_inside, batch_inside_transposed]
  mat2_dtype: [float32, bfloat16, int8]
  out_dtype: [float32, bfloat16, int32]
  cube_math_type: [1, 2, 4, 5, -1]
  range: {positive: [0, 1]}
  columns: [1, 0]
  shape:
    no_terms: [3, 5, 0]
    one_term: [3, 5, 1]  # becomes an elementwise product
    one_row: [3, 1, 19]
    long: [2, 2, 2051]
    many: [131, 2, 3]
    empty_batch: [0, 5, 19]
degenerate: [shape-no_terms]
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, around, random]
cases:
  worked_example:
    self: &self {dtype: float16, values: [[[1, 2, 3]], [[4, 5, 6]]]}
    mat2: &mat2 {dtype: float16, values: [[[1, 0], [-1, 2], [0.5, 3]]]}
  float32_in_lower_precision:
    self: {dtype: float32, shape: [3, 5, 19]}
    mat2: {dtype: float32, shape: [3, 19, 7]}
    cube_math_type: 1
  one_two_one_transposed:  # these strides fit a plain operand too
    self: {dtype: float16, shape: [3, 1, 2], strides: [2, 1, 1]}
    mat2: {dtype: float16, shape: [3, 2, 1], strides: [2, 1, 2]}
  square_transposed:
    self: {dtype: float16, shape: [2, 16, 16], strides: [256, 1, 16]}
    mat2: {dtype: float16, shape: [2, 16, 16], strides: [256, 1, 16]}
  null_out:
    <<: &negative {self: *self, mat2: *mat2, expect: reject}
    out: null
    rule: not_null
  out_in_nz: {<<: *negative, out: {format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [2, 4, 2]}, rule: inner_lengths}
  batches_differ: {<<: *negative, mat2: {dtype: float16, shape: [3, 3, 2]}, rule: batches_broadcast}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 2, 1]}, rule: out_shape}
---
# With more matrices than cores, several are loaded at once, and a permuted mat2 is read without a copy.
op: bmm
group: many
tier: nightly
nightly: [edges, pair]
base: {dtype: float16, shape: [131, 3, 65], columns: 9, mat2_storage: batch_inside_transposed}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed, batch_inside]
  mat2_storage: [plain, transposed, batch_inside]
  cube_math_type: [3]
  shape: {one_term: [131, 3, 1], one_row: [128, 1, 64]}
---
# Shapes that have failed on a device.
op: bmm
group: known
tier: nightly
cases:
  long_permuted:
    self: {dtype: bfloat16, shape: [2, 3, 102658]}
    mat2: {dtype: bfloat16, shape: [2, 102658, 5], strides: [5, 10, 1]}
    socs: [ascend910b, ascend910_93, ascend950]
  buffer_budget:
    self: {dtype: float16, shape: [67, 216, 216]}
    mat2: {dtype: float16, shape: [67, 216, 128], strides: [27648, 1, 216]}
  buffer_budget_in_full:
    self: {dtype: float16, shape: [1596, 216, 216]}
    mat2: {dtype: float16, shape: [1596, 216, 128], strides: [27648, 1, 216]}
    tier: huge
