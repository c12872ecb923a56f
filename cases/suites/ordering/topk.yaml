# On ascend910, which rounds float32 to float16, `close` values are all the same.
op: topk
degenerate: [data-close]
base: {dtype: float32, shape: [3, 19, 5], dim: 1, k: 6}
vary:
  dtype: all
  rank: 1..9
  dim: [0, -1, 3, -4]
  k: [0, 1, half, all, 20]
  largest: [false]
  sorted: [false]
  data: [ties, close, extremes, nans, bits]
  shape: {empty_outer: [0, 19, 5]}
cases:
  worked_example:
    self: &self {dtype: float32, values: [[1, 7, 3, 7, 5], [-4, -9, 0, -4, -4]]}
    k: 3
  least_unsorted: {self: {dtype: int8, shape: [4, 40], among: [-128, -1, 0, 127]}, k: 15, largest: false, sorted: false}
  whole_axis_unsorted: {self: {dtype: float16, shape: [3, 6, 2]}, k: 6, dim: 1, sorted: false}
  down_to_the_pad: {self: {dtype: float16, values: [[-inf, 2, -inf, -inf, 1], [-inf, -inf, -inf, 0, -inf]]}, k: 4}
  up_to_the_pad: {self: {dtype: float32, values: [[nan, 2, inf, nan, 1], [3, nan, nan, -0.0, 0]]}, k: 4, largest: false}
  monotone_rows: {self: {dtype: float64, values: [[1, 2, 2, 2, 3], [3, 2, 2, 2, 1], [4, 4, 4, 4, 4]]}, k: 3}
  beyond_float64:
    self: {dtype: int64, values: [0x4000000000000001, 0x4000000000000000, 0x4000000000000003, 0x4000000000000002]}
    k: 2
  rank_0: {self: {dtype: float32, values: 5}, k: 1, dim: 0}
  empty_axis: {self: {dtype: float32, shape: [3, 0]}, k: 0}
  null_self:
    <<: &negative {self: *self, k: 3, expect: reject}
    self: null
    rule: not_null
  negative_k: {<<: *negative, k: -1, rule: k_range}
  values_of_another_dtype: {<<: *negative, values_out: {dtype: float16}, rule: values_out_dtype}
  indices_in_int32: {<<: *negative, indices_out: {dtype: int32}, rule: indices_out_dtype}
  values_too_long: {<<: *negative, values_out: {shape: [2, 5]}, rule: values_out_shape}
  indices_transposed: {<<: *negative, indices_out: {shape: [3, 2]}, rule: indices_out_shape}
---
# Ties across the k-th place and across tiles, at indices that float16 cannot hold.
op: topk
group: last_axis
degenerate: [dtype-float32]
nightly: [edge, edges, triple, balanced, around]
base: {dtype: float16, shape: [2, 2503], k: 40, data: close}
vary:
  dtype: [float32, int32, int64]
  k: [all]
  largest: [false]
  sorted: [false]
  data: [random, far_ties]
---
# The API and the kernel change their path with k and its share of the axis.
op: topk
group: paths
tier: nightly
nightly: []
base: {dtype: float16, shape: [3, 9001], k: 2001, data: close}
vary:
  dtype: [bfloat16, float32, int8, int64]
  k: [7, 8, 2000, 2700, 2701, half]
  sorted: [false]
cases:
  float32_sorted_whole: {self: {dtype: float32, shape: [2, 30011]}, k: 10000}
  int64_on_ai_cpu: {self: {dtype: int64, shape: [4001, 21]}, k: 5, sorted: false}
