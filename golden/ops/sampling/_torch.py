"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

from typing import Any

from torch import Tensor
from torch.nn import functional

from opgold.declare import Ints, TensorSpec

from . import _adaptive, _grid, _upsampling


def _grid_sampler(input: Tensor, grid: Tensor, spec: TensorSpec, **given: Any) -> Any:
    return _grid.torch_sampled(input, grid, spec, given)


def _grid_sampler_backward(grad_output: Tensor, input: Tensor, grid: Tensor, spec: TensorSpec, **given: Any) -> Any:
    return _grid.torch_gradients(grad_output, input, grid, spec, given)


def _adaptive_pool(self: Tensor, output_size: Ints) -> Tensor:
    return _adaptive.torch_pool(self, output_size)


def adaptive_avg_pool2d_backward(grad_output: Tensor, spec: TensorSpec) -> Tensor:
    return _adaptive.torch_gradient(grad_output, spec.shape, 2, widened=False)


def adaptive_avg_pool3d_backward(grad_output: Tensor, spec: TensorSpec) -> Tensor:
    return _adaptive.torch_gradient(grad_output, spec.shape, 3, widened=False)


def _upsample(self: Tensor, spec: TensorSpec, **given: Any) -> Tensor:
    return _upsampling.torch_sampled(self, spec, given)


def _upsample_backward(grad_output: Tensor, spec: TensorSpec, **given: Any) -> Tensor:
    return _upsampling.torch_gradient(grad_output, spec, given, widened=False)


grid_sampler_2d = grid_sampler_3d = _grid_sampler
grid_sampler_2d_backward = grid_sampler_3d_backward = _grid_sampler_backward
adaptive_avg_pool2d = adaptive_avg_pool3d = _adaptive_pool
upsample_nearest1d = upsample_nearest2d = upsample_nearest3d = _upsample
upsample_linear1d = upsample_bilinear2d = upsample_trilinear3d = _upsample
upsample_nearest1d_backward = upsample_nearest2d_backward = upsample_nearest3d_backward = _upsample_backward
upsample_linear1d_backward = upsample_bilinear2d_backward = upsample_trilinear3d_backward = _upsample_backward


def col2im(self: Tensor, output_size: Ints, kernel_size: Ints, dilation: Ints, padding: Ints, stride: Ints) -> Tensor:
    return functional.fold(self, output_size, kernel_size, dilation, padding, stride)
