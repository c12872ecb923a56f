# ResNet-50 at 224 x 224, in training, and the grouped layers of ResNeXt-50 32x4d.
# Source: resnet50 and resnext50_32x4d in torchvision.
op: conv2d
group: models.resnet50.stem
tier: nightly
nightly: []
socs: [ascend310b, ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [1, 3, 224, 224], out_channels: 64, kernel: [7, 7], stride: [2, 2], padding: [3, 3]}
vary: {shape: [[4, 3, 224, 224]], dtype: [float32]}
---
op: convolution_backward
group: models.resnet50.stem
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [2, 3, 224, 224]
  out_channels: 64
  kernel: [7, 7]
  stride: [2, 2]
  padding: [3, 3]
  output_mask: [false, true, false]
---
op: max_pool
group: models.resnet50.stem
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 64, 112, 112], kernel_size: [3, 3], stride: [2, 2], padding: [1, 1]}
vary: {shape: [[4, 64, 112, 112]]}
---
op: max_pool_backward
group: models.resnet50.stem
tier: nightly
nightly: []
base: {dtype: float32, shape: [4, 64, 112, 112], kernel_size: [3, 3], stride: [2, 2], padding: [1, 1]}
---
op: conv2d
group: models.resnet50.layer1_conv2
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 64, 56, 56], out_channels: 64, kernel: [3, 3], padding: [1, 1]}
vary: {shape: [[8, 64, 56, 56]]}
---
op: convolution_backward
group: models.resnet50.layer1_conv2
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [2, 64, 56, 56]
  out_channels: 64
  kernel: [3, 3]
  padding: [1, 1]
  output_mask: [true, true, false]
---
op: conv2d
group: models.resnet50.layer1_conv3
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 64, 56, 56], out_channels: 256, kernel: [1, 1]}
---
op: conv2d
group: models.resnet50.layer2_downsample
tier: nightly
nightly: []
base: {dtype: float16, shape: [2, 256, 56, 56], out_channels: 512, kernel: [1, 1], stride: [2, 2]}
---
op: convolution_backward
group: models.resnet50.layer2_downsample
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [2, 256, 56, 56]
  out_channels: 512
  kernel: [1, 1]
  stride: [2, 2]
  output_mask: [true, true, false]
---
op: convolution_backward
group: models.resnet50.layer3_conv2
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float16
  shape: [2, 256, 28, 28]
  out_channels: 256
  kernel: [3, 3]
  padding: [1, 1]
  stride: [2, 2]
  output_mask: [true, true, false]
vary: {dtype: [float32]}
---
op: conv2d
group: models.resnet50.layer4_conv2
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 512, 7, 7], out_channels: 512, kernel: [3, 3], padding: [1, 1]}
vary: {shape: [[16, 512, 7, 7]]}
---
op: convolution_backward
group: models.resnet50.layer4_conv3
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 512, 7, 7], out_channels: 2048, kernel: [1, 1], output_mask: [true, true, false]}
---
op: mean
group: models.resnet50.pool
tier: nightly
nightly: []
base: {dtype: float16, shape: [32, 2048, 7, 7], dim: [-1, -2], keepdim: true}
---
op: addmm
group: models.resnet50.fc
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 2048], columns: 1000, addend: bias, mat2_storage: transposed}
vary: {shape: [[256, 2048]]}
---
op: topk
group: models.resnet50.top5
tier: nightly
nightly: []
base: {dtype: float32, shape: [256, 1000], k: 5}
---
op: conv2d
group: models.resnet50.resnext_layer1
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 128, 56, 56], out_channels: 128, kernel: [3, 3], padding: [1, 1], groups: 32}
vary: {shape: [[4, 128, 56, 56]]}
---
op: conv2d
group: models.resnet50.resnext_layer4
tier: nightly
nightly: []
base: {dtype: float16, shape: [8, 1024, 7, 7], out_channels: 1024, kernel: [3, 3], padding: [1, 1], groups: 32}
---
op: convolution_backward
group: models.resnet50.resnext_layer3
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [2, 512, 28, 28]
  out_channels: 512
  kernel: [3, 3]
  padding: [1, 1]
  stride: [2, 2]
  groups: 32
  output_mask: [true, true, false]
---
op: convolution_backward
group: models.resnet50.layer1_conv2_batch
tier: huge
nightly: []
base:
  dtype: float16
  shape: [64, 64, 56, 56]
  out_channels: 64
  kernel: [3, 3]
  padding: [1, 1]
  output_mask: [true, true, false]
