"""AdaptiveAvgPool2d: cut the last two axes into `output_size` windows, which may overlap, and average each."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _adaptive, _images


@declare.rule("each value of output_size is positive, or on ascend950 also 0", needs=["output_size_count"])
def output_size_range(output_size: Ints, soc: str) -> bool:
    return min(output_size) >= (soc != socs.ASCEND950)


@declare.rule(
    "the last two axes of self are not empty",
    declare.unchecked_if("before ascend950", lambda soc: soc != socs.ASCEND950),
    needs=["self_rank"],
)
def image_not_empty(self: TensorSpec) -> bool:
    return all(self.shape[-2:])


@declare.rule("self is NCHW, or NCL without a batch axis", needs=["self_rank"])
def format(self: TensorSpec) -> bool:
    return self.format == _images.CHANNELS_FIRST[self.rank - 2]


def _read_call(self: TensorSpec | None = None) -> Arguments:
    return {"self": self and _adaptive.labelled(self, 2)}


def _read_row(x: TensorSpec, output_size: Ints = ()) -> Arguments:
    """The kernel takes one size for both axes, and none for a copy."""
    if x.format == "NHWC":
        raise declare.NotCoveredError("its function has no NHWC")
    size = tuple(output_size) * (2 if len(output_size) == 1 else 1) or x.shape[-2:]
    return {"self": _adaptive.labelled(x.but(format=None), 2), "output_size": size}


@_adaptive.forward(
    2,
    declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B]),
    aclnn=declare.aclnn(
        "aclnnAdaptiveAvgPool2d(aclTensor *self, aclIntArray *outputSize, aclTensor *out)", read=_read_call
    ),
    graph=declare.Kernel(
        "adaptive_avg_pool2d", {"x": "self"}, _read_row, node=declare.Node("y", declare.on_950(*declare.FLOATS))
    ),
    rules=[output_size_range, image_not_empty, format],
    notes=[_adaptive.CUBE_NOTE.format(socs="ascend910")],
)
def adaptive_avg_pool2d(self: Tensor, out: TensorSpec, soc: str) -> BoundedArray:
    return _adaptive.pooled(self, out, 2, on_cube=soc == socs.ASCEND910)


@declare.rule("no value of output_size is 0")
def output_size_positive(output_size: Ints) -> bool:
    return 0 not in output_size


HISTORY = [
    declare.dropped_check("9.1.0", output_size_positive, socs=socs.ASCEND950),
    declare.added_check("9.1.0", "image_not_empty", socs=socs.ASCEND950),
]
