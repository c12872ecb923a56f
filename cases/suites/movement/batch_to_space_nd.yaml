# `shape` is that of x, but with the batch of y.
op: batch_to_space_nd
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [2, 3, 4, 5], blocks: [2, 3]}
vary:
  dtype: all
  rank: [2, 3, 8, 9]
  blocks: {one: [4], three: [2, 1, 3], none: [], zero: [2, 0]}
  crops: {none: [], all: [[2, 4]], too_much: [[3, 4]], negative: [[-1, 0]]}
  block_shape_dtype: [int64, int16]
  crops_dtype: [int64, int16]
cases:
  worked_example: &call
    x: {dtype: int32, values: [[1, 2, 3], [4, 5, 6]]}
    block_shape: {dtype: int32, values: [2]}
    crops: {dtype: int32, values: [[1, 0]]}
  null_crops: {<<: &negative {<<: *call, expect: reject}, crops: null, rule: not_null}
  batch_with_a_remainder: {<<: *negative, x: {dtype: int32, shape: [3, 3]}, rule: blocks_divide_batch}
  flat_crops: {<<: *negative, crops: {dtype: int32, values: [1, 0]}, rule: crops_shape}
  y_of_another_dtype: {<<: *negative, y: {dtype: int64}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [1, 6]}, rule: y_shape}
---
# Long rows of channels are copied directly.
op: batch_to_space_nd
group: large_channels
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [2, 7, 5, 517], blocks: [2, 3]}
vary: {dtype: [int8, float32, int64], crops: {none: []}}
---
# Short rows of channels are gathered in the buffer.
op: batch_to_space_nd
group: small_channels
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [3, 41, 53, 3], blocks: [3, 2]}
vary: {dtype: [int8, float32, int64], crops: {none: [], deep: [[7, 5], [3, 9]]}}
---
# Four spatial axes, and no channels.
op: batch_to_space_nd
group: many_blocks
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 5, 3, 7, 9], blocks: [2, 3, 2, 2]}
vary: {dtype: [int8, float16], crops: {each: [[1, 0], [0, 2], [3, 1], [1, 1]]}}
