# `shape` is the batch, M and K; `columns` is N. A scale for each row and each column, as in a W8A8 model.
op: quant_matmul
base: {dtype: int8, shape: [5, 38], columns: 6, x1_scale: token, bias: vector}
vary:
  dtype: all
  rank: [1, 3, 6, 7]
  x1_storage: [flagged, view]
  x2_storage: [flagged, view]
  x2_format: [FRACTAL_NZ]
  x2_scale: [tensor]
  x2_dtype: [uint8]
  out_dtype: [bfloat16, int8]
  bias: [none]
  bias_dtype: [float32, float16, bfloat16]
  function: [v4, v3, weight_nz]
  shape: {no_rows: [0, 38], no_terms: [5, 0], one_row: [1, 38], square: [6, 38], long: [2, 2051]}
degenerate: [sum_beyond_int32]
cases:
  worked_example:
    <<: &example
      x1: {dtype: int8, values: [[1, 2], [-3, 4]]}
      x2: {dtype: int8, values: [[5, -6], [7, 8]]}
      x2_scale: {dtype: float32, values: [0.5, 2]}
      x1_scale: {dtype: float32, values: [1, 0.25]}
    bias: {dtype: int32, values: [1, -2]}
  float_bias_after_the_scales: {<<: *example, bias: {dtype: float32, values: [1, -2]}}
  # 0.25 with the offset 3, and 8 with -100.
  requantized:
    <<: *example
    x1_scale: null
    x2_scale: {dtype: uint64, values: [0x40603e800000, 0x738041000000]}
    x2_offset: {dtype: float32, values: [3, -100]}
    out: {dtype: int8}
  sum_beyond_int32:
    <<: *example
    x1_scale: null
    bias: {dtype: int32, values: [2147483632, -2147483648]}
    out: {dtype: int32}
  null_scale:
    <<: &negative {<<: *example, expect: reject}
    x2_scale: null
    rule: not_null
  with_y_offset: {<<: *negative, y_offset: {dtype: float32, shape: [2]}, rule: reserved}
  inner_lengths_differ: {<<: *negative, x2: {dtype: int8, shape: [3, 2]}, rule: inner_lengths}
  batches_differ:
    {<<: *negative, x1: {dtype: int8, shape: [2, 2, 2]}, x2: {dtype: int8, shape: [3, 2, 2]}, rule: batches_broadcast}
  batch_too_long: {<<: *negative, x1: {dtype: int8, shape: [2147483648, 2, 2]}, rule: lengths_fit}
  scale_too_long: {<<: *negative, x2_scale: {dtype: float32, shape: [3]}, rule: scale_shapes}
  one_scale_for_all_rows: {<<: *negative, x1_scale: {dtype: float32, shape: [1]}, rule: scale_shapes}
  x1_in_nz: {<<: *negative, x1: {dtype: int8, shape: [2, 2], format: FRACTAL_NZ}, rule: formats}
  out_of_another_shape: {<<: *negative, out: {shape: [2, 3]}, rule: out_shape}
  bias_as_a_row: {<<: *negative, bias: {dtype: int32, shape: [1, 2]}, rule: bias_shape}
  with_groups: {<<: *negative, group_size: 32, rule: no_groups}
  int4_transposed:
    <<: *negative
    x1: {dtype: int4, shape: [2, 2]}
    x2: {dtype: int4, shape: [2, 2]}
    transpose_x1: true
    rule: int4_layout
  nz_of_one_column:
    <<: *negative
    x2: {dtype: int8, shape: [2, 1], format: FRACTAL_NZ}
    x2_scale: {dtype: float32, shape: [1]}
    rule: nz_weight
  innermost_too_long:
    <<: *negative
    socs: [ascend910b, ascend910_93]
    x1: {dtype: int8, shape: [2, 65536]}
    x2: {dtype: int8, shape: [65536, 2]}
    x1_scale: null
    x2_scale: {dtype: uint64, shape: [2]}
    rule: innermost_length
---
# The scales are packed in 64 bits, and the cube unit applies them on its way out.
op: quant_matmul
group: packed
nightly: [argument, empty, view, edge, pair, mode, triple, balanced, around, random]
base: {dtype: int8, shape: [3, 5, 38], columns: 8, bias: vector}
vary:
  dtype: [int4, float8_e4m3fn, float8_e5m2, hifloat8]
  batches: [by_matrix, matrix_by]
  x1_storage: [flagged]
  x2_storage: [flagged]
  x2_format: [FRACTAL_NZ]
  x2_scale: [tensor]
  scale_dtype: [int64]
  out_dtype: [bfloat16, int32]
  bias: [none, batched]
  function: [v3, v4]
---
op: quant_matmul
group: requantized
nightly: [edge, pair, triple, around, random]
base: {dtype: int8, shape: [9, 38], columns: 21, bias: vector, out_dtype: int8, x2_offset: true}
vary:
  rank: [3]
  x2_offset: [false]
  x2_scale: [tensor]
  x2_storage: [flagged]
  x2_format: [FRACTAL_NZ]
  bias: [none]
  function: [v3]
---
# Float scales without x1_scale. Vector cores apply one for each column, and the cube unit one for the tensor.
op: quant_matmul
group: float_scale
nightly: [pair, triple, around]
base: {dtype: int8, shape: [2, 3, 5, 38], columns: 7, batches: crossed, scale_dtype: float32, out_dtype: bfloat16}
vary:
  scale_dtype: [bfloat16]
  x2_scale: [tensor]
  x2_storage: [view]
  x2_format: [FRACTAL_NZ]
  bias: [vector]
---
op: quant_matmul
group: int4
nightly: [limit, edge, pair, triple, around]
base: {dtype: int4, shape: [5, 48], columns: 16, x1_scale: token, batches: by_matrix, bias: vector}
vary:
  rank: [3]
  packed: [x2, both]
  x2_storage: [flagged, view]
  x2_format: [FRACTAL_NZ]
  x1_scale: [none]
  out_dtype: [bfloat16]
  bias_dtype: [float32]
  function: [v4]
---
op: quant_matmul
group: float8
socs: [ascend950]
nightly: [data, pair, triple, around]
base: {dtype: float8_e4m3fn, shape: [5, 38], columns: 7, x1_scale: tensor, x2_scale: tensor, out_dtype: float32}
vary:
  dtype: [float8_e5m2, hifloat8]
  x2_dtype: [float8_e5m2]
  x1_scale: [token, none]
  x2_scale: [channel]
  x1_storage: [flagged]
  x2_storage: [flagged]
  bias: [vector]
  out_dtype: [bfloat16]
---
op: quant_matmul
group: nz
tier: nightly
nightly: [edge, edges, pair, triple, balanced, around]
base: {dtype: int8, shape: [5, 70], columns: 45, x1_scale: token, x2_format: FRACTAL_NZ}
vary:
  dtype: [float8_e4m3fn, hifloat8]
  rank: [3]
  batches: [by_matrix]
  x1_scale: [none]
  x2_scale: [tensor]
  x1_storage: [flagged]
  x2_storage: [flagged, view]
  bias: [vector]
  out_dtype: [bfloat16]
  function: [v4]
---
# With one scale and few tiles, the cores share K and add their parts through the workspace.
op: quant_matmul
group: stream_k
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: int8, shape: [48, 16384], columns: 160, x2_scale: tensor}
vary: {dtype: [float8_e4m3fn], x2_storage: [flagged], x2_format: [FRACTAL_NZ], bias: [vector], out_dtype: [bfloat16]}
---
# The same with a float scale, which is applied after the parts are added.
op: quant_matmul
group: stream_k_float_scale
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: int8, shape: [48, 16384], columns: 160, x2_scale: tensor, scale_dtype: float32, out_dtype: bfloat16}
vary: {x2_storage: [flagged], bias: [vector], bias_dtype: [float32, bfloat16]}
---
# All of a small x1 stays in L1, while the cores go through many columns.
op: quant_matmul
group: x1_stays
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: int8, shape: [60, 512], columns: 9000, bias: vector}
vary: {dtype: [hifloat8], x1_scale: [token], x2_storage: [flagged], x2_format: [FRACTAL_NZ], x1_storage: [flagged]}
---
# The same for a small x2.
op: quant_matmul
group: x2_stays
tier: nightly
nightly: [around]
socs: [ascend950]
base: {dtype: int8, shape: [9000, 256], columns: 72, bias: vector}
vary: {dtype: [float8_e4m3fn], x1_scale: [token], x2_storage: [flagged], x2_format: [FRACTAL_NZ], out_dtype: [int8]}
---
# More tiles than cores. Those of the last round are split again, and the window turns at the edge.
op: quant_matmul
group: last_round
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [1300, 200], columns: 1800, x1_scale: token, bias: vector}
vary: {x1_scale: [none], x2_storage: [flagged], x2_format: [FRACTAL_NZ], out_dtype: [bfloat16], bias_dtype: [float32]}
---
# Many small products, each with a bias of its own.
op: quant_matmul
group: many_batches
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [150, 20, 48], columns: 40, bias: batched}
vary: {batches: [by_matrix, matrix_by], x1_scale: [token], x2_scale: [tensor], x2_format: [FRACTAL_NZ], out_dtype: [int8]}
---
# A batch against one matrix is folded into M, unless there is a scale for each row.
op: quant_matmul
group: folded_batch
tier: nightly
nightly: [around]
base: {dtype: int8, shape: [3, 7, 45, 96], columns: 80, batches: by_matrix, bias: vector}
vary: {dtype: [int4], x1_scale: [token], x2_storage: [flagged], x1_storage: [flagged], out_dtype: [int32]}
---
# Up to 256 rows against an aligned NZ weight without a bias have a pipeline of their own.
op: quant_matmul
group: decode
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: int8, shape: [24, 1024], columns: 2048, x1_scale: token, x2_format: FRACTAL_NZ}
vary: {out_dtype: [bfloat16], shape: {more_rows: [250, 1024]}}
---
# Only int8 with a scale for each row may have an innermost axis beyond 65535.
op: quant_matmul
group: long_innermost
tier: nightly
nightly: [around]
socs: [ascend910b, ascend910_93]
base: {dtype: int8, shape: [3, 66000], columns: 20, x1_scale: token}
vary: {x2_storage: [flagged], x2_format: [FRACTAL_NZ], out_dtype: [bfloat16]}
