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
---
# An inner axis of 1,025 to 2,048 is read in place, in fewer columns at a time.
op: topk
group: inner_long
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 1531, 21], dim: 1, k: 70}
vary:
  dtype: [bfloat16, float32, int8, int64]
  shape: [[2, 2048, 9]]
  k: [half, all]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# Rows that fit the buffer are taken several at a time, in two rounds or more.
op: topk
group: whole_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [901, 1101], k: 33}
vary:
  dtype: [bfloat16, float32, int32, int64]
  shape: [[131, 7701]]
  k: [600]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# A k above 2,000, but below half of a row that fits the buffer.
op: topk
group: whole_row_large_k
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [5, 7001], k: 2203}
vary:
  dtype: [bfloat16, float32, int8, int32, int64]
  shape: [[67, 5003]]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# The API sorts 16-bit rows of 8,901 to 10,000 when k is 30% of them.
op: topk
group: sorted_16_bits
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 9473], k: 3301}
vary: {dtype: [bfloat16], shape: [[2, 8901], [5, 10000]], largest: [false], data: [ties, close, nans]}
---
# The API sorts float32 rows of up to 100,000 when k is 10,000 and 30% of them.
op: topk
group: sorted_float32
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 33001], k: 13001}
vary: {largest: [false], data: [ties, close, nans]}
---
# Few float32 rows, of which k is a quarter to a half, are merged across cores.
op: topk
group: merged_across_cores
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [2, 20011], k: 7001}
vary: {shape: [[1, 27001], [4, 16001]], largest: [false], sorted: [false], data: [ties, close, nans]}
---
# From 32 such rows on, each core merges its own.
op: topk
group: merged_within_core
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [37, 15401], k: 5003}
vary: {largest: [false], sorted: [false], data: [ties, close, nans]}
---
# From 64 long rows on, each core takes whole rows in tiles.
op: topk
group: row_on_one_core
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [67, 15413], k: 45}
vary:
  dtype: [bfloat16, float32, int8, int32, int64]
  k: [1, 700]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# The same with a k past 8,000 bytes or 2,000 elements, whose result a second kernel sorts.
op: topk
group: row_on_one_core_large_k
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int64, shape: [65, 10301], k: 1401}
vary:
  dtype: [float16, float32, uint64]
  shape: [[66, 15413]]
  k: [2203]
  largest: [false]
  data: [ties, close, extremes]
---
# The winners of all tiles fit one tile, in a row of more than 32 tiles, which has all cores.
op: topk
group: two_steps_long_row
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 270001], k: 51}
vary:
  dtype: [bfloat16, float32, int8, int64]
  shape: [[2, 250007], [1, 520001]]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# The winners of all tiles exceed a tile, so the cores share a histogram.
op: topk
group: radix_across_cores
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 50021], k: 1701}
vary:
  dtype: [bfloat16, float32, int8, int32, int64]
  shape: [[11, 47001]]
  k: [2501, 9001]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# The same with more rows than the cores take at once.
op: topk
group: radix_in_rounds
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [19, 31013], k: 1901}
vary:
  dtype: [bfloat16, float32, int8, int64]
  k: [2501, 8001]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# The same for a row of more than 32 tiles, whose tiles are halved above a k of 2,000.
op: topk
group: radix_long_row
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 280001], k: 2501}
vary:
  dtype: [bfloat16, float32, int8, int64]
  shape: [[2, 250007], [1, 520001]]
  k: [801, 9001]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# More than 65,000 int64 values in rows below 22 go to the AI CPU.
op: topk
group: int64_short_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int64, shape: [9001, 11], k: 3, sorted: false}
vary: {shape: [[40001, 3]], largest: [false], data: [ties, close]}
---
# From ten million elements on, a row is sorted whole.
op: topk
group: sorted_longest_row
tier: huge
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [1, 10500011], k: 3001}
vary: {dtype: [bfloat16, float32, int8, int64], largest: [false], sorted: [false], data: [close]}
---
# 16-bit rows of twelve million or more, with a k above 1,000, have a kernel of their own.
op: topk
group: radix_kernel
tier: nightly
socs: [ascend910b, ascend910_93]
nightly: [around]
base: {dtype: float16, shape: [1, 12500011], k: 1501}
vary: {dtype: [bfloat16], largest: [false], sorted: [false], data: [close]}
---
# Unsorted short rows of integers, of which a tile holds thousands.
op: topk
group: short_integer_rows
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: int32, shape: [23, 5], k: 2, sorted: false}
vary:
  dtype: [int8, int16, int64, uint64]
  shape: [[37, 3], [1103, 45]]
  k: [1]
  largest: [false]
  data: [ties, close, extremes]
---
# Rows near the most that one core loads whole, and just beyond.
op: topk
group: row_just_fits
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [3, 15301], k: 1201}
vary:
  dtype: [float32, int8, int32, int64]
  shape: [[2, 10201], [3, 12503], [2, 15401]]
  k: [45, 3001]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
---
# Few tiles, whose winners just fit one, and a last tile that may be shorter than k.
op: topk
group: two_steps_large_k
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [2, 16103], k: 1801}
vary:
  dtype: [bfloat16, float32, int8, int32]
  shape: [[3, 23311]]
  k: [1201, 2301]
  largest: [false]
  sorted: [false]
  data: [ties, close, nans]
