# `shape` is the batch, M and K; `columns` is N.
op: fused_quant_matmul
base: {dtype: int8, shape: [5, 40], columns: 8, bias: vector}
vary:
  dtype: all
  rank: [1, 3, 7]
  fused_op_type: [gelu_tanh, relu]
  x1_storage: [view]
  x2_storage: [view]
  x2_format: [FRACTAL_NZ]
  x2_scale: [tensor]
  scale_dtype: [bfloat16]
  out_dtype: [bfloat16]
  bias: [none]
  bias_dtype: [float32, float16]
  shape: {no_rows: [0, 40], one_row: [1, 40], square: [8, 40]}
cases:
  worked_example:
    <<: &example
      x1: {dtype: int8, values: [[1, 2], [-3, 4]]}
      x2: {dtype: int8, values: [[5, -6], [7, 8]]}
      x1_scale: {dtype: float32, values: [1, 0.25]}
      x2_scale: {dtype: float32, values: [0.5, -0.125]}
    bias: {dtype: int32, values: [3, -2]}
  null_scale:
    <<: &negative {<<: *example, expect: reject}
    x1_scale: null
    rule: not_null
  with_groups: {<<: *negative, group_size: 32, rule: reserved}
  inner_lengths_differ: {<<: *negative, x2: {dtype: int8, shape: [3, 2]}, rule: inner_lengths}
  batches_differ:
    {<<: *negative, x1: {dtype: int8, shape: [2, 2, 2]}, x2: {dtype: int8, shape: [3, 2, 2]}, rule: batches_broadcast}
  batch_too_long: {<<: *negative, x1: {dtype: int8, shape: [2147483648, 2, 2]}, rule: lengths_fit}
  one_scale_for_all_rows: {<<: *negative, x1_scale: {dtype: float32, shape: [1]}, rule: scale_shapes}
  x1_in_nz: {<<: *negative, x1: {dtype: int8, shape: [2, 2], format: FRACTAL_NZ}, rule: formats}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
  bias_as_a_row: {<<: *negative, bias: {dtype: int32, shape: [1, 2]}, rule: bias_shape}
  int4_weights_in_a_batch:
    {<<: *negative, x1: {dtype: int4, shape: [2, 2]}, x2: {dtype: int4, shape: [3, 2, 2]}, rule: int4_layout}
  innermost_too_long:
    <<: *negative
    x1: {dtype: int4, shape: [2, 65536]}
    x2: {dtype: int4, shape: [65536, 2]}
    rule: innermost_length
  weight_nz_without_nz: {<<: *negative, function: weight_nz, rule: function_takes_format}
  nz_of_one_column:
    <<: *negative
    x2: {dtype: int8, shape: [2, 1], format: FRACTAL_NZ}
    x2_scale: {dtype: float32, shape: [1]}
    rule: nz_weight
---
# The first half of a feed-forward layer, with more tiles than cores.
op: fused_quant_matmul
group: layer
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [600, 520], columns: 1400, bias: vector, bias_dtype: float32, out_dtype: bfloat16}
vary: {dtype: [int4], fused_op_type: [gelu_tanh], x2_format: [FRACTAL_NZ], x2_storage: [view]}
---
# The kernel takes the matrices of a batch in turn.
op: fused_quant_matmul
group: batched
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [2, 3, 130, 72], columns: 264, fused_op_type: gelu_tanh}
vary: {batches: [by_matrix, matrix_by, crossed], x2_format: [FRACTAL_NZ]}
