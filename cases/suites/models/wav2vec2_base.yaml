# wav2vec 2.0 base, on 1 s and 5 s at 16 kHz: 512 channels of features, and width 768.
# Source: the defaults of Wav2Vec2Config in transformers.
op: conv1d
group: models.wav2vec2_base.conv0
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 1, 16000], out_channels: 512, kernel: [10], stride: [5]}
vary: {shape: [[1, 1, 80000]]}
---
op: conv1d
group: models.wav2vec2_base.conv1
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 512, 3199], out_channels: 512, kernel: [3], stride: [2]}
---
op: conv1d
group: models.wav2vec2_base.positions
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float32, shape: [1, 768, 49], out_channels: 768, kernel: [128], padding: [64], groups: 16, bias: true}
vary: {shape: [[1, 768, 249]]}
---
op: convolution_backward
group: models.wav2vec2_base.conv0
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base:
  dtype: float32
  shape: [1, 1, 16000]
  out_channels: 512
  kernel: [10]
  stride: [5]
  output_mask: [false, true, false]
