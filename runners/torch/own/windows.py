"""Convolutions and pools."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from opgold.golden.tensor.tensors import TensorSpec
from opgold.runners.torch.own.moves import Ints, gradient


def _geometry(x: Tensor, *, transposed: bool, **given: Any) -> tuple[Any, ...]:
    dims, padding = x.dim() - 2, given["padding"]
    if len(padding) > dims:
        if padding[::2] != padding[1::2]:
            raise NotImplementedError("it pads both ends of an axis alike")
        padding = padding[::2]
    added = given.get("output_padding") or (0,) * dims
    return given["stride"], padding, given["dilation"], transposed, added[:dims], given["groups"]


def conv2d(x: Tensor, weight: Tensor, bias: Tensor | None, **given: Any) -> Tensor:
    return torch.convolution(x, weight, bias, *_geometry(x, transposed="output_padding" in given, **given))


conv1d = conv3d = conv_transpose = conv2d


def convolution_backward(x: Tensor, weight: Tensor, grad_output: Tensor, **given: Any) -> Any:
    geometry = _geometry(x, **given)
    return torch.ops.aten.convolution_backward(
        grad_output, x, weight, given["bias_sizes"], *geometry, given["output_mask"]
    )


def avg_pool(self: Tensor, form: str, kernel_size: Ints, stride: Ints, padding: Ints, **given: Any) -> Any:
    options = given["ceil_mode"], given["count_include_pad"], given["divisor_override"] or None
    return getattr(functional, f"avg_pool{form}")(self, kernel_size, stride, padding, *options)


def avg_pool_backward(grad_output: Tensor, spec: TensorSpec, **given: Any) -> Tensor:
    return gradient(lambda x: avg_pool(**{**given, "self": x}), spec, grad_output)


def _window(**given: Any) -> list[Any]:
    return [given[name] for name in ("kernel_size", "stride", "padding", "dilation", "ceil_mode")]


def max_pool(self: Tensor, form: str, **given: Any) -> Any:
    return getattr(torch.ops.aten, f"max_pool{form}_with_indices")(self, *_window(**given))


def max_pool_backward(grad_output: Tensor, self: Tensor, indices: Tensor, form: str, **given: Any) -> Any:
    backward = getattr(torch.ops.aten, f"max_pool{form}_with_indices_backward")
    return backward(grad_output, self, *_window(**given), indices.long())
