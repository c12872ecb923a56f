# BERT base, in training: width 768, 12 heads of 64, 3072 in the MLP, 30522 tokens.
# Source: the defaults of BertConfig in transformers.
op: index_select
group: models.bert_base.word_embeddings
tier: nightly
nightly: []
base: {dtype: float32, shape: [30522, 768], count: 1024}
---
op: index_select
group: models.bert_base.token_type_embeddings
tier: nightly
nightly: []
base: {dtype: float32, shape: [2, 768], count: 1024}
---
op: embedding_backward
group: models.bert_base.word_embeddings
tier: nightly
nightly: []
base: {dtype: float32, shape: [8, 128, 768], num_weights: 30522, padding_idx: 0}
---
op: embedding_backward
group: models.bert_base.token_type_embeddings
tier: nightly
nightly: []
base: {dtype: float32, shape: [8, 128, 768], num_weights: 2}
vary: {shape: [[4, 384, 768]]}
---
op: layer_norm
group: models.bert_base.output
tier: nightly
nightly: []
base: {dtype: float32, shape: [8, 128, 768], eps: 1e-12}
vary: {shape: [[1, 384, 768], [8, 512, 768]], dtype: [float16]}
---
op: addmm
group: models.bert_base.query
tier: nightly
nightly: []
base: {dtype: float16, shape: [128, 768], columns: 768, addend: bias, mat2_storage: transposed}
vary: {shape: [[384, 768], [4096, 768]]}
---
op: addmm
group: models.bert_base.intermediate
tier: nightly
nightly: []
base: {dtype: float16, shape: [128, 768], columns: 3072, addend: bias, mat2_storage: transposed}
vary: {shape: [[1024, 768]]}
---
op: addmm
group: models.bert_base.output
tier: nightly
nightly: []
base: {dtype: float16, shape: [128, 3072], columns: 768, addend: bias, mat2_storage: transposed}
vary: {shape: [[1024, 3072]]}
---
op: matmul
group: models.bert_base.intermediate_input_grad
tier: nightly
nightly: []
base: {dtype: float16, shape: [512, 3072], columns: 768}
---
op: matmul
group: models.bert_base.intermediate_weight_grad
tier: nightly
nightly: []
base: {dtype: float16, shape: [3072, 512], columns: 768, self_storage: transposed}
---
op: matmul
group: models.bert_base.query_weight_grad
tier: nightly
nightly: []
base: {dtype: float16, shape: [768, 1024], columns: 768, self_storage: transposed}
vary: {shape: [[768, 4096]]}
---
op: sum
group: models.bert_base.intermediate_bias_grad
tier: nightly
nightly: []
base: {dtype: float16, shape: [1024, 3072], dim: [0], keepdim: true}
---
op: gelu
group: models.bert_base.intermediate
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 128, 3072], approximate: 0}
---
op: matmul
group: models.bert_base.scores
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [8, 12, 128, 64]
  columns: 128
  self_storage: batch_inside
  mat2_storage: batch_inside_transposed
---
op: matmul
group: models.bert_base.context
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 12, 128, 128], columns: 64, mat2_storage: batch_inside}
vary: {shape: [[1, 12, 512, 512]]}
---
op: matmul
group: models.bert_base.value_grad
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 12, 128, 128], columns: 64, self_storage: transposed, mat2_storage: batch_inside}
---
op: softmax
group: models.bert_base.attention
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 12, 128, 128]}
vary: {shape: [[1, 12, 384, 384]]}
---
op: softmax_backward
group: models.bert_base.attention
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 12, 128, 128]}
vary: {shape: [[1, 12, 384, 384]]}
---
op: permute
group: models.bert_base.merge_heads
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 12, 128, 64], dims: [0, 2, 1, 3]}
---
op: addmm
group: models.bert_base.vocabulary
tier: nightly
nightly: []
base: {dtype: float16, shape: [20, 768], columns: 30522, addend: bias, mat2_storage: transposed}
