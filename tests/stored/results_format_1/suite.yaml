op: repeat_interleave_grad
cases:
  base: {y_grad: {dtype: float16, shape: [6, 3]}, repeats: {dtype: int32, values: [2, 4]}, axis: 0}
  零次: {y_grad: {dtype: float32, shape: [6, 3]}, repeats: {dtype: int32, values: [0, 6]}, axis: 0}
  known: {y_grad: {dtype: float32, shape: [6, 3]}, repeats: {dtype: int32, values: [6, 0]}, axis: 0}
  unchecked: {y_grad: {dtype: float32, shape: [6, 3]}, repeats: {dtype: int32, values: [2, 4]}, axis: 5, expect: reject}
---
op: pad_v2
cases:
  drawn: {x: {dtype: int8, shape: [2], strides: [2]}, paddings: {dtype: int32, shape: [2], range: [0, 9]}}
