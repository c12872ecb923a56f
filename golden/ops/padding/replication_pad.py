"""ReplicationPad, 1d to 3d: extend the last axes of `self` by repeating their first and last elements."""

from dataclasses import replace

from opgold import declare
from opgold.declare import dtypes, socs

from . import _axes, _bindings, _forward

_ONLY_ON_950 = (dtypes.BOOL, *dtypes.WIDE_UNSIGNED, *dtypes.MINIFLOATS)
_BEFORE_950 = tuple(dtype for dtype in _forward.WHOLE_BYTES if dtype not in _ONLY_ON_950)
_EDGE = {"mode": "edge", "paddings_contiguous": True}
_NODE = replace(_forward.node(), constants=["paddings", "constant_values"])

OPERATOR = _forward.pad(
    "aclnnReplicationPad{}d",
    _axes.clamped,
    "replicate",
    dict.fromkeys((socs.ASCEND310P, socs.ASCEND910, *socs.A2_A3), _BEFORE_950) | {socs.ASCEND950: _forward.WHOLE_BYTES},
    graph=_bindings.kernel("pad_v3", "self", _EDGE, default_mode="constant", has_constant=True, node=_NODE),
    rules=[_forward.plain_format, _forward.lone_crop_within_axis],
    well_defined=[_forward.crops_only_in_a_published_kernel],
    name="replication_pad",
    notes=(_axes.ORDER_NOTE, _axes.LONG_PAD_NOTE, *_forward.CROP_NOTES),
)


HISTORY = [
    declare.added_dtypes("9.0.0", "self", [dtypes.BOOL, *dtypes.WIDE_UNSIGNED, *dtypes.FLOAT8S, dtypes.FLOAT8_E8M0])
]
