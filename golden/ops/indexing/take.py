"""Take: the elements of `self` at the row-major positions in `index`."""

import math

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Shape, Tensor, TensorSpec, dtypes, socs, torch

from ._flat_put import any_element, self_not_empty

_DTYPES = (*dtypes.BASIC, *dtypes.WIDE_UNSIGNED, *dtypes.WIDE, dtypes.BFLOAT16)


@declare.rule("each element of index is in [-size, size - 1] of self", declare.UNCHECKED, needs=[self_not_empty])
def index_range(self: TensorSpec, index: TensorSpec) -> bool:
    return declare.indices.is_in_range(index, self.size, negatives=True)


def _write(self: TensorSpec, index: TensorSpec) -> Arguments:
    if self.rank != 1 or not index.rank:
        raise declare.NotCoveredError("the API makes a row of self before the kernel sees it")
    return {"axis": declare.constant(dtypes.INT64, [0]), "negative_index_support": True}


@declare.operator(
    aclnn="aclnnTake(aclTensor *self, aclTensor *index, aclTensor *out)",
    graph=declare.Kernel(
        "gather_v2",
        {"x": "self", "indices": "index", "axis": None},
        write=_write,
        node=declare.Node(
            "y", declare.on_950(*(each for each in _DTYPES if each != dtypes.COMPLEX128)), in_tables=False
        ),
    ),
    inputs={
        "self": declare.tensor(
            dtypes=declare.on_socs(_DTYPES, without=[socs.ASCEND310B, socs.ASCEND310P]), copied=True
        ),
        "index": declare.tensor(dtypes=declare.indices.DTYPES, fill=any_element),
    },
    outputs={"out": declare.tensor(lambda index: index.shape, like="self")},
    rules=[
        declare.rank_at_most(["index"]),
        declare.rank_at_most(["self"], status=declare.UNCHECKED).but(name="self_rank"),
        self_not_empty,
        declare.no_private_format(["self", "index", "out"]),
        index_range,
    ],
    quantities=[declare.size_of("element_count", "self"), declare.size_of("number_of_indices", "index")],
    notes=(
        "Negative indices count from the end. The first phase does not reject an index out of range.",
        "Upstream's golden.py calls TensorFlow, which rejects a negative index.",
    ),
)
def take(self: Tensor, index: Tensor) -> Array:
    return np.asarray(self.data.reshape(-1)[index.data])


@take.in_torch
def _in_torch(self: "torch.Tensor", index: "torch.Tensor") -> "torch.Tensor":
    return self.take(index.long())


@take.factors
def _factors(
    shape: Shape,
    index_shape: Shape = (2, 3),
    index: declare.indices.Pattern = "mixed_signs",
    index_dtype: declare.DTypeName = dtypes.INT64,
) -> Arguments:
    return {"index": declare.indices.tensor(index_dtype, index_shape, math.prod(shape), index)}
