# VideoMAE base on 16 frames of 224 x 224: 1568 tubelets of 2 x 16 x 16, width 768, 12 heads of 64.
# Source: the defaults of VideoMAEConfig in transformers.
op: permute
group: models.videomae_base.channels_first
tier: nightly
nightly: []
base: {dtype: float16, shape: [2, 16, 3, 224, 224], dims: [0, 2, 1, 3, 4]}
---
op: conv3d
group: models.videomae_base.tubelets
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 3, 16, 224, 224]
  out_channels: 768
  kernel: [2, 16, 16]
  stride: [2, 16, 16]
  bias: true
---
op: convolution_backward
group: models.videomae_base.tubelets
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  shape: [1, 3, 16, 224, 224]
  out_channels: 768
  kernel: [2, 16, 16]
  stride: [2, 16, 16]
  output_mask: [false, true, true]
---
op: addmm
group: models.videomae_base.decoder_intermediate
tier: nightly
nightly: []
base: {dtype: float16, shape: [1568, 384], columns: 1536, addend: bias, mat2_storage: transposed}
---
op: mean
group: models.videomae_base.tokens
tier: nightly
nightly: []
base: {dtype: float16, shape: [2, 1568, 768], dim: [1]}
---
op: softmax
group: models.videomae_base.attention
tier: huge
nightly: []
base: {dtype: float16, shape: [4, 12, 1568, 1568]}
