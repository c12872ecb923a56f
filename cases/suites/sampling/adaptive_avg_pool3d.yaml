op: adaptive_avg_pool3d
base: {dtype: float16, shape: [2, 3, 5, 7, 11], output_size: [2, 3, 4]}
vary:
  dtype: all
  output_size: {one: [1, 1, 1], larger: [9, 13, 15], zero: [2, 3, 0], negative: [2, 3, -1], too_few: [3, 4]}
  rank: 3..6
  range: {positive: [0, 1]}
  shape: {empty_batch: [0, 3, 5, 7, 11], empty_image: [2, 3, 5, 7, 0]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [[[[1, 2, 6, 4, 8], [3, 6, 0, 2, 4]]]]}
    output_size: [1, 1, 3]
  special_values:
    self: {dtype: float16, shape: [3, 1, 6, 7], at: {0: nan, 17: inf, 40: -inf}}
    output_size: [1, 4, 3]
  long_sums: {self: {dtype: float16, shape: [2, 1, 41, 67], range: [0, 1]}, output_size: [1, 1, 2]}
  null_size:
    <<: &negative {<<: *example, expect: reject}
    output_size: null
    rule: not_null
  another_format: {<<: *negative, self: {dtype: float32, format: FRACTAL_NZ, shape: [1, 1, 2, 5]}, rule: format}
  two_formats: {<<: *negative, out: {format: NCHW}, rule: same_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [1, 1, 3, 1]}, rule: out_shape}
---
# Small windows over many planes.
op: adaptive_avg_pool3d
group: small_windows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [3, 131, 3, 14, 17], output_size: [2, 7, 5]}
vary: {dtype: [float16, bfloat16], rank: [4], range: {positive: [0, 1]}}
---
# Few windows of thousands of elements.
op: adaptive_avg_pool3d
group: large_windows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [1, 3, 3, 130, 257], output_size: [2, 2, 3]}
vary: {dtype: [float16, bfloat16], range: {positive: [0, 1]}, shape: [[2, 1, 2, 5, 9001]]}
---
# More windows than elements on one axis.
op: adaptive_avg_pool3d
group: more_windows
tier: nightly
socs: [ascend910b, ascend910_93, ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 65, 2, 5, 37], output_size: [3, 23, 9]}
vary: {dtype: [float16, bfloat16], output_size: [[1, 4, 101]]}
