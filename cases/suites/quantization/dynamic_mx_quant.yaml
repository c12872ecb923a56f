op: dynamic_mx_quant
degenerate: [least_scale]
base: {dtype: float16, shape: [3, 70, 98]}
vary:
  dtype: all
  rank: [1, 7, 8]
  axis: [1, 0, 3]
  dst_type: [float4_e1m2, float8_e4m3fn, float8_e5m2, hifloat8]
  round_mode: [round, floor, ceil]
  blocksize: [64, 1024, 48, 1056]
  scale_alg: [2, 1]
  version: [v2, v3]
  shape: {empty: [0, 64], odd: [4, 67]}
cases:
  worked_example:  # the scale is 2; 5 and 7 lie on ties, and 15 saturates
    x: {dtype: bfloat16, values: [15, -1, 5, 7]}
  nan_and_inf: {x: {dtype: float16, shape: [3, 64], at: {1: nan, 70: -inf}}, dst_type: float8_e4m3fn}
  any_magnitude: {x: {dtype: bfloat16, shape: [2, 300], range: finite}, axis: 0, round_mode: floor}
  least_scale: {x: {dtype: float32, shape: [2, 32], range: [-2e-38, 2e-38]}}
  null_x: {x: null, expect: reject, rule: not_null}
  short_float32: {x: {dtype: float32, shape: [2, 30]}, expect: reject, rule: float32_fills_a_block}
  private_format: {x: {dtype: float16, shape: [2, 64], format: FRACTAL_NZ}, expect: reject, rule: format}
  y_of_another_dtype:
    <<: &negative {x: {dtype: float16, shape: [2, 96]}, expect: reject}
    y: {dtype: float16}
    rule: y_dtype
  y_of_another_shape: {<<: *negative, y: {shape: [96, 2]}, rule: y_shape}
  wide_scale: {<<: *negative, mxscale: {dtype: float32}, rule: mxscale_dtype}
  scales_not_in_pairs: {<<: *negative, mxscale: {shape: [2, 3]}, rule: mxscale_shape}
---
op: dynamic_mx_quant
group: rounded_up
nightly: [around, data]
base: {dtype: bfloat16, shape: [66, 40], axis: 0, dst_type: float8_e4m3fn, scale_alg: 1}
vary: {dtype: [float16, float32], axis: [1], dst_type: [float8_e5m2], max_low_bound: {some: 2.5, negative: -1}}
---
op: dynamic_mx_quant
group: chosen_limit
nightly: [around, data]
base: {dtype: float16, shape: [40, 66], scale_alg: 2, dst_type_max: 7}
vary: {dtype: [bfloat16, float32], axis: [0], dst_type_max: {other: 7.3, most: 12, few: 5}}
---
# The last axis in blocks of 32, with rows and columns split among the cores.
op: dynamic_mx_quant
group: last_axis
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [517, 1058]}
vary: {dtype: [float16, float32], shape: [[3, 100002]], dst_type: [float8_e4m3fn], round_mode: [floor], blocksize: [96]}
---
# Another axis, with few or many elements behind it, and an odd or even number of blocks.
op: dynamic_mx_quant
group: inner_axis
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [9, 210, 66], axis: 1}
vary:
  dtype: [bfloat16, float32]
  shape: [[33, 1100, 6], [2, 100, 2050]]
  dst_type: [float4_e1m2, float8_e5m2]
  round_mode: [round]
  blocksize: [128, 352]
