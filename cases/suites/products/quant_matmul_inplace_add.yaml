# `shape` is M and K; `columns` is N.
op: quant_matmul_inplace_add
nightly: [limit, argument, empty, view, data, edge, pair, scalar, special, dtypes, mode, triple, balanced, around, random]
base: {dtype: float8_e4m3fn, shape: [5, 70], columns: 7}
vary:
  dtype: all
  rank: [3]
  x1_storage: [view, plain]
  x2_dtype: [float8_e5m2, hifloat8]
  groups: [only_k, inferred]
  shape: {no_rows: [0, 70], no_terms: [5, 0], whole_groups: [5, 128]}
cases:
  worked_example:
    <<: &example
      x1: {dtype: hifloat8, values: [[1, 2], [-3, 4]]}
      x2: {dtype: hifloat8, values: [[5, -6], [7, 8]]}
      x1_scale: {dtype: float32, values: [0.5]}
      x2_scale: {dtype: float32, values: [3]}
      y: {dtype: float32, values: [[10, 20], [30, 40]]}
  null_scale:
    <<: &negative {<<: *example, expect: reject}
    x1_scale: null
    rule: not_null
  y_of_another_dtype: {<<: *negative, y: {dtype: float16, shape: [2, 2]}, rule: y_dtype}
  scale_for_each_column: {<<: *negative, x2_scale: {dtype: float32, shape: [2]}, rule: scale_shapes}
  x2_in_nz: {<<: *negative, x2: {dtype: hifloat8, shape: [2, 2], format: FRACTAL_NZ}, rule: format}
  scale_in_nz: {<<: *negative, x2_scale: {dtype: float32, shape: [1], format: FRACTAL_NZ}, rule: scale_format}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# The gradient of a weight, with more tiles than cores.
op: quant_matmul_inplace_add
group: gradient
tier: nightly
nightly: [around]
base: {dtype: float8_e4m3fn, shape: [1300, 544], columns: 1500}
vary: {dtype: [float8_e5m2, hifloat8], x1_storage: [view]}
