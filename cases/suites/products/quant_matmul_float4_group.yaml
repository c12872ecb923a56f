# `shape` is M and K; `columns` is N.
op: quant_matmul_float4_group
nightly: [argument, limit, empty, view, data, edge, pair, scalar, special, dtypes, triple, balanced, around, random]
base: {dtype: float8_e4m3fn, shape: [5, 96], columns: 7, x2_storage: flagged}
vary:
  dtype: all
  rank: [1, 3]
  x2_storage: [view, plain]
  x2_format: [FRACTAL_NZ]
  out_dtype: [bfloat16, float32]
  y_scale_dtype: [int64]
  whole_group_size: [true]
  shape: {no_rows: [0, 96], one_group: [5, 32], unaligned: [5, 80]}
cases:
  # 3 * 1.375 is 4.125, which float8_e4m3fn holds as 4. y_scale is 0.25.
  worked_example:
    <<: &example
      x1: {dtype: float8_e4m3fn, shape: [1, 64], range: [2, 2]}
      x2: {dtype: float4_e2m1, shape: [1, 64], range: [3, 3]}
      x2_scale: {dtype: float16, values: [[1.375, 0.5]]}
      y_scale: {dtype: uint64, values: [[0x40003e800000]]}
      transpose_x2: true
      group_size: 32
  null_scale:
    <<: &negative {<<: *example, expect: reject}
    x2_scale: null
    rule: not_null
  with_y_offset: {<<: *negative, y_offset: {dtype: float32, shape: [1]}, rule: reserved}
  inner_lengths_differ: {<<: *negative, x2: {dtype: float4_e2m1, shape: [1, 96]}, rule: inner_lengths}
  batches_differ:
    <<: *negative
    x1: {dtype: float8_e4m3fn, shape: [2, 1, 64]}
    x2: {dtype: float4_e2m1, shape: [3, 1, 64]}
    rule: batches_broadcast
  batch_too_long: {<<: *negative, x1: {dtype: float8_e4m3fn, shape: [2147483648, 1, 64]}, rule: lengths_fit}
  scale_not_transposed: {<<: *negative, x2_scale: {dtype: float16, shape: [2, 1]}, rule: scale_shapes}
  x1_in_nz: {<<: *negative, x1: {dtype: float8_e4m3fn, shape: [1, 64], format: FRACTAL_NZ}, rule: formats}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2]}, rule: out_shape}
  larger_groups: {<<: *negative, group_size: 64, rule: group_size}
---
# Vector cores widen many tiles of the weight.
op: quant_matmul_float4_group
group: layer
tier: nightly
nightly: [around]
base: {dtype: float8_e4m3fn, shape: [300, 2080], columns: 2100, x2_storage: flagged}
vary: {out_dtype: [bfloat16], shape: {decode: [4, 2080]}}
