op: cross_entropy
degenerate: [shape-no_rows, shape-one_class]
base: {dtype: float32, shape: [19, 37], weighted: true, ignored: some, label_smoothing: 0.25}
vary:
  dtype: all
  rank: [3]
  reduction: [sum, none, max]
  weighted: [false]
  ignored: [none]
  ignore_index: [0, 5, 37]
  label_smoothing: {none: 0, whole: 1, negative: -0.125, beyond: 1.5}
  target_dtype: [int32, int16]
  return_zloss: [true]
  range: {wide: [-60, 60], large_mean: [992, 1008]}
  shape: {no_rows: [0, 37], no_classes: [19, 0], one_class: [19, 1], long: [3, 4099], many_rows: [4099, 3]}
cases:
  worked_example:
    input: {dtype: float32, values: [[200, 0], [0, 100], [0, 400]]}
    target: {dtype: int64, values: [1, 0, -100]}
    weight: {dtype: float32, values: [1, 4]}
  masked: {input: {dtype: float16, values: [[1, -inf, 3], [-inf, 0, 2]]}, target: {dtype: int64, values: [0, 2]}}
  nan_in_an_ignored_row:
    input: {dtype: float16, values: [[1, nan, 3], [1, 0, 2]]}
    target: {dtype: int64, values: [1, 2]}
    ignore_index: 1
  all_ignored: {input: &input {dtype: float16, shape: [2, 5]}, target: {dtype: int64, values: [-100, -100]}}
  rows_past_the_buffer:
    input: {dtype: float32, shape: [800003, 2], range: [-4, 4]}
    target: {dtype: int64, shape: [800003]}
    tier: nightly
  null_zloss:
    <<: &negative {input: *input, target: {dtype: int64, values: [0, 4]}, expect: reject}
    zloss: null
    rule: not_null
  private_format: {<<: *negative, input: {dtype: float16, shape: [2, 5], format: FRACTAL_NZ}, rule: format}
  too_many_targets: {<<: *negative, target: {dtype: int64, values: [0, 1, 2]}, rule: target_shape}
  target_beyond: {<<: *negative, target: {dtype: int64, values: [0, 5]}, rule: target_range}
  narrow_weight: {<<: *negative, weight: {dtype: float16, shape: [5]}, rule: weight_dtype}
  weight_by_row: {<<: *negative, weight: {dtype: float32, shape: [2]}, rule: weight_shape}
  wide_loss: {<<: *negative, loss: {dtype: float32}, rule: loss_dtype}
  loss_by_row: {<<: *negative, loss: {shape: [2]}, rule: loss_shape}
  wide_log_prob: {<<: *negative, log_prob: {dtype: float32}, rule: log_prob_dtype}
  log_prob_of_another_shape: {<<: *negative, log_prob: {shape: [5, 2]}, rule: log_prob_shape}
  wide_zloss: {<<: *negative, zloss: {dtype: float32}, rule: zloss_dtype}
  wide_lse: {<<: *negative, lse_for_zloss: {dtype: float32}, rule: lse_for_zloss_dtype}
---
# Whole rows, and more of them on a core than its buffer takes.
op: cross_entropy
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [4201, 131]}
vary: {dtype: [bfloat16, float32], reduction: [sum, none], weighted: [true], ignored: [some], ignore_index: [3], label_smoothing: [0.25]}
---
# Rows that exceed the buffer.
op: cross_entropy
group: vocabulary
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [19, 50257]}
vary: {dtype: [bfloat16, float32], reduction: [sum, none], weighted: [true], ignored: [some], ignore_index: [3], label_smoothing: [0.25], shape: [[131, 4099]]}
