op: repeat
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 4, 5], repeats: [2, 1, 3]}
vary:
  dtype: all
  rank: [0, 1, 8, 9]
  repeats: {middle: [1, 4, 1], once: [1, 1, 1], more_axes: [2, 1, 2, 2], zero: [2, 0, 1], negative: [2, -1, 1]}
  shape: {ones: [1, 4, 1], empty: [3, 0, 5]}
degenerate: [rank-0]
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, repeats: [1, 2]}
  scalar: {self: {dtype: float16, values: -0.0}, repeats: []}
  null_repeats: {<<: &negative {<<: *call, expect: reject}, repeats: null, rule: not_null}
  too_few_repeats: {<<: *negative, repeats: [2], rule: repeats_count}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [4, 3]}, rule: out_shape}
---
# Short rows, many times each.
op: repeat
group: many_times
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [19, 1, 7], repeats: [3, 37, 41]}
vary: {dtype: [int8, float32, int64]}
