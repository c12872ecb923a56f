op: log_softmax_backward
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  dim: [0, -1, -3, 3, -4]
  out_dtype: [float16, float64, int32]
  range: {positive: [0, 1]}
  output_range: {wide: [-100, 0]}
  shape: {empty_axis: [3, 0, 5], one_term: [3, 1, 5]}
cases:
  worked_example:
    grad_output: &grad_output {dtype: float32, values: [[4, 0, 8], [1, 2, 3]]}
    output: &output {dtype: float32, values: [[0, -inf, -inf], [-inf, -inf, 0]]}
  scalar: {grad_output: {dtype: float32, values: 3}, output: {dtype: float32, values: -0.5}, dim: 0}
  one_row_of_each_kind:
    grad_output: {dtype: float32, values: [[1, nan, 3], [1, inf, 3], [1, 2, 3], [1, 2, 3]]}
    output: {dtype: float32, values: [[-1, -1, -2], [-1, -1, -2], [nan, nan, nan], [-1, -1, -2]]}
  null_output:
    <<: &negative {grad_output: *grad_output, output: *output, expect: reject}
    output: null
    rule: not_null
  output_of_another_dtype: {<<: *negative, output: {dtype: float16, shape: [2, 3]}, rule: output_dtype}
  output_to_broadcast: {<<: *negative, output: {dtype: float32, shape: [1, 3]}, rule: output_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: log_softmax_backward
group: last_axis
nightly: [edge, data]
base: {dtype: float16, shape: [2, 4099], range: [0, 1]}
vary: {dtype: [float32]}
---
# Whole rows, and more of them on a core than its buffer takes.
op: log_softmax_backward
group: rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [131, 5003], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[7001, 131], [9001, 7]]}
---
# Rows that exceed the buffer, and more of them than cores.
op: log_softmax_backward
group: long_rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [66, 15013], dim: 1}
vary: {dtype: [float16, bfloat16]}
---
# An inner axis that is short, or exceeds the buffer, with more tiles than cores.
op: log_softmax_backward
group: inner_axis
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [71, 263, 19], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[37, 4, 301], [23, 19, 401]]}
