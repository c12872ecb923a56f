op: dropout_gen_mask_v2
degenerate: [prob-all, prob-none]
base: {dtype: uint8, shape: [3, 11, 131], prob: 0.3, seed: 7, offset: 12, prob_data_type: float16}
vary:
  dtype: all
  rank: [1, 8]
  prob: {none: 0, all: 1, most: 0.9, negative: -0.1, above_one: 1.1}
  prob_data_type: [float32, bfloat16, int32]
  seed: {negative: -5}
  shape: {no_padding: [16, 128], empty: [3, 0, 131]}
cases:
  null_size: {<<: &negative {mask: {dtype: uint8, shape: [128]}, size: [1000], expect: reject}, size: null, rule: not_null}
  mask_without_padding: {<<: *negative, mask: {dtype: uint8, shape: [125]}, rule: mask_shape}
  mask_of_two_axes: {<<: *negative, mask: {dtype: uint8, shape: [8, 16]}, rule: mask_rank}
  out_of_another_dtype: {<<: *negative, out: {dtype: int8}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [4]}, rule: out_shape}
