op: dynamic_quant
degenerate: [zero_row]
base: {dtype: float16, shape: [3, 5, 38]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  dst_type: [int4, hifloat8, float8_e5m2, float8_e4m3fn, uint8]
  smooth_scales: [false]
  shape: {no_rows: [0, 38], odd: [4, 67], square: [34, 34]}
cases:
  worked_example:  # the scales are 1 and 2, and ties go to even
    x: {dtype: float16, values: [[127, 2.5, -3.5, 0.75], [-254, 1, 3, 100]]}
  zero_row:
    x: {dtype: float16, values: [[0, 0, 0, 0], [1, 2, 3, 4]]}
  nan_and_inf:
    x: {dtype: bfloat16, shape: [3, 16], at: {1: nan, 20: inf}}
  experts:
    <<: &experts {x: {dtype: float16, shape: [6, 16]}, smooth_scales: {dtype: float16, shape: [3, 16]}}
    group_index: {dtype: int32, values: [2, 2, 6]}
  null_x: {x: null, expect: reject, rule: not_null}
  smooth_of_another_dtype:
    <<: &negative {x: {dtype: float16, shape: [2, 16]}, expect: reject}
    smooth_scales: {dtype: bfloat16, shape: [16]}
    rule: smooth_scales_dtype
  smooth_along_rows: {<<: *negative, smooth_scales: {dtype: float16, shape: [2]}, rule: smooth_scales_shape}
  odd_int4: {<<: *negative, x: {dtype: float16, shape: [2, 15]}, dst_type: int4, rule: even_last_axis}
  private_format: {<<: *negative, x: {dtype: float16, shape: [2, 16], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: int4}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [16, 2]}, rule: y_shape}
  narrow_scale: {<<: *negative, scale: {dtype: float16}, rule: scale_dtype}
  scale_for_columns: {<<: *negative, scale: {shape: [16]}, rule: scale_shape}
  long_index: {<<: [*experts, *negative], group_index: {dtype: int64, values: [2, 2, 6]}, rule: group_index_dtype}
  index_matrix: {<<: [*experts, *negative], group_index: {dtype: int32, values: [[2, 2, 6]]}, rule: group_index_rank}
  falling_index: {<<: [*experts, *negative], group_index: {dtype: int32, values: [3, 2, 6]}, rule: group_ends}
  too_many_experts:
    <<: *negative
    smooth_scales: {dtype: float16, shape: [1025, 16]}
    group_index: {dtype: int32, shape: [1025], range: [2, 2]}
    rule: expert_count
---
op: dynamic_quant
group: packed
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [5, 72], dst_type: int32}
vary: {shape: {half_a_word: [5, 68]}}
---
# Several rounds of whole rows on each core. From 128 on, Atlas A2 has a kernel for rows of a multiple of 8.
op: dynamic_quant
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1031, 1032]}
vary: {dtype: [bfloat16], shape: [[17011, 30]], dst_type: [int4], smooth_scales: [false]}
---
# A row fits the buffer only once, and then not at all.
op: dynamic_quant
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [67, 11010]}
vary: {dtype: [float16], shape: [[35, 24002]], dst_type: [int4], smooth_scales: [false]}
---
# Few rows of four buffers or more, which several cores share.
op: dynamic_quant
group: shared_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 100002]}
vary: {dtype: [bfloat16], dst_type: [int4, hifloat8, float8_e4m3fn], smooth_scales: [false]}
---
# Three lengths have a kernel of their own, for 4 to 384 rows.
op: dynamic_quant
group: hidden_sizes
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: []
base: {dtype: bfloat16, shape: [4, 4096]}
vary: {dtype: [float16], shape: [[383, 4096], [163, 5120], [53, 10240]], smooth_scales: [false]}
