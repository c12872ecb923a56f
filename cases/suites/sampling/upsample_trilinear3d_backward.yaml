# `shape` is that of the forward function's input.
op: upsample_trilinear3d_backward
base: {dtype: float32, shape: [2, 3, 3, 7, 5], output_size: [4, 4, 13]}
vary:
  dtype: all
  output_size: {smaller: [2, 3, 3], same: [3, 7, 5], zero: [4, 4, 0], too_many: [4, 4, 13, 2]}
  scaled: [exact]
  align_corners: [true]
  channels_last: [true]
  shape: {empty_batch: [0, 3, 3, 7, 5], empty_image: [2, 3, 3, 7, 0]}
cases:
  worked_example: &example
    grad_output: {dtype: float32, values: [[[[[4, 8, 16, 32]]]]]}
    output_size: [1, 1, 4]
    input_size: [1, 1, 1, 1, 2]
  special_values:
    grad_output: {dtype: float16, shape: [1, 3, 1, 1, 11], at: {1: nan, 5: inf, 9: -inf}}
    output_size: [1, 1, 11]
    input_size: [1, 3, 1, 1, 7]
  long_sums:
    grad_output: {dtype: float16, shape: [1, 2, 1, 1, 149], range: [0, 1]}
    output_size: [1, 1, 149]
    input_size: [1, 2, 1, 1, 3]
  null_grad_output:
    <<: &negative {<<: *example, expect: reject}
    grad_output: null
    rule: not_null
  another_rank: {<<: *negative, grad_output: {dtype: float32, shape: [1, 1, 1, 4]}, rule: grad_output_rank}
  another_format: {<<: *negative, grad_output: {dtype: float32, format: NCL, shape: [1, 1, 1, 1, 4]}, rule: format}
  two_formats: {<<: *negative, grad_input: {format: ND}, rule: same_format}
  grad_input_of_another_dtype: {<<: *negative, grad_input: {dtype: int32}, rule: grad_input_dtype}
  grad_input_of_another_shape: {<<: *negative, grad_input: {shape: [1, 2, 1, 1, 7]}, rule: grad_input_shape}
  short_input_size: {<<: *negative, input_size: [1, 1, 1, 3], rule: input_size_count}
  other_output_size: {<<: *negative, output_size: [1, 1, 6], rule: grad_output_shape}
---
# Scales that are not the ratio of the lengths, so that a kernel must read them.
op: upsample_trilinear3d_backward
group: scales
socs: [ascend910b, ascend910_93]
nightly: [edge, pair, around]
base: {dtype: float32, shape: [2, 3, 3, 7, 5], output_size: [4, 4, 13], scaled: beyond}
vary: {dtype: [float16, bfloat16], channels_last: [true]}
---
# Doubled, as in most networks, with channels that fill whole blocks.
op: upsample_trilinear3d_backward
group: doubled
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 64, 4, 10, 18], output_size: [8, 20, 36]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true], channels_last: [true]}
---
# Shrunk by an odd whole number, where kernels only copy points.
op: upsample_trilinear3d_backward
group: thinned
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 40, 9, 15, 93], output_size: [3, 5, 31]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true], channels_last: [true]}
---
# Few planes with long rows, which grow by no simple ratio.
op: upsample_trilinear3d_backward
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [1, 3, 2, 9, 701], output_size: [3, 14, 1909]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true], channels_last: [true]}
