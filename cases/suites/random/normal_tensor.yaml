op: normal_tensor
degenerate: [dtype-bool]
base: {dtype: float32, shape: [3, 5, 67], mean: 60, std: 6.5, offset: 12}
vary:
  dtype: all
  rank: [1, 8, 9]
  std: {negative: -1}
  shape: {empty: [3, 0, 67]}
cases:
  null_self:
    <<: &negative {self: {dtype: float32, shape: [3]}, seed_tensor: &one {dtype: int64, shape: [1]}, offset_tensor: *one, expect: reject}
    self: null
    out: {dtype: float32, shape: [3]}
    rule: not_null
  null_seed: {<<: *negative, seed_tensor: null, rule: not_null}
  narrow_seed: {<<: *negative, seed_tensor: &narrow {dtype: int32, shape: [1]}, rule: seed_tensor_dtype}
  narrow_offset: {<<: *negative, offset_tensor: *narrow, rule: offset_tensor_dtype}
  two_seeds: {<<: *negative, seed_tensor: &two {dtype: int64, shape: [2]}, rule: seed_tensor_shape}
  two_offsets: {<<: *negative, offset_tensor: *two, rule: offset_tensor_shape}
  out_of_another_dtype: {<<: *negative, out: {dtype: float16}, rule: out_dtype}
  out_of_another_shape: {<<: *negative, out: {shape: [4]}, rule: out_shape}
