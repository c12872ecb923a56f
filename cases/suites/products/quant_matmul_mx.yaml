# `shape` is the batch, M and K; `columns` is N. K has three groups, so the last scale of each row is padding.
op: quant_matmul_mx
base: {dtype: float8_e4m3fn, shape: [4, 70], columns: 6, bias: vector}
vary:
  dtype: all
  rank: [1, 3, 7]
  x1_storage: [flagged, view]
  x2_storage: [flagged, view]
  x2_format: [FRACTAL_NZ]
  x2_dtype: [float8_e5m2, hifloat8]
  out_dtype: [bfloat16, float32]
  groups: [only_k, inferred]
  bias: [none]
  function: [weight_nz]
  shape: {no_rows: [0, 70], no_terms: [4, 0], one_group: [4, 30], whole_groups: [4, 128]}
cases:
  worked_example:
    <<: &example
      x1: {dtype: float8_e4m3fn, shape: [2, 66], range: [1, 1]}
      x2: {dtype: float8_e5m2, shape: [66, 2], range: [3, 3]}
      x1_scale: {dtype: float8_e8m0, values: [[[1, 2], [4, 64]], [[0.5, 0.5], [8, 64]]]}
      x2_scale: {dtype: float8_e8m0, values: [[[1, 1], [2, 0.25]], [[1, 64], [4, 64]]]}
      group_size: 0x100010020
  nan_as_a_scale:
    <<: *example
    x1_scale: {dtype: float8_e8m0, values: [[[1, nan], [4, 64]], [[0.5, 0.5], [8, 64]]]}
  null_scale:
    <<: &negative {<<: *example, expect: reject}
    x2_scale: null
    rule: not_null
  with_y_offset: {<<: *negative, y_offset: {dtype: float32, shape: [2]}, rule: reserved}
  inner_lengths_differ: {<<: *negative, x2: {dtype: float8_e5m2, shape: [67, 2]}, rule: inner_lengths}
  batches_differ:
    <<: *negative
    x1: {dtype: float8_e4m3fn, shape: [2, 2, 66]}
    x2: {dtype: float8_e4m3fn, shape: [3, 66, 2]}
    rule: batches_broadcast
  batch_too_long: {<<: *negative, x1: {dtype: float8_e4m3fn, shape: [2147483648, 2, 66]}, rule: lengths_fit}
  scales_not_in_pairs: {<<: *negative, x1_scale: {dtype: float8_e8m0, shape: [2, 2, 3]}, rule: scale_shapes}
  x1_in_nz: {<<: *negative, x1: {dtype: float8_e4m3fn, shape: [2, 66], format: FRACTAL_NZ}, rule: formats}
  e5m2_in_nz: {<<: *negative, x2: {dtype: float8_e5m2, shape: [66, 2], format: FRACTAL_NZ}, rule: nz_weight}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
  bias_as_a_row: {<<: *negative, bias: {dtype: float32, shape: [1, 2]}, rule: bias_shape}
---
op: quant_matmul_mx
group: float4
nightly: [limit, edge, pair, triple, around, random]
base: {dtype: float4_e2m1, shape: [2, 6, 98], columns: 10, x2_storage: flagged, out_dtype: float32}
vary:
  batches: [by_matrix, matrix_by]
  x1_storage: [flagged]
  x2_storage: [plain]
  x2_format: [FRACTAL_NZ]
  bias: [batched]
  shape: {odd_terms: [2, 6, 97], two_terms: [2, 6, 2]}
---
op: quant_matmul_mx
group: widened
nightly: [argument, limit, edge, pair, triple, around, random]
base: {dtype: float8_e4m3fn, x2_dtype: float4_e2m1, shape: [5, 72], columns: 7, x2_storage: flagged, bias: vector}
vary:
  x2_storage: [view, plain]
  out_dtype: [bfloat16]
  groups: [only_k]
  bias: [none]
  shape: {unaligned: [5, 70]}
---
# With few tiles, the cores share K and add their parts through the workspace.
op: quant_matmul_mx
group: stream_k
tier: nightly
nightly: [around]
base: {dtype: float8_e4m3fn, shape: [48, 16384], columns: 160, x2_storage: flagged}
vary: {dtype: [float4_e2m1], x2_storage: [plain], x2_format: [FRACTAL_NZ], bias: [vector], out_dtype: [float32]}
---
# All of a small x1 stays in L1 with its scales, while the cores go through many columns.
op: quant_matmul_mx
group: x1_stays
tier: nightly
nightly: [around]
base: {dtype: float8_e4m3fn, shape: [60, 544], columns: 9000, x2_storage: flagged}
vary: {dtype: [float4_e2m1], x2_storage: [plain], x2_format: [FRACTAL_NZ], bias: [vector]}
---
# More tiles than cores, and more of K than L1 holds scales for.
op: quant_matmul_mx
group: last_round
tier: nightly
nightly: [around]
base: {dtype: float8_e4m3fn, shape: [1300, 1056], columns: 1500, out_dtype: bfloat16}
vary: {dtype: [float4_e2m1], x1_storage: [flagged], x2_storage: [flagged], x2_format: [FRACTAL_NZ], bias: [vector]}
---
# Each member of a batch has scales of its own.
op: quant_matmul_mx
group: many_batches
tier: nightly
nightly: [around]
base: {dtype: float8_e5m2, shape: [5, 9, 20, 96], columns: 40}
vary: {batches: [by_matrix, matrix_by, crossed], x1_storage: [flagged], x2_storage: [flagged]}
---
# Vector cores widen many tiles of a float4 weight.
op: quant_matmul_mx
group: widened_layer
tier: nightly
nightly: [around]
base: {dtype: float8_e4m3fn, x2_dtype: float4_e2m1, shape: [300, 2080], columns: 2100, x2_storage: flagged}
vary: {bias: [vector], out_dtype: [bfloat16], shape: {decode: [4, 2080]}}
