"""Slice: a copy of every `step`-th element from `start` up to `end` along one axis."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Shape, Tensor, TensorSpec, dtypes, socs, torch

_DTYPES = (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)


def _shape(self: TensorSpec, dim: int, start: int, end: int, step: int) -> Shape:
    return declare.shapes.with_length(self.shape, dim, len(range(self.shape[dim])[start:end:step]))


@declare.operator(
    name="slice",
    aclnn="aclnnSlice(aclTensor *self, int64_t dim, int64_t start, int64_t end, int64_t step, aclTensor *out)",
    graph=declare.NameMap(
        "strided_slice_v3",
        {"x": "self", "begin": "start", "end": "end", "axes": "dim", "strides": "step"},
        node=declare.Node("y", declare.on_950(*_DTYPES), in_tables=False),
    ),
    inputs={
        "self": declare.tensor(
            "*outer length@dim *inner",
            declare.on_socs(_DTYPES, without=[socs.ASCEND310B, socs.ASCEND310P]),
            copied=True,
        )
    },
    outputs={"out": declare.tensor(_shape, like="self", needs=["dim_range", "step_range"])},
    rules=[declare.rank_at_most(["self"]), declare.at_least("step", 1)],
    defaults={"start": 1, "end": -1},
    notes=(
        "As in Python, a negative `start` or `end` counts from the end, and both are clamped to the axis.",
        "Upstream's golden converts bfloat16 to float32 internally, which changes the bits of a NaN. A copy keeps "
        "them.",
    ),
)
def sliced(self: Tensor, dim: int = 0, start: int = 0, end: int = 2**63 - 1, step: int = 1) -> Array:
    return np.moveaxis(np.moveaxis(self.data, dim, 0)[start:end:step], 0, dim).copy()


@sliced.in_torch
def _in_torch(self: "torch.Tensor", dim: int, start: int, end: int, step: int) -> "torch.Tensor":
    stride = min(step, self.shape[dim] + 1)  # a longer one takes no more, and overflows in torch
    return torch.slice_copy(self, dim, start, end, stride)
