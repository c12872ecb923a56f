# Qwen2.5 0.5B: width 896, 14 heads of 64, 2 heads of keys and values, 4864 in the MLP, 151936 tokens.
# Source: config.json of Qwen/Qwen2.5-0.5B, as litgpt's config.py gives it.
op: rms_norm
group: models.qwen2_5_0_5b.input
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 1, 896]}
vary: {shape: [[4, 333, 896], [1, 4096, 896]]}
---
op: addmm
group: models.qwen2_5_0_5b.k_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 896], columns: 128, addend: bias, mat2_storage: transposed}
vary: {shape: [[333, 896], [8192, 896]]}
---
op: matmul
group: models.qwen2_5_0_5b.up_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 1, 896], columns: 4864, mat2_storage: transposed}
vary: {shape: [[32, 896], [2, 333, 896]]}
---
op: matmul
group: models.qwen2_5_0_5b.down_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 1, 4864], columns: 896, mat2_storage: transposed}
vary: {shape: [[2, 333, 4864]]}
---
op: matmul
group: models.qwen2_5_0_5b.down_proj_input_grad
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [666, 896], columns: 4864}
---
op: matmul
group: models.qwen2_5_0_5b.down_proj_weight_grad
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [896, 666], columns: 4864, self_storage: transposed}
---
op: matmul
group: models.qwen2_5_0_5b.k_proj_weight_grad
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [128, 8192], columns: 896, self_storage: transposed}
---
op: mul
group: models.qwen2_5_0_5b.gate
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [2, 333, 4864]}
---
op: add
group: models.qwen2_5_0_5b.residual
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [2, 333, 896]}
---
op: matmul
group: models.qwen2_5_0_5b.scores
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [2, 14, 333, 64], columns: 333, self_storage: batch_inside, mat2_storage: transposed}
---
op: softmax
group: models.qwen2_5_0_5b.attention
tier: nightly
nightly: []
base: {dtype: float32, shape: [2, 14, 333, 333]}
---
op: softmax_backward
group: models.qwen2_5_0_5b.attention
tier: nightly
nightly: []
base: {dtype: float32, shape: [2, 14, 333, 333]}
---
op: softmax
group: models.qwen2_5_0_5b.long_decode
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 14, 1, 32768]}
---
op: bmm
group: models.qwen2_5_0_5b.long_decode_context
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [14, 1, 32768], columns: 64}
---
op: sum
group: models.qwen2_5_0_5b.repeat_kv_grad
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [2, 2, 7, 333, 64], dim: [2], keepdim: true}
---
op: topk
group: models.qwen2_5_0_5b.sampling
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 151936], k: 20}
vary: {shape: [[16, 151936]], dtype: [bfloat16]}
degenerate: [dtype-bfloat16]  # the best 20 are all equal, which tests the indices of ties
---
op: sort
group: models.qwen2_5_0_5b.top_p
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [4, 151936], descending: true}
---
op: softmax
group: models.qwen2_5_0_5b.vocabulary
tier: nightly
nightly: []
base: {dtype: float32, shape: [16, 151936]}
---
op: matmul
group: models.qwen2_5_0_5b.lm_head
tier: huge
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 1, 896], columns: 151936, mat2_storage: transposed}
vary: {shape: [[1, 512, 896]]}
