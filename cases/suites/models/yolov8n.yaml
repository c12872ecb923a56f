# YOLOv8n at 640 x 640 and 384 x 640: 80 classes, and 8400 anchors on three scales.
# Source: yolov8.yaml in ultralytics, at scale n.
op: conv2d
group: models.yolov8n.stem
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 3, 640, 640]
  out_channels: 16
  kernel: [3, 3]
  padding: [1, 1]
  stride: [2, 2]
  bias: true
vary: {shape: [[1, 3, 384, 640]]}
---
op: conv2d
group: models.yolov8n.p4
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 64, 80, 80]
  out_channels: 128
  kernel: [3, 3]
  padding: [1, 1]
  stride: [2, 2]
  bias: true
vary: {shape: [[4, 64, 48, 80]]}
---
op: convolution_backward
group: models.yolov8n.p2
tier: nightly
nightly: []
base:
  dtype: float16
  shape: [1, 16, 320, 320]
  out_channels: 32
  kernel: [3, 3]
  padding: [1, 1]
  stride: [2, 2]
  output_mask: [true, true, false]
---
op: split
group: models.yolov8n.c2f
tier: nightly
nightly: []
base: {dtype: float16, shape: [4, 16, 160, 160], dim: 1, by: sections, others: [16]}
---
op: max_pool
group: models.yolov8n.sppf
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 128, 20, 20], kernel_size: [5, 5], stride: [1, 1], padding: [2, 2]}
vary: {shape: [[16, 128, 20, 20], [1, 128, 12, 20]]}
---
op: max_pool_backward
group: models.yolov8n.sppf
tier: nightly
nightly: []
base: {dtype: float32, shape: [16, 128, 20, 20], kernel_size: [5, 5], stride: [1, 1], padding: [2, 2]}
---
op: cat
group: models.yolov8n.sppf
tier: nightly
nightly: []
base: {dtype: float16, shape: [16, 128, 20, 20], dim: 1, others: [128, 128, 128]}
---
op: cat
group: models.yolov8n.anchors
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 80, 6400], dim: 2, others: [1600, 400]}
---
op: softmax
group: models.yolov8n.box_bins
tier: nightly
nightly: []
base: {dtype: float16, shape: [1, 16, 4, 8400], dim: 1}
vary: {shape: [[4, 16, 4, 8400]]}
---
op: argmax
group: models.yolov8n.best_class
tier: nightly
nightly: []
base: {dtype: float16, shape: [8400, 80], dim: 1, keepdim: true}
