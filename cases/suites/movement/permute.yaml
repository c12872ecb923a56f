op: permute
base: {dtype: float32, shape: [3, 4, 5, 7], dims: evens_last}
vary:
  dtype: all
  rank: 0..9
  dims:
    identity: identity
    reversed: reversed
    first_to_last: first_to_last
    last_to_first: last_to_first
    swap_first: swap_first
    swap_last: swap_last
    swap_middle: [0, 2, 1, 3]
    channels_last: [0, 2, 3, 1]
    channels_first: [0, 3, 1, 2]
    negative: [-1, 1, -4, 2]
    too_few: [2, 0, 1]
    beyond: [0, 1, 2, 4]
    below: [-5, 1, 2, 3]
    twice: [0, 1, 1, 3]
    twice_by_wrapping: [0, 1, -3, 3]
  shape:
    ones: [1, 6, 1, 5]
    equal: [4, 4, 4, 4]
    long: [2, 1, 67, 131]
    empty: [3, 0, 5, 7]
cases:
  worked_example:
    self: &self {dtype: int32, values: [[[1, 2, 3], [4, 5, 6]]]}
    dims: [2, 0, 1]
  null_dims: {<<: &negative {self: *self, dims: [2, 0, 1], expect: reject}, dims: null, rule: not_null}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_not_permuted: {<<: *negative, out: {shape: [1, 2, 3]}, rule: out_shape}
---
op: permute
group: matrix
tier: nightly
nightly: [edge, edges, large]
base: {dtype: float16, shape: [19, 35], dims: reversed}
vary: {dtype: [int8, float32, int64]}
---
# With a list, each item of dims is a slot of its own.
op: permute
group: listed
tier: nightly
nightly: [limit, argument]
base: {dtype: float16, shape: [3, 4, 5], dims: [2, 0, 1]}
