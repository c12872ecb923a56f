op: mean
degenerate: [shape-empty_axis]
base: {dtype: float32, shape: [3, 37, 5], dim: [1]}
vary:
  dtype: all
  rank: 1..9
  dim: {first: [0], last: [-1], outer_and_inner: [2, 0], adjacent: [1, 2], all: [], beyond: [3], twice: [0, -3]}
  keepdim: [true]
  to: [float16, float64, complex64]
  out_dtype: [float16, complex128, uint32]
  range: {positive: [0, 1]}
  shape:
    empty_axis: [3, 0, 5]
    empty_outer: [0, 37, 5]
    one_term: [3, 1, 5]
cases:
  worked_example:
    self: &self {dtype: float32, values: [[1, 2, 6], [-4, 0, 10]]}
    dim: [1]
  scalar: {self: {dtype: float32, values: 2.5}}
  null_self:
    <<: &negative {self: *self, dim: [1], expect: reject}
    self: null
    rule: not_null
  towards_zero: {self: {dtype: int32, values: [[1, 2, 2], [-1, -2, -2]]}, dim: [1], out: {dtype: float32}}
  integers_as_floats: {self: {dtype: int32, shape: [3, 37]}, dim: [1], dtype: float32}
  rounded_before_it_is_widened: {self: {dtype: float16, shape: [3, 37]}, dim: [1], out: {dtype: float32}}
  one_element_of_another_rank: {self: *self, out: {shape: [1, 1]}}
  unsupported_target: {<<: *negative, dtype: uint32, out: {dtype: float32}, rule: target_dtype}
  complex_as_integer: {<<: *negative, self: {dtype: complex64, shape: [2, 3]}, dtype: int32, rule: self_castable}
  complex_into_integer: {<<: *negative, dtype: complex64, out: {dtype: int32}, rule: out_dtype}
  null_dim: {<<: *negative, dim: null, rule: not_null}
  empty_complex: {<<: *negative, self: {dtype: complex64, shape: [2, 0]}, rule: empty_not_complex}
  out_with_kept_axis: {<<: *negative, out: {shape: [2, 1]}, rule: out_shape}
---
# Long enough for a 16-bit accumulator to show, with a tail past every tile.
op: mean
group: last_axis
nightly: [data, edge, random]
base: {dtype: float16, shape: [3, 4099], dim: [-1]}
vary:
  dtype: [bfloat16, float32]
  range: {positive: [0, 1]}
---
op: mean
group: two_axes
tier: nightly
nightly: [limit, view, edges]
base: {dtype: float16, shape: [3, 4, 5], dim: [0, 2], keepdim: true}
vary: {dtype: [bfloat16, float32], range: {positive: [0, 1]}}
---
# Two runs of reduced axes, on all cores.
op: mean
group: two_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [13, 151, 37], dim: [0, 2]}
vary: {dtype: [float16, bfloat16], keepdim: [true], range: {positive: [0, 1]}, shape: [[11, 2203, 3]]}
---
# The same with so few outputs that cores share each sum.
op: mean
group: two_runs_few_outputs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [131, 3, 151], dim: [0, 2]}
vary: {dtype: [float16, bfloat16], keepdim: [true], range: {positive: [0, 1]}, shape: [[4099, 5, 3]]}
---
# A long first axis and few columns, so that cores share each sum.
op: mean
group: columns_few_outputs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5003, 19], dim: [0]}
vary: {dtype: [float16, bfloat16], keepdim: [true], range: {positive: [0, 1]}, shape: [[4201, 67]]}
---
# Kept and reduced axes alternate over five or six axes.
op: mean
group: three_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [5, 7, 3, 11, 5, 9], dim: [1, 3, 5]}
vary:
  dtype: [float16, bfloat16]
  keepdim: [true]
  range: {positive: [0, 1]}
  dim: [[1, 3], [0, 2, 4]]
  shape: [[2, 37, 2, 41, 2, 7], [3, 5, 7, 3, 5, 67]]
---
# They alternate over all eight axes.
op: mean
group: four_runs
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [3, 2, 3, 5, 2, 3, 5, 7], dim: [1, 3, 5, 7]}
vary:
  dtype: [float16, bfloat16]
  keepdim: [true]
  range: {positive: [0, 1]}
  dim: [[0, 2, 4, 6]]
  shape: [[2, 11, 2, 7, 2, 9, 2, 5]]
---
# float32 views are read in place.
op: mean
group: view_in_place
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float32, shape: [13, 67, 45], dim: [1]}
views: {self: [narrowed, some_rows, row_stepped, permuted, outer_swapped]}
vary: {dim: [[0], [2], [0, 1], [1, 2], [0, 2], []], shape: [[3, 4099, 5], [5, 3, 4099]], keepdim: [true]}
