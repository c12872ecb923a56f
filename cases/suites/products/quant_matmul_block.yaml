# `shape` is the batch, M and K; `columns` is N.
op: quant_matmul_block
socs: [ascend950]
base: {dtype: float8_e4m3fn, shape: [3, 140], columns: 131}
vary:
  dtype: all
  rank: [1, 3, 7]
  x1_scale: [block]
  x1_storage: [flagged, view]
  x2_storage: [flagged, view]
  x2_format: [FRACTAL_NZ]
  x2_dtype: [float8_e5m2]
  out_dtype: [bfloat16, float32]
  groups: [inferred]
  bias: [vector]
  shape: {no_rows: [0, 140], no_terms: [3, 0]}
cases:
  worked_example:
    x1: {dtype: float8_e4m3fn, shape: [2, 130], range: [1, 1]}
    x2: {dtype: float8_e4m3fn, shape: [130, 1], range: [2, 2]}
    x1_scale: {dtype: float32, values: [[1, 10], [0.5, 100]]}
    x2_scale: {dtype: float32, values: [[0.25], [3]]}
    group_size: 0x100800080
---
op: quant_matmul_block
group: square_blocks
socs: [ascend950]
nightly: [edge, edges, pair, triple, around, random]
base: {dtype: hifloat8, shape: [2, 130, 129], columns: 5, x1_scale: block, out_dtype: float32}
vary:
  batches: [by_matrix, matrix_by]
  x1_storage: [flagged]
  x2_storage: [flagged]
---
op: quant_matmul_block
group: int8
nightly: [argument, limit, view, pair, around, random]
base: {dtype: int8, shape: [3, 512], columns: 256, x2_storage: flagged, bias: vector}
vary:
  x2_storage: [view, plain]
  bias: [none]
  groups: [inferred]
cases:
  null_scale:
    <<: &negative
      x1: {dtype: int8, shape: [2, 512]}
      x2: {dtype: int8, shape: [256, 512]}
      x1_scale: {dtype: float32, shape: [2, 4]}
      x2_scale: {dtype: float32, shape: [2, 4]}
      bias: {dtype: float32, shape: [256]}
      out: {dtype: bfloat16}
      transpose_x2: true
      group_size: 0x100800080
      expect: reject
    x2_scale: null
    rule: not_null
  with_x1_offset: {<<: *negative, x1_offset: {dtype: float32, shape: [2]}, rule: reserved}
  x2_of_another_dtype: {<<: *negative, x2: {dtype: uint8, shape: [256, 512]}, rule: dtype_combination}
  x1_as_a_vector: {<<: *negative, x1: {dtype: int8, shape: [512]}, rule: rank}
  inner_lengths_differ: {<<: *negative, x2: {dtype: int8, shape: [256, 640]}, rule: inner_lengths}
  batches_differ:
    <<: *negative
    x1: {dtype: int8, shape: [2, 2, 512]}
    x2: {dtype: int8, shape: [3, 256, 512]}
    rule: batches_broadcast
  no_terms: {<<: *negative, x1: {dtype: int8, shape: [2, 0]}, x2: {dtype: int8, shape: [256, 0]}, rule: not_empty}
  batch_too_long: {<<: *negative, x1: {dtype: int8, shape: [2147483648, 2, 512]}, rule: lengths_fit}
  scale_not_transposed: {<<: *negative, x2_scale: {dtype: float32, shape: [4, 2]}, rule: scale_shapes}
  x1_in_nz: {<<: *negative, x1: {dtype: int8, shape: [2, 512], format: FRACTAL_NZ}, rule: formats}
  nd_through_weight_nz: {<<: *negative, function: weight_nz, rule: function_takes_format}
  int8_in_nz: {<<: *negative, x2: {dtype: int8, shape: [256, 512], format: FRACTAL_NZ}, rule: nz_weight}
  out_of_another_shape: {<<: *negative, out: {dtype: bfloat16, shape: [2, 255]}, rule: out_shape}
  bias_as_a_row: {<<: *negative, bias: {dtype: float32, shape: [1, 256]}, rule: bias_shape}
---
op: quant_matmul_block
group: others
socs: [ascend910b, ascend910_93]
nightly: []
base: {dtype: int8, shape: [2, 512], columns: 256, x2_storage: flagged, bias: vector}
vary: {dtype: all}
---
# A linear layer as in DeepSeek-V3, with more tiles than cores.
op: quant_matmul_block
group: linear
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float8_e4m3fn, shape: [700, 896], columns: 1536, x2_storage: flagged, out_dtype: bfloat16}
vary: {x1_scale: [block], x2_storage: [plain, view], x2_format: [FRACTAL_NZ], groups: [inferred]}
---
# The gradient of a weight, where K runs over the tokens.
op: quant_matmul_block
group: weight_gradient
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float8_e5m2, shape: [300, 2100], columns: 260, x1_storage: flagged, out_dtype: float32}
vary: {x1_scale: [block], x2_dtype: [float8_e4m3fn]}
---
# A batch against one matrix, whose rows do or do not fill their blocks.
op: quant_matmul_block
group: folded_batch
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: hifloat8, shape: [3, 256, 260], columns: 140, batches: by_matrix, x1_scale: block}
vary: {x1_scale: [row], x2_format: [FRACTAL_NZ], shape: {ragged: [3, 200, 260]}}
