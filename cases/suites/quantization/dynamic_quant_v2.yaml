op: dynamic_quant_v2
degenerate: [constant_row]
base: {dtype: float16, shape: [3, 5, 38]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  dst_type: [int4, hifloat8, float8_e5m2, float8_e4m3fn, uint8]
  is_symmetrical: [true]
  quant_mode: [pertensor, perchannel, perblock]
  version: [v3, v4]
  smooth_scales: [false]
  experts: [1, 7]
  range: {positive: [2, 3], negative: [-3, -2]}
  shape: {no_rows: [0, 38], odd: [4, 67]}
cases:
  worked_example:  # the scale is 1, and the offset -28
    x: {dtype: float16, values: [[-100, 0, 30.25, 155]]}
  constant_row:
    x: {dtype: float16, values: [[3, 3, 3, 3], [1, 2, 3, 4]]}
  nan_and_inf:
    x: {dtype: bfloat16, shape: [3, 16], at: {1: nan, 20: inf}}
  null_x: {x: null, expect: reject, rule: not_null}
  smooth_of_another_dtype:
    <<: &negative {x: {dtype: float16, shape: [6, 16]}, expect: reject}
    smooth_scales: {dtype: bfloat16, shape: [16]}
    rule: smooth_scales_dtype
  smooth_along_rows: {<<: *negative, smooth_scales: {dtype: float16, shape: [6]}, rule: smooth_scales_shape}
  odd_int4: {<<: *negative, x: {dtype: float16, shape: [2, 15]}, dst_type: int4, rule: even_last_axis}
  private_format: {<<: *negative, x: {dtype: float16, shape: [2, 16], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: int4}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [16, 6]}, rule: y_shape}
  narrow_scale: {<<: *negative, scale: {dtype: float16}, rule: scale_dtype}
  scale_for_columns: {<<: *negative, scale: {shape: [16]}, rule: scale_shape}
  narrow_offset: {<<: *negative, offset: {dtype: float16}, rule: offset_dtype}
  offset_for_columns: {<<: *negative, offset: {shape: [16]}, rule: offset_shape}
  long_index:
    <<: &experts {<<: *negative, smooth_scales: {dtype: float16, shape: [3, 16]}}
    group_index: {dtype: int64, values: [2, 2, 6]}
    rule: group_index_dtype
  index_matrix: {<<: *experts, group_index: {dtype: int32, values: [[2, 2, 6]]}, rule: group_index_rank}
  falling_index: {<<: *experts, group_index: {dtype: int32, values: [3, 2, 6]}, rule: group_ends}
  too_many_experts:
    <<: *negative
    smooth_scales: {dtype: float16, shape: [1025, 16]}
    group_index: {dtype: int32, shape: [1025], range: [6, 6]}
    rule: expert_count
  no_offset: {<<: *negative, offset: null, socs: [ascend950], rule: offset_if_asymmetric}
  experts_of_columns:
    <<: *experts
    group_index: {dtype: int32, values: [2, 2, 6]}
    quant_mode: perchannel
    socs: [ascend950]
    rule: experts_have_rows
---
op: dynamic_quant_v2
group: packed
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [5, 72], dst_type: int32}
vary: {shape: {half_a_word: [5, 68]}}
---
op: dynamic_quant_v2
group: hifloat8
socs: [ascend950]
nightly: []
base: {dtype: bfloat16, shape: [2, 18, 18], dst_type: hifloat8, dst_type_max: 15, quant_mode: perchannel}
vary: {is_symmetrical: [true], dst_type_max: {greatest: 32768, beyond: 32769, negative: -1}}
---
op: dynamic_quant_v2
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1031, 1030], experts: 9}
vary: {dtype: [bfloat16], shape: [[17011, 30]], dst_type: [int4], is_symmetrical: [true], experts: [0, 1024]}
---
# A row fits the buffer only once, and then not at all.
op: dynamic_quant_v2
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [67, 11010], experts: 5}
vary: {dtype: [float16], shape: [[35, 24002], [5, 100002]], dst_type: [int4], is_symmetrical: [true], experts: [0]}
---
# The cores exchange their extremes through the workspace.
op: dynamic_quant_v2
group: whole_tensor
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [131, 902], quant_mode: pertensor}
vary: {shape: [[9, 24002]], dst_type: [int4, float8_e5m2], is_symmetrical: [true], experts: [5], range: {positive: [2, 3]}}
---
# Columns that fit the buffer, that are read twice, and that several cores share.
op: dynamic_quant_v2
group: columns
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [7, 45, 330], quant_mode: perchannel}
vary:
  shape: [[33, 701, 66], [2, 3001, 70]]
  dst_type: [int4, hifloat8, float8_e4m3fn]
  is_symmetrical: [true]
  smooth_scales: [false]
