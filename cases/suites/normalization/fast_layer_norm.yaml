op: fast_layer_norm
degenerate: [shape-empty_rows]
base: {dtype: float16, shape: [3, 5, 67]}
vary:
  dtype: all
  rank: [1, 8, 9]
  axes: [0, 2, 4]
  affine: [weight, bias, none]
  wide_affine: [true]
  eps: {large: 0.25}
  statistics: [mean, none, like_input]
  range: {tiny: [-3e-3, 3e-3], large_mean: [992, 1008]}
  shape: {empty_outer: [0, 5, 37], empty_rows: [3, 5, 0], long: [2, 4099]}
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
---
# More than two rows on a core, which are merged.
op: fast_layer_norm
group: merged_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [259, 1283]}
vary: {dtype: [bfloat16, float32], wide_affine: [true], affine: [none], statistics: [none], shape: [[4099, 131]]}
---
# Rows that exceed the buffer.
op: fast_layer_norm
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [51, 25013]}
vary: {dtype: [bfloat16, float32], wide_affine: [true], affine: [none], statistics: [none]}
