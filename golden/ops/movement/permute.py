"""Permute: copy a tensor with its axes in another order."""

from typing import Literal

from opgold import declare
from opgold.declare import INNER_ERROR, INVALID, UNCHECKED, Ints, Shape, Tensor, TensorSpec, dtypes, socs, torch

from ._movement import STANDARD, keeps_format

DTYPES = declare.on_socs(STANDARD, on_950=dtypes.FLOAT8S, without=[socs.ASCEND310B, socs.ASCEND310P])
_NODE = declare.Node("y", declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each not in dtypes.WIDE)))
Order = Literal["identity", "reversed", "first_to_last", "last_to_first", "swap_first", "swap_last", "evens_last"]


def _wrong_shape(self: TensorSpec, out: TensorSpec) -> declare.ErrorStatus:
    """161002. With an empty self and the right rank: 561103, or unchecked if out is empty too."""
    return INVALID if self.size or out.rank != self.rank else INNER_ERROR if out.size else UNCHECKED


def _is_float8(self: TensorSpec) -> bool:
    return self.dtype in dtypes.FLOAT8S


def _infer(self: TensorSpec, dims: Ints) -> TensorSpec:
    return TensorSpec(self.dtype, tuple(self.shape[dim] for dim in dims), format=self.format)


def unmoved_tail(self: TensorSpec, dims: Ints) -> int:
    """The elements that stay side by side."""
    moved = [axis for axis in range(self.rank) if dims[axis] % self.rank != axis]
    return declare.shapes.around(self.shape, moved[-1])[2] if moved else self.size


def _write(dims: Ints) -> declare.Arguments:
    return {"perm": declare.constant(dtypes.INT32, [dim % len(dims) for dim in dims])}


@declare.operator(
    aclnn="aclnnPermute(aclTensor *self, aclIntArray *dims, aclTensor *out)",
    graph=declare.Kernel(
        "transpose", {"x": "self", "perm": None}, lambda perm: {"dims": perm.integers()}, _write, node=_NODE
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES, copied=True)},
    outputs={"out": declare.tensor(_infer, needs=["dims_distinct"], wrong_shape=_wrong_shape)},
    rules=[
        declare.rank_at_most(["self"]),
        declare.Rule("dims_length", "dims has one item for each axis", lambda self, dims: len(dims) == self.rank),
        declare.axis_in_range("dims", "self").but(needs=["dims_length"]),
        declare.axes_distinct("dims", "self"),
    ],
    dtype_status=declare.unchecked_if("for hifloat8, float8_e5m2 and float8_e4m3fn", _is_float8),
    quantities=[unmoved_tail],
    well_defined=[keeps_format],
    notes=(
        "The result is a copy, not a view as in torch. It is compared bit for bit.",
        "8-bit floats are for ascend950, as documented. On the other SoCs, the API does not check for them, and "
        "gives them to a kernel that is not published. So no case expects a status for them.",
        "complex128 on ascend910 follows the code; the docs omit it.",
    ),
)
def permute(self: Tensor, dims: Ints) -> declare.Array:
    return self.data.transpose(dims).copy()


@permute.in_torch
def _in_torch(self: "torch.Tensor", dims: Ints) -> "torch.Tensor":
    return self.permute(dims).contiguous()


@permute.factors
def _factors(shape: Shape, dims: Order | Ints = "reversed") -> declare.Arguments:
    """`dims` is a list, or the name of an order that fits any rank."""
    axes = tuple(range(len(shape)))
    orders = {
        "identity": axes,
        "reversed": axes[::-1],
        "first_to_last": axes[1:] + axes[:1],
        "last_to_first": axes[-1:] + axes[:-1],
        "swap_first": axes[:2][::-1] + axes[2:],
        "swap_last": axes[:-2] + axes[-2:][::-1],
        "evens_last": axes[1::2] + axes[::2],
    }
    return {"dims": orders[dims] if isinstance(dims, str) else dims}
