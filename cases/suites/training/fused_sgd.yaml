op: fused_sgd
base: {dtype: float32, shape: [5, 37], momentum: 0.75, lr: 0.375, weight_decay: 0.125, scale: [1.5, 3]}
vary:
  dtype: all
  rank: [0, 8, 9]
  count: [1, 67]
  others: {with_an_empty_one: [0, 9]}
  momentum: {none: 0, negative: -0.5}
  dampening: [0.25]
  weight_decay: {none: 0, negative: -0.5}
  lr: {usual: 1e-3, negative: -0.5}
  nesterov: [true]
  maximize: [true]
cases:
  worked_example:
    params: [{dtype: float32, values: [8, -4]}]
    grads: [{dtype: float32, values: [4, 12]}]
    momentum_buffers: [{dtype: float32, values: [2, 0]}]
    grad_scale: {dtype: float32, values: [2]}
    weight_decay: 0.25
    momentum: 0.5
    dampening: 0.5
    lr: 2
  nan_and_inf:
    params: [{dtype: float16, shape: [9], at: {0: inf}}]
    grads: [{dtype: float16, shape: [9], at: {1: nan, 2: inf}}]
    lr: 0.5
  null_grads: {<<: &negative {params: [&x {dtype: float16, shape: [3]}], grads: [*x], expect: reject}, grads: null, rule: not_null}
  momentum_without_buffers: {<<: *negative, momentum: 0.5, rule: buffers_with_momentum}
  buffers_without_momentum: {<<: *negative, momentum_buffers: [*x], rule: buffers_with_momentum}
  nesterov_without_momentum: {<<: *negative, nesterov: true, rule: nesterov_momentum}
  wide_grads: {<<: *negative, grads: [{dtype: float32, shape: [3]}], rule: same_dtype}
  too_many_grads: {<<: *negative, grads: [*x, *x], rule: same_shapes}
  grads_of_another_shape: {<<: *negative, grads: [{dtype: float16, shape: [1, 3]}], rule: same_shapes}
  nothing_to_update: {<<: *negative, params: [&empty {dtype: float16, shape: [0]}], grads: [*empty], rule: has_elements}
  whole_grad_scale: {<<: *negative, grad_scale: {dtype: int32, values: [2]}, rule: grad_scale_dtype}
  long_grad_scale: {<<: *negative, grad_scale: {dtype: float32, shape: [3]}, rule: grad_scale_shape}
  update_of_another_shape: {<<: *negative, new_params: [{shape: [4]}], rule: updated_in_place}
---
# The first step does not read the buffers.
op: fused_sgd
group: first_step
nightly: [around]
base: {dtype: float16, shape: [37], momentum: 0.75, lr: 0.375, dampening: 0.25, is_first_step: true}
degenerate: [base]
---
# Tensors that exceed the buffer.
op: fused_sgd
group: long_tensors
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [20011], others: [4099, 3], momentum: 0.75, lr: 0.375}
vary: {dtype: [bfloat16, float32], nesterov: [true], maximize: [true], scale: [[1.5, 3]], weight_decay: [0.125]}
---
# More tensors than cores.
op: fused_sgd
group: many_tensors
tier: nightly
nightly: [around]
base: {dtype: float16, shape: [37], count: 131, momentum: 0.75, lr: 0.375}
vary: {dtype: [bfloat16, float32], nesterov: [true], maximize: [true], scale: [[1.5, 3]], weight_decay: [0.125]}
