# Whisper tiny: 30 s at 16 kHz, as 3000 frames of 80 mel bins. Width 384, 6 heads of 64, 1500 positions, 51865 tokens.
# Source: the defaults of WhisperConfig and WhisperFeatureExtractor in transformers.
op: reflection_pad
group: models.whisper_tiny.stft
tier: nightly
nightly: []
base: {dtype: float32, shape: [1, 1, 480000], padding: [200, 200]}
vary: {shape: [[1, 4, 480000]]}
---
op: conv1d
group: models.whisper_tiny.conv1
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 80, 3000], out_channels: 384, kernel: [3], padding: [1], bias: true}
vary: {shape: [[4, 80, 3000]]}
---
op: conv1d
group: models.whisper_tiny.conv2
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [1, 384, 3000], out_channels: 384, kernel: [3], stride: [2], padding: [1], bias: true}
vary: {dtype: [float32]}
---
op: convolution_backward
group: models.whisper_tiny.conv2
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 384, 3000], out_channels: 384, kernel: [3], stride: [2], padding: [1]}
---
op: permute
group: models.whisper_tiny.frames_first
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 384, 1500], dims: [0, 2, 1]}
---
op: layer_norm
group: models.whisper_tiny.encoder
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 1500, 384]}
vary: {shape: [[4, 1500, 384]]}
---
op: addmm
group: models.whisper_tiny.fc1
tier: nightly
nightly: []
base: {dtype: float16, shape: [1500, 384], columns: 1536, addend: bias, mat2_storage: transposed}
vary: {shape: [[5, 384]]}
---
op: bmm
group: models.whisper_tiny.encoder_context
tier: nightly
nightly: []
base: {dtype: float16, shape: [6, 1500, 1500], columns: 64, mat2_storage: batch_inside}
---
op: bmm
group: models.whisper_tiny.cross_scores
tier: nightly
nightly: []
base: {dtype: float16, shape: [6, 1, 64], columns: 1500, mat2_storage: transposed}
vary: {shape: [[30, 1, 64], [6, 448, 64]]}
---
op: softmax
group: models.whisper_tiny.cross_attention
tier: nightly
nightly: []
base: {dtype: float16, shape: [5, 6, 1, 1500]}
vary: {shape: [[1, 6, 448, 1500]]}
---
op: matmul
group: models.whisper_tiny.proj_out
tier: nightly
nightly: []
base: {dtype: float16, shape: [5, 384], columns: 51865, mat2_storage: transposed}
