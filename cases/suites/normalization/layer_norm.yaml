op: layer_norm
degenerate: [shape-empty_rows, shape-one_term, constant_rows]
base: {dtype: float16, shape: [3, 5, 37]}
vary:
  dtype: all
  rank: 1..9
  axes: [0, 2, 3, 4]
  affine: [weight, bias, none]
  wide_affine: [true]
  eps: {none: 0, large: 0.25}
  statistics: [mean, rstd, none, like_input]
  out_dtype: [float32, float64]
  range: {tiny: [-3e-3, 3e-3], large_mean: [992, 1008]}
  shape:
    empty_outer: [0, 5, 37]
    empty_rows: [3, 5, 0]
    one_term: [3, 5, 1]
cases:
  worked_example:
    input: {dtype: float32, values: [[1, 3, 1, 3], [7, 5, 5, 7]]}
    normalized_shape: [4]
    weight: {dtype: float32, values: [2, 4, 6, 8]}
    bias: {dtype: float32, values: [0, 0, 10, 10]}
    eps: 3
  constant_rows: {input: {dtype: float32, shape: [4, 37], range: [0.3, 0.3]}, normalized_shape: [37]}
  nan_and_inf: {input: {dtype: float32, shape: [3, 16], at: {1: nan, 20: inf}}, normalized_shape: [16]}
  past_16_bits: {input: {dtype: float32, shape: [65537], range: [0, 1]}, normalized_shape: [65537]}
  null_normalized_shape:
    <<: &negative {input: {dtype: float16, shape: [2, 3]}, normalized_shape: [3], expect: reject}
    normalized_shape: null
    rule: not_null
  scalar: {<<: *negative, input: {dtype: float16, shape: []}, normalized_shape: [1], rule: normalized_axes}
  weight_unlike_bias:
    <<: *negative
    weight: {dtype: float32, shape: [3]}
    bias: {dtype: float16, shape: [3]}
    rule: affine_dtype
  weight_to_broadcast: {<<: *negative, weight: {dtype: float16, shape: [1]}, rule: weight_shape}
  bias_of_higher_rank: {<<: *negative, bias: {dtype: float16, shape: [1, 3]}, rule: bias_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
  mean_in_float64: {<<: *negative, mean: {dtype: float64}, rule: mean_dtype}
  mean_without_the_axis: {<<: *negative, mean: {shape: [2]}, rule: mean_shape}
  rstd_in_float64: {<<: *negative, rstd: {dtype: float64}, rule: rstd_dtype}
  rstd_of_another_shape: {<<: *negative, rstd: {shape: [3, 1]}, rule: rstd_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: layer_norm
group: long
nightly: [edge]
base: {dtype: float32, shape: [2, 4099], range: [0, 1]}
vary: {dtype: [float16, bfloat16]}
---
# The variance is below eps.
op: layer_norm
group: tiny
nightly: []
base: {dtype: float32, shape: [3, 37], range: [-3e-3, 3e-3]}
vary: {dtype: [bfloat16]}
---
# Here the mean of squares less the squared mean loses its digits.
op: layer_norm
group: large_mean
nightly: []
base: {dtype: float32, shape: [5, 37], range: [992, 1008], affine: none}
vary: {dtype: [bfloat16], range: {narrow: [999, 1001]}}
---
op: layer_norm
group: two_axes
tier: nightly
nightly: [limit, edges]
base: {dtype: float32, shape: [3, 4, 5], axes: 2}
vary: {dtype: [float16, bfloat16], affine: [none]}
---
# Whole rows, and more of them on a core than its buffer takes.
op: layer_norm
group: rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [131, 5501]}
vary:
  dtype: [bfloat16, float32]
  shape: [[9001, 131]]
  wide_affine: [true]
  affine: [weight, bias, none]
  statistics: [none]
---
# Rows too long for the fast kernel, which still fit the buffer.
op: layer_norm
group: longest_whole_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 17011]}
vary:
  dtype: [bfloat16]
  shape: [[2, 16385], [2, 20011]]
  wide_affine: [true]
  affine: [weight, bias, none]
  statistics: [none]
---
# The same in float32.
op: layer_norm
group: longest_whole_rows_float32
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [3, 9601]}
vary: {shape: [[2, 10301], [5, 9103]], wide_affine: [true], affine: [weight, bias, none], statistics: [none]}
---
# Rows that exceed the buffer, and more of them than cores.
op: layer_norm
group: long_rows_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [66, 16001]}
vary:
  dtype: [float16]
  shape: [[66, 22003]]
  wide_affine: [true]
  affine: [weight, bias, none]
  statistics: [none]
---
# bfloat16 rows of exactly 1,024 have a kernel of their own.
op: layer_norm
group: single_read_1024
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: bfloat16, shape: [3, 19, 1024]}
vary: {shape: [[1, 5, 1024], [31, 37, 1024]], affine: [weight, bias, none], statistics: [none]}
---
# bfloat16 rows of exactly 4,096 have a kernel of their own.
op: layer_norm
group: single_read_4096
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: bfloat16, shape: [3, 17, 4096]}
vary: {shape: [[1, 5, 4096], [7, 37, 4096]], affine: [weight, bias, none], statistics: [none]}
---
# Unaligned rows below 64 are transposed, here in several rounds on each core.
op: layer_norm
group: transposed_in_rounds
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [17011, 41]}
vary: {dtype: [bfloat16, float32], wide_affine: [true], affine: [weight, bias, none], statistics: [none]}
