# GPT-2 small: width 768, 12 heads of 64, 1024 positions, 50257 tokens. Its layers store a weight as (in, out), unlike
# Linear.
# Source: the defaults of GPT2Config in transformers.
op: addmm
group: models.gpt2.c_attn
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 768], columns: 2304, addend: bias}
vary: {shape: [[8, 768], [1024, 768]]}
---
op: addmm
group: models.gpt2.mlp_c_proj
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 3072], columns: 768, addend: bias}
vary: {shape: [[333, 3072]]}
---
op: matmul
group: models.gpt2.c_attn_input_grad
tier: nightly
nightly: []
base: {dtype: float16, shape: [1024, 2304], columns: 768, mat2_storage: transposed}
---
op: split
group: models.gpt2.qkv
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 1024, 768], dim: 2, by: sections, others: [768, 768]}
vary: {shape: [[8, 1, 768]]}
---
op: bmm
group: models.gpt2.scores
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [12, 512, 64]
  columns: 512
  self_storage: batch_inside
  mat2_storage: batch_inside_transposed
---
op: bmm
group: models.gpt2.decode_scores
tier: nightly
nightly: []
base: {dtype: float16, shape: [96, 1, 64], columns: 1024, mat2_storage: transposed}
vary: {columns: [17, 333]}
---
op: tanh
group: models.gpt2.gelu_new
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 1024, 3072], range: [-4, 4]}
---
op: matmul
group: models.gpt2.lm_head
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 1, 768], columns: 50257, mat2_storage: transposed}
---
op: softmax
group: models.gpt2.vocabulary
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 50257]}
vary: {shape: [[64, 50257]]}
---
op: topk
group: models.gpt2.sampling
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 50257], k: 50}
vary: {shape: [[8, 50257]]}
---
op: topk
group: models.gpt2.four_beams
tier: nightly
nightly: []
base: {dtype: float32, shape: [2, 201028], k: 8}
---
op: argmax
group: models.gpt2.greedy
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 50257]}
vary: {shape: [[32, 50257]]}
---
op: cumsum
group: models.gpt2.position_ids
tier: nightly
nightly: []
base: {dtype: int64, shape: [8, 1024], range: [0, 1]}
