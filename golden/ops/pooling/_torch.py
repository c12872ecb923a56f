"""torch's own call for each operator of the family, in the dtype of the case. Only `--backend torch` imports this."""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from opgold import declare
from opgold.declare import Ints, TensorSpec


def avg_pool(self: Tensor, form: str, kernel_size: Ints, stride: Ints, padding: Ints, **given: Any) -> Any:
    options = given["ceil_mode"], given["count_include_pad"], given["divisor_override"] or None
    return getattr(functional, f"avg_pool{form}")(self, kernel_size, stride, padding, *options)


def avg_pool_backward(grad_output: Tensor, spec: TensorSpec, **given: Any) -> Tensor:
    return declare.torch_gradient(lambda x: avg_pool(**{**given, "self": x}), spec.shape, grad_output, widened=False)


def _window(**given: Any) -> list[Any]:
    return [given[name] for name in ("kernel_size", "stride", "padding", "dilation", "ceil_mode")]


def max_pool(self: Tensor, form: str, **given: Any) -> Any:
    return getattr(torch.ops.aten, f"max_pool{form}_with_indices")(self, *_window(**given))


def max_pool_backward(grad_output: Tensor, self: Tensor, indices: Tensor, form: str, **given: Any) -> Any:
    backward = getattr(torch.ops.aten, f"max_pool{form}_with_indices_backward")
    return backward(grad_output, self, *_window(**given), indices.long())
