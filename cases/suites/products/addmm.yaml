# `shape` is M and K; `columns` is N.
op: addmm
nightly: [limit, argument, empty, view, data, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float16, shape: [5, 19], columns: 7, alpha: 0.5, beta: -1.5}
vary:
  dtype: all
  rank: [1, 3, 9]
  addend: [transposed, bias, row, column, one]
  alpha: [1, 0, -3]
  beta: [1, 0, 0.3]
  in_place: [true]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  self_dtype: [float32, bfloat16]
  mat2_dtype: [float32, int8]
  out_dtype: [float32, bfloat16, int32]
  cube_math_type: [1, 2, 4, 5, -1]
  range: {positive: [0, 1]}
  shape:
    no_terms: [5, 0]
    no_rows: [0, 19]
    long: [3, 2051]
degenerate:
  [alpha-0, beta-0, nan_in_ignored_self, nan_in_ignored_self_in_place, nan_in_ignored_matrix, both_scalars_zero]
cases:
  worked_example:
    <<: &example
      self: {dtype: float16, values: [[10, 20], [30, 40]]}
      mat1: {dtype: float16, values: [[1, 2, 3], [4, 5, 6]]}
      mat2: {dtype: float16, values: [[1, 0], [-1, 2], [0.5, 3]]}
    alpha: 2
    beta: 0.5
  nan_in_ignored_self: {<<: *example, self: &wild {dtype: float16, values: [[nan, inf], [-inf, 1]]}, beta: 0}
  nan_in_ignored_self_in_place: {<<: *example, self: *wild, beta: 0, alpha: 2, in_place: true}
  nan_in_ignored_matrix: {<<: *example, mat1: {dtype: float16, values: [[nan, 2, 3], [4, inf, 6]]}, alpha: 0}
  both_scalars_zero: {<<: *example, alpha: 0, beta: 0}
  float32_in_lower_precision:
    self: {dtype: float32, shape: [5, 7]}
    mat1: {dtype: float32, shape: [5, 19]}
    mat2: {dtype: float32, shape: [19, 7]}
    cube_math_type: 1
  one_two_one_transposed:  # these strides fit a plain operand too
    self: {dtype: float16, shape: [1, 1]}
    mat1: {dtype: float16, shape: [1, 2], strides: [1, 1]}
    mat2: {dtype: float16, shape: [2, 1], strides: [1, 2]}
  null_alpha:
    <<: &negative {<<: *example, expect: reject}
    alpha: null
    rule: not_null
  mat1_of_unsupported_dtype: {<<: *negative, mat1: {dtype: int8, shape: [2, 3]}, rule: mat1_dtype}
  self_in_nz: {<<: *negative, self: {dtype: float16, shape: [2, 2], format: FRACTAL_NZ}, rule: format}
  inner_lengths_differ: {<<: *negative, mat2: {dtype: float16, shape: [4, 2]}, rule: inner_lengths}
  self_of_rank_0: {<<: *negative, self: {dtype: float16, shape: []}, rule: self_rank}
  self_of_rank_3: {<<: *negative, self: {dtype: float16, shape: [1, 2, 2]}, rule: self_rank}
  self_too_long: {<<: *negative, self: {dtype: float16, shape: [3]}, rule: self_broadcasts}
  broadcast_in_place: {<<: *negative, self: {dtype: float16, shape: [1, 2]}, in_place: true, rule: out_shape}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
  in_place_to_another_dtype: {<<: *negative, in_place: true, out: {dtype: float32}, rule: out_is_self}
---
# With both scalars at 1, a row is added inside the product's kernel.
op: addmm
group: bias
nightly: [empty, view, edge, edges, pair, triple, balanced, around, random]
base: {dtype: float16, shape: [5, 19], columns: 7, addend: bias, mat2_storage: transposed}
vary:
  dtype: [bfloat16, float32]
  addend: [row, column]
  mat1_storage: [transposed]
  mat2_storage: [plain]
  self_dtype: [float32]
  out_dtype: [float32]
  columns: {wide: 272}
  shape: {one_term: [5, 1], square: [7, 7]}
---
# In place, a large float32 self is accumulated into by a kernel of its own.
op: addmm
group: accumulating
tier: nightly
nightly: []
base: {dtype: float16, shape: [513, 257], columns: 515, self_dtype: float32, in_place: true}
vary:
  dtype: [bfloat16, float32]
  addend: [transposed]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  shape: {too_few_rows: [511, 257], too_few_terms: [513, 256]}
---
op: addmm
group: long
tier: nightly
nightly: [pair]
base: {dtype: float16, shape: [3, 8200], columns: 5, addend: bias}
vary:
  dtype: [bfloat16, float32]
  addend: [matrix]
  alpha: [-0.5]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  cube_math_type: [1, 4]
  range: {positive: [0, 1]}
  shape: {k2049: [3, 2049], k27392: [3, 27392], k65536: [2, 65536]}
---
# With cube_math_type 4, vector cores multiply a float32 row and add the bias.
op: addmm
group: vector_row
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 1700], columns: 133, cube_math_type: 4, addend: bias}
vary: {mat2_storage: [transposed], columns: [7, 600], shape: {short: [1, 150]}}
---
# The same with more columns than the cores take at once.
op: addmm
group: vector_wide_row
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [1, 21], columns: 8300, cube_math_type: 4, addend: bias}
vary: {mat2_storage: [transposed], beta: [0]}
---
# The same for a column.
op: addmm
group: vector_column
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [130, 700], columns: 1, cube_math_type: 4, addend: bias}
vary: {mat1_storage: [transposed], shape: {tall: [8300, 21], long: [70, 2100]}}
---
# K is split between cores, of which one adds the bias.
op: addmm
group: stream_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [20, 4200], columns: 77, addend: bias}
vary:
  dtype: [bfloat16, float32]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  cube_math_type: [1]
  self_dtype: [float32]
  columns: [270]
---
# A core's share of a float32 K is 2048 or more, so it is added in groups.
op: addmm
group: stream_k_grouped
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [5, 66001], columns: 5, addend: bias}
vary: {mat1_storage: [transposed], mat2_storage: [transposed]}
---
# Whole tiles of 256 fill the cores once, and K is split for up to 16 more.
op: addmm
group: stream_k_tail
tier: huge
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [768, 4100], columns: 2816, addend: bias}
vary: {dtype: [bfloat16, float32], mat1_storage: [transposed], mat2_storage: [transposed], self_dtype: [float32]}
---
# The cheapest call on that path.
op: addmm
group: stream_k_tail_once
tier: nightly
nightly: []
socs: [ascend950]
base: {dtype: float32, shape: [1280, 2051], columns: 1792, cube_math_type: 1, addend: bias}
---
# A float32 K of 2048 or more is added in groups, and the bias with the first.
op: addmm
group: grouped_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [70, 2100], columns: 180, addend: bias}
vary: {mat1_storage: [transposed], mat2_storage: [transposed]}
---
# Some columns of mat1 are read in place.
op: addmm
group: sliced_columns
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [300, 70], columns: 50, addend: bias}
views: {mat1: [narrowed]}
vary:
  dtype: [bfloat16, float32]
  mat2_storage: [transposed]
  self_dtype: [float32]
  columns: [300]
  shape: {long: [70, 1100]}
---
# With a short K and several rounds, vector cores write rows that are not aligned.
op: addmm
group: unaligned_rows
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float16, shape: [399, 19], columns: 2910, addend: bias}
vary: {mat1_storage: [transposed], mat2_storage: [transposed], self_dtype: [float32]}
---
# A small mat1 stays in L1, while tiles of mat2 and the bias pass by.
op: addmm
group: whole_mat1
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [15, 20], columns: 22855, addend: bias}
vary: {dtype: [float16, bfloat16], mat1_storage: [transposed], mat2_storage: [transposed], self_dtype: [float32]}
---
# The same where mat1 fills about half of L1, so that four buffers may just fit beside it.
op: addmm
group: full_mat1
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [240, 272], columns: 8704, addend: bias}
vary: {mat2_storage: [transposed], shape: {half: [256, 256], three_quarters: [350, 272]}}
---
# A small mat2 stays in L1 with the bias.
op: addmm
group: whole_mat2
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [16413, 14], columns: 76, addend: bias}
vary: {dtype: [float16], mat1_storage: [transposed], mat2_storage: [transposed], columns: [11]}
---
# The same where mat2 fills about half of L1, so that four buffers may just fit beside it.
op: addmm
group: full_mat2
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: float32, shape: [8549, 272], columns: 240, addend: bias}
vary: {mat2_storage: [transposed], columns: [350]}
---
# In place, the kernel that accumulates takes M and N from 512 and K from 257.
op: addmm
group: accumulated
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [530, 270], columns: 540, self_dtype: float32, in_place: true}
vary: {dtype: [bfloat16], mat1_storage: [transposed], mat2_storage: [transposed]}
---
# With cube_math_type 4, one kernel scales and adds a 16-bit self, however that is broadcast.
op: addmm
group: one_kernel
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [70, 40], columns: 90, addend: column, alpha: 0.5, beta: -1.5, cube_math_type: 4}
vary:
  dtype: [bfloat16]
  addend: [matrix, row, one]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  out_dtype: [float32]
  columns: [300]
  shape: {tall: [300, 20], long: [40, 600]}
---
# The same with more tiles than cores.
op: addmm
group: one_kernel_in_rounds
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [800, 20], columns: 1100, addend: column, alpha: 0.5, beta: -1.5, cube_math_type: 4}
vary: {addend: [row, one], mat2_storage: [transposed], out_dtype: [float32]}
---
# With 12288 rows or more and a short K, mat2 stays in L1 and rows that are not aligned are written by vector cores.
op: addmm
group: narrow_tall
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [12400, 24], columns: 21, addend: bias}
vary: {dtype: [float16, bfloat16], mat1_storage: [transposed], mat2_storage: [transposed], columns: [7, 140]}
---
# With 16 times more rows than K and N, and an N from a list, mat2 stays in L1 with the bias.
op: addmm
group: tall
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [3100, 48], columns: 64, addend: bias}
vary:
  dtype: [bfloat16, float32]
  mat1_storage: [transposed]
  mat2_storage: [transposed]
  self_dtype: [float32]
  columns: [32, 96]
  shape: {rounds: [6700, 32]}
---
# The same where mat2 fills much of L1.
op: addmm
group: full_mat2_on_a2
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [6300, 256], columns: 384, addend: bias}
vary: {dtype: [float32], beta: [0]}
---
# Up to 16 float32 rows stay in L1, for an aligned K of 4096 to 7680 and 17 to 384 columns.
op: addmm
group: flat
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float32, shape: [5, 4608], columns: 70, mat2_storage: transposed, addend: bias}
vary: {cube_math_type: [1, 4], columns: [200], shape: {most: [13, 7552]}}
---
# Up to 256 rows stay in L1 part by part, for aligned K and N from 6144.
op: addmm
group: flat_long
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [20, 6400], columns: 6272, addend: bias}
vary: {dtype: [bfloat16], mat2_storage: [transposed]}
---
# The cheapest calls on that path.
op: addmm
group: flat_long_once
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [20, 6400], columns: 6272, addend: bias}
vary: {mat2_storage: [transposed]}
---
# K is split between cores from 1000 on for a transposed mat1, and one of them adds the bias.
op: addmm
group: split_k
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [150, 1100], columns: 141, mat1_storage: transposed, addend: bias}
vary:
  dtype: [bfloat16, float32]
  self_dtype: [float32]
  columns: [16, 64]
  shape: {aligned: [256, 1040], one_block: [16, 2048]}
---
# With a K from 27392 and a large result, each core adds its own parts of K in memory.
op: addmm
group: split_k_in_core
tier: huge
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: float16, shape: [390, 27400], columns: 3072, addend: bias}
vary: {dtype: [bfloat16, float32], mat1_storage: [transposed], mat2_storage: [transposed]}
