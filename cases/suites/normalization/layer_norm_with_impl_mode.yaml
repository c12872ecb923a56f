# The function is the one that aclnnLayerNorm calls, so the cases of layer_norm cover its paths.
op: layer_norm_with_impl_mode
nightly: [limit, argument, empty, view, data]
base: {dtype: float16, shape: [3, 5, 37]}
vary: {dtype: all, rank: [9], axes: [2, 4], impl_mode: [-1, 3], affine: [none], eps: [0.25]}
cases:
  null_normalized_shape:
    <<: &negative {input: {dtype: float16, shape: [2, 3]}, normalized_shape: [3], expect: reject}
    normalized_shape: null
    rule: not_null
  weight_of_another_dtype: {<<: *negative, weight: {dtype: bfloat16, shape: [3]}, rule: affine_dtype}
  weight_to_broadcast: {<<: *negative, weight: {dtype: float16, shape: [1]}, rule: weight_shape}
  bias_of_higher_rank: {<<: *negative, bias: {dtype: float16, shape: [1, 3]}, rule: bias_shape}
  out_in_float64: {<<: *negative, out: {dtype: float64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
  mean_in_float64: {<<: *negative, mean: {dtype: float64}, rule: mean_dtype}
  mean_without_the_axis: {<<: *negative, mean: {shape: [2]}, rule: mean_shape}
  rstd_in_float64: {<<: *negative, rstd: {dtype: float64}, rule: rstd_dtype}
  rstd_of_another_shape: {<<: *negative, rstd: {shape: [3, 1]}, rule: rstd_shape}
  float32_kept_as_float16: {<<: *negative, input: {dtype: float32, shape: [2, 3]}, impl_mode: 2, rule: keeps_float16}
---
op: layer_norm_with_impl_mode
group: faster
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 131], impl_mode: 1}
vary: {impl_mode: [2]}
