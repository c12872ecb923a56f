# The last axis and its pads are even, as the 4-bit types need; x is large enough for every 8-bit code.
op: pad_v2
degenerate: [paddings-none, paddings-crop, paddings-crop_all_then_pad, shape-empty_first, shape-empty_last]
base: {dtype: float16, shape: [4, 5, 26], paddings: [[1, 0], [1, 2], [2, 4]]}
vary:
  dtype: all
  rank: 1..9
  paddings_dtype: [int64, int16, float32]
  constant: [omitted, 0, -0.0, nan, -inf]
  paddings:
    none: [[0, 0], [0, 0], [0, 0]]
    first_axis_only: [[2, 1], [0, 0], [0, 0]]
    last_axis_only: [[0, 0], [0, 0], [3, 0]]
    larger_than_axis: [[5, 0], [0, 7], [27, 300]]
    crop: [[-1, 0], [-1, -2], [0, -5]]
    crop_and_pad: [[1, -1], [-2, 3], [-3, 2]]
    crop_to_zero: [[0, 0], [-2, -3], [0, 0]]
    crop_all_then_pad: [[0, 0], [-5, 2], [0, 0]]
    crop_to_zero_and_pad: [[1, 0], [-5, 0], [0, 0]]
    crop_beyond_left: [[0, 0], [-6, 3], [0, 0]]
    crop_beyond_right: [[0, 0], [3, -6], [0, 0]]
    crop_beyond_together: [[0, 0], [-3, -3], [0, 0]]
    too_few: [[1, 2], [2, 4]]
    too_many: [[0, 0], [1, 0], [1, 2], [2, 4]]
  shape:
    odd_row: [4, 5, 25]
    long_row: [1, 2, 4099]
    one_element: [1, 1, 1]
    empty_first: [0, 5, 26]
    empty_last: [4, 5, 0]
cases:
  worked_example:
    x: &x {dtype: float32, values: [[1, 2, 3], [4, 5, 6]]}
    paddings: &paddings {dtype: int32, values: [[1, 0], [-1, 2]]}
    constant_values: {dtype: float32, values: [9]}
  flat_paddings: {x: *x, paddings: {dtype: int64, values: [1, 0, 1, 2]}}
  int64_constant_beyond_float64:
    x: {dtype: int64, shape: [2, 3]}
    paddings: *paddings
    constant_values: {dtype: int64, values: [9223372036854775807]}
  null_x:
    <<: &negative {x: *x, paddings: *paddings, expect: reject}
    x: null
    rule: not_null
  scalar_x: {<<: *negative, x: {dtype: float32, shape: []}, paddings: {dtype: int32, shape: [0, 2]}, rule: min_rank}
  odd_count_of_pads: {<<: *negative, paddings: {dtype: int32, values: [1, 0, 1]}, rule: paddings_count}
  constant_of_another_dtype: {<<: *negative, constant_values: {dtype: int32, values: [9]}, rule: constant_values_dtype}
  two_constants: {<<: *negative, constant_values: {dtype: float32, values: [9, 8]}, rule: constant_values_count}
  formats_differ: {<<: *negative, x: {dtype: float32, shape: [2, 3], format: NC}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: float16}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [3, 5]}, rule: y_shape}
---
op: pad_v2
group: complex
nightly: [limit, empty, view, pair]
degenerate: [shape-empty]
base: {dtype: complex64, shape: [3, 7], paddings: [[1, 2], [3, 1]], constant: 1.5-2.25j}
vary:
  dtype: [complex128]
  constant: {omitted: omitted, imaginary: 3j}
  paddings: {crop_and_pad: [[-1, 2], [2, -3]]}
  shape: {empty: [0, 7]}
---
op: pad_v2
group: float8
nightly: [limit, empty]
socs: [ascend950]
degenerate: [shape-empty]
base: {dtype: float8_e4m3fn, shape: [3, 7], paddings: [[1, 2], [3, 1]], constant: omitted}
vary:
  dtype: [float8_e5m2, float8_e8m0, hifloat8]
  paddings: {crop: [[1, 2], [-1, 1]]}
  shape: {empty: [0, 7]}
---
op: pad_v2
group: float4
nightly: [limit, empty, random]
socs: [ascend950]
base: {dtype: float4_e2m1, shape: [3, 6], paddings: [[1, 2], [2, 4]], constant: omitted}
vary:
  dtype: [float4_e1m2]
  constant: [-1.5]
  paddings: {odd_left: [[1, 2], [1, 4]], odd_both: [[1, 2], [1, 3]], crop: [[1, 2], [-2, 2]]}
  shape: {odd_row: [3, 5]}
---
# Further bases for the nightly tier: a kernel has paths by rank, and by whether the last axis is padded.
op: pad_v2
group: vector
tier: nightly
nightly: [limit, empty, view, edge, edges, large, random]
base: {dtype: int8, shape: [9], paddings: [[3, 2]]}
vary: {dtype: [float16, float32, int64, complex128], constant: [omitted]}
---
op: pad_v2
group: whole_rows
tier: nightly
nightly: [edge, edges, random]
base: {dtype: bfloat16, shape: [3, 8], paddings: [[1, 2], [0, 0]]}
vary: {dtype: [uint8, int32], paddings_dtype: [int64]}
socs: [ascend910b, ascend910_93, ascend950]
---
# Offsets that overflow 32 bits, signed and unsigned, while each length is modest. No length is a power of two.
op: pad_v2
group: past_2_31
tier: huge
base: {dtype: int8, shape: [13108, 257, 658], paddings: [[1, 0], [0, 1], [2, 1]]}
---
op: pad_v2
group: past_2_32
tier: huge
base: {dtype: int8, shape: [25500, 257, 658], paddings: [[1, 0], [0, 1], [2, 1]]}
---
# Half the bytes, and only the output is large: its fill has a loop of its own.
op: pad_v2
group: padding_past_2_32
tier: huge
socs: [ascend950]
base: {dtype: float4_e2m1, shape: [3, 257, 658], paddings: [[25400, 1], [0, 1], [2, 2]]}
---
# Rows above 128 bytes, with four padded axes in one tile.
op: pad_v2
group: four_axes_in_a_tile
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [131, 2, 2, 67], paddings: [[1, 2], [1, 0], [0, 1], [3, 2]]}
vary: {dtype: [int8, float32, int64]}
---
# Without a positive pad, the kernel of slice runs, which has paths by row length.
op: pad_v2
group: large_crop
tier: nightly
socs: [ascend950]
nightly: [around]
base: {dtype: float16, shape: [13, 37, 131], paddings: [[-1, 0], [-2, -3], [-5, -2]]}
vary:
  dtype: [int8, float32, int64]
  shape: [[131, 71, 11], [2, 6, 40009]]
  paddings: {rows: [[0, 0], [-2, -1], [0, 0]], columns: [[0, 0], [0, 0], [-3, -1]]}
