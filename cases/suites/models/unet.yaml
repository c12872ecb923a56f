# U-Net at 128 x 128 and 256 x 256, in training: 64 to 1024 channels, with transposed convolutions on the way up.
# Source: milesial/Pytorch-UNet, without `bilinear`.
op: conv2d
group: models.unet.inc
tier: nightly
nightly: []
socs: [ascend310b, ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 64, 128, 128], out_channels: 64, kernel: [3, 3], padding: [1, 1]}
vary: {dtype: [float16]}
---
op: max_pool
group: models.unet.down1
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 64, 256, 256], kernel_size: [2, 2]}
---
op: max_pool_backward
group: models.unet.down1
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 64, 256, 256], kernel_size: [2, 2]}
---
op: conv_transpose
group: models.unet.up1
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 1024, 16, 16], out_channels: 512, kernel: [2, 2], stride: [2, 2], bias: true}
vary: {shape: [[4, 1024, 8, 8]], dtype: [float16]}
---
op: conv_transpose
group: models.unet.up4
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 128, 128, 128], out_channels: 64, kernel: [2, 2], stride: [2, 2], bias: true}
---
op: convolution_backward
group: models.unet.up2
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [2, 512, 16, 16], out_channels: 256, kernel: [2, 2], stride: [2, 2], transposed: true}
vary: {dtype: [float16]}
---
op: cat
group: models.unet.skip
tier: nightly
nightly: []
base: {dtype: float32, shape: [2, 64, 128, 128], dim: 1, others: [64]}
---
op: convolution_backward
group: models.unet.outc
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 64, 256, 256], out_channels: 2, kernel: [1, 1]}
