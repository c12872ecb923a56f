# MobileNetV2 at 224 x 224, in training, and the 7 x 7 depthwise layers of ConvNeXt-T.
# Source: mobilenet_v2 and convnext_tiny in torchvision.
op: conv2d
group: models.mobilenet_v2.stem
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 3, 224, 224], out_channels: 32, kernel: [3, 3], padding: [1, 1], stride: [2, 2]}
vary: {shape: [[8, 3, 224, 224]]}
---
op: conv2d
group: models.mobilenet_v2.depthwise_32
tier: nightly
nightly: []
socs: [ascend310b, ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [1, 32, 112, 112], out_channels: 32, kernel: [3, 3], padding: [1, 1], groups: 32}
vary: {dtype: [float32]}
---
op: conv2d
group: models.mobilenet_v2.depthwise_96
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [2, 96, 112, 112]
  out_channels: 96
  kernel: [3, 3]
  padding: [1, 1]
  stride: [2, 2]
  groups: 96
---
op: conv2d
group: models.mobilenet_v2.depthwise_960
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 960, 7, 7], out_channels: 960, kernel: [3, 3], padding: [1, 1], groups: 960}
vary: {shape: [[32, 960, 7, 7]]}
---
op: conv2d
group: models.mobilenet_v2.expand_24
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 24, 56, 56], out_channels: 144, kernel: [1, 1]}
---
op: convolution_backward
group: models.mobilenet_v2.depthwise_144
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [4, 144, 56, 56]
  out_channels: 144
  kernel: [3, 3]
  padding: [1, 1]
  stride: [2, 2]
  groups: 144
  output_mask: [true, true, false]
---
op: convolution_backward
group: models.mobilenet_v2.depthwise_576
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [8, 576, 14, 14]
  out_channels: 576
  kernel: [3, 3]
  padding: [1, 1]
  groups: 576
  output_mask: [true, true, false]
---
op: convolution_backward
group: models.mobilenet_v2.project_16
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 32, 112, 112], out_channels: 16, kernel: [1, 1], output_mask: [true, true, false]}
---
op: conv2d
group: models.mobilenet_v2.convnext_stage1
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 96, 56, 56]
  out_channels: 96
  kernel: [7, 7]
  padding: [3, 3]
  groups: 96
  bias: true
---
op: convolution_backward
group: models.mobilenet_v2.convnext_stage4
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 768, 7, 7], out_channels: 768, kernel: [7, 7], padding: [3, 3], groups: 768}
