op: equal
degenerate: [differs-first, differs-last, differs-spread, shape-empty, worked_example, not_a_number, other_shape]
base: {dtype: float32, shape: [3, 37, 5]}
vary:
  dtype: all
  rank: 0..9
  differs: [first, last, spread]
  other_dtype: [float16, int32, uint16]
  shape: {empty: [3, 0]}
cases:
  worked_example: &example
    self: {dtype: float32, values: [1, 2, 6]}
    other: {dtype: float32, values: [1, 2, 7]}
  zeros: {self: {dtype: float16, values: [0, inf]}, other: {dtype: float16, values: [-0.0, inf]}}
  not_a_number: {self: {dtype: float16, values: [1, nan]}, other: {dtype: float16, values: [1, nan]}}
  other_shape: {self: {dtype: int8, values: [[1, 2]]}, other: {dtype: int8, values: [1, 2]}}
  rounded_first: {self: {dtype: int32, values: [2049]}, other: {dtype: float16, values: [2048]}}
  null_other:
    <<: &negative {<<: *example, expect: reject}
    other: null
    rule: not_null
  out_of_another_dtype: {<<: *negative, out: {dtype: uint8}, rule: out_dtype}
  out_of_rank_0: {<<: *negative, out: {shape: []}, rule: out_shape}
---
# One element differs, in the tail of the last core.
op: equal
group: long
tier: nightly
degenerate: [base, dtype-float16, dtype-int8, dtype-int64, differs-first, differs-spread]
nightly: [edge, long, around]
base: {dtype: float32, shape: [70001], differs: last}
vary: {dtype: [float16, int8, int64], differs: [first, spread, none]}
