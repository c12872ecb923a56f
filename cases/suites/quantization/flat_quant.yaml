op: flat_quant
base: {dtype: float16, shape: [5, 9, 24]}
vary:
  dtype: all
  rank: [2, 4]
  dst_type: [int32, float4_e2m1, int8]
  clip_ratio: {whole: 1, none: 0, beyond: 1.5}
  dst_type_max: [5]
  version: [v2]
  shape: {square: [2, 18, 18], one_row: [3, 1, 16], odd: [2, 4, 7], empty: [0, 4, 8], tall: [1, 257, 2]}
cases:
  worked_example:  # one matrix swaps the columns and the other doubles a row; the ratio makes -14 saturate
    x: {dtype: float16, values: [[[4, 8], [-7, 1]]]}
    kronecker_p1: {dtype: float16, values: [[1, 0], [0, 2]]}
    kronecker_p2: {dtype: float16, values: [[0, 1], [1, 0]]}
    clip_ratio: 0.5
  nan_and_inf:
    <<: &usual
      x: {dtype: float16, shape: [3, 4, 8]}
      kronecker_p1: &left {dtype: float16, shape: [4, 4]}
      kronecker_p2: &right {dtype: float16, shape: [8, 8]}
    x: {dtype: float16, shape: [3, 4, 8], at: {1: nan, 40: inf}}
  null_p1: {<<: &negative {<<: *usual, expect: reject}, kronecker_p1: null, rule: not_null}
  p1_of_another_dtype: {<<: *negative, kronecker_p1: {dtype: bfloat16, shape: [4, 4]}, rule: kronecker_p1_dtype}
  p2_of_another_dtype: {<<: *negative, kronecker_p2: {dtype: bfloat16, shape: [8, 8]}, rule: kronecker_p2_dtype}
  p1_for_columns: {<<: *negative, kronecker_p1: *right, rule: kronecker_p1_shape}
  p2_for_rows: {<<: *negative, kronecker_p2: *left, rule: kronecker_p2_shape}
  private_format: {<<: *negative, x: {dtype: float16, shape: [3, 4, 8], format: FRACTAL_NZ}, rule: format}
  out_of_another_dtype: {<<: *negative, out: {dtype: int8}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 8, 4]}, rule: out_shape}
  narrow_scale: {<<: *negative, quant_scale: {dtype: float16}, rule: quant_scale_dtype}
  scale_for_rows: {<<: *negative, quant_scale: {shape: [3, 4]}, rule: quant_scale_shape}
---
op: flat_quant
group: rounded_up
socs: [ascend950]
nightly: [around]
base: {dtype: bfloat16, shape: [5, 16, 32], dst_type: float4_e2m1, dst_type_max: 7}
vary: {dtype: [float16], dst_type_max: {other: 9.5}}
---
# The kernels divide at sides of 64 and 128, and at one row. Each core takes several rounds of matrices.
op: flat_quant
group: sides
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [211, 48, 64]}
vary: {dtype: [bfloat16], shape: [[53, 112, 128], [27, 144, 200], [1031, 1, 128]], dst_type: [int32]}
