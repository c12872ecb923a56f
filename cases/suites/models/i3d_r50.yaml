# I3D on ResNet-50, on 8 frames of 224 x 224, in training.
# Source: i3d_r50 in pytorchvideo.
op: conv3d
group: models.i3d_r50.stem
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 3, 8, 224, 224]
  out_channels: 64
  kernel: [5, 7, 7]
  stride: [1, 2, 2]
  padding: [2, 3, 3]
---
op: max_pool
group: models.i3d_r50.stem
tier: nightly
nightly: []
base:
  dtype: float16
  form: 3d
  shape: [1, 64, 8, 112, 112]
  kernel_size: [1, 3, 3]
  stride: [1, 2, 2]
  padding: [0, 1, 1]
---
op: max_pool_backward
group: models.i3d_r50.stem
tier: nightly
nightly: []
base:
  dtype: float16
  form: 3d
  shape: [1, 64, 8, 112, 112]
  kernel_size: [1, 3, 3]
  stride: [1, 2, 2]
  padding: [0, 1, 1]
---
op: max_pool
group: models.i3d_r50.stage1
tier: nightly
nightly: []
base: {dtype: float16, form: 3d, shape: [1, 256, 8, 56, 56], kernel_size: [2, 1, 1]}
---
op: conv3d
group: models.i3d_r50.stage3_conv_a
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 1024, 4, 14, 14], out_channels: 256, kernel: [3, 1, 1], padding: [1, 0, 0]}
vary: {shape: [[2, 1024, 4, 14, 14]]}
---
op: avg_pool
group: models.i3d_r50.head
tier: nightly
nightly: []
socs: [ascend310p, ascend910b, ascend910_93, ascend950]
base: {dtype: float16, form: 3d, shape: [1, 2048, 4, 7, 7], kernel_size: [4, 7, 7], stride: [1, 1, 1]}
vary: {shape: [[8, 2048, 4, 7, 7], [1, 2048, 4, 8, 8]]}
---
op: avg_pool_backward
group: models.i3d_r50.head
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, form: 3d, shape: [8, 2048, 4, 7, 7], kernel_size: [4, 7, 7], stride: [1, 1, 1]}
