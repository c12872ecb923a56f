# `shape` is the batch, M and K; `columns` is N.
op: addbmm
nightly: [limit, argument, empty, view, data, edge, pair, scalar, special, dtypes, mode, triple, balanced, around, random]
base: {dtype: float16, shape: [3, 5, 19], columns: 7, alpha: 0.5, beta: -1.5}
vary:
  dtype: all
  rank: [2, 4]
  broadcast: [batch1, batch2]
  addend: [bias, column, scalar]
  alpha: [1, 0]
  beta: [1, 0]
  in_place: [true]
  batch1_storage: [transposed, batch_inside]
  batch2_storage: [transposed]
  self_dtype: [float32]
  batch2_dtype: [float32, int8]
  out_dtype: [float32, int32]
  cube_math_type: [1, 4, 5]
  shape: {no_rows: [3, 0, 19], no_terms: [3, 5, 0], long: [2, 3, 2051]}
degenerate: [alpha-0, beta-0, nan_in_ignored_self]
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, values: [10, 20]}
      batch1: {dtype: float16, values: [[[1, 2]], [[3, 4]]]}
      batch2: {dtype: float16, values: [[[1, 0], [-1, 2]], [[0.5, 3], [1, 1]]]}
    alpha: 2
    beta: 0.5
  nan_in_ignored_self:
    self: {dtype: float16, values: [nan, inf]}
    batch1: {dtype: float16, shape: [1, 3, 4]}
    batch2: {dtype: float16, shape: [1, 4, 2]}
    beta: 0
  float32_in_lower_precision:
    self: {dtype: float32, shape: [5, 7]}
    batch1: {dtype: float32, shape: [2, 5, 19]}
    batch2: {dtype: float32, shape: [2, 19, 7]}
    cube_math_type: 1
  null_beta:
    <<: &negative {<<: *example, expect: reject}
    beta: null
    rule: not_null
  batch1_of_unsupported_dtype: {<<: *negative, batch1: {dtype: int8, shape: [2, 1, 2]}, rule: batch1_dtype}
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [1, 2], format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, batch2: {dtype: float16, shape: [2, 3, 2]}, rule: inner_lengths}
  batches_differ: {<<: *negative, batch2: {dtype: float16, shape: [3, 2, 2]}, rule: batches}
  self_too_long: {<<: *negative, self: {dtype: float16, shape: [3]}, rule: self_broadcasts}
  broadcast_in_place: {<<: *negative, in_place: true, rule: out_shape}
  in_place_to_another_dtype:
    {<<: *negative, self: {dtype: float16, shape: [1, 2]}, in_place: true, out: {dtype: float32}, rule: out_is_self}
---
# With one product and both scalars at 1, a row is added inside the product's kernel.
op: addbmm
group: bias
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1, 40, 70], columns: 50, addend: bias}
vary: {dtype: [bfloat16, float32], self_dtype: [float32], batch2_storage: [transposed]}
