# Llama 3 8B: width 4096, 32 heads of 128, 8 heads of keys and values, 14336 in the MLP, 128256 tokens.
# Source: config.json of meta-llama/Meta-Llama-3-8B, as litgpt's config.py gives it.
op: rms_norm
group: models.llama3_8b.input
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 1, 4096], epsilon: 1e-5}
vary: {shape: [[32, 1, 4096], [1, 2048, 4096]]}
---
op: cast
group: models.llama3_8b.norm_input
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 512, 4096], to: float32}
---
op: mean
group: models.llama3_8b.norm_variance
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 512, 4096], dim: [-1], keepdim: true, range: [0, 1]}
vary: {shape: [[8, 1, 4096]]}
---
op: mul
group: models.llama3_8b.norm_weight
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 512, 4096], broadcast: self_row}
---
op: matmul
group: models.llama3_8b.q_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 4096], columns: 4096, mat2_storage: transposed}
vary: {shape: [[16, 4096], [128, 4096]]}
---
op: matmul
group: models.llama3_8b.k_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 4096], columns: 1024, mat2_storage: transposed}
vary: {shape: [[7, 4096], [512, 4096]]}
---
op: matmul
group: models.llama3_8b.up_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 4096], columns: 14336, mat2_storage: transposed}
---
op: matmul
group: models.llama3_8b.down_proj
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [8, 14336], columns: 4096, mat2_storage: transposed}
---
op: matmul
group: models.llama3_8b.k_proj_input_grad
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [512, 1024], columns: 4096}
---
op: matmul
group: models.llama3_8b.k_proj_weight_grad
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1024, 512], columns: 4096, self_storage: transposed}
---
op: cat
group: models.llama3_8b.rotate_half
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 32, 512, 64], dim: -1, others: [64]}
vary: {shape: [[8, 32, 1, 64]]}
---
op: cat
group: models.llama3_8b.growing_cache
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 8, 2047, 128], dim: -2, others: [1]}
vary: {shape: [[8, 8, 333, 128]], others: [[512]]}
---
op: index_copy
group: models.llama3_8b.static_cache
tier: nightly
nightly: []
base: {dtype: bfloat16, shape: [1, 8, 4096, 128], dim: 2, count: 1, in_place: true}
vary: {count: [512]}
---
op: repeat_interleave
group: models.llama3_8b.repeat_kv
tier: nightly
nightly: []
base: {dtype: bfloat16, shape: [1, 8, 512, 128], dim: 1, repeats: 4}
---
op: bmm
group: models.llama3_8b.decode_scores
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [32, 1, 128], columns: 2048, mat2_storage: transposed}
vary: {columns: [129]}
---
op: bmm
group: models.llama3_8b.decode_context
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [32, 1, 2048], columns: 128}
vary: {shape: [[32, 1, 129]]}
---
op: softmax
group: models.llama3_8b.decode_attention
tier: nightly
nightly: []
base: {dtype: float32, shape: [8, 32, 1, 2049]}
vary: {shape: [[1, 32, 1, 8192]]}
---
op: sort
group: models.llama3_8b.top_p
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 128256]}
vary: {shape: [[8, 128256]]}
---
op: cumsum
group: models.llama3_8b.top_p
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 128256], range: [0, 1.6e-5]}
vary: {shape: [[8, 128256]]}
---
op: scatter
group: models.llama3_8b.top_p
tier: nightly
nightly: []
base: {dtype: bool, shape: [8, 128256], dim: 1, count: 128256, index: distinct}
degenerate: [base]  # it undoes a sort, so all of self is overwritten
---
op: argmax
group: models.llama3_8b.greedy
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 128256]}
vary: {shape: [[32, 128256]]}
---
op: matmul
group: models.llama3_8b.up_proj_prefill
tier: huge
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [2048, 4096], columns: 14336, mat2_storage: transposed}
---
op: matmul
group: models.llama3_8b.up_proj_weight_grad
tier: huge
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [14336, 2048], columns: 4096, self_storage: transposed}
---
op: matmul
group: models.llama3_8b.lm_head
tier: huge
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 4096], columns: 128256, mat2_storage: transposed}
---
op: embedding_backward
group: models.llama3_8b.embed_tokens
tier: huge
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: bfloat16, shape: [1, 8192, 4096], num_weights: 128256}
---
op: softmax
group: models.llama3_8b.prefill_attention
tier: huge
nightly: []
base: {dtype: float32, shape: [1, 32, 2048, 2048]}
