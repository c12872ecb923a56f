op: upsample_bilinear2d
base: {dtype: float32, shape: [2, 3, 7, 5], output_size: [4, 13]}
vary:
  dtype: all
  output_size: {smaller: [3, 3], same: [7, 5], zero: [4, 0], too_many: [4, 13, 2]}
  scaled: [exact]
  align_corners: [true]
  channels_last: [true]
  shape: {empty_batch: [0, 3, 7, 5], empty_image: [2, 3, 7, 0]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [[[[4, 8]]]]}
    output_size: [1, 4]
  special_values:
    self: {dtype: float16, shape: [1, 3, 1, 11], at: {1: nan, 5: inf, 9: -inf}}
    output_size: [1, 17]
  float64: {self: {dtype: float64, format: NHWC, shape: [2, 5, 4, 3]}, output_size: [7, 3]}
  null_self:
    <<: &negative {<<: *example, expect: reject}
    self: null
    rule: not_null
  another_rank: {<<: *negative, self: {dtype: float32, shape: [1, 1, 4]}, rule: self_rank}
  another_format: {<<: *negative, self: {dtype: float32, format: NCL, shape: [1, 1, 1, 4]}, rule: format}
  two_formats: {<<: *negative, out: {format: NHWC}, rule: same_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: int32}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 2, 1, 7]}, rule: out_shape}
  null_size: {<<: *negative, output_size: null, rule: output_size_given}
  negative_height_scale: {<<: *negative, scales_h: -1, rule: scales_h_range}
  negative_width_scale: {<<: *negative, scales_w: -1, rule: scales_w_range}
---
# Scales that are not the ratio of the lengths, so that a kernel must read them.
op: upsample_bilinear2d
group: scales
socs: [ascend950]
nightly: [edge, pair, around]
base: {dtype: float32, shape: [2, 3, 7, 5], output_size: [4, 13], scaled: beyond}
vary: {dtype: [float16, bfloat16], channels_last: [true]}
---
# Doubled, as in most networks, with channels that fill whole blocks.
op: upsample_bilinear2d
group: doubled
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 64, 20, 36], output_size: [40, 72]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true], channels_last: [true]}
---
# Shrunk by an odd whole number, where kernels only copy points.
op: upsample_bilinear2d
group: thinned
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 40, 15, 93], output_size: [5, 31]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true], channels_last: [true]}
---
# Few planes with long rows, which grow by no simple ratio.
op: upsample_bilinear2d
group: long_rows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 3, 9, 701], output_size: [14, 1909]}
vary: {dtype: [float16, bfloat16], scaled: [exact], align_corners: [true], channels_last: [true]}
