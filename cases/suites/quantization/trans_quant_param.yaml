op: trans_quant_param
base: {dtype: float32, shape: [37]}
vary:
  dtype: all
  round_mode: [1, 2]
  version: [v3]
  offset: [false]
  one_offset: [true]
  out_dtype: [int64, int32]
  shape: {one: [1], row: [1, 37], empty: [0], cube: [1, 1, 37]}
cases:
  worked_example:
    scale: {dtype: float32, values: [1, -0.5, 1.0009]}
    offset: {dtype: float32, values: [2.5, -1, 999]}
  ties_and_ends:
    scale: {dtype: float32, values: [1.00048828125, 1.00146484375, 1.9999, 3.4028e38, -1e-40, -0.0]}
    round_mode: 1
  any_scale: {scale: {dtype: float32, shape: [600], range: finite}, round_mode: 1}
  one_scale: {scale: {dtype: float32, shape: [1]}, offset: {dtype: float32, shape: [9], range: [-99, 99]}}
  groups: {scale: {dtype: float32, shape: [3, 9]}, socs: [ascend950]}
  stepped_out: {scale: {dtype: float32, shape: [16]}, out: {strides: [2]}, tier: nightly}
  null_scale: {scale: null, expect: reject, rule: not_null}
  offset_of_another_dtype:
    <<: &negative {scale: {dtype: float32, shape: [16]}, expect: reject}
    offset: {dtype: float16, shape: [16]}
    rule: offset_dtype
  offset_column: {<<: *negative, offset: {dtype: float32, shape: [16, 1]}, rule: offset_shape}
  fewer_offsets: {<<: *negative, offset: {dtype: float32, shape: [15]}, rule: lengths_agree}
  labelled: {<<: *negative, scale: {dtype: float32, shape: [1, 16], format: NC}, rule: format}
  out_of_another_shape: {<<: *negative, out: {shape: [15]}, rule: out_shape}
---
# The kernel takes 8,192 elements in a round.
op: trans_quant_param
group: rounds
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [16387]}
vary: {round_mode: [1], one_offset: [true], shape: [[1, 8192]]}
