op: arg_max_grad
nightly: [limit, argument, empty, view, data, edges, derived, large, pair, mode, cross, long, triple, balanced, around, random]
degenerate: [indices-out_of_range]
base: {dtype: float32, shape: [2, 3, 4, 5], dimension: 2}
vary:
  dtype: all
  rank: 1..9
  dimension: [0, 1, 3, -1, -4, 4, -5]
  indices: [all_hit, first, last, out_of_range]
  indices_dtype: [int64, uint32, int16, float32]
  indices_shape:
    # The first five have the right count, which is all that ascend950 once checked.
    - [2, 3, 1, 5]
    - [6, 5]
    - [3, 10]
    - [30]
    - [5, 3, 2]
    - [2, 3, 2, 5]
    - [2, 3, 6]
  shape:
    axis_of_one: [2, 3, 1, 5]
    inner_of_one: [2, 3, 4, 1]
    long_axis: [1, 2, 2049, 3]  # float16 cannot count past 2048
    long_inner: [1, 2, 3, 4099]
    many_rows: [5, 13, 7, 9]
    empty_outer: [0, 3, 4, 5]
    empty_axis: [2, 3, 0, 5]
    empty_inner: [2, 3, 4, 0]
cases:
  worked_example:
    var: &var {dtype: float32, values: [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}
    indices: &indices {dtype: int32, values: [2, -1, 0]}
    updates: &updates {dtype: float32, values: [10, 20, 30]}
    dimension: 1
  index_edges:
    var: {dtype: float16, shape: [8, 3]}
    indices: {dtype: int32, values: [0, -1, 3, -2147483648, 2147483647, 65537, -3, 2]}
    updates: {dtype: float16, shape: [8]}
    dimension: 1
  d_limit:
    var: {dtype: int8, shape: [1, 2147483648]}
    indices: {dtype: int32, shape: [1]}
    updates: {dtype: int8, shape: [1]}
    dimension: 1
    expect: reject
    rule: axis_length
  null_indices:
    <<: &negative {var: *var, indices: *indices, updates: *updates, dimension: 1, expect: reject}
    indices: null
    rule: not_null
  scalar_var: {<<: *negative, var: {dtype: float32, shape: []}, rule: min_rank}
  updates_of_another_dtype: {<<: *negative, updates: {dtype: float16, shape: [3]}, rule: updates_dtype}
  updates_of_another_shape: {<<: *negative, updates: {dtype: float32, shape: [3, 1]}, rule: updates_shape}
  private_format: {<<: *negative, var: {dtype: float32, shape: [3, 3], format: FRACTAL_NZ}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: float16}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [3, 2]}, rule: y_shape}
---
# Further bases for the nightly tier: a kernel has a path for each place of the axis.
op: arg_max_grad
group: middle_axis
tier: nightly
nightly: [edge, edges, large, view, pair, random]
base: {dtype: float16, shape: [3, 5, 7], dimension: 1, indices: edges}
vary:
  dtype: [float32, int32, int8]
  indices: [all_hit, last, near_misses, any_int32]
---
op: arg_max_grad
group: last_axis
tier: nightly
nightly: [edge, edges, large, view, data, empty, limit, argument, random]
base: {dtype: float16, shape: [5, 7], dimension: -1, indices: edges}
vary: {dtype: [float32, int32, int8], indices: [all_hit, last, near_misses, any_int32]}
---
op: arg_max_grad
group: first_axis
tier: nightly
nightly: [edge, edges, view, empty, random]
base: {dtype: float16, shape: [5, 7], dimension: 0, indices: edges}
vary: {dtype: [float32, int32, int8], indices: [all_hit, last, near_misses, any_int32]}
---
op: arg_max_grad
group: vector
tier: nightly
nightly: [edge, large, view, empty, argument]
base: {dtype: float16, shape: [7], indices: last}
vary: {dtype: [float32, int32, int8], indices: [all_hit, near_misses]}
---
# Offsets that overflow 32 bits, signed and unsigned, while each length is modest. No length is a power of two.
op: arg_max_grad
group: past_2_31
tier: huge
base: {dtype: int8, shape: [13108, 257, 658], dimension: 1, indices: all_hit}
---
op: arg_max_grad
group: past_2_32
tier: huge
base: {dtype: int8, shape: [25500, 257, 658], dimension: 1, indices: all_hit}
