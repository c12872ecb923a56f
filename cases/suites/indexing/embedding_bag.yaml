# `mode` is 0 for a sum, 1 for a mean and 2 for a maximum.
op: embedding_bag
nightly: [limit, argument, empty, view, data, edge, large, pair, mode, cross, long, triple, balanced, around, random]
base: {dtype: float32, shape: [9, 6], mode: 2}
vary:
  dtype: all
  rank: [1, 3]
  mode: [1, 7]
  include_last_offset: [true]
  padding_idx: [8, -9]
  sizes: [some_empty, last_only]
  matrix: [true]
  index: [few, beyond]
  indices_dtype: [int32, int16, uint8, float32]
  offsets_dtype: [int32, int8, uint32]
  range: {negative: [-2, -1]}
degenerate: [sizes-last_only, matrix-true]
cases:
  worked_example: &call
    weight: {dtype: float32, values: [[1, 8], [3, 4], [5, 6], [7, 2]]}
    indices: {dtype: int64, values: [0, 2, 1, 3, 1]}
    offsets: {dtype: int64, values: [0, 3, 3]}
    mode: 1
    padding_idx: 1
  special_maxima:
    <<: *call
    weight: {dtype: float16, values: [[nan, 1, -inf, 0], [1, 1, -inf, 0], [2, nan, -inf, -0.0], [inf, 1, -1, 0]]}
    mode: 2
    padding_idx: -1
    socs: [ascend950]
  without_offset2bag: {<<: *call, offset2bag: {shape: [0]}, bag_size: {dtype: int32}}
  null_offsets: {<<: &negative {<<: *call, expect: reject}, offsets: null, rule: not_null}
  both_narrow: {<<: *negative, indices: {dtype: int8, shape: [5]}, offsets: {dtype: int16, shape: [2]}, rule: one_index_dtype}
  indices_of_rank_3: {<<: *negative, indices: {dtype: int64, shape: [3, 1, 2]}, rule: indices_rank}
  offsets_in_a_matrix: {<<: *negative, offsets: {dtype: int64, values: [[0, 3]]}, rule: offsets_rank}
  falling_offsets: {<<: *negative, offsets: {dtype: int64, values: [0, 3, 2]}, rule: offsets_cut_indices}
  weights_of_another_dtype: {<<: *negative, mode: 0, per_sample_weights: {dtype: float16, shape: [5]}, rule: per_sample_weights_dtype}
  one_weight_less: {<<: *negative, mode: 0, per_sample_weights: {dtype: float32, shape: [4]}, rule: per_sample_weights_shape}
  weighted_mean:
    <<: *negative
    per_sample_weights: {dtype: float32, shape: [5]}
    rule: weights_only_for_sum
    socs: [ascend310p, ascend910, ascend910b, ascend910_93]
  output_of_another_dtype: {<<: *negative, output: {dtype: float16}, rule: output_dtype}
  output_of_another_shape: {<<: *negative, output: {shape: [2, 2]}, rule: output_shape}
  narrow_offset2bag: {<<: *negative, offset2bag: {dtype: int16}, rule: offset2bag_dtype}
  narrow_bag_size: {<<: *negative, bag_size: {dtype: int16}, rule: bag_size_dtype}
  narrow_max_indices: {<<: *negative, max_indices: {dtype: int16}, rule: max_indices_dtype}
  short_offset2bag: {<<: *negative, offset2bag: {shape: [4]}, rule: offset2bag_shape}
  short_bag_size: {<<: *negative, bag_size: {shape: [2]}, rule: bag_size_shape}
  flat_max_indices: {<<: *negative, mode: 2, max_indices: {shape: [6]}, rule: max_indices_shape}
---
op: embedding_bag
group: sum
nightly: [view, data, edge, pair, triple, around]
base: {dtype: float16, shape: [9, 6], mode: 0, bag_count: 3, bag_length: 5, weighted: true, padding_idx: 8}
vary: {dtype: [float32], weighted: [false], include_last_offset: [true], matrix: [true]}
---
# Rows above 512 bytes go to the vector kernels, which have one for each mode, and one for a matrix of indices.
op: embedding_bag
group: long_rows
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [41, 517], mode: 0, bag_count: 13, bag_length: 5}
vary:
  dtype: [float16, bfloat16]
  mode: [1, 2]
  include_last_offset: [true]
  padding_idx: [20]
  sizes: [some_empty, first_only]
  index: [few]
  indices_dtype: [int32]
  offsets_dtype: [int32]
  weighted: [true]
---
op: embedding_bag
group: long_rows_of_a_matrix
socs: [ascend950]
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [41, 517], mode: 0, bag_count: 13, bag_length: 67, matrix: true}
vary: {dtype: [float16, bfloat16], mode: [1, 2], padding_idx: [20], index: [few], indices_dtype: [int32], weighted: [true]}
---
# A bag whose indices pass 32 KiB is read in parts.
op: embedding_bag
group: long_bags
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [41, 137], mode: 0, bag_count: 2, bag_length: 4201}
vary: {dtype: [bfloat16], mode: [1, 2], padding_idx: [20], indices_dtype: [int32], weighted: [true]}
---
# A core's offsets pass 2 KiB.
op: embedding_bag
group: many_bags
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [41, 131], mode: 0, bag_count: 9001, bag_length: 2}
vary: {mode: [1, 2], include_last_offset: [true], sizes: [some_empty], offsets_dtype: [int32]}
