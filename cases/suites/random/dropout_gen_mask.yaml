op: dropout_gen_mask
degenerate: [prob-all, prob-none]
base: {dtype: uint8, shape: [3, 11, 131], prob: 0.3, seed: 7, offset: 12}
vary:
  dtype: all
  rank: 1..8
  prob: {none: 0, all: 1, most: 0.9, negative: -0.1, above_one: 1.1}
  seed: {negative: -5, large: 0x7edcba9876543210}
  offset: {large: 0x10000000004}
  shape: {no_padding: [16, 128], empty: [3, 0, 131]}
cases:
  mask_of_two_axes: {mask: {dtype: uint8, shape: [8, 16]}, size: [1000], socs: [ascend910b, ascend910_93]}
  stepped_mask: {mask: {dtype: uint8, shape: [128], strides: [2]}, size: [1000], tier: nightly}
  null_size:
    <<: &negative {mask: {dtype: uint8, shape: [128]}, size: [1000], expect: reject}
    size: null
    rule: not_null
  mask_without_padding: {<<: *negative, mask: {dtype: uint8, shape: [125]}, rule: mask_shape}
  mask_not_flat: {<<: *negative, mask: {dtype: uint8, shape: [8, 16]}, rule: mask_rank, socs: [ascend950, ascend910, ascend310p]}
  out_of_another_dtype: {<<: *negative, out: {dtype: int8}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [4]}, rule: out_shape}
---
# Most bits are 0, and the last block has a single one.
op: dropout_gen_mask
group: sparse
base: {dtype: uint8, shape: [17, 241], prob: 0.8, seed: 3}
---
# More than the buffer of each core takes.
op: dropout_gen_mask
group: rounds
tier: nightly
nightly: [around]
base: {dtype: uint8, shape: [1301, 1031], prob: 0.1, seed: 3}
