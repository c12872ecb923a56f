op: swiglu_group_quant
degenerate: [range-tiny]
base: {dtype: float16, shape: [5, 512]}
vary:
  dtype: all
  rank: [1, 3, 9]
  dst_type: [float8_e5m2, float4_e2m1]
  quant_mode: [1, 4]
  block_size: [128, 32]
  round_scale: [true]
  clamp_limit: {none: -1, zero: 0}
  weighted: [false]
  groups: [3]
  output_origin: [true]
  range: {tiny: [-1e-2, 1e-2]}
  shape: {unaligned: [5, 384], empty: [0, 256]}
cases:
  nan_and_inf: {x: {dtype: bfloat16, shape: [3, 256], at: {1: nan, 300: inf}}}
  null_x: {x: null, expect: reject, rule: not_null}
  narrow_weight:
    <<: &negative {x: {dtype: float16, shape: [4, 256]}, expect: reject}
    weight: {dtype: float16, shape: [4]}
    rule: weight_dtype
  weight_for_columns: {<<: *negative, weight: {dtype: float32, shape: [128]}, rule: weight_shape}
  narrow_index: {<<: *negative, group_index: {dtype: int32, values: [4]}, rule: group_index_dtype}
  index_matrix: {<<: *negative, group_index: {dtype: int64, values: [[4]]}, rule: group_index_shape}
  negative_count: {<<: *negative, group_index: {dtype: int64, values: [5, -1]}, rule: group_counts}
  private_format: {<<: *negative, x: {dtype: float16, shape: [4, 256], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: int8}, rule: y_dtype}
  y_not_halved: {<<: *negative, y: {shape: [4, 256]}, rule: y_shape}
  narrow_scale: {<<: *negative, y_scale: {dtype: float16}, rule: y_scale_dtype}
  scale_for_rows: {<<: *negative, y_scale: {shape: [4]}, rule: y_scale_shape}
  wide_origin: {<<: *negative, y_origin: {dtype: float32}, rule: y_origin_dtype}
  origin_not_halved: {<<: *negative, y_origin: {shape: [4, 256]}, rule: y_origin_shape}
---
op: swiglu_group_quant
group: mx
nightly: [around, data]
base: {dtype: bfloat16, shape: [7, 256], quant_mode: 1, round_scale: true}
vary: {dtype: [float16], dst_type: [float8_e5m2, float4_e2m1, float4_e1m2], block_size: [32]}
---
# Several rounds of rows on each core, and rows that exceed the buffer.
op: swiglu_group_quant
group: rounds
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [517, 2048], round_scale: true}
vary: {dtype: [float16], shape: [[5, 65792]], quant_mode: [1], groups: [9], weighted: [false]}
