# `shape` is M and K; `columns` is N.
op: quant_matmul_int4_group
nightly: [argument, limit, empty, view, data, pair, scalar, special, dtypes, around, random]
base: {dtype: int4, shape: [3, 1024], columns: 256, x2_storage: flagged}
vary:
  dtype: all
  rank: [1]
  x2_storage: [view, plain]
  out_dtype: [float16, float32]
  packed: [true]
  x2_format: [FRACTAL_NZ]
  columns: [128]
  shape: {no_terms: [3, 0], one_row: [1, 1024]}
degenerate: [worked_example]
cases:
  worked_example:
    <<: &example
      x1: {dtype: int4, shape: [1, 1024], range: [2, 2]}
      x2: {dtype: int4, shape: [256, 1024], range: [-3, -3]}
      x1_scale: {dtype: float32, values: [[0.25]]}
      x2_scale: {dtype: float32, shape: [4, 256], range: [0.5, 0.5], at: {0: 1.5}}
      x2_offset: {dtype: float16, shape: [4, 256], range: [1, 1], at: {257: -3}}
      out: {dtype: bfloat16}
      transpose_x2: true
      group_size: 256
  null_scale:
    <<: &negative {<<: *example, expect: reject}
    x2_scale: null
    rule: not_null
  with_y_offset: {<<: *negative, y_offset: {dtype: float32, shape: [256]}, rule: reserved}
  inner_lengths_differ: {<<: *negative, x2: {dtype: int4, shape: [256, 2048]}, rule: inner_lengths}
  batches_differ:
    <<: *negative
    x1: {dtype: int4, shape: [2, 1, 1024]}
    x2: {dtype: int4, shape: [3, 256, 1024]}
    rule: batches_broadcast
  batch_too_long: {<<: *negative, x1: {dtype: int4, shape: [2147483648, 1, 1024]}, rule: lengths_fit}
  scale_transposed: {<<: *negative, x2_scale: {dtype: float32, shape: [256, 4]}, rule: scale_shapes}
  scale_with_a_third_axis: {<<: *negative, x2_scale: {dtype: float32, shape: [4, 256, 1]}, rule: scale_shapes}
  x1_in_nz: {<<: *negative, x1: {dtype: int4, shape: [1, 1024], format: FRACTAL_NZ}, rule: formats}
  out_of_another_shape: {<<: *negative, out: {dtype: bfloat16, shape: [1, 255]}, rule: out_shape}
  smaller_groups: {<<: *negative, group_size: 128, rule: group_size}
---
# Several tiles along each axis.
op: quant_matmul_int4_group
group: layer
tier: nightly
nightly: [around]
base: {dtype: int4, shape: [150, 2048], columns: 768, x2_storage: flagged}
vary: {out_dtype: [float16], packed: [true], shape: {prefill: [1100, 1024]}}
