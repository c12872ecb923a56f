# The goldens beside this file were written by `opgold gen` in format 1. Later releases must open them as they are.
op: pad_v2
base: {dtype: float4_e1m2, shape: [2, 4]}
vary: {rank: [0]}
---
op: conv2d
base: {dtype: bfloat16, shape: [1, 2, 3, 3], out_channels: 2, kernel: [2, 2], bias: true, cube_math_type: 2}
tolerance: {ulp: 2}
---
op: repeat_interleave_grad
cases:
  overflow:
    y_grad: {dtype: float32, values: [3e38, 3e38, -3e38]}
    repeats: {dtype: int64, values: [0, 3]}
