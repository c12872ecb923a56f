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
---
# A moved last axis is gathered if 32 cores get 32 KiB each and the step avoids bank conflicts.
op: permute
group: gathered_matrix
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [811, 901], dims: reversed}
vary: {dtype: [float16, int64]}
---
# The same with up to three short axes on each side of the tile.
op: permute
group: gathered_short_axes
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [9, 11, 7, 13, 5, 9], dims: reversed}
vary: {dtype: [float32], dims: {evens_last: evens_last, rotated_pairs: [2, 5, 0, 4, 1, 3], inside: [1, 0, 4, 3, 5, 2]}}
---
# The same for many small matrices, where both sides cut one axis.
op: permute
group: gathered_batches
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5003, 13, 11], dims: swap_last}
vary: {dtype: [int64], shape: {channels: [37, 3, 7001], pixels: [37, 7001, 3]}}
---
# From 4 MB, a last axis of 32 elements or more that stays is moved in rows.
op: permute
group: kept_rows
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [7, 41, 37, 71], dims: [0, 2, 1, 3]}
vary: {dims: {reversed_outer: [2, 1, 0, 3]}, shape: {long_rows: [2, 3, 5, 23003]}}
---
# From 4 MB, a shorter last axis that stays goes by strided copies, cut once or twice.
op: permute
group: kept_short_rows
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [5, 151, 141, 7], dims: [0, 2, 1, 3]}
vary: {dims: {reversed_outer: [2, 1, 0, 3]}, shape: {cut_once: [3001, 7, 5, 7]}}
---
# From 4 MB, a moved last axis whose step would meet in one bank goes by strided copies too.
op: permute
group: bank_conflicts
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [23, 2003, 16], dims: swap_last}
vary: {dims: [reversed]}
---
# From 4 MB, over five axes that do not merge have a kernel of their own.
op: permute
group: many_axes
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [7, 9, 5, 11, 6, 7, 6], dims: [5, 3, 1, 4, 2, 0, 6]}
vary: {dims: [reversed]}
---
# Three axes whose last two swap, both up to 128, have a kernel of their own.
op: permute
group: small_matrices
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 23, 37], dims: swap_last}
vary: {dtype: [bfloat16, float32], shape: {aligned: [61, 32, 48], largest: [5, 128, 127]}}
---
# So have three axes whose first two swap, with short rows.
op: permute
group: short_rows
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [53, 71, 13], dims: swap_first}
vary: {dtype: [bfloat16, float32], shape: {aligned: [53, 61, 16], longer: [7, 71, 131]}}
---
# So have 1024 to 2048 batches whose middle axes swap, with aligned rows up to 64.
op: permute
group: heads
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1451, 3, 5, 16], dims: [0, 2, 1, 3]}
vary: {dtype: [bfloat16, float32]}
---
# From 4 MB, rows that stay are padded to blocks; here those of one slice just fill half the buffer.
op: permute
group: padded_rows_fill
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [9, 9, 457, 33], dims: [0, 2, 1, 3]}
vary: {dims: {reversed_outer: [2, 1, 0, 3]}, shape: {just_fits: [9, 9, 440, 33], just_over: [9, 9, 482, 33]}}
