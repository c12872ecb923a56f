op: swiglu_grad
base: {dtype: float16, shape: [4, 6, 64]}
vary:
  dtype: all
  rank: [1, 2, 8, 9]
  dim: [0, 1, -3, 3, -4]
  range: {wide: [-100, 100], tiny: [-3e-3, 3e-3]}
  shape: {empty: [0, 6, 64], ragged: [3, 74], odd: [3, 37], one_pair: [5, 2]}
cases:
  worked_example:
    x: {dtype: float32, shape: [32], range: [0, 0], at: {0: 100, 16: 2, 17: 3}}
    y_grad: {dtype: float32, shape: [16], range: [4, 4]}
  special_gates:
    x: {dtype: float32, shape: [32], at: {0: nan, 1: inf, 2: -inf, 3: -89, 20: inf}}
    y_grad: {dtype: float32, shape: [16], at: {5: inf}}
  null_y_grad:
    <<: &negative {x: {dtype: float16, shape: [2, 64]}, y_grad: {dtype: float16, shape: [2, 32]}, expect: reject}
    y_grad: null
    rule: not_null
  private_format: {<<: *negative, x: {dtype: float16, shape: [2, 64], format: FRACTAL_NZ}, rule: format}
  wide_y_grad: {<<: *negative, y_grad: {dtype: float32, shape: [2, 32]}, rule: y_grad_dtype}
  y_grad_not_halved: {<<: *negative, y_grad: {dtype: float16, shape: [2, 64]}, rule: y_grad_shape}
  wide_out: {<<: *negative, out: {dtype: float32}, rule: out_dtype}
  halved_out: {<<: *negative, out: {shape: [2, 32]}, rule: out_shape}
---
# Short rows, and more of them on a core than its buffer takes.
op: swiglu_grad
group: rows_in_rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [8209, 64]}
vary: {dtype: [bfloat16, float32], shape: [[16411, 26]]}
---
# Halves that exceed the buffer, or lie further apart than the stride of a copy reaches.
op: swiglu_grad
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [37, 22016]}
vary: {dtype: [bfloat16, float32], shape: [[5, 131202]]}
