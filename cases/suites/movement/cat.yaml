# `shape` is that of the first tensor; `others` has the length on `dim` of each further one.
op: cat
nightly: [limit, argument, empty, view, data, edge, derived, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [3, 5, 6], dim: 1, others: [2, 7]}
vary:
  dtype: all
  rank: [1, 2, 5, 8, 9]
  dim: [0, 2, -1, -3, 3, -4]
  others: {none: [], equal: [5, 5], empty_between: [0, 4], empty_last: [4, 0], long: [1, 700]}
  shape: {empty_first: [3, 0, 6], empty_outer: [0, 5, 6]}
cases:
  worked_example:
    tensors: &tensors [&first {dtype: int32, values: [[1, 2], [3, 4]]}, {dtype: int32, values: [[5], [6]]}]
    dim: 1
  shape_0_is_dropped: {tensors: [{dtype: float64, shape: [0]}, *first, {dtype: bool, shape: [0]}, *first], dim: 1}
  nothing_left: {tensors: [{dtype: int32, shape: [0]}], dim: 3}
  null_list: {<<: &negative {tensors: *tensors, dim: 1, expect: reject}, tensors: null, rule: not_null}
  second_is_complex128: {<<: *negative, tensors: [*first, {dtype: complex128, shape: [2, 1]}], rule: others_dtype}
  common_is_complex128:
    <<: *negative
    tensors: [{dtype: complex64, shape: [2, 2]}, {dtype: float64, shape: [2, 1]}]
    rule: promotion
  unsigned_before_complex:
    <<: *negative
    tensors: [&unsigned {dtype: uint16, shape: [2, 2]}, &complex {dtype: complex64, shape: [2, 1]}]
    rule: promotion
    socs: [ascend950]
  unsigned_after_complex: {tensors: [*complex, *unsigned], dim: 1, socs: [ascend950]}
  out_is_complex128: {<<: *negative, out: {dtype: complex128}, rule: out_dtype}
  out_is_bool: {<<: *negative, out: {dtype: bool}, rule: out_kind}
  out_is_float8: {<<: *negative, out: {dtype: float8_e5m2}, rule: out_pair, socs: [ascend950]}
  formats_differ: {<<: *negative, tensors: [*first, {dtype: int32, shape: [2, 1], format: NC}], rule: format}
  scalars: {<<: *negative, tensors: [&scalar {dtype: int32, shape: []}, *scalar], dim: 0, rule: dim_range}
  lengths_differ: {<<: *negative, dim: 0, rule: shapes_agree}
  ranks_differ: {<<: *negative, tensors: [*first, {dtype: int32, shape: [2, 1, 1]}], rule: shapes_agree}
  half_a_byte:
    <<: *negative
    tensors: [&odd {dtype: float4_e2m1, shape: [2, 3]}, *odd]
    rule: whole_bytes
    socs: [ascend950]
  out_of_another_shape: {<<: *negative, out: {shape: [2, 4]}, rule: out_shape}
---
op: cat
group: mixed
nightly: [view, pair, triple, balanced, around]
base: {dtype: float16, shape: [3, 9], dim: -1, others: [4, 6], other_dtype: float32, range: [0, 100]}
vary:
  dtype: [int8, uint8, int32, int64, bfloat16, float64]
  other_dtype: [int8, uint8, int64, bfloat16, complex64]
  out_dtype: [float16, float64]
---
# The API joins in batches of 32, or of 1536.
op: cat
group: many
nightly: []
base: {dtype: float16, shape: [2, 3], dim: 1, others: [1, 2], count: 33}
vary: {count: [32, 65], dim: [0]}
---
op: cat
group: counts
tier: nightly
nightly: []
base: {dtype: float32, shape: [2, 3], dim: 1, others: [1, 0, 2], count: 513}
vary: {count: [31, 32, 33, 43, 44, 64, 65, 129, 511, 512, 1025, 1536, 1537, 2048, 2049], dtype: [int8, int64]}
---
# Rows of 32 bytes, joined along the first axis, have a kernel of their own on Atlas A2 and A3.
op: cat
group: counts_aligned
tier: nightly
nightly: []
base: {dtype: float16, shape: [2, 16], dim: 0, others: [1, 3], count: 513}
vary: {count: [32, 33, 64, 65, 511, 512, 1536, 1537, 2048, 2049], dtype: [float32]}
---
op: cat
group: past_32
tier: nightly
nightly: [view, edges, triple, balanced, around]
base: {dtype: float16, shape: [2, 3], dim: 1, others: [1], count: 34}
vary: {dtype: [int8, float32]}
---
op: cat
group: last_axis
tier: nightly
nightly: [edge, edges]
base: {dtype: float16, shape: [3, 5], dim: -1, others: [3]}
vary: {dtype: [int8, float32, int64]}
---
# 33 to 64 small, unaligned tensors of like widths, or 98 to 128, are copied by threads.
op: cat
group: threads
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [23, 11], dim: 1, others: [13, 9], count: 47}
vary: {dtype: [int8, float32, int64], count: [33, 64, 101, 128]}
---
# Equal, unaligned tensors below 128 bytes in a row are gathered; here the cores share out rows.
op: cat
group: equal_narrow
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [30011, 5], dim: 1, others: [], count: 3}
vary: {dtype: [float32], count: [2, 5]}
---
# The same with so many tensors that a row is cut.
op: cat
group: equal_narrow_many
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 13], dim: 1, others: [], count: 91}
vary: {dtype: [int8, float32, int64]}
---
# Equal, unaligned tensors from 128 bytes in a row.
op: cat
group: equal_wide
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 151], dim: 1, others: [], count: 4}
vary: {dtype: [int8, float32, int64]}
---
# Equal tensors whose rows are whole blocks.
op: cat
group: equal_aligned
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 3, 32], dim: 1, others: [], count: 5}
vary: {dtype: [int8, float32, int64]}
---
# Unequal tensors of whole blocks, with so many rows that the cores share them out.
op: cat
group: unequal_aligned_tall
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [9001, 3, 8], dim: 1, others: [1, 5]}
vary: {count: [4]}
---
# Unequal, unaligned tensors are scattered, with so many rows that the cores share them out.
op: cat
group: unequal_tall
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [20011, 7], dim: 1, others: [19, 2, 11]}
vary: {dtype: [float16, int64]}
---
# Rows from 2 KiB with 48 KiB of each tensor on a core are copied plainly.
op: cat
group: plain_copies
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [1301, 401], dim: 1, others: [451]}
vary: {others: {equal: [401]}}
---
# The same for few rows, whose columns the cores share out.
op: cat
group: plain_copies_few_rows
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [3, 100003], dim: 1, others: [130003]}
vary: {count: [3]}
---
# Up to 32 tensors whose only gap is between rows are read in place.
op: cat
group: views_in_place
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 45], dim: 1, others: [70, 13]}
views: {tensors: [narrowed, row_stepped]}
vary: {dtype: [int8, float32, int64], count: [2, 9, 32], others: {equal: []}}
---
# The same with rows of whole blocks.
op: cat
group: aligned_views_in_place
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [101, 3, 32], dim: 1, others: [2, 5]}
views: {tensors: [row_stepped, some_rows]}
vary: {dtype: [int8, float32, int64], count: [2, 9], others: {equal: []}}
---
# Over 32 tensors with a last axis of whole blocks, on the first axis, have a kernel of their own.
op: cat
group: many_aligned
socs: [ascend910b, ascend910_93]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [7, 64], dim: 0, others: [1, 19], count: 61}
vary: {dtype: [int8, float32, int64], count: [33, 131]}
---
# Views that are read in place, and large enough for the plain copy.
op: cat
group: copied_views
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [5, 50021], dim: 1, others: [60013]}
views: {tensors: [narrowed, row_stepped, broadcast]}
vary: {others: {equal: [50021]}}
---
# Views that are read in place, with rows that are cut and several bands of them on a core.
op: cat
group: views_in_rounds
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [5003, 45], dim: 1, others: [], count: 3}
views: {tensors: [narrowed]}
vary: {others: {unequal: [50, 37]}}
---
# More tensors than cores, each wide enough to be weighed for the plain copy.
op: cat
group: hundreds_wide
tier: nightly
nightly: [around]
base: {dtype: int64, shape: [3, 301], dim: 1, others: [], count: 151}
vary: {dtype: [float32], others: {unequal: [401, 290]}}
---
# A batch has up to 1536 tensors, and each unaligned one takes a block of the buffer.
op: cat
group: full_batch
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [5, 3], dim: 1, others: [1, 2], count: 1531}
vary: {dtype: [int8]}
