op: npu_format_cast
nightly: [argument, empty, data, edge, large, pair, around, random]
base: {dtype: float16, shape: [2, 19, 37]}
vary:
  dtype: all
  rank: 1..7
  unpack: [true]
  shape: {whole_blocks: [1, 32, 64], column: [2, 19, 1]}
cases:
  worked_example: {src: &src {dtype: int8, values: [[1, 2, 3], [4, 5, 6]]}}
  with_padding: {src: {dtype: float16, shape: [3, 17], format: FRACTAL_NZ, padding: nan}}
  null_dst: {<<: &negative {src: *src, expect: reject}, dst: null, rule: not_null}
  both_plain: {<<: *negative, dst: {format: ND}, rule: formats}
  another_c0: {<<: *negative, src: {dtype: int8, shape: [2, 3], format: FRACTAL_NZ, c0: 8}, rule: c0}
  view: {<<: *negative, src: {dtype: int8, shape: [2, 3], strides: [4, 1]}, rule: contiguous}
  empty: {<<: *negative, src: {dtype: int8, shape: [2, 0], format: FRACTAL_NZ}, rule: src_not_empty}
  dst_of_another_dtype: {<<: *negative, dst: {dtype: int64}, rule: dst_dtype}
  dst_of_another_shape: {<<: *negative, dst: {shape: [2, 4]}, rule: dst_shape}
---
op: npu_format_cast
group: unpack
nightly: [edge, pair, around]
base: {dtype: int8, shape: [2, 19, 37], unpack: true}
vary: {dtype: [bfloat16, float32, int32]}
---
op: npu_format_cast
group: fixed_c0
socs: [ascend950]
nightly: [pair, around]
base: {dtype: float32, shape: [19, 37], blocked: FRACTAL_NZ_C0_16}
vary: {dtype: [int32], blocked: [FRACTAL_NZ_C0_32], unpack: [true]}
---
op: npu_format_cast
group: narrow_c0
socs: [ascend950]
nightly: [block]
base: {dtype: int32, shape: [19, 7], blocked: FRACTAL_NZ_C0_2, unpack: true}
vary: {blocked: [FRACTAL_NZ_C0_4]}
---
op: npu_format_cast
group: images
socs: [ascend910b, ascend910_93]
nightly: [edge, pair, around]
base: {dtype: float16, shape: [18, 19, 3, 5], blocked: NC1HWC0}
vary: {dtype: [int8, float32], blocked: [FRACTAL_Z], unpack: [true]}
cases:
  c0_of_ge: {src: {dtype: float32, shape: [2, 19, 3, 5], format: NCHW}, dst: {format: NC1HWC0, c0: 16}}
---
op: npu_format_cast
group: volumes
socs: [ascend910b, ascend910_93]
nightly: [pair, around]
base: {dtype: float16, shape: [18, 19, 2, 3, 5], blocked: NDC1HWC0}
vary: {dtype: [int8, float32], blocked: [FRACTAL_Z_3D], unpack: [true]}
