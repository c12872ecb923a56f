"""ReflectionPadGrad, 1d to 3d: add each element of `grad_output` to the position that it mirrors."""

from opgold.golden.numerics.sums import BoundedResult
from opgold.golden.ops.padding import _padding, _padding_grad
from opgold.golden.ops.padding._padding_grad import BEFORE_A2, SMALL_PAD
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.rules import INVALID, rule
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.tensors import Tensor, TensorSpec

_LARGEST_1D_PAD = 3000  # beyond it, the AI CPU gets the data as it is
_REFLECT = {"mode": "reflect", "paddings_contiguous": True}


@rule("in 3d without a batch axis, self is neither empty nor cropped to nothing", INVALID, needs=_padding.SHAPE_RULES)
def unbatched_not_empty(self: TensorSpec, padding: Ints) -> bool:
    return len(padding) < 6 or _padding.unbatched_not_empty.holds(self, padding)


def accumulator_is_known(grad_output: TensorSpec, padding: Ints, soc: str) -> bool:
    uncast_1d = len(padding) == 2 and max(padding) > _LARGEST_1D_PAD
    uncast_3d = len(padding) == 6 and max(padding) <= SMALL_PAD and soc in BEFORE_A2
    return grad_output.dtype.bits != 16 or not (uncast_1d or uncast_3d)


def reference(grad_output: Tensor, self: Tensor, padding: Ints, soc: str) -> BoundedResult:
    sums, dtype = _padding_grad.summed(grad_output, self.shape, padding, _padding.mirrored), grad_output.dtype
    kernel_narrows = soc == ASCEND950 and dtype.bits == 16 and len(padding) == 6 and max(padding) <= SMALL_PAD
    return sums.saturating(dtype) if kernel_narrows and isinstance(dtype, Float) else sums


OPERATOR = _padding_grad.backward(
    "reflection_pad_grad",
    "aclnnReflectionPad{}dBackward",
    "reflect",
    rules=(unbatched_not_empty, _padding.pad_below_length),
    well_defined=accumulator_is_known,
    largest_3d_pad=SMALL_PAD,
    reference=reference,
    kernels=(
        _padding.kernel("pad_v4_grad", "grad_output", _REFLECT, batched_axes=2, socs=A2_A3),
        _padding.kernel("reflection_pad3d_grad", "grad_output", {}, batched_axes=3, socs=A2_A3),
        _padding.kernel("pad_v3_grad", "grad_output", _REFLECT, default_mode="reflect"),
    ),
    summary=__doc__,
    notes=(
        *_padding_grad.NOTES,
        f"On ascend950, a 16-bit sum in 3d with pads up to {SMALL_PAD} may saturate instead of overflowing.",
        "In 1d and 2d the first axis may be empty even without a batch axis, which torch refuses.",
    ),
)
