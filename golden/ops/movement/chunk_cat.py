"""ChunkCat: cut each tensor into `num_chunks` along its first axis, padded with zeros, and join the chunks in rows."""

import math

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, MaskedResult, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _conversions as conversions
from ._movement import Specs, cycled

_WRONG_SHAPE = declare.unchecked_if("if all tensors are empty", lambda tensors: not any(each.size for each in tensors))


@declare.rule("the tensors have the same dtype")
def same_dtype(tensors: Specs) -> bool:
    return len({each.dtype for each in tensors}) == 1


@declare.rule("float32 is not narrowed", needs=["out_dtype"])
def out_not_narrower(tensors: Specs, out: TensorSpec) -> bool:
    return out.dtype.bits >= tensors[0].dtype.bits


def _chunk_size(shape: Shape, num_chunks: int) -> int:
    return -(-shape[0] // num_chunks) * math.prod(shape[1:])


def _shape(tensors: Specs, num_chunks: int) -> Shape:
    return num_chunks, sum(_chunk_size(each.shape, num_chunks) for each in tensors)


def _rows(tensor: Array, num_chunks: int) -> Array:
    rows = np.zeros((num_chunks, _chunk_size(tensor.shape, num_chunks)), tensor.dtype)
    rows.reshape(-1)[: tensor.size] = tensor.reshape(-1)
    return rows


@declare.operator(
    aclnn="aclnnChunkCat(aclTensorList *tensors, int64_t dim, int64_t numChunks, aclTensor *out)",
    graph=declare.NameMap("chunk_cat", {"x": "tensors"}, required=["dim", "num_chunks"], node=declare.Node("y")),
    inputs={"tensors": declare.tensor(dtypes=dict.fromkeys(socs.FROM_A2, dtypes.FLOATS), listed=True, copied=True)},
    outputs={
        "out": declare.tensor(
            _shape, like="tensors", needs=["min_rank", "num_chunks_range"], free_dtype=True, or_float32=True
        )
    },
    attributes=[declare.Attribute("dim", declare.Int, default=0)],
    rules=[
        declare.one_of("dim", [0]),
        same_dtype,
        out_not_narrower,
        declare.no_private_format(["tensors", "out"]),
        declare.rank_at_most(["tensors"]),
        declare.rank_at_least(["tensors"]),
        declare.at_least("num_chunks", 1, declare.UNCHECKED),
        declare.loose_shape("out", _WRONG_SHAPE),
    ],
    defaults={"num_chunks": 3},
    quantities=[declare.size_of("number_of_tensors", "tensors"), declare.size_of("row_length", "out", 1)],
    notes=(
        conversions.NOTE,
        "Unlike torch, the operator accepts empty tensors, which add nothing, and only `dim` 0.",
        "Shape inference divides by `num_chunks` before tiling checks it, so no case expects a status for a wrong "
        "`num_chunks`.",
    ),
)
def chunk_cat(tensors: tuple[Tensor, ...], num_chunks: int, out: TensorSpec, soc: str) -> MaskedResult:
    def joined(*arrays: Array) -> Array:
        return np.concatenate([_rows(each, num_chunks) for each in arrays], 1).reshape(out.shape)

    return conversions.moved(joined, *(declare.casts.cast(each, out.dtype, soc) for each in tensors))


@chunk_cat.in_torch
def _in_torch(
    tensors: tuple["torch.Tensor", ...], num_chunks: int, out: TensorSpec, dtypes: Arguments
) -> "torch.Tensor":
    padded = (torch.cat([each, each.new_zeros(-len(each) % num_chunks, *each.shape[1:])]) for each in tensors)
    rows = torch.cat([each.reshape(num_chunks, each.numel() // num_chunks) for each in padded], 1)
    return conversions.torch_converted(rows, dtypes["tensors_0"], out.dtype).reshape(out.shape)


@chunk_cat.factors
def _factors(
    dtype: DType, shape: Shape, others: tuple[Shape, ...] = ((4,), (6, 2)), count: declare.Count | None = None
) -> Arguments:
    """
    `shape` is the shape of the first tensor, and `others` has the shapes of the other tensors. `count` repeats or
    shortens that list.
    """
    return {"tensors": tuple(TensorSpec(dtype, each) for each in cycled([shape, *others], count))}


HISTORY = [
    declare.added_check("9.2.0-beta.2", "dim_range"),
    declare.added_function("9.0.0"),
]
