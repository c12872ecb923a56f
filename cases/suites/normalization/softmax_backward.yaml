op: softmax_backward
base: {dtype: float32, shape: [3, 37, 5], dim: 1}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, -3, 3, -4]
  out_dtype: [float16, float64, int32]
  range: {positive: [0, 1], large_mean: [992, 1008]}
  output_range: {probabilities: [0, 0.054], signed: [-1, 1]}
  shape:
    empty_axis: [3, 0, 5]
    empty_outer: [0, 37, 5]
    one_term: [3, 1, 5]
cases:
  worked_example:
    grad_output: &grad_output {dtype: float32, values: [[4, 0, 8], [1, 2, 3]]}
    output: &output {dtype: float32, values: [[0.5, 0.25, 0.25], [0.5, 0, 0.5]]}
  scalar: {grad_output: {dtype: float32, values: 3}, output: {dtype: float32, values: 0.5}, dim: 0}
  one_row_of_each_kind:
    grad_output: {dtype: float32, values: [[1, nan, 3], [1, inf, 3], [1, 2, 3], [1, 2, 3]]}
    output: {dtype: float32, values: [[0.5, 0.5, 0], [0.5, 0.5, 0], [nan, nan, nan], [0.5, 0.5, 0]]}
  # A gradient that is nearly constant all but cancels.
  cancelling:
    grad_output: {dtype: float16, shape: [3, 32], range: [999, 1001]}
    output: {dtype: float16, shape: [3, 32], range: [0.03125, 0.03125]}
  # A folded sum once stopped at 16,384 terms.
  past_16_bits:
    grad_output: {dtype: float32, shape: [65537], range: [0, 1]}
    output: {dtype: float32, shape: [65537], range: [0, 3e-5]}
  null_output:
    <<: &negative {grad_output: *grad_output, output: *output, expect: reject}
    output: null
    rule: not_null
  output_of_another_dtype: {<<: *negative, output: {dtype: float16, shape: [2, 3]}, rule: output_dtype}
  output_to_broadcast: {<<: *negative, output: {dtype: float32, shape: [1, 3]}, rule: output_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: softmax_backward
group: last_axis
nightly: [edge]
base: {dtype: float16, shape: [2, 4099], range: [0, 1]}
vary: {dtype: [bfloat16, float32], range: {signed: [-1, 1]}}
---
op: softmax_backward
group: short_rows
tier: nightly
nightly: [data, edges]
base: {dtype: float16, shape: [5, 7]}
vary: {dtype: [bfloat16, float32]}
---
# Whole rows, and more of them on a core than its buffer takes.
op: softmax_backward
group: rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [131, 5003], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[7001, 131]]}
---
# Rows that exceed the buffer, and more of them than cores.
op: softmax_backward
group: long_rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [66, 11003], dim: 1}
vary: {range: {positive: [0, 1]}}
---
# An inner axis of up to 2, 4 or 8 has code of its own; here with several tiles on a core.
op: softmax_backward
group: short_inner_axis
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [37, 4, 301], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[37, 3, 301], [23, 7, 401], [23, 8, 401], [23, 19, 401]]}
---
# An inner axis that just fits the buffer, with more tiles than cores.
op: softmax_backward
group: inner_axis_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [35, 101, 131], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[67, 121, 9], [67, 191, 9]]}
---
# An inner axis that exceeds the buffer, with more tiles than cores.
op: softmax_backward
group: long_inner_axis_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [71, 263, 19], dim: 1}
vary: {dtype: [float16, bfloat16], shape: [[3, 257, 401], [35, 213, 67]]}
