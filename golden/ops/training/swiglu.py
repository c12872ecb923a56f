"""SwiGlu: split `x` in two along one axis, and multiply the SiLU of the first half by the second."""

from opgold import declare
from opgold.declare import BoundedArray, Tensor, TensorSpec, torch

from . import _gates


@declare.operator(
    aclnn=declare.aclnn("aclnnSwiGlu(aclTensor *x, int64_t dim, aclTensor *out)", generated=True),
    graph=declare.NameMap("swi_glu", node=declare.Node("y")),
    inputs={"x": _gates.X},
    outputs={"out": declare.tensor(_gates.halved, like="x", needs=[_gates.even_length], wrong_shape=declare.UNCHECKED)},
    rules=_gates.rules("x", "out"),
    skips_empty=True,
    defaults={"range": (-4, 4)},
    quantities=_gates.QUANTITIES,
    well_defined=[declare.contiguous_outputs("out")],
    notes=(*_gates.NOTES, "Many of CANN's own TTK rows give `out` the shape of `x`. Those rows need their own plugin."),
)
def swiglu(x: Tensor, out: TensorSpec, soc: str, dim: int = -1) -> BoundedArray:
    gate, value = _gates.halves(x, dim)
    return (gate * _gates.sigmoid(gate, soc) * value).reshape(out.shape)


@swiglu.in_torch
def _in_torch(x: "torch.Tensor", dim: int) -> "torch.Tensor":
    gate, value = x.float().chunk(2, dim)
    return torch.nn.functional.silu(gate) * value
