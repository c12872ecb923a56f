"""GlobalAveragePool: the mean of each channel of each image, with the image's axes kept as 1."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, Shape, Tensor, TensorSpec, dtypes, torch

from . import _plain


def _pooled(self: TensorSpec) -> Shape:
    return (*self.shape[:2], *[1] * (self.rank - 2))


def has_elements(self: TensorSpec) -> bool:
    """An empty tensor, for which aclnn_global_average_pool.cpp has no branch."""
    return self.size > 0


def _write(self: TensorSpec) -> Arguments:
    return {"axes": declare.constant(dtypes.INT64, range(2, self.rank)), "keep_dims": True}


@declare.operator(
    aclnn="aclnnGlobalAveragePool(aclTensor *self, aclTensor *out)",
    graph=declare.Kernel(
        "reduce_mean",
        {"x": "self", "axes": None},
        write=_write,
        node=declare.Node("y", declare.on_950(*declare.FLOATS), in_tables=False),
    ),
    inputs={"self": declare.tensor(dtypes=_plain.from_310p((*declare.FLOATS, dtypes.FLOAT64)))},
    outputs={"out": declare.tensor(_pooled, like="self", format_of="self")},
    rules=[
        declare.rank_in("self", range(4, 9)),
        declare.format_in(["self"], ["ND", "NCHW", "NCDHW"]),
        declare.same_format(["self", "out"]),
    ],
    accuracy="sum",
    quantities=[declare.size_of("planes", "self", 0, 2), declare.size_of("plane_size", "self", 2)],
    well_defined=[has_elements],
)
def global_average_pool(self: Tensor) -> declare.BoundedArray:
    return declare.bounded(self).mean(range(2, len(self.shape)), keepdims=True, welford=False)


@global_average_pool.in_torch
def _in_torch(self: "torch.Tensor") -> Any:
    return self.to(torch.promote_types(self.dtype, torch.float32)).mean(list(range(2, self.dim())), keepdim=True)
