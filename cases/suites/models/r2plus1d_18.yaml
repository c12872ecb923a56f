# R(2+1)D-18 on 16 frames of 112 x 112, in training. Each 3d layer is one in space and one in time.
# Source: r2plus1d_18 in torchvision.
op: conv3d
group: models.r2plus1d_18.stem_space
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 3, 16, 112, 112]
  out_channels: 45
  kernel: [1, 7, 7]
  stride: [1, 2, 2]
  padding: [0, 3, 3]
---
op: conv3d
group: models.r2plus1d_18.stem_time
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 45, 16, 56, 56], out_channels: 64, kernel: [3, 1, 1], padding: [1, 0, 0]}
---
op: conv3d
group: models.r2plus1d_18.layer2_space
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 64, 16, 56, 56]
  out_channels: 230
  kernel: [1, 3, 3]
  padding: [0, 1, 1]
  stride: [1, 2, 2]
---
op: conv3d
group: models.r2plus1d_18.layer2_time
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 230, 16, 28, 28]
  out_channels: 128
  kernel: [3, 1, 1]
  padding: [1, 0, 0]
  stride: [2, 1, 1]
---
op: conv3d
group: models.r2plus1d_18.layer4_time
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  shape: [1, 921, 4, 7, 7]
  out_channels: 512
  kernel: [3, 1, 1]
  padding: [1, 0, 0]
  stride: [2, 1, 1]
vary: {shape: [[8, 921, 4, 7, 7]], dtype: [float32]}
---
op: convolution_backward
group: models.r2plus1d_18.layer3_space
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  shape: [1, 128, 8, 28, 28]
  out_channels: 460
  kernel: [1, 3, 3]
  padding: [0, 1, 1]
  stride: [1, 2, 2]
  output_mask: [true, true, false]
---
op: convolution_backward
group: models.r2plus1d_18.layer3_time
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  shape: [2, 460, 8, 14, 14]
  out_channels: 256
  kernel: [3, 1, 1]
  padding: [1, 0, 0]
  stride: [2, 1, 1]
  output_mask: [true, true, false]
---
op: convolution_backward
group: models.r2plus1d_18.layer3_downsample
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  shape: [2, 128, 8, 28, 28]
  out_channels: 256
  kernel: [1, 1, 1]
  stride: [2, 2, 2]
  output_mask: [true, true, false]
vary: {dtype: [float32]}
