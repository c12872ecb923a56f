"""ReplicationPad, 1d to 3d: extend the last axes of `self` by repeating their first and last elements."""

from opgold.golden.ops.padding import _padding
from opgold.golden.spec.constraints import no_private_format
from opgold.golden.spec.rules import UNCHECKED
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import BOOL, MINIFLOATS, UINT16, UINT32, UINT64

_BEFORE_950 = tuple(dtype for dtype in _padding.WHOLE_BYTES if dtype not in (BOOL, UINT16, UINT32, UINT64, *MINIFLOATS))
_EDGE = {"mode": "edge", "paddings_contiguous": True}

OPERATOR = _padding.forward(
    "replication_pad",
    "aclnnReplicationPad{}d",
    _padding.clamped,
    "replicate",
    dtypes={**dict.fromkeys((ASCEND310P, ASCEND910, *A2_A3), _BEFORE_950), ASCEND950: _padding.WHOLE_BYTES},
    rules=(no_private_format(["self"], UNCHECKED), _padding.lone_crop_within_axis),
    well_defined=(_padding.crops_only_in_a_published_kernel,),
    kernels=(_padding.kernel("pad_v3", "self", _EDGE, default_mode="constant", has_constant=True),),
    summary=__doc__,
    notes=(
        _padding.ORDER_NOTE,
        "A pad may be longer than its axis. Upstream's docs refuse that, but its code and its own cases do not.",
        _padding.CROP_NOTE,
        _padding.EMPTY_NOTE,
    ),
)
