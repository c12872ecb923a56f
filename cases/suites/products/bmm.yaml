# `shape` is the batch, M and K; `columns` is N.
op: bmm
base: {dtype: float16, shape: [3, 5, 19], columns: 7}
vary:
  dtype: all
  rank: [1, 2, 4, 9]
  broadcast: [self, mat2]
  self_storage: [transposed, batch_inside, batch_inside_transposed]
  mat2_storage: [transposed, batch_inside, batch_inside_transposed]
  mat2_dtype: [float32, bfloat16, int8]
  out_dtype: [float32, bfloat16, int32]
  cube_math_type: [1, 2, 4, 5, -1]
  range: {positive: [0, 1]}
  columns: [1, 0]
  shape:
    no_terms: [3, 5, 0]
    one_term: [3, 5, 1]  # becomes an elementwise product
    one_row: [3, 1, 19]
    long: [2, 2, 2051]
    many: [131, 2, 3]
    empty_batch: [0, 5, 19]
degenerate: [shape-no_terms]
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, around, random]
cases:
  worked_example:
    self: &self {dtype: float16, values: [[[1, 2, 3]], [[4, 5, 6]]]}
    mat2: &mat2 {dtype: float16, values: [[[1, 0], [-1, 2], [0.5, 3]]]}
  float32_in_lower_precision:
    self: {dtype: float32, shape: [3, 5, 19]}
    mat2: {dtype: float32, shape: [3, 19, 7]}
    cube_math_type: 1
  one_two_one_transposed:  # these strides fit a plain operand too
    self: {dtype: float16, shape: [3, 1, 2], strides: [2, 1, 1]}
    mat2: {dtype: float16, shape: [3, 2, 1], strides: [2, 1, 2]}
  square_transposed:
    self: {dtype: float16, shape: [2, 16, 16], strides: [256, 1, 16]}
    mat2: {dtype: float16, shape: [2, 16, 16], strides: [256, 1, 16]}
  null_out:
    <<: &negative {self: *self, mat2: *mat2, expect: reject}
    out: null
    rule: not_null
  out_in_nz: {<<: *negative, out: {format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [2, 4, 2]}, rule: inner_lengths}
  batches_differ: {<<: *negative, mat2: {dtype: float16, shape: [3, 3, 2]}, rule: batches_broadcast}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 2, 1]}, rule: out_shape}
---
# With more matrices than cores, several are loaded at once, and a permuted mat2 is read without a copy.
op: bmm
group: many
tier: nightly
nightly: [edges, pair]
base: {dtype: float16, shape: [131, 3, 65], columns: 9, mat2_storage: batch_inside_transposed}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed, batch_inside]
  mat2_storage: [plain, transposed, batch_inside]
  cube_math_type: [3]
  shape: {one_term: [131, 3, 1], one_row: [128, 1, 64]}
---
# Shapes that have failed on a device.
op: bmm
group: known
tier: nightly
cases:
  long_permuted:
    self: {dtype: bfloat16, shape: [2, 3, 102658]}
    mat2: {dtype: bfloat16, shape: [2, 102658, 5], strides: [5, 10, 1]}
    socs: [ascend910b, ascend910_93, ascend950]
  buffer_budget:
    self: {dtype: float16, shape: [67, 216, 216]}
    mat2: {dtype: float16, shape: [67, 216, 128], strides: [27648, 1, 216]}
  buffer_budget_in_full:
    self: {dtype: float16, shape: [1596, 216, 216]}
    mat2: {dtype: float16, shape: [1596, 216, 128], strides: [27648, 1, 216]}
    tier: huge
---
# With 128 matrices or more, M up to N and K from 64, four or more are multiplied as one.
op: bmm
group: merged
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [131, 7, 70], columns: 20}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1]
  columns: [50]
  shape: {long: [128, 3, 300], many: [530, 2, 64]}
---
# The same for a transposed self, whose matrices are padded one by one.
op: bmm
group: merged_transposed
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [133, 19, 70], columns: 40, self_storage: transposed}
vary: {dtype: [bfloat16], mat2_storage: [transposed], shape: {flat: [140, 5, 130]}}
---
# K is split between the cores of each matrix, and vector cores write rows that are not aligned.
op: bmm
group: stream_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [2, 5, 4200], columns: 70}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1]
  shape: {five: [5, 3, 4097]}
---
# The same with two tiles in each matrix.
op: bmm
group: stream_k_tiles
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [2, 260, 2100], columns: 5, cube_math_type: 1}
vary: {self_storage: [transposed], mat2_storage: [transposed]}
---
# With K of 1 and 128 matrices or more, vector cores multiply rows of over 256 bytes.
op: bmm
group: outer_products
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [131, 5, 1], columns: 141}
vary: {dtype: [bfloat16, float32], columns: [5, 300], shape: {tall: [129, 60, 1], many: [1100, 3, 1]}}
---
# The same with more than fits the cores' buffers at once.
op: bmm
group: outer_products_in_rounds
tier: nightly
nightly: []
socs: [ascend950]
base: {dtype: float32, shape: [270, 101, 1], columns: 141}
---
# A core loads several matrices at once, and vector cores write rows of over 256 bytes that are not aligned.
op: bmm
group: many_unaligned
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [70, 9, 21], columns: 141}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  out_dtype: [float32]
  mat2_storage: [transposed, batch_inside, batch_inside_transposed]
  columns: [70, 270]
  shape: {many: [300, 3, 17]}
---
# Such matrices are cut along K, and along the longer of M and N, if they do not fit L0.
op: bmm
group: many_cut_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [125, 6, 467], columns: 24}
vary: {self_storage: [transposed], mat2_storage: [transposed, batch_inside, batch_inside_transposed], columns: [5]}
---
# The same in 16 bits, up to matrices of which only one pair fits half of L1.
op: bmm
group: many_cut_k_half
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [58, 4, 1456], columns: 9}
vary:
  dtype: [bfloat16]
  self_storage: [transposed]
  mat2_storage: [transposed, batch_inside_transposed]
  columns: [18]
---
# With a short K, only M and N are cut.
op: bmm
group: many_cut_result
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [55, 42, 23], columns: 752}
vary: {self_storage: [transposed], mat2_storage: [transposed, batch_inside_transposed]}
---
# The same with M as the longer.
op: bmm
group: many_cut_rows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [64, 790, 22], columns: 33}
vary: {self_storage: [transposed], mat2_storage: [batch_inside]}
---
# Several matrices of one operand are loaded beside the only one of the other, and cut for L0.
op: bmm
group: many_broadcast
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [64, 20, 270], columns: 40, broadcast: mat2, self_storage: transposed}
vary: {mat2_storage: [transposed], broadcast: [self], shape: {small: [96, 9, 21], tall: [64, 270, 35]}}
---
# Both operands are read in place with the batch inside, where there are too few matrices to load several.
op: bmm
group: permuted
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  shape: [5, 40, 70]
  columns: 50
  self_storage: batch_inside
  mat2_storage: batch_inside_transposed
vary:
  dtype: [bfloat16, float32]
  out_dtype: [float32]
  cube_math_type: [1]
  columns: [270]
  shape: {tall: [3, 300, 33], long: [3, 20, 1100], rounds: [20, 270, 20]}
---
# They are copied after all where K is split between cores.
op: bmm
group: permuted_and_long
tier: nightly
nightly: [around]
socs: [ascend950]
base:
  dtype: float16
  shape: [3, 5, 4200]
  columns: 7
  self_storage: batch_inside
  mat2_storage: batch_inside_transposed
vary: {dtype: [bfloat16, float32], cube_math_type: [1], self_storage: [plain], mat2_storage: [batch_inside]}
---
# Each matrix has several tiles, and a float32 K past 1024 is added in groups.
op: bmm
group: large_matrices
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [3, 270, 40], columns: 290}
vary:
  dtype: [float16]
  self_storage: [transposed]
  mat2_storage: [transposed]
  broadcast: [self]
  shape: {long: [2, 40, 1100]}
---
# A broadcast self stays in L1 for 128 tiles of mat2 or more, and may fill half of it.
op: bmm
group: whole_self
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [131, 20, 300], columns: 9, broadcast: self}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  shape: {large: [131, 140, 500], largest: [131, 128, 1020]}
---
# So does a broadcast mat2 beside a transposed self.
op: bmm
group: whole_mat2
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [131, 5, 300], columns: 40, broadcast: mat2, self_storage: transposed}
vary:
  dtype: [bfloat16, float32]
  mat2_storage: [transposed]
  columns: [250]
  shape: {long: [131, 3, 510], tall: [67, 270, 20]}
---
# Vector cores multiply float32 matrices of up to 8 by 8 with a column.
op: bmm
group: tiny
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [70, 5, 5], columns: 1}
vary:
  self_storage: [transposed]
  mat2_storage: [transposed]
  shape: {one: [3, 8, 8], many: [3001, 3, 7], rounds: [15001, 6, 2]}
---
# With over 1000 small matrices, several results are written at once, after vector cores rearrange the operands.
op: bmm
group: very_many
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [1100, 7, 10], columns: 9}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  columns: [32]
  shape: {rounds: [6500, 5, 6], aligned: [1030, 9, 32]}
---
# A core loads several matrices at once, and cuts them for L0.
op: bmm
group: many_cut
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [53, 20, 600], columns: 24}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  columns: [64]
  shape: {tall: [50, 270, 70], rounds: [200, 9, 1100]}
---
# Where only one float32 pair fits L1, several matrices of self are loaded for each of mat2.
op: bmm
group: many_of_self
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [50, 9, 700], columns: 90}
vary: {self_storage: [transposed], shape: {more: [75, 17, 600]}}
---
# One shape with a transposed mat2 does too.
op: bmm
group: many_of_self_known
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [1500, 1, 128], columns: 512, mat2_storage: transposed}
vary: {cube_math_type: [1]}
---
# A broadcast self stays in L1 from 96 matrices on, and may fill half of it.
op: bmm
group: whole_self_on_a2
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [99, 140, 500], columns: 9, broadcast: self}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  shape: {largest: [97, 128, 1020], small: [97, 30, 40]}
  columns: [40]
---
# The same with several tiles in each matrix of mat2.
op: bmm
group: whole_self_wide
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [99, 20, 24], columns: 300, broadcast: self}
vary: {dtype: [bfloat16, float32], self_storage: [transposed], mat2_storage: [transposed]}
---
# So does a broadcast mat2 beside a transposed self.
op: bmm
group: whole_mat2_on_a2
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [99, 5, 500], columns: 140, broadcast: mat2, self_storage: transposed}
vary: {dtype: [bfloat16, float32], mat2_storage: [transposed], columns: [250], shape: {tall: [97, 270, 20]}}
---
# A broadcast operand of over half of L1 is loaded again for each matrix.
op: bmm
group: large_broadcast
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [64, 250, 300], columns: 5, broadcast: self}
vary: {self_storage: [transposed], mat2_storage: [transposed]}
---
# The same for mat2.
op: bmm
group: large_broadcast_mat2
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [64, 5, 300], columns: 250, broadcast: mat2, self_storage: transposed}
vary: {mat2_storage: [transposed]}
