op: dropout_do_mask
degenerate: [prob-all, prob-none]
base: {dtype: float16, shape: [3, 5, 37], prob: 0.3}
vary:
  dtype: all
  rank: [1, 8, 9]
  prob: {none: 0, all: 1, most: 0.9, negative: -0.1, above_one: 1.1}
  out_dtype: [float32, int32]
  spare_bytes: [5]
  shape: {no_padding: [2, 128], empty: [3, 0, 37]}
cases:
  nan_and_inf: {self: {dtype: float32, shape: [128], range: [-1, 1], include: [nan, inf]}, mask: &mask {dtype: uint8, shape: [16]}}
  null_mask: {<<: &negative {self: {dtype: float16, shape: [100]}, mask: *mask, expect: reject}, mask: null, rule: not_null}
  mask_without_padding: {<<: *negative, mask: {dtype: uint8, shape: [13]}, rule: mask_shape}
  signed_mask: {<<: *negative, mask: {dtype: int8, shape: [16]}, rule: mask_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [10, 10]}, rule: out_shape}
---
# More than the buffer of each core takes.
op: dropout_do_mask
group: rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1301, 1031], prob: 0.1}
vary: {dtype: [float32, bfloat16]}
