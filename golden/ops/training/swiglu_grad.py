"""SwiGluGrad: the gradient of SwiGlu for both halves of `x`."""

from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, BoundedArray, DType, Shape, Tensor, TensorSpec, socs, torch

from . import _gates


@declare.rule(
    "y_grad has the shape of x, with half the length on dim",
    declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950, declare.TILING),
    needs=[_gates.even_length],
)
def y_grad_shape(y_grad: TensorSpec, x: TensorSpec, dim: int) -> bool:
    return y_grad.shape == _gates.halved(x, dim)


@declare.operator(
    aclnn=declare.aclnn("aclnnSwiGluGrad(aclTensor *yGrad, aclTensor *x, int64_t dim, aclTensor *out)", generated=True),
    graph=declare.NameMap("swi_glu_grad", {"y_grad": "y_grad", "x": "x"}, node=declare.Node("x_grad")),
    inputs={"x": _gates.X, "y_grad": declare.tensor(like="x")},
    outputs={"out": declare.like("x", wrong_shape=declare.UNCHECKED)},
    rules=[*_gates.rules("x", "y_grad", "out"), y_grad_shape],
    skips_empty=True,
    defaults={"range": (-4, 4)},
    quantities=_gates.QUANTITIES,
    well_defined=[declare.contiguous_outputs("out")],
    notes=(
        *_gates.NOTES,
        "The kernels multiply the factors in different orders, and each of their results passes.",
        "The document asks for halves of a multiple of 64 bytes on every SoC. The code requires that only on "
        "ascend310p.",
    ),
)
def swiglu_grad(x: Tensor, y_grad: Tensor, soc: str, dim: int = -1) -> BoundedArray:
    gate, value = _gates.halves(x, dim)
    gradient, share = declare.bounded(y_grad).reshape(gate.shape), _gates.sigmoid(gate, soc)
    rest, weighted = 1 - share, gradient * share
    slope = share * rest * gate + share
    of_gate = declare.either((1 + rest * gate) * weighted * value, slope * value * gradient, slope * gradient * value)
    halves: Any = [of_gate, declare.either(weighted * gate, share * gate * gradient)]
    joined: Any = np.stack(halves, 1)
    return declare.bounded(joined).reshape(x.shape)


@swiglu_grad.in_torch
def _in_torch(x: "torch.Tensor", y_grad: "torch.Tensor", dim: int) -> "torch.Tensor":
    gate, value = x.float().chunk(2, dim)
    of_gate = torch.ops.aten.silu_backward(y_grad.float(), gate) * value
    return torch.cat([of_gate, torch.nn.functional.silu(gate) * y_grad.float()], dim)


@swiglu_grad.factors
def _factors(dtype: DType, shape: Shape, dim: int) -> Arguments:
    """`shape` and `range` are the shape and the range of x."""
    return {"y_grad": TensorSpec(dtype, _gates.halved(TensorSpec(dtype, shape), dim))}
