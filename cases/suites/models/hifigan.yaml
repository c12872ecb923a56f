# The HiFi-GAN vocoder of SpeechT5, on 100 frames: 512 channels, halved by each of four upsamplings by 4.
# Source: the defaults of SpeechT5HifiGanConfig in transformers.
op: conv_transpose
group: models.hifigan.upsample0
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 512, 100], out_channels: 256, kernel: [8], stride: [4], padding: [2], bias: true}
vary: {shape: [[4, 512, 32]]}
---
op: conv_transpose
group: models.hifigan.upsample3
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 64, 6400], out_channels: 32, kernel: [8], stride: [4], padding: [2], bias: true}
---
op: conv1d
group: models.hifigan.dilated
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 32, 25600], out_channels: 32, kernel: [11], dilation: [5], padding: [25], bias: true}
---
op: convolution_backward
group: models.hifigan.dilated
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 128, 1600], out_channels: 128, kernel: [7], dilation: [3], padding: [9]}
