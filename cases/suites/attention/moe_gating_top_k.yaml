op: moe_gating_top_k
base: {dtype: float16, shape: [7, 36], k: 5, k_group: 2, group_count: 4, group_select_mode: 1, bias: true}
vary:
  dtype: all
  rank: 1..3
  k: [0, 1, 18, 19]
  k_group: [1, 4, 5]
  group_count: [3, 5]
  group_select_mode: [0, 2]
  norm_type: [2]
  renorm: [1]
  out_flag: [true]
  bias: [false]
  shape: {empty: [0, 36], too_many: [2, 2052]}
cases:
  worked_example:  # the sigmoids are 1/2, 3/4, 1/4, 1/2; the bias lifts the second group
    x: {dtype: float32, values: [[0, 1.0986122886681098, -1.0986122886681098, 0]]}
    bias: {dtype: float32, values: [0, 0, 1, 0]}
    k: 2
    group_count: 2
    norm_type: 1
    routed_scaling_factor: 3
  ties: {x: {dtype: bfloat16, shape: [9, 40], among: [-3, -2, -1, 0, 1, 2]}, k: 5, k_group: 3, group_count: 8, norm_type: 1}
  nan_and_inf: {x: {dtype: float32, shape: [4, 16], at: {1: nan, 20: inf, 40: -inf}}, k: 2, norm_type: 1}
  null_x:
    <<: &negative {x: {dtype: float16, shape: [3, 8]}, k: 2, norm_type: 1, expect: reject}
    x: null
    y: {dtype: float16, shape: [3, 2]}
    expert_idx: {dtype: int32, shape: [3, 2]}
    out: {dtype: float32, shape: [3, 8]}
    rule: not_null
  wide_bias: {<<: *negative, bias: {dtype: float32, shape: [8]}, rule: bias_dtype}
  bias_by_row: {<<: *negative, bias: {dtype: float16, shape: [3]}, rule: bias_shape}
  wide_y: {<<: *negative, y: {dtype: float32}, rule: y_dtype}
  wide_experts: {<<: *negative, expert_idx: {dtype: int64}, rule: expert_idx_dtype}
  narrow_out: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [3, 3]}, rule: y_shape}
  experts_of_another_shape: {<<: *negative, expert_idx: {shape: [3, 3]}, rule: expert_idx_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [24]}, rule: out_shape}
---
op: moe_gating_top_k
group: softmax
socs: [ascend910b, ascend910_93]
nightly: [around, data]
base: {dtype: float32, shape: [7, 36], k: 5, norm_type: 0, out_flag: true}
vary: {dtype: [bfloat16], group_count: [4], bias: [true]}
---
# 256 experts in 8 groups, of which 4 are taken, have a kernel of their own.
op: moe_gating_top_k
group: eight_groups
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [131, 256], k: 8, k_group: 4, group_count: 8, group_select_mode: 1, bias: true}
vary: {dtype: [float16, bfloat16]}
