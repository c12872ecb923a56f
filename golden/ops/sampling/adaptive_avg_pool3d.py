"""AdaptiveAvgPool3d: cut the last three axes into `output_size` windows, which may overlap, and average each."""

from opgold import declare
from opgold.declare import Arguments, BoundedArray, Ints, Tensor, TensorSpec, socs

from . import _adaptive


@declare.rule("self is ND, NCDHW or NCHW on ascend950, and elsewhere has no private format")
def format(self: TensorSpec, soc: str) -> bool:
    return (
        self.format in ("ND", "NCDHW", "NCHW") if soc == socs.ASCEND950 else self.format not in declare.PRIVATE_FORMATS
    )


def _read_row(output_size: Ints = (), data_format: str = "NDHWC") -> Arguments:
    return {**_adaptive.read_3d(data_format), "output_size": output_size}


@_adaptive.forward(
    3,
    declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B, socs.ASCEND910]),
    aclnn="aclnnAdaptiveAvgPool3d(aclTensor *self, aclIntArray *outputSize, aclTensor *out)",
    graph=declare.Kernel(
        "adaptive_avg_pool3d",
        {"x": "self"},
        _read_row,
        lambda output_size: {"output_size": output_size, "data_format": "NCDHW"},
        node=declare.Node("y", declare.on_950(*declare.FLOATS)),
    ),
    rules=[
        declare.at_least("output_size", 1).but(needs=["output_size_count"]),
        _adaptive.axes_not_empty("self"),
        format,
    ],
)
def adaptive_avg_pool3d(self: Tensor, out: TensorSpec) -> BoundedArray:
    return _adaptive.pooled(self, out, 3)


HISTORY = [declare.added_check("9.0.0", "not_empty"), declare.added_check("9.0.0", "format", socs=socs.ASCEND950)]
