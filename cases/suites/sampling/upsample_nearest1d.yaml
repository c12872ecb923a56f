op: upsample_nearest1d
base: {dtype: float32, shape: [2, 3, 5], output_size: [13]}
vary:
  dtype: all
  output_size: {smaller: [3], same: [5], zero: [0], too_many: [13, 2]}
  scaled: [exact]
  shape: {empty_batch: [0, 3, 5], empty_image: [2, 3, 0]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [[[1, 2, 4]]]}
    output_size: [5]
  null_self:
    <<: &negative {<<: *example, expect: reject}
    self: null
    rule: not_null
  another_rank: {<<: *negative, self: {dtype: float32, shape: [1, 5]}, rule: self_rank}
  another_format: {<<: *negative, self: {dtype: float32, format: NCHW, shape: [1, 1, 5]}, rule: format}
  two_formats: {<<: *negative, out: {format: ND}, rule: same_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 7]}, rule: out_shape}
  v2_without_scales: {<<: *example, scales: -1}
---
# Scales that are not the ratio of the lengths, so that a kernel must read them.
op: upsample_nearest1d
group: scales
socs: [ascend910b, ascend910_93, ascend950]
nightly: [edge, pair, around]
base: {dtype: float32, shape: [2, 3, 5], output_size: [13], scaled: beyond}
vary: {dtype: [float16, bfloat16]}
---
# Doubled, as in most networks, with channels that fill whole blocks.
op: upsample_nearest1d
group: doubled
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 64, 520], output_size: [1040]}
vary: {dtype: [float16, bfloat16], scaled: [exact]}
---
# Shrunk by an odd whole number, where kernels only copy points.
op: upsample_nearest1d
group: thinned
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 40, 93], output_size: [31]}
vary: {dtype: [float16, bfloat16], scaled: [exact]}
---
# Few planes with long rows, which grow by no simple ratio.
op: upsample_nearest1d
group: long_rows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 3, 701], output_size: [1909]}
vary: {dtype: [float16, bfloat16], scaled: [exact]}
