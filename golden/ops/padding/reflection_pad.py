"""ReflectionPad, 1d to 3d: extend the last axes of `self` with their mirror images, without repeating the edge."""

from opgold.golden.ops.padding import _padding
from opgold.golden.spec.constraints import no_private_format
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, COMPLEX64, COMPLEX128, MINIFLOATS, UINT16, UINT32, UINT64
from opgold.golden.tensor.tensors import TensorSpec

_ON_A2 = tuple(dtype for dtype in _padding.WHOLE_BYTES if dtype not in (UINT16, UINT32, UINT64, *MINIFLOATS))
_BEFORE_A2 = tuple(dtype for dtype in _ON_A2 if dtype not in (BFLOAT16, COMPLEX64, COMPLEX128))


def _unless_empty(self: TensorSpec, padding: Ints, out: TensorSpec) -> ErrorStatus:
    """161002; but the axes that are not padded go unchecked if self or out is empty and has a batch axis."""
    padded_axes_fit = out.shape[2:] == _padding.infer(self, padding).shape[2:]
    return (
        UNCHECKED if _padding.is_batched(self, padding) and padded_axes_fit and 0 in (self.size, out.size) else INVALID
    )


OPERATOR = _padding.forward(
    "reflection_pad",
    "aclnnReflectionPad{}d",
    _padding.mirrored,
    "reflect",
    dtypes={
        **dict.fromkeys((ASCEND310P, ASCEND910), _BEFORE_A2),
        **dict.fromkeys(A2_A3, _ON_A2),
        ASCEND950: _padding.WHOLE_BYTES,
    },
    rules=(no_private_format(["self"], UNCHECKED), _padding.pad_below_length, _padding.lone_crop_within_axis),
    wrong_shape=_unless_empty,
    well_defined=(_padding.crops_only_in_a_published_kernel,),
    kernels=(_padding.kernel("mirror_pad", "self", {"mode": "REFLECT"}, in_pairs=True),),
    summary=__doc__,
    notes=(
        _padding.ORDER_NOTE,
        _padding.CROP_NOTE,
        _padding.EMPTY_NOTE,
        "Upstream's docs leave ascend310p out of the 3d function, so no bundled case calls it there.",
    ),
)
