op: slice_v2
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [5, 3, 9], starts: [1, 2], ends: [-1, -1], axes: [-3, -1], steps: [1, 2]}
vary:
  dtype: all
  rank: [4, 8, 9]
  starts: {clamped: [-20, -4], one: [1]}
  ends: {clamped: [20, 4]}
  axes: {falling: [2, 0], beyond: [0, 3], twice: [2, -1]}
  steps: {ones: [1, 1], long: [2, 20], zero: [1, 0], one: [1]}
cases:
  worked_example: &call
    self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    starts: [0, -1]
    ends: [7, 2]
    axes: [1, 0]
    steps: [2, 1]
  null_steps: {<<: &negative {<<: *call, expect: reject}, steps: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
---
# Without steps, a graph runs the kernel Slice.
op: slice_v2
group: box
tier: nightly
nightly: [edge, around]
base: {dtype: float16, shape: [7, 37, 131], starts: [1, 3, 5], ends: [-1, -2, -7], axes: [0, 1, 2], steps: [1, 1, 1]}
vary: {dtype: [int8, float32, int64], steps: {each: [2, 3, 5]}}
