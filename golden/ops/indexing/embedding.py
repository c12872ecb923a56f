"""Embedding: for each element of `indices`, the row of `weight` that it names."""

from opgold import declare
from opgold.declare import UNCHECKED, Array, Shape, Tensor, TensorSpec, dtypes, fills, torch

_DTYPES = (*dtypes.BASIC, *dtypes.WIDE, dtypes.BFLOAT16)
_WRONG_SHAPE = declare.unchecked_if(
    "if only its last axis is wrong", lambda indices, out: out.rank > 0 and out.shape[:-1] == indices.shape
)


def _rows(shape: Shape) -> int:
    return shape[0] if shape else 1


@declare.rule("each element of indices names a row of weight", UNCHECKED, needs=["weight_rank"])
def indices_range(weight: TensorSpec, indices: TensorSpec) -> bool:
    return declare.indices.is_in_range(indices, weight.shape[0])


def _any_row(weight: TensorSpec, indices: TensorSpec) -> fills.Fill:
    return declare.indices.default_fill(indices.dtype, _rows(weight.shape))


@declare.operator(
    aclnn="aclnnEmbedding(aclTensor *weight, aclTensor *indices, aclTensor *out)",
    graph=declare.NameMap(
        "embedding",
        {"x": "weight", "indices": "indices"},
        node=declare.Node("y", declare.on_950(*(each for each in _DTYPES if each != dtypes.COMPLEX128))),
    ),
    inputs={
        "weight": declare.tensor(dtypes=_DTYPES, copied=True),
        "indices": declare.tensor(dtypes=declare.indices.DTYPES, fill=_any_row),
    },
    outputs={
        "out": declare.tensor(
            lambda weight, indices: (*indices.shape, *(weight.shape[-1:] or [1])),
            like="weight",
            wrong_shape=_WRONG_SHAPE,
        )
    },
    rules=[
        declare.rank_at_most(["weight", "indices", "out"]),
        declare.rank_in("weight", [2], UNCHECKED).but(needs=["max_rank"]),
        indices_range,
    ],
    quantities=[declare.size_of("number_of_indices", "indices")],
    notes=(
        "No index is negative. The first phase does not reject an index out of range, so no such case reaches a "
        "device.",
    ),
)
def embedding(weight: Tensor, indices: Tensor, out: TensorSpec) -> Array:
    return weight.data[indices.data.reshape(-1)].reshape(out.shape)


@embedding.in_torch
def _in_torch(weight: "torch.Tensor", indices: "torch.Tensor") -> "torch.Tensor":
    return torch.embedding(weight, indices)


@embedding.factors
def _factors(
    shape: Shape,
    index_shape: Shape = (2, 3),
    index: declare.indices.Pattern = "random",
    index_dtype: declare.DTypeName = dtypes.INT64,
) -> declare.Arguments:
    """`shape` is the shape of weight, and `index` the pattern of the indices."""
    return {"indices": declare.indices.tensor(index_dtype, index_shape, _rows(shape), index)}
