# ViT-B/16 at 224 x 224 and 384 x 384, which give 197 and 577 tokens: width 768, 12 heads of 64.
# Source: the defaults of ViTConfig in transformers.
op: conv2d
group: models.vit_base.patches
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 3, 224, 224], out_channels: 768, kernel: [16, 16], stride: [16, 16], bias: true}
vary: {shape: [[8, 3, 224, 224], [1, 3, 384, 384]]}
---
op: convolution_backward
group: models.vit_base.patches
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [4, 3, 224, 224]
  out_channels: 768
  kernel: [16, 16]
  stride: [16, 16]
  output_mask: [false, true, true]
---
op: cat
group: models.vit_base.class_token
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 1, 768], dim: 1, others: [196]}
vary: {others: [[576]]}
---
op: layer_norm
group: models.vit_base.before
tier: nightly
nightly: []
base: {dtype: float32, shape: [8, 197, 768], eps: 1e-12}
---
op: addmm
group: models.vit_base.intermediate
tier: nightly
nightly: []
base: {dtype: float16, shape: [197, 768], columns: 3072, addend: bias, mat2_storage: transposed}
vary: {shape: [[577, 768]]}
---
op: matmul
group: models.vit_base.query_weight_grad
tier: nightly
nightly: []
base: {dtype: float16, shape: [768, 1576], columns: 768, self_storage: transposed}
---
op: matmul
group: models.vit_base.scores
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [4, 12, 197, 64]
  columns: 197
  self_storage: batch_inside
  mat2_storage: batch_inside_transposed
---
op: matmul
group: models.vit_base.context
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 12, 197, 197], columns: 64, mat2_storage: batch_inside}
vary: {shape: [[1, 12, 577, 577]]}
---
op: softmax
group: models.vit_base.attention
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 12, 197, 197]}
vary: {shape: [[1, 12, 577, 577]]}
---
op: softmax_backward
group: models.vit_base.attention
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 12, 197, 197]}
