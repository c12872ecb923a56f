# `shape` is the batch, M and K; `columns` is N. With M or N below 16, add and mul run as a second kernel.
op: fused_matmul
base: {dtype: float16, shape: [17, 19], columns: 18, fused_op_type: add, bias: vector}
vary:
  dtype: all
  rank: [1, 3, 4]
  fused_op_type: {nothing: "", relu: relu, mul: mul, widening: 16cast32, gelu: gelu_erf, unknown: sub}
  bias: [none, row]
  bias_dtype: [float32, bfloat16]
  x1_storage: [transposed]
  x2_storage: [transposed]
  cube_math_type: [4, 5]
  shape: {few_rows: [3, 19], one_term: [17, 1], no_terms: [17, 0]}
cases:
  worked_example:
    <<: &example
      x1: {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
      x2: {dtype: float16, values: [[1, 0], [-1, 2], [0.5, 3]]}
    bias: {dtype: float16, values: [1, -1]}
    x3: {dtype: float16, values: [[2, 0.5], [-1, 4]]}
    fused_op_type: mul
  null_x2:
    <<: &negative {<<: *example, expect: reject}
    x2: null
    rule: not_null
  add_without_x3: {<<: *negative, fused_op_type: add, rule: pointers}
  relu_with_x3: {<<: *negative, fused_op_type: relu, x3: {dtype: float16, shape: [2, 2]}, rule: no_spare_x3}
  x2_of_another_dtype: {<<: *negative, x2: {dtype: bfloat16, shape: [3, 2]}, rule: x2_dtype}
  x3_of_another_dtype: {<<: *negative, fused_op_type: add, x3: {dtype: float32, shape: [2, 2]}, rule: x3_dtype}
  x3_as_a_row: {<<: *negative, fused_op_type: add, x3: {dtype: float16, shape: [1, 2]}, rule: x3_shape}
  inner_lengths_differ: {<<: *negative, x2: {dtype: float16, shape: [4, 2]}, rule: inner_lengths}
  float32_kept: {<<: *negative, x1: {dtype: float32, shape: [2, 3]}, x2: {dtype: float32, shape: [3, 2]}, rule: float32_in_hf32}
  empty_and_widened: {<<: *negative, x1: {dtype: float16, shape: [0, 3]}, fused_op_type: 16cast32, rule: not_empty}
  x2_in_nz: {<<: *negative, x2: {dtype: float16, shape: [3, 2], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: float32}, rule: y_dtype}
  y_of_another_rank: {<<: *negative, y: {shape: [1, 2, 2]}, rule: y_shape}
---
op: fused_matmul
group: activation
nightly: [empty, data, edge, pair, triple, around, random]
base: {dtype: float16, shape: [9, 40], columns: 11, fused_op_type: gelu_tanh}
vary:
  dtype: [bfloat16]
  fused_op_type: [gelu_erf, relu]
  x2_storage: [transposed]
---
op: fused_matmul
group: batched
nightly: [empty, view, pair, triple, around]
base: {dtype: bfloat16, shape: [3, 16, 19], columns: 17, fused_op_type: mul}
vary:
  dtype: [float32]
  fused_op_type: [add]
  x3_form: [matrix, batch_of_one]
  cube_math_type: [4]
  shape: {no_terms: [3, 16, 0]}
degenerate: [shape-no_terms]
---
# With few tiles, the cores share K before the second step.
op: fused_matmul
group: stream_k
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [48, 16384], columns: 160, fused_op_type: add}
vary: {dtype: [bfloat16, float32], fused_op_type: [relu, mul, 16cast32], bias: [vector], cube_math_type: [4]}
---
# More tiles than cores, each with a ragged edge for the vector cores.
op: fused_matmul
group: last_round
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1300, 136], columns: 1800, fused_op_type: gelu_erf}
vary: {fused_op_type: [gelu_tanh, add, mul], x1_storage: [transposed], x2_storage: [transposed]}
---
# Several small products at a time.
op: fused_matmul
group: many_batches
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [300, 24, 40], columns: 32, fused_op_type: add}
vary: {dtype: [bfloat16, float32], fused_op_type: [mul, relu], bias: [vector], x3_form: [matrix], x2_storage: [transposed]}
---
# Long and thin products, which are merged along the batch.
op: fused_matmul
group: merged_batches
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [280, 16, 256], columns: 16, fused_op_type: mul}
vary: {fused_op_type: [add, relu], x2_storage: [transposed]}
