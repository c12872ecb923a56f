# `shape` has the channels of one group.
op: channel_shuffle
nightly: [limit, argument, empty, view, data, edge, large, pair, cross, long, around, random]
base: {dtype: float32, shape: [2, 3, 4, 5], groups: 2}
vary:
  dtype: all
  rank: [2, 3, 7, 8]
  groups: [1, 5, 0]
  shape: {empty: [0, 3, 4]}
cases:
  worked_example: &call {self: {dtype: int32, shape: [1, 6, 1], values: [0, 1, 2, 3, 4, 5]}, groups: 2}
  null_self: {<<: &negative {<<: *call, expect: reject}, self: null, rule: not_null}
  channels_left_over: {<<: *negative, groups: 4, rule: groups_divide}
  out_of_another_dtype: {<<: *negative, out: {dtype: int64}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [6, 1, 1]}, rule: out_shape}
