# `shape` is M and K; `columns` is N. A scale for each column.
op: quant_matmul_int4_weight
base: {dtype: int8, x2_dtype: int4, shape: [5, 40], columns: 24}
vary:
  dtype: all
  rank: [1, 3]
  x1_storage: [flagged]
  x2_storage: [flagged]
  x2_format: [FRACTAL_NZ]
  scale_dtype: [int64, float32]
  out_dtype: [bfloat16]
  shape: {no_terms: [5, 0], one_row: [1, 40], odd: [5, 41]}
cases:
  # The scales are 0.25 and 0.5 in turn. y_offset is 8 times the sum of each scaled column.
  worked_example:
    <<: &example
      x1: {dtype: int8, values: [[100, -7]]}
      x2: {dtype: int4, packed_in: int32, values: [[3, -1, 0, 7, -8, 2, 1, -4], [-2, 5, 1, 7, -8, 0, 6, 3]]}
      x1_scale: {dtype: float32, values: [2]}
      x2_scale:
        dtype: uint64
        values: [0x3e800000, 0x3f000000, 0x3e800000, 0x3f000000, 0x3e800000, 0x3f000000, 0x3e800000, 0x3f000000]
      y_offset: {dtype: float32, values: [2, 16, 2, 56, -32, 8, 14, -4]}
  null_scale:
    <<: &negative {<<: *example, expect: reject}
    x2_scale: null
    rule: not_null
  with_x1_offset: {<<: *negative, x1_offset: {dtype: float32, shape: [1]}, rule: reserved}
  without_y_offset: {<<: *negative, y_offset: null, rule: has_y_offset}
  weight_not_packed: {<<: *negative, x2: {dtype: int4, shape: [2, 8]}, rule: packed_weight}
  inner_lengths_differ: {<<: *negative, x1: {dtype: int8, shape: [1, 4]}, rule: inner_lengths}
  batches_differ:
    <<: *negative
    x1: {dtype: int8, shape: [2, 1, 2]}
    x2: {dtype: int4, packed_in: int32, shape: [3, 2, 8]}
    rule: batches_broadcast
  batch_too_long: {<<: *negative, x1: {dtype: int8, shape: [2147483648, 1, 2]}, rule: lengths_fit}
  one_scale_for_the_weight: {<<: *negative, x2_scale: {dtype: uint64, shape: [1]}, rule: scale_shapes}
  x1_in_nz: {<<: *negative, x1: {dtype: int8, shape: [1, 2], format: FRACTAL_NZ}, rule: formats}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 7]}, rule: out_shape}
  groups_without_their_scales: {<<: *negative, group_size: 256, rule: group_size}
---
# A scale for each 256 weights of a column.
op: quant_matmul_int4_weight
group: group
nightly: [edge, pair, around, random]
base: {dtype: int8, x2_dtype: int4, shape: [3, 512], columns: 8, x2_scale: group}
vary: {x2_storage: [flagged], out_dtype: [bfloat16]}
---
# More tiles than cores, so that each core goes round its four buffers.
op: quant_matmul_int4_weight
group: layer
tier: nightly
nightly: [around]
base: {dtype: int8, x2_dtype: int4, shape: [700, 768], columns: 2600}
vary: {x2_scale: [group], x2_storage: [flagged], shape: {longest: [3, 29576]}, columns: [264]}
