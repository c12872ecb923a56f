op: dropout
degenerate: [p-all, p-none]
base: {dtype: float16, shape: [3, 11, 131], p: 0.3, seed: 7, offset: 12}
vary:
  dtype: all
  rank: 1..9
  p: {none: 0, all: 1, most: 0.9, negative: -0.1, above_one: 1.1}
  seed: {negative: -5, large: 0x7edcba9876543210}
  offset: {odd: 5, large: 0x10000000004}
  out_dtype: [float32, int32]
  noise_shape: [true]
  # The kernel takes 2, 4 or 8 elements at once, if that divides their count.
  shape: {by_2: [2, 1031], by_4: [4, 515], by_8: [8, 257], no_padding: [16, 128], empty: [3, 0, 131]}
cases:
  nan_and_inf: {input: {dtype: float32, shape: [2051], range: [-1, 1], include: [nan, inf, -inf]}, p: 0.4}
  mask_of_two_axes: {input: &input {dtype: float16, shape: [1000]}, mask: {shape: [8, 16]}}
  stepped_mask: {input: *input, mask: {strides: [2]}, tier: nightly}
  null_input:
    <<: &negative {input: *input, expect: reject}
    input: null
    out: {dtype: float16, shape: [1000]}
    mask: {dtype: uint8, shape: [128]}
    rule: not_null
  out_of_another_shape: {<<: *negative, out: {shape: [10, 100]}, rule: out_shape}
  mask_without_padding: {<<: *negative, mask: {shape: [125]}, rule: mask_shape}
  signed_mask: {<<: *negative, mask: {dtype: int8}, rule: mask_dtype}
---
# More elements than the 159,744 threads that the kernel stands in for take in one round.
op: dropout
group: rounds
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [1301, 1024], p: 0.1, seed: 3}
vary: {dtype: [float32, bfloat16], shape: [[701, 1013], [702, 1013]]}
