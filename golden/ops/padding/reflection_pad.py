"""ReflectionPad, 1d to 3d: extend the last axes of `self` with their mirror images, without repeating the edge."""

from opgold import declare
from opgold.declare import Ints, TensorSpec, dtypes, socs

from . import _axes, _bindings, _forward, _rules

_ON_A2 = tuple(dtype for dtype in _forward.WHOLE_BYTES if dtype not in (*dtypes.WIDE_UNSIGNED, *dtypes.MINIFLOATS))
_BEFORE_A2 = tuple(dtype for dtype in _ON_A2 if dtype not in (dtypes.BFLOAT16, dtypes.COMPLEX64, dtypes.COMPLEX128))


def _unless_empty(self: TensorSpec, padding: Ints, out: TensorSpec) -> declare.ErrorStatus:
    """161002; but the axes that are not padded are not checked if self or out is empty and has a batch axis."""
    padded_axes_fit = _axes.is_batched(self, padding) and out.shape[2:] == _axes.resized(self.shape, padding)[2:]
    return declare.UNCHECKED if padded_axes_fit and 0 in (self.size, out.size) else declare.INVALID


_NODE = _forward.node(dtypes.UINT64, pad_below_length=True)

OPERATOR = _forward.pad(
    "aclnnReflectionPad{}d",
    _axes.mirrored,
    "reflect",
    {
        **dict.fromkeys((socs.ASCEND310P, socs.ASCEND910), _BEFORE_A2),
        **dict.fromkeys(socs.A2_A3, _ON_A2),
        socs.ASCEND950: _forward.WHOLE_BYTES,
    },
    graph=_bindings.kernel("mirror_pad", "self", {"mode": "REFLECT"}, in_pairs=True, node=_NODE),
    rules=[_forward.plain_format, _rules.pad_below_length, _forward.lone_crop_within_axis],
    wrong_shape=_unless_empty,
    well_defined=[_forward.crops_only_in_a_published_kernel],
    name="reflection_pad",
    notes=(
        _axes.ORDER_NOTE,
        *_forward.CROP_NOTES,
        "Upstream's docs do not list ascend310p for the 3d function, so no bundled case calls it there.",
    ),
)


HISTORY = [declare.added_dtypes("9.0.0", "self", [*dtypes.WIDE_UNSIGNED, *dtypes.FLOAT8S, dtypes.FLOAT8_E8M0])]
