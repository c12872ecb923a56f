"""InterleaveRope: move the even elements of each head to its first half, and rotate the halves by the given angles."""

from typing import Literal

from opgold import declare
from opgold.declare import TILING, BoundedArray, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _rotation

_HEAD_SIZE = 64


@declare.rule("x has four axes, the last of which is 64", TILING)
def x_shape(x: TensorSpec) -> bool:
    return x.shape[3:] == (_HEAD_SIZE,)


@declare.rule("for x as BNSD, cos and sin have the same shape, which is B1SD or B11D", TILING, needs=[x_shape])
def angles_shape(x: TensorSpec, cos: TensorSpec, sin: TensorSpec) -> bool:
    return cos.shape == sin.shape and cos.shape in [(x.shape[0], 1, length, _HEAD_SIZE) for length in (1, x.shape[2])]


@declare.operator(
    aclnn="aclnnInterleaveRope(aclTensor *x, aclTensor *cos, aclTensor *sin, aclTensor *out)",
    graph=declare.Node("y", type="InterleaveRope"),
    inputs={
        "x": declare.tensor(None, dict.fromkeys(socs.A2_A3, (dtypes.FLOAT16, dtypes.BFLOAT16))),
        "cos": declare.tensor(like="x"),
        "sin": declare.tensor(like="x"),
    },
    outputs={"out": declare.like("x", wrong_shape=declare.UNCHECKED)},
    rules=[x_shape, angles_shape],
    skips_empty=True,
    well_defined=[declare.contiguous_outputs("out")],
    notes=(
        "This operator is mode 3 of rotary_position_embedding. On ascend950 the function calls that operator, and "
        "is not covered.",
    ),
)
def interleave_rope(x: Tensor, cos: Tensor, sin: Tensor) -> BoundedArray:
    return _rotation.rotated(x, cos, sin, _rotation.INTERLEAVE_HALF)


@interleave_rope.in_torch
def _in_torch(x: "torch.Tensor", cos: "torch.Tensor", sin: "torch.Tensor") -> "torch.Tensor":
    return _rotation.in_torch(x, cos, sin, _rotation.INTERLEAVE_HALF)


@interleave_rope.factors
def _factors(dtype: declare.DTypeName, shape: Shape, angles: Literal["B1SD", "B11D"] = "B1SD") -> declare.Arguments:
    """`angles` has a 1 for each axis of x along which cos and sin are broadcast."""
    return _rotation.tables(dtype, shape, angles)
