op: moe_gating_top_k_softmax
degenerate: [all_tied]
base: {dtype: float16, shape: [7, 37], k: 3}
vary:
  dtype: all
  rank: 1..4
  k: [0, 1, 37, 38]
  finished: [true]
  shape: {empty: [0, 37], few: [7, 5], aligned: [7, 64]}
cases:
  worked_example: {x: {dtype: float32, values: [[0, 1.0986122886681098, -inf], [2, -inf, 2]]}, k: 2}
  ties: {x: {dtype: bfloat16, shape: [9, 40], among: [0, 1, 2]}, k: 5}
  all_tied: {x: {dtype: float32, shape: [3, 16], range: [1, 1]}, k: 4}
  nan_and_inf: {x: {dtype: float32, shape: [4, 16], at: {1: nan, 20: inf, 40: -inf}}, k: 2}
  null_x:
    <<: &negative {x: {dtype: float16, shape: [3, 8]}, k: 2, expect: reject}
    x: null
    y: {dtype: float16, shape: [3, 2]}
    expert_idx: &indices {dtype: int32, shape: [3, 2]}
    row_idx: *indices
    rule: not_null
  k_past_1024: {<<: *negative, x: {dtype: float16, shape: [1, 1100]}, k: 1025, rule: k_range}
  finished_as_bytes: {<<: *negative, finished: {dtype: uint8, shape: [3]}, rule: finished_dtype}
  finished_as_a_column: {<<: *negative, finished: {dtype: bool, shape: [3, 1]}, rule: finished_shape}
  wide_y: {<<: *negative, y: {dtype: float32}, rule: y_dtype}
  wide_experts: {<<: *negative, expert_idx: {dtype: int64}, rule: expert_idx_dtype}
  wide_rows: {<<: *negative, row_idx: {dtype: int64}, rule: row_idx_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [2, 3]}, rule: y_shape}
  experts_of_another_shape: {<<: *negative, expert_idx: {shape: [2, 3]}, rule: expert_idx_shape}
  rows_of_another_shape: {<<: *negative, row_idx: {shape: [2, 3]}, rule: row_idx_shape}
---
# Up to 8 of a multiple of 8 experts, and fewer than 8 experts, have a kernel of their own.
op: moe_gating_top_k_softmax
group: few_chosen
tier: nightly
nightly: [around]
base: {dtype: bfloat16, shape: [1031, 64], k: 4}
vary: {dtype: [float16, float32], shape: [[1031, 6], [301, 256]], finished: [true]}
---
# Rows that exceed the buffer.
op: moe_gating_top_k_softmax
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 20011], k: 40}
vary: {dtype: [float16, bfloat16], finished: [true]}
