# The causal VAE of HunyuanVideo: 128 to 512 channels, and 16 in the latent. A layer first repeats the borders, with two
# frames in front.
# Source: the defaults of AutoencoderKLHunyuanVideo in diffusers.
op: replication_pad
group: models.hunyuan_video_vae.latent
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 16, 5, 32, 32], padding: [1, 1, 1, 1, 2, 0]}
vary: {shape: [[1, 16, 1, 32, 32], [1, 16, 33, 90, 160]]}
---
op: replication_pad
group: models.hunyuan_video_vae.block
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 512, 5, 32, 32], padding: [1, 1, 1, 1, 2, 0]}
vary: {shape: [[1, 128, 9, 64, 64]]}
---
op: replication_pad_grad
group: models.hunyuan_video_vae.block
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [1, 512, 5, 32, 32], padding: [1, 1, 1, 1, 2, 0]}
---
op: conv3d
group: models.hunyuan_video_vae.decoder_conv_in
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 16, 7, 34, 34], out_channels: 512, kernel: [3, 3, 3], bias: true}
vary: {shape: [[1, 16, 3, 34, 34]]}
---
op: conv3d
group: models.hunyuan_video_vae.mid_block
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 512, 4, 10, 10], out_channels: 512, kernel: [3, 3, 3], bias: true}
---
op: conv3d
group: models.hunyuan_video_vae.downsample
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 256, 7, 34, 34], out_channels: 256, kernel: [3, 3, 3], bias: true, stride: [2, 2, 2]}
---
op: conv3d
group: models.hunyuan_video_vae.decoder_conv_out
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 128, 7, 66, 66], out_channels: 3, kernel: [3, 3, 3], bias: true}
---
op: convolution_backward
group: models.hunyuan_video_vae.encoder_conv_out
tier: nightly
nightly: []
socs: [ascend910b, ascend910_93, ascend950]
base: {dtype: float16, shape: [1, 512, 4, 10, 10], out_channels: 32, kernel: [3, 3, 3]}
---
op: conv3d
group: models.hunyuan_video_vae.mid_block_tile
tier: huge
nightly: []
base: {dtype: float16, shape: [1, 512, 7, 34, 34], out_channels: 512, kernel: [3, 3, 3], bias: true}
