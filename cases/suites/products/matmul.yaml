# `shape` is the batch, M and K; `columns` is N.
op: matmul
nightly: [limit, argument, empty, view, data, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float16, shape: [2, 3, 5, 19], columns: 7}
vary:
  dtype: all
  rank: [0, 1, 2, 3, 5, 6, 7, 8, 9]
  form: [by_matrix, by_vector, matrix_by, vector_by, dot, self_ones, mat2_ones, crossed, shorter]
  self_storage: [transposed]
  mat2_storage: [transposed]
  mat2_dtype: [float32, bfloat16, int8]
  out_dtype: [float32, bfloat16, int32]
  cube_math_type: [1, 2, 4, 5, -1]
  range: {positive: [0, 1]}
  shape:
    no_terms: [2, 3, 5, 0]
    empty_batch: [2, 0, 5, 19]
degenerate: [shape-no_terms]
cases:
  worked_example:
    self: &self {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
    mat2: &mat2 {dtype: float16, values: [[1, 0], [-1, 2], [0.5, 3]]}
  float32_in_lower_precision: &float32
    self: {dtype: float32, shape: [5, 19]}
    mat2: {dtype: float32, shape: [19, 7]}
    cube_math_type: 1
  float32_as_float16: {<<: *float32, cube_math_type: 2}
  float32_kept: {<<: *float32, cube_math_type: 0, socs: [ascend910b, ascend910_93, ascend950]}
  null_mat2:
    <<: &negative {self: *self, mat2: *mat2, expect: reject}
    mat2: null
    rule: not_null
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [2, 3], format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [4, 2]}, rule: inner_lengths}
  batches_differ:
    <<: *negative
    self: {dtype: float16, shape: [2, 2, 3]}
    mat2: {dtype: float16, shape: [3, 3, 2]}
    rule: batches_broadcast
  out_of_another_size: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
---
# Two matrices. Where a length is 1, strides cannot tell a transposed operand from a plain one.
op: matmul
group: matrices
nightly: [empty, edge, edges, triple, balanced, around, random]
base: {dtype: float16, shape: [5, 19], columns: 7, mat2_storage: transposed}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [plain]
  form: [by_vector]
  columns: {one: 1, wide: 272}  # M under 64 with N over 256 once put 256 into an 8-bit stride
  shape:
    one_row: [1, 19]
    one_term: [5, 1]  # becomes an elementwise product
    long: [3, 2051]
cases:
  one_two_one:
    self: {dtype: float16, shape: [1, 2]}
    mat2: {dtype: float16, shape: [2, 1]}
  one_two_one_transposed:
    self: {dtype: float16, shape: [1, 2], strides: [1, 1]}
    mat2: {dtype: float16, shape: [2, 1], strides: [1, 2]}
  two_one_two_transposed:
    self: {dtype: float16, shape: [2, 1], strides: [1, 2]}
    mat2: {dtype: float16, shape: [1, 2], strides: [1, 1]}
  square_transposed:  # the shapes do not give an ignored transpose away
    self: {dtype: float16, shape: [16, 16], strides: [1, 16]}
    mat2: {dtype: float16, shape: [16, 16], strides: [1, 16]}
  sliced_rows:  # ascend950 reads this without a copy, if the rows kept divide 16
    self: {dtype: float16, shape: [3, 4, 19], strides: [133, 19, 1], offset: 38, storage_shape: [3, 7, 19]}
    mat2: {dtype: float16, shape: [19, 7]}
---
# K is split between cores from 8192 bytes on ascend950, and within one from 27392 on ascend910b. Rows end at 65535.
op: matmul
group: long
tier: nightly
nightly: [pair]
base: {dtype: float16, shape: [3, 8200], columns: 5}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1, 4]
  range: {positive: [0, 1]}
  shape: {k15000: [3, 15000], k27391: [3, 27391], k27392: [3, 27392], k65535: [2, 65535], k65536: [2, 65536]}
---
# cube_math_type 4 adds float32 in groups from K = 2048 on. ascend950 uses vector cores for a row, a column or a
# transposed self.
op: matmul
group: grouped_sums
tier: nightly
nightly: [pair]
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [17, 2049], columns: 33, cube_math_type: 4, range: [0, 1]}
vary:
  self_storage: [transposed]
  mat2_storage: [transposed]
  columns: [1]
  range: {both_signs: [-1, 1]}
  shape: {k2047: [17, 2047], k2048: [17, 2048], k9001: [17, 9001], one_row: [1, 4099]}
---
op: matmul
group: dot
tier: nightly
nightly: [view, edge]
base: {dtype: float16, shape: [19], columns: 1, form: dot}
vary: {dtype: [bfloat16, float32], out_dtype: [float32], range: {positive: [0, 1]}}
---
# With cube_math_type 4, vector cores multiply a float32 row, and cut a long K.
op: matmul
group: vector_row
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 1700], columns: 133, cube_math_type: 4}
vary: {mat2_storage: [transposed], columns: [7, 600], shape: {short: [1, 150], long: [1, 4500]}}
---
# They also multiply by a float32 column, in several rounds if it has many rows.
op: matmul
group: vector_column
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [130, 700], columns: 1, cube_math_type: 4, self_storage: transposed}
vary: {self_storage: [plain], form: [by_vector], shape: {tall: [8300, 21], long: [70, 2100]}}
---
# They take any float32 product with a transposed mat2 too, in tiles of 64.
op: matmul
group: vector_tiles
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [70, 300], columns: 90, cube_math_type: 4, mat2_storage: transposed}
vary: {columns: [270], shape: {tall: [300, 40], long: [20, 1100]}}
---
# The same with more tiles than vector cores.
op: matmul
group: vector_tiles_in_rounds
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [600, 21], columns: 530, cube_math_type: 4, mat2_storage: transposed}
---
# K is split between cores, and vector cores write rows of over 64 columns that are not aligned.
op: matmul
group: stream_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [20, 4200], columns: 77}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1]
  columns: [141]
  shape: {tall: [140, 4100], three_rows: [3, 9001]}
---
# K is split between only two or three cores, for 11 to 16 tiles of the result.
op: matmul
group: stream_k_tiles
tier: nightly
nightly: []
socs: [ascend950]
base: {dtype: float32, shape: [2700, 2050], columns: 24, cube_math_type: 1}
---
# A core's share of a float32 K is 2048 or more, so it is added in groups.
op: matmul
group: stream_k_grouped
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [3, 66001], columns: 67}
vary: {self_storage: [transposed], mat2_storage: [transposed]}
---
# Whole tiles of 256 fill the cores once, and K is split for up to 16 more.
op: matmul
group: stream_k_tail
tier: huge
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [768, 4100], columns: 2816}
vary: {dtype: [float32], self_storage: [transposed], mat2_storage: [transposed]}
---
# The cheapest call on that path.
op: matmul
group: stream_k_tail_once
tier: nightly
nightly: []
socs: [ascend950]
base: {dtype: float32, shape: [1280, 2051], columns: 1792, cube_math_type: 1, mat2_storage: transposed}
---
# A float32 K of 2048 or more is added in groups, where the result is too large for K to be split between cores.
op: matmul
group: grouped_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [70, 2100], columns: 180}
vary: {self_storage: [transposed], mat2_storage: [transposed], shape: {long: [100, 4300], whole_groups: [130, 3072]}}
---
# Some rows of each matrix are read in place, if their number divides 16.
op: matmul
group: sliced_rows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [37, 4, 70], columns: 50, form: by_matrix}
views: {self: [some_rows]}
vary:
  dtype: [bfloat16, float32]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1]
  columns: [300]
  shape: {two_rows: [333, 2, 33], eight_rows: [40, 8, 600], sixteen_rows: [21, 16, 128], long: [9, 8, 2000]}
---
# The same with more tiles than cores.
op: matmul
group: sliced_rows_in_rounds
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [630, 16, 22], columns: 159, form: by_matrix}
views: {self: [some_rows]}
vary: {dtype: [bfloat16, float32], mat2_storage: [transposed], shape: {four_rows: [2500, 4, 22]}}
---
# Some columns of self are read in place, also where mat2 stays in L1.
op: matmul
group: sliced_columns
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [300, 70], columns: 50, form: by_matrix}
views: {self: [narrowed, offset]}
vary:
  dtype: [bfloat16, float32]
  mat2_storage: [transposed]
  out_dtype: [float32]
  columns: [7, 130]
  shape: {batch: [7, 45, 130], long: [70, 1100], tall: [17000, 20]}
---
# More tiles than cores, of which the last round is cut up among the idle cores.
op: matmul
group: rounds_of_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [8267, 281], columns: 25}
vary: {self_storage: [transposed], mat2_storage: [transposed]}
---
# With a short K and several rounds, vector cores write rows that are not aligned.
op: matmul
group: unaligned_rows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [399, 19], columns: 2910}
vary: {dtype: [bfloat16], self_storage: [transposed], mat2_storage: [transposed], out_dtype: [float32]}
---
# The same in float32, where two vector cores share a tile.
op: matmul
group: unaligned_float32_rows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1441, 13], columns: 1331}
vary: {self_storage: [transposed], mat2_storage: [transposed]}
---
# A small self stays in L1 while each core takes several tiles of mat2.
op: matmul
group: whole_self
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [15, 20], columns: 22855}
vary: {dtype: [float16], self_storage: [transposed], mat2_storage: [transposed], shape: {tall: [70, 17]}}
---
# The same with a K of several steps.
op: matmul
group: whole_self_long
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [9, 270], columns: 17443}
vary: {dtype: [float16], self_storage: [transposed], mat2_storage: [transposed]}
---
# A small mat2 stays in L1, and vector cores write rows that are not aligned.
op: matmul
group: whole_mat2
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [10025, 22], columns: 159}
vary: {dtype: [float32], self_storage: [transposed], mat2_storage: [transposed], out_dtype: [float32]}
---
# The same with a K of several steps.
op: matmul
group: whole_mat2_long
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [19687, 275], columns: 9}
vary: {dtype: [float32], self_storage: [transposed], mat2_storage: [transposed]}
---
# With 128 matrices or more, M up to N and K from 64, four or more are multiplied as one.
op: matmul
group: merged_batch
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [5, 27, 5, 70], columns: 20}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1]
  shape: {one_row: [2, 67, 1, 130], many: [9, 61, 3, 64]}
---
# One batch axis is broadcast, and a core loads several matrices at once.
op: matmul
group: broadcast_batch
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [6, 20, 9, 21], columns: 13, form: shorter}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  shape: {many: [12, 60, 5, 17], three_axes: [5, 6, 8, 7, 19]}
---
# Several batch axes are broadcast, in both operands.
op: matmul
group: broadcast_axes
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [1, 20, 6, 9, 21], columns: 13, form: crossed}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  shape: {many: [1, 70, 12, 5, 17]}
---
# One batch axis is broadcast, and the matrices that a core loads at once do not fit L0.
op: matmul
group: broadcast_cut
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [2, 32, 9, 270], columns: 40, form: shorter}
vary: {self_storage: [transposed], mat2_storage: [transposed], shape: {tall: [2, 32, 270, 33]}}
---
# With 12288 rows or more and a short K, mat2 stays in L1 and rows that are not aligned are written by vector cores.
op: matmul
group: narrow_tall
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [12400, 24], columns: 21}
vary:
  dtype: [float16, bfloat16]
  self_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  columns: [7, 100]
  shape: {odd: [12301, 13]}
---
# The same with up to 255 columns, and a K of several steps.
op: matmul
group: narrow_tall_wide
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [12400, 72], columns: 150}
vary: {dtype: [float32], mat2_storage: [transposed], columns: [200]}
---
# With 16 times more rows than K and N, and an N from a list, mat2 stays in L1.
op: matmul
group: tall
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [3100, 48], columns: 64}
vary:
  dtype: [bfloat16, float32]
  self_storage: [transposed]
  mat2_storage: [transposed]
  columns: [32, 96, 192]
  shape: {rounds: [6700, 32], odd: [2500, 37]}
---
# It also does for a float32 K up to 8 and over 72367 rows, which vector cores rearrange.
op: matmul
group: tall_and_thin
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [75001, 5], columns: 4}
vary: {mat2_storage: [transposed], columns: [2, 7]}
---
# For K and N of 512 and many rows, each half of the cores keeps half of mat2.
op: matmul
group: tall_512
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [31000, 512], columns: 512, mat2_storage: transposed}
vary: {dtype: [bfloat16]}
---
# Up to 16 float32 rows stay in L1, for an aligned K of 4096 to 7680 and 17 to 384 columns.
op: matmul
group: flat
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [5, 4608], columns: 70, mat2_storage: transposed}
vary: {cube_math_type: [1, 4], columns: [17, 200], shape: {least: [16, 4096], most: [13, 7680]}}
---
# Up to 256 rows stay in L1 part by part, for aligned K and N from 6144.
op: matmul
group: flat_long
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [20, 6400], columns: 6272}
vary: {dtype: [bfloat16], mat2_storage: [transposed], columns: [9344], shape: {most_rows: [250, 9216]}}
---
# K is split between cores from 1000 on for a transposed self, and the order of loads depends on M and N.
op: matmul
group: split_k
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [150, 1100], columns: 141, self_storage: transposed}
vary:
  dtype: [bfloat16, float32]
  out_dtype: [float32]
  columns: [16, 64, 144]
  shape: {aligned: [256, 1040], one_block: [16, 2048], long: [128, 4600]}
---
# The same with several tiles, and several parts of K for each core.
op: matmul
group: split_k_tiles
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [256, 9300], columns: 48}
vary: {dtype: [float32], self_storage: [transposed], columns: [141]}
---
# With a K from 27392 and a large result, each core adds its own parts of K in memory.
op: matmul
group: split_k_in_core
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [390, 27400], columns: 3072}
vary: {dtype: [bfloat16, float32], self_storage: [transposed], mat2_storage: [transposed], columns: [3100]}
---
# The cheapest call on that path.
op: matmul
group: split_k_in_core_once
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [50, 27401], columns: 3072}
---
# The same for up to 64 float32 columns and 1920 rows or more.
op: matmul
group: split_k_narrow
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [2000, 27456], columns: 40, mat2_storage: transposed}
vary: {cube_math_type: [1]}
---
# The same for a K of 1536, between lengths of 384 and from 49152.
op: matmul
group: split_short_k
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [49280, 1536], columns: 384}
vary: {dtype: [bfloat16, float32], self_storage: [transposed], mat2_storage: [transposed]}
---
# Operands with short unaligned rows are made fractals first, and with N a multiple of 256 the result is not.
op: matmul
group: fractals
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [700, 100], columns: 256}
vary: {dtype: [bfloat16], self_storage: [transposed], mat2_storage: [transposed], shape: {tall: [3001, 23]}}
---
# The same for few rows, whose tiles may be up to 1024 wide.
op: matmul
group: flat_fractals
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [30, 100], columns: 900}
vary: {dtype: [bfloat16], self_storage: [transposed], mat2_storage: [transposed], columns: [768, 2001]}
---
# A slice is copied after all where K is split between cores or added in groups.
op: matmul
group: sliced_and_long
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [5, 4, 4200], columns: 21, form: by_matrix}
views: {self: [some_rows, narrowed]}
vary: {dtype: [bfloat16, float32], mat2_storage: [transposed], cube_math_type: [1], shape: {shorter: [7, 8, 2100]}}
---
# With cube_math_type 4 any float32 K from 2048 is split, and a wide result is cut for the L2 cache.
op: matmul
group: split_k_wide
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [290, 2050], columns: 3001, cube_math_type: 4}
vary: {mat2_storage: [transposed]}
---
# The same for a tall result of aligned lengths, which goes by columns.
op: matmul
group: split_k_tall
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [1024, 2050], columns: 152, cube_math_type: 4}
vary: {self_storage: [transposed], mat2_storage: [transposed], columns: [200]}
---
# The same where that is cut for the L2 cache too.
op: matmul
group: split_k_tall_and_wide
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [2816, 2050], columns: 808, cube_math_type: 4}
vary: {self_storage: [transposed], mat2_storage: [transposed]}
---
# Neither 16-bit operand fits L1, and the tiles are balanced over two rounds.
op: matmul
group: streamed_once
tier: nightly
nightly: []
socs: [ascend950]
base: {dtype: float16, shape: [9500, 850], columns: 240}
---
# The same with other lengths.
op: matmul
group: streamed
tier: huge
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [9500, 850], columns: 240}
vary:
  dtype: [bfloat16]
  self_storage: [transposed]
  mat2_storage: [transposed]
  shape: {square: [1900, 1100]}
  columns: [1500]
---
# One batch axis of self is broadcast, or a middle one of mat2, and a core loads several matrices at once.
op: matmul
group: broadcast_one_axis
tier: nightly
socs: [ascend950]
cases:
  first:
    self: {dtype: float16, shape: [1, 20, 9, 21]}
    mat2: {dtype: float16, shape: [6, 20, 21, 13]}
  first_in_rounds:
    self: {dtype: bfloat16, shape: [1, 60, 5, 17]}
    mat2: {dtype: bfloat16, shape: [13, 60, 17, 9], strides: [9180, 153, 1, 17]}
  first_cut:
    self: {dtype: float32, shape: [1, 32, 9, 270]}
    mat2: {dtype: float32, shape: [2, 32, 270, 40]}
  first_transposed:
    self: {dtype: float16, shape: [1, 12, 19, 33], strides: [7524, 627, 1, 19]}
    mat2: {dtype: float16, shape: [7, 12, 33, 5]}
  middle:
    self: {dtype: float32, shape: [3, 1, 8, 7, 19]}
    mat2: {dtype: float32, shape: [3, 5, 8, 19, 11]}
  middle_of_four:
    self: {dtype: float16, shape: [2, 3, 1, 6, 17, 9], strides: [2754, 918, 918, 153, 1, 17]}
    mat2: {dtype: float16, shape: [2, 3, 5, 6, 9, 18], strides: [14580, 4860, 972, 162, 1, 9]}
  middle_of_mat2:
    self: {dtype: bfloat16, shape: [3, 5, 8, 7, 19]}
    mat2: {dtype: bfloat16, shape: [3, 1, 8, 19, 11], strides: [1672, 1672, 209, 1, 19]}
  last:
    self: {dtype: float16, shape: [7, 1, 9, 21]}
    mat2: {dtype: float16, shape: [7, 18, 21, 13]}
  last_of_mat2:
    self: {dtype: float32, shape: [7, 18, 9, 21]}
    mat2: {dtype: float32, shape: [7, 1, 21, 13]}
  last_of_mat2_cut:
    self: {dtype: float32, shape: [2, 32, 9, 270]}
    mat2: {dtype: float32, shape: [2, 1, 270, 40], strides: [10800, 10800, 1, 270]}
