op: dequant_swiglu_quant
degenerate: [quant_mode-static]
base: {dtype: int32, shape: [11, 64], experts: 3}
vary:
  dtype: all
  rank: [3, 9]
  quant_mode: [static, blockwise]
  dst_type: [float8_e5m2, float8_e4m3fn, float4_e2m1, float4_e1m2, uint8]
  round_mode: [floor]
  activate_left: [false]
  activate_dim: [1, 2]
  swiglu_mode: [1, 2, 3, 4]
  clamp_limit: {none: 0}
  version: [v2]
  experts: [0, 1]
  paired: [true]
  per_token: [false]
  biased: [false]
  bias_dtype: [float16, bfloat16, float32, int8]
  quant_scale: [false]
  shape: {unaligned: [11, 74], odd: [11, 65], empty: [0, 64]}
cases:
  worked_example:  # the swish of 32 is 32
    x: {dtype: int32, values: [[15, 15, 2, -4]]}
    weight_scale: {dtype: float32, values: [1, 1, 0.5, 0.5]}
    activation_scale: {dtype: float32, values: [2]}
    bias: {dtype: int32, values: [1, 1, 1, 1]}
    quant_scale: {dtype: float32, values: [4]}
    quant_offset: {dtype: float32, values: [1]}
    activate_left: true
  nan_and_inf: {x: {dtype: bfloat16, shape: [3, 64], at: {1: nan, 70: inf}}, quant_mode: dynamic}
  null_x: {x: null, quant_mode: dynamic, expect: reject, rule: not_null}
  no_weight_scale:
    <<: &negative
      x: {dtype: int32, shape: [4, 64]}
      weight_scale: &row {dtype: float32, shape: [64]}
      quant_scale: &half {dtype: float32, shape: [32]}
      expect: reject
    weight_scale: null
    rule: integers_dequantised
  scaled_floats: {<<: *negative, x: {dtype: bfloat16, shape: [4, 64]}, rule: only_integers_dequantised}
  no_quant_scale: {<<: *negative, quant_scale: null, rule: parameters_of_mode}
  narrow_weight_scale: {<<: *negative, weight_scale: {dtype: float16, shape: [64]}, rule: weight_scale_dtype}
  short_weight_scale: {<<: *negative, weight_scale: *half, rule: weight_scale_shape}
  narrow_activation_scale: {<<: *negative, activation_scale: {dtype: float16, shape: [4]}, rule: activation_scale_dtype}
  activation_scale_of_columns: {<<: *negative, activation_scale: *row, rule: activation_scale_shape}
  short_bias: {<<: *negative, bias: *half, rule: bias_shape}
  wide_quant_scale: {<<: *negative, quant_scale: {dtype: float64, shape: [32]}, rule: quant_scale_dtype}
  long_quant_scale: {<<: *negative, quant_scale: *row, rule: quant_scale_shape}
  wide_quant_offset: {<<: *negative, quant_offset: {dtype: float64, shape: [32]}, rule: quant_offset_dtype}
  long_quant_offset: {<<: *negative, quant_offset: *row, rule: quant_offset_shape}
  private_format: {<<: *negative, x: {dtype: int32, shape: [4, 64], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: int16}, rule: y_dtype}
  y_not_halved: {<<: *negative, y: {shape: [4, 64]}, rule: y_shape}
  narrow_scale: {<<: *negative, scale: {dtype: float16}, rule: scale_dtype}
  scale_for_columns: {<<: *negative, quant_mode: dynamic, scale: {shape: [32]}, rule: scale_shape}
  narrow_index:
    <<: &floats {x: {dtype: bfloat16, shape: [4, 64]}, quant_mode: dynamic, expect: reject}
    group_index: {dtype: int16, values: [4]}
    rule: group_index_dtype
  index_of_triples: {<<: *floats, group_index: {dtype: int64, values: [[0, 2, 2]]}, rule: group_index_shape}
  too_many_rows: {<<: *floats, group_index: {dtype: int64, values: [2, 3]}, rule: group_counts}
  experts_of_columns: {<<: *floats, group_index: {dtype: int64, values: [4]}, activate_dim: 0, rule: experts_have_rows}
  odd_float4: {<<: *floats, x: {dtype: bfloat16, shape: [4, 6]}, dst_type: float4_e2m1, socs: [ascend950], rule: even_last_axis}
---
op: dequant_swiglu_quant
group: variant
degenerate: [base, per_tensor-true, dtype-bfloat16]
nightly: [around]
base:
  {dtype: int32, shape: [9, 128], experts: 2, quant_mode: static, swiglu_mode: 1, clamp_limit: 4.5, glu_alpha: 1.3, glu_bias: 0.6}
vary: {per_tensor: [true], dtype: [bfloat16]}
---
op: dequant_swiglu_quant
group: rounded
socs: [ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [4, 6, 36], dst_type: float4_e2m1, round_mode: round}
vary: {dst_type: [hifloat8, float4_e1m2], round_mode: [floor, ceil, trunc], activate_dim: [0, 1]}
---
# Several rounds of rows on each core. From 32 or 64 small experts on, the cores share experts in place of rows.
op: dequant_swiglu_quant
group: experts
tier: nightly
nightly: [around]
base: {dtype: int32, shape: [331, 1024], experts: 7}
vary:
  dtype: [bfloat16]
  shape: [[67, 4096]]
  experts: [33, 65]
  paired: [true]
  quant_mode: [static]
  bias_dtype: [float32]
  swiglu_mode: [1]
---
# Rows that exceed the buffer.
op: dequant_swiglu_quant
group: long_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [5, 22020]}
vary: {dtype: [float16], experts: [2], quant_mode: [static], dst_type: [float8_e4m3fn, float4_e2m1], swiglu_mode: [1]}
