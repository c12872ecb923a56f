# `shape` is that of the forward function's input.
op: upsample_linear1d_backward
base: {dtype: float32, shape: [2, 3, 5], output_size: [13]}
vary:
  dtype: all
  output_size: {smaller: [3], same: [5], zero: [0], too_many: [13, 2]}
  scaled: [exact]
  align_corners: [true]
  shape: {empty_batch: [0, 3, 5], empty_image: [2, 3, 0]}
cases:
  worked_example: &example
    grad_output: {dtype: float32, values: [[[4, 8, 16, 32]]]}
    output_size: [4]
    input_size: [1, 1, 2]
  special_values:
    grad_output: {dtype: float16, shape: [1, 3, 11], at: {1: nan, 5: inf, 9: -inf}}
    output_size: [11]
    input_size: [1, 3, 7]
  long_sums:
    grad_output: {dtype: float16, shape: [1, 2, 149], range: [0, 1]}
    output_size: [149]
    input_size: [1, 2, 3]
  null_grad_output:
    <<: &negative {<<: *example, expect: reject}
    grad_output: null
    rule: not_null
  another_rank: {<<: *negative, grad_output: {dtype: float32, shape: [1, 4]}, rule: grad_output_rank}
  another_format: {<<: *negative, grad_output: {dtype: float32, format: NCHW, shape: [1, 1, 4]}, rule: format}
  two_formats: {<<: *negative, grad_input: {format: ND}, rule: same_format}
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: int32}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 2, 7]}, rule: grad_input_shape}
  short_input_size: {<<: *negative, input_size: [1, 3], rule: input_size_count}
  other_output_size: {<<: *negative, output_size: [6], rule: grad_output_shape}
  grows_too_much:
    <<: *negative
    grad_output: {dtype: float32, shape: [1, 1, 1001]}
    output_size: [1001]
    socs: [ascend910b, ascend910_93]
    rule: growth
---
# Scales that are not the ratio of the lengths, so that a kernel must read them.
op: upsample_linear1d_backward
group: scales
socs: [ascend950]
nightly: [edge, pair, around]
base: {dtype: float32, shape: [2, 3, 5], output_size: [13], scaled: beyond}
vary: {dtype: [float16, bfloat16]}
---
# Doubled, as in most networks, with channels that fill whole blocks.
op: upsample_linear1d_backward
group: doubled
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 64, 520], output_size: [1040]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true]}
---
# Shrunk by an odd whole number, where kernels only copy points.
op: upsample_linear1d_backward
group: thinned
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 40, 93], output_size: [31]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true]}
---
# Few planes with long rows, which grow by no simple ratio.
op: upsample_linear1d_backward
group: long_rows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 3, 701], output_size: [1909]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true]}
