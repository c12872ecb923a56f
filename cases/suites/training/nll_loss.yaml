op: nll_loss
degenerate: [shape-no_rows]
base: {dtype: float32, shape: [19, 37], ignored: some}
vary:
  dtype: all
  rank: [3]
  reduction: [-1, 0, 2, 3]
  ignored: [none]
  ignore_index: [0, 5, 37]
  target_dtype: [int32, int16]
  shape: {no_rows: [0, 37], no_classes: [19, 0], many_rows: [4099, 3]}
cases:
  worked_example:
    self: {dtype: float32, values: [[-1, -2], [-7, -4], [-5, -6]]}
    target: {dtype: int64, values: [1, 0, -100]}
    weight: {dtype: float32, values: [1, 4]}
  one_row:
    self: {dtype: float16, shape: [5]}
    target: {dtype: uint8, values: 3}
    weight: &weight {dtype: float16, shape: [5], range: [0.25, 2]}
    reduction: 2
  nan_where_it_does_not_count:
    <<: &call {self: {dtype: float16, shape: [3, 5]}, target: {dtype: int32, values: [1, 4, 0]}, weight: *weight}
    self: {dtype: float16, shape: [3, 5], at: {1: nan, 5: -inf}}
    ignore_index: 1
  wide_results_with_an_axis: {<<: *call, out: &wide {dtype: float32, shape: [1]}, total_weight: *wide}
  null_weight: {<<: &negative {<<: *call, expect: reject}, weight: null, rule: not_null}
  scalar: {<<: *negative, self: {dtype: float16, shape: []}, rule: self_shape}
  too_few_targets: {<<: *negative, target: {dtype: int64, values: [0, 1]}, rule: target_shape}
  target_beyond: {<<: *negative, target: {dtype: int64, values: [0, 1, 5]}, rule: target_range}
  wide_weight: {<<: *negative, weight: {dtype: float32, shape: [5]}, rule: weight_dtype}
  weight_by_row: {<<: *negative, weight: {dtype: float16, shape: [3]}, rule: weight_shape}
  whole_out: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_by_row: {<<: *negative, out: {shape: [3]}, rule: out_shape}
  whole_total_weight: {<<: *negative, total_weight: {dtype: int32}, rule: total_weight_dtype}
  total_weight_by_row: {<<: *negative, total_weight: {shape: [3]}, rule: total_weight_shape}
---
# More rows than the threads of all cores take at once.
op: nll_loss
group: many_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [70001, 5], range: [-0.5, 0]}
vary: {dtype: [bfloat16, float32], reduction: [0, 2], ignored: [some], ignore_index: [3], target_dtype: [int32]}
