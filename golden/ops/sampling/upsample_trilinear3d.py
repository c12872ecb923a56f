"""UpsampleTrilinear3d: give each volume the lengths `output_size`, by interpolating between eight neighbours."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, dtypes, socs

from . import _images, _linear, _scales, _upsampling

_DTYPES = declare.on_socs(_images.REALS, without=[socs.ASCEND310B])


def shrinks_as_documented(**given: Any) -> bool:
    """An axis that shrinks to less than 1/50, which aclnnUpsampleTrilinear3d.md forbids and the code does not check."""
    return _upsampling.shrinks_by_at_most(50, given)


def _write(output_size: Ints, align_corners: bool, **given: Any) -> Arguments:
    """The kernel takes the reciprocals of the scales."""
    ratios = {name: 1 / given[name] if given[name] > 0 else 0.0 for name in _scales.NAMES[3]}
    return {"output_size": output_size, "align_corners": align_corners, **ratios}


@_upsampling.forward(
    3,
    _DTYPES | {socs.ASCEND310P: (dtypes.FLOAT16, dtypes.FLOAT32), socs.ASCEND950: declare.FLOATS},
    linear=True,
    aclnn="""aclnnUpsampleTrilinear3d(aclTensor *self, aclIntArray *outputSize, bool alignCorners, double scalesD,
        double scalesH, double scalesW, aclTensor *out)""",
    graph=_upsampling.kernel(
        "ResizeUpsampleTrilinear", {"input": "self"}, _write, "output", not_sent=_upsampling.CHANNELS_ARE_LAST
    ),
    statuses={"format": declare.INVALID},
    reads_scales=socs.FROM_A2,
    well_defined=[shrinks_as_documented],
    notes=["The graph node follows the kernel's definition, since upstream publishes no proto for it."],
    dtype_status=_images.unchecked_bfloat16("self", socs.ASCEND910),
)
def upsample_trilinear3d(self: Tensor, out: TensorSpec, **given: Any) -> BoundedArray:
    return _linear.sampled(self, out, given)


def _is_float64(self: TensorSpec) -> bool:
    """A self of float64."""
    return self.dtype == dtypes.FLOAT64


HISTORY = [declare.added_check("9.1.0", "dtype", socs=socs.ASCEND950, when=_is_float64)]
