op: roi_pooling_with_arg_max
base: {dtype: float32, shape: [2, 3, 13, 17]}
vary:
  dtype: all
  rank: [3, 5]
  pooled_h: [1, 7, 0]
  pooled_w: [1, 0]
  spatial_scale_h: [1, 0]
  spatial_scale_w: [0.0625, -1]
  whole_corners: [false]
  ties: [true]
  range: {negative: [-2, -1]}
cases:
  # The second box lies beyond the image.
  worked_example: &example
    x: {dtype: float32, values: [[[[1, 5, 2, 3], [5, 0, -1, 8]]]]}
    rois: {dtype: float32, values: [[0, 0, 0, 3, 1], [0, 4, 0, 5, 1]]}
    pooled_h: 1
    pooled_w: 2
    spatial_scale_h: 1
    spatial_scale_w: 1
  special_values: {<<: *example, x: {dtype: float32, values: [[[[nan, -5, inf, 3], [-inf, -7, inf, nan]]]]}}
  corners_swapped: {<<: *example, rois: {dtype: float32, values: [[0, 3, 0, 1, 1], [0, -2, -1, 2, 0]]}}
  null_rois:
    <<: &negative {<<: *example, expect: reject}
    rois: null
    rule: not_null
  rois_of_another_dtype: {<<: *negative, rois: {dtype: float16, values: [[0, 0, 0, 3, 1]]}, rule: rois_dtype}
  rois_without_images: {<<: *negative, rois: {dtype: float32, values: [[0, 0, 3, 1]]}, rule: rois_shape}
  no_such_image: {<<: *negative, rois: {dtype: float32, values: [[1, 0, 0, 3, 1]]}, rule: rois_values}
  labelled: {<<: *negative, y: {format: NCHW}, rule: format}
  y_of_another_dtype: {<<: *negative, y: {dtype: float16}, rule: y_dtype}
  y_of_another_shape: {<<: *negative, y: {shape: [2, 1, 2, 1]}, rule: y_shape}
  argmax_of_another_dtype: {<<: *negative, argmax: {dtype: int64}, rule: argmax_dtype}
  argmax_of_another_shape: {<<: *negative, argmax: {shape: [2, 1, 2, 1]}, rule: argmax_shape}
---
# The head of a detector, on all cores.
op: roi_pooling_with_arg_max
group: detector
tier: nightly
nightly: [around]
base: {dtype: float32, shape: [2, 32, 19, 25], boxes: 40, pooled_h: 7, pooled_w: 7, spatial_scale_h: 0.0625, spatial_scale_w: 0.0625}
vary: {dtype: [float16], whole_corners: [false], ties: [true]}
