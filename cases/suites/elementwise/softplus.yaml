op: softplus
base: {dtype: float32, shape: [3, 7, 5]}
vary:
  dtype: all
  rank: 1..9
  range: {small: [-1e-3, 1e-3], tail: [-80, -10], beyond: [-120, 120]}
  beta: {half: 0.5, inexact: 1.7, negative: -2.0, whole: 3, complex: 1+2j}
  threshold: {low: 1.0, negative: -3.0, high: 60.0}
  out_dtype: [float16, bfloat16, float64, int32]
  shape: {scalar: [], empty: [3, 0, 5], long: [4099]}
cases:
  tiny_beta: {self: {dtype: float32, shape: [3], range: [-1e8, 1e8]}, beta: -1e-8, tier: nightly}
  worked_example: {self: {dtype: float32, values: [0, 1, -20, 21]}}
  special_values: {self: {dtype: float32, values: [nan, inf, -inf, -0.0, 1e-40, 3e38, -3e38]}}
  at_the_threshold: {self: {dtype: float32, values: [0.49999997, 0.5, 0.50000006]}, beta: 2.0, threshold: 1.0}
  beta_zero: {self: {dtype: float32, values: [-1, 0, 2]}, beta: 0.0, threshold: -1.0}
  tail_bfloat16: {self: {dtype: bfloat16, shape: [300], range: [-60, -5]}, socs: [ascend910b, ascend910_93, ascend950]}
  null_out: {<<: &negative {self: {dtype: float32, shape: [2, 3]}, expect: reject}, out: null, rule: not_null}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
  null_beta: {<<: *negative, beta: null, rule: not_null}
  null_threshold: {<<: *negative, threshold: null, rule: not_null}
---
op: softplus
group: scaled
tier: nightly
nightly: [data, edge, random]
base: {dtype: float16, shape: [5, 9], beta: 1.7, threshold: 4.0}
vary: {dtype: [bfloat16, float32], beta: [-0.3, 100.0], threshold: [0.0, 80.0]}
