op: quantize
base: {dtype: float16, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: [1, 8, 9]
  axis: [0, -1]
  dst_type: [uint8, int32, hifloat8, float8_e5m2, float8_e4m3fn, int16]
  zero_points: [false]
  per_tensor: [true]
  scales_dtype: [float16, float64]
  zero_points_dtype: [int8, uint8, float32, bfloat16]
  shape: {empty: [0, 5, 37], cube: [9, 9, 9]}
cases:
  worked_example:  # ties go to even after the zero point is added, and the ends saturate
    x: {dtype: float32, values: [[1, 3, 1000], [1, 3, -1000]]}
    scales: {dtype: float32, values: [2, 2]}
    zero_points: {dtype: int32, values: [0, 1]}
    axis: 0
  nan_and_inf:
    x: {dtype: float32, shape: [3, 16], at: {1: nan, 20: inf, 21: -inf}}
    scales: {dtype: float32, shape: [16], range: [0.01, 0.02]}
  all_bfloat16:
    x: {dtype: bfloat16, shape: [3, 16]}
    scales: {dtype: bfloat16, shape: [16], range: [0.01, 0.02]}
    zero_points: {dtype: bfloat16, shape: [16], range: [-9, 9]}
    socs: [ascend910b, ascend910_93, ascend950]
  null_scales:
    <<: &negative {x: {dtype: float16, shape: [2, 16]}, scales: {dtype: float32, shape: [16]}, expect: reject}
    scales: null
    rule: not_null
  scales_along_rows: {<<: *negative, scales: {dtype: float32, shape: [2]}, rule: scales_shape}
  no_such_axis: {<<: *negative, axis: 2, rule: axis_range}
  scales_matrix: {<<: *negative, scales: {dtype: float32, shape: [1, 16]}, rule: scales_rank}
  long_zero_points: {<<: *negative, zero_points: {dtype: int64, shape: [16]}, rule: zero_points_dtype}
  one_zero_point: {<<: *negative, zero_points: {dtype: int32, shape: [1]}, rule: zero_points_shape}
  private_format: {<<: *negative, x: {dtype: float16, shape: [2, 16], format: FRACTAL_NZ}, rule: format}
  out_of_another_dtype: {<<: *negative, out: {dtype: uint8}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [16, 2]}, rule: out_shape}
---
# Several tiles on each core. Short rows have a kernel of their own.
op: quantize
group: tiles
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1031, 1030]}
vary: {dtype: [float32], shape: [[3, 200002], [40009, 10]], per_tensor: [true], zero_points: [false], dst_type: [uint8]}
---
op: quantize
group: middle_axis
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [67, 9, 130]}
vary: {dtype: [float16], shape: [[2, 1031, 34], [2, 3, 30002]], dst_type: [int32], zero_points_dtype: [int8]}
