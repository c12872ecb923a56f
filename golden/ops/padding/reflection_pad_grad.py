"""ReflectionPadGrad, 1d to 3d: add each element of `grad_output` to the position that it mirrors."""

from opgold import declare
from opgold.declare import BoundedArray, BoundedResult, Ints, Tensor, TensorSpec, socs

from . import _axes, _bindings, _folding, _rules
from ._folding import BEFORE_A2, SMALL_PAD

_LARGEST_1D_PAD = 3000  # beyond it, the AI CPU gets the data as it is
_REFLECT = {"mode": "reflect", "paddings_contiguous": True}
_NODE = _folding.node(SMALL_PAD, "pad_below_length")


@declare.rule("in 3d without a batch axis, self is neither empty nor cropped to nothing", needs=_rules.SHAPE_RULES)
def unbatched_not_empty(self: TensorSpec, padding: Ints) -> bool:
    return len(padding) < 6 or _rules.unbatched_not_empty.holds(self, padding)


def accumulator_is_known(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
    """
    16-bit data that pad1d_backward_common.h or aclnn_pad3d_backward.cpp passes to an unpublished kernel without a cast.
    """
    uncast_1d = len(padding) == 2 and max(padding) > _LARGEST_1D_PAD
    uncast_3d = len(padding) == 6 and max(padding) <= SMALL_PAD and soc in BEFORE_A2
    return grad_output.dtype.bits != 16 or not (uncast_1d or uncast_3d)


@_folding.gradient(
    "aclnnReflectionPad{}dBackward",
    "reflect",
    graph=[
        _bindings.kernel("pad_v4_grad", "grad_output", _REFLECT, batched_axes=2, only_on=socs.A2_A3),
        _bindings.kernel("reflection_pad3d_grad", "grad_output", {}, batched_axes=3, only_on=socs.A2_A3),
        _bindings.kernel("pad_v3_grad", "grad_output", _REFLECT, default_mode="reflect", node=_NODE),
    ],
    rules=[unbatched_not_empty, _rules.pad_below_length],
    well_defined=accumulator_is_known,
    largest_3d_pad=SMALL_PAD,
    notes=(
        *_folding.NOTES,
        f"On ascend950, a 16-bit sum in 3d with pads up to {SMALL_PAD} may saturate instead of overflowing.",
        "In 1d and 2d the first axis may be empty even without a batch axis, which torch rejects.",
    ),
)
def reflection_pad_grad(grad_output: Tensor, self: Tensor, padding: Ints, soc: str) -> BoundedArray | BoundedResult:
    sums, dtype = _folding.summed(grad_output, self.shape, padding, _axes.mirrored), grad_output.dtype
    kernel_narrows = soc == socs.ASCEND950 and dtype.bits == 16 and len(padding) == 6 and max(padding) <= SMALL_PAD
    return sums.result(dtype).saturating(dtype) if kernel_narrows else sums
