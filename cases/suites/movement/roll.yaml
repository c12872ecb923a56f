op: roll
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 7, 5], shifts: [2], dims: [1]}
vary:
  dtype: all
  rank: [1, 8, 9]
  shifts: {back: [-3], none: [0], around: [23], two: [1, 1]}
  dims: {first: [0], last: [-1], flat: [], beyond: [3]}
  shape: {empty: [3, 0, 5]}
cases:
  worked_example: &call {self: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}, shifts: [1, -1], dims: [0, 1]}
  one_axis_twice: {<<: *call, shifts: [1, 1], dims: [1, -1]}
  one_row: {self: {dtype: float16, shape: [1, 7]}, shifts: [5, 2], dims: [0, 1]}
  scalar: {self: {dtype: float16, values: -0.0}, shifts: [3]}
  null_shifts: {<<: &negative {<<: *call, expect: reject}, shifts: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [3, 2]}, rule: out_shape}
---
# The shifted windows of an image.
op: roll
group: two_axes
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 28, 29, 37], shifts: [-3, 5], dims: [1, 2]}
vary: {dtype: [int8, float32, int64], dims: {last_two: [2, 3], apart: [0, 3]}}
---
# A row is beyond the buffer.
op: roll
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 70001], shifts: [1, 4099], dims: [0, 1]}
vary: {dtype: [int8, float16]}
