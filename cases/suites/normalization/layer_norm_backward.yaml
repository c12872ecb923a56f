op: layer_norm_backward
degenerate: [shape-empty_outer, output_mask-weight]
base: {dtype: float16, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  axes: [0, 2, 3, 4]
  affine: [weight, bias, none]
  wide_affine: [true]
  narrow_statistics: [true]
  output_mask: {input: [true, false, false], weight: [false, true, false], bias: [true, false, true], short: [true, true]}
  input_range: {large_mean: [998, 1002]}
  range: {positive: [0, 1]}
  shape: {empty_outer: [0, 5, 37], empty_rows: [3, 5, 0], long: [2, 4099], many_rows: [4099, 3]}
cases:
  worked_example:
    grad_out: {dtype: float32, values: [[4, 0, 0, 0], [0, 2, 0, 2]]}
    input: {dtype: float32, values: [[3, -1, 3, -1], [1, 1, 3, 3]]}
    normalized_shape: [4]
    mean: {dtype: float32, values: [[1], [2]]}
    rstd: {dtype: float32, values: [[0.5], [1]]}
    weight: {dtype: float32, values: [1, 2, 3, 4]}
  nan_and_inf:
    <<: &call
      grad_out: &x {dtype: float16, shape: [3, 16]}
      input: *x
      normalized_shape: [16]
      mean: {dtype: float32, shape: [3, 1]}
      rstd: {dtype: float32, shape: [3, 1], range: [0.5, 2]}
    grad_out: {dtype: float16, shape: [3, 16], at: {1: nan, 20: inf}}
  wide_gradients: {<<: *call, grad_input: {dtype: float32}, grad_weight: {dtype: float32}, grad_bias: {dtype: float32}}
  masked_but_passed: {<<: *call, output_mask: [true, false, true], grad_weight: {shape: [16]}}
  null_mean: {<<: &negative {<<: *call, expect: reject}, mean: null, rule: not_null}
  null_grad_bias: {<<: *negative, grad_bias: null, rule: asked_not_null}
  input_of_another_dtype: {<<: *negative, input: {dtype: float32, shape: [3, 16]}, rule: input_dtype}
  input_to_broadcast: {<<: *negative, input: {dtype: float16, shape: [1, 16]}, rule: input_shape}
  mean_in_float64: {<<: *negative, mean: {dtype: float64, shape: [3, 1]}, rule: mean_dtype}
  rstd_in_float64: {<<: *negative, rstd: {dtype: float64, shape: [3, 1]}, rule: rstd_dtype}
  rstd_unlike_mean: {<<: *negative, rstd: {dtype: float32, shape: [3]}, rule: rstd_shape}
  too_few_statistics: {<<: *negative, mean: &few {dtype: float32, shape: [2, 1]}, rstd: *few, rule: mean_size}
  weight_of_another_dtype: {<<: *negative, weight: {dtype: bfloat16, shape: [16]}, rule: weight_dtype}
  weight_to_broadcast: {<<: *negative, weight: {dtype: float16, shape: [1]}, rule: weight_shape}
  bias_in_float64: {<<: *negative, bias: {dtype: float64, shape: [16]}, rule: bias_dtype}
  bias_as_a_row: {<<: *negative, bias: {dtype: float16, shape: [1, 16]}, rule: bias_shape}
  grad_input_in_float64: {<<: *negative, grad_input: {dtype: float64}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [16, 3]}, rule: grad_input_shape}
  grad_weight_in_float64: {<<: *negative, grad_weight: {dtype: float64}, rule: grad_weight_dtype}
  short_grad_weight: {<<: *negative, grad_weight: {shape: [15]}, rule: grad_weight_shape}
  grad_bias_in_float64: {<<: *negative, grad_bias: {dtype: float64}, rule: grad_bias_dtype}
  long_grad_bias: {<<: *negative, grad_bias: {shape: [17]}, rule: grad_bias_shape}
---
# Over 4,096 rows of under 512, which the cores share for the sums.
op: layer_norm_backward
group: many_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [4201, 131]}
vary: {dtype: [bfloat16, float32], wide_affine: [true], output_mask: [[true, false, false], [false, true, true]]}
---
# Under 512 rows of over 8,192, which the cores share for grad_input.
op: layer_norm_backward
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [37, 8301]}
vary: {dtype: [bfloat16, float32], wide_affine: [true], output_mask: [[true, false, false], [false, true, true]]}
---
# Whole rows, and more of them on a core than its buffer takes.
op: layer_norm_backward
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [259, 2051]}
vary: {dtype: [bfloat16, float32], wide_affine: [true], output_mask: [[true, false, false], [false, true, true]]}
---
# Short unaligned rows are transposed.
op: layer_norm_backward
group: transposed
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [9001, 41]}
vary: {dtype: [bfloat16, float32], wide_affine: [true], output_mask: [[true, false, false], [false, true, true]]}
