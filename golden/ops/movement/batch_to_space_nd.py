"""BatchToSpaceND: move blocks of the batch into the spatial axes that follow it, and crop those."""

import math

import numpy as np

from opgold import declare
from opgold.declare import TILING, Arguments, Array, DType, DTypeName, Int, Shape, Tensor, TensorSpec, dtypes, torch

from ._movement import STANDARD

_NUMBERS = declare.tensor(dtypes=declare.indices.DTYPES, read_by_contract=True)


@declare.rule(
    "block_shape has rank 1, and at least one item but fewer than x has axes", TILING, needs=["block_shape_dtype"]
)
def block_count(x: TensorSpec, block_shape: TensorSpec) -> bool:
    return block_shape.rank == 1 and 1 <= block_shape.size < x.rank


@declare.rule("each block is positive, and their product divides the batch", TILING, needs=[block_count])
def blocks_divide_batch(x: TensorSpec, block_shape: TensorSpec) -> bool:
    return min(block_shape.integers()) > 0 and x.shape[0] % math.prod(block_shape.integers()) == 0


@declare.rule("crops has a row of two for each block", TILING, needs=[block_count, "crops_dtype"])
def crops_shape(block_shape: TensorSpec, crops: TensorSpec) -> bool:
    return crops.shape == (block_shape.size, 2)


@declare.rule(
    "no crop is negative, and no axis loses more than its length", TILING, needs=[crops_shape, blocks_divide_batch]
)
def crops_range(x: TensorSpec, block_shape: TensorSpec, crops: TensorSpec) -> bool:
    return min(*crops.integers(), *_shape(x, block_shape, crops)) >= 0


def _shape(x: TensorSpec, block_shape: TensorSpec, crops: TensorSpec) -> Shape:
    blocks, cut = block_shape.integers(), crops.integers()
    spatial = (x.shape[1 + at] * block - sum(cut[2 * at : 2 * at + 2]) for at, block in enumerate(blocks))
    return x.shape[0] // math.prod(blocks), *spatial, *x.shape[1 + len(blocks) :]


def channel_count(x: TensorSpec, block_shape: TensorSpec) -> int:
    return math.prod(x.shape[1 + block_shape.size :])


@declare.operator(
    graph=declare.NameMap("batch_to_space_nd", node=declare.Node(type="BatchToSpaceND", checks={"dtype": False})),
    inputs={
        "x": declare.tensor(
            dtypes=declare.on_950(*(each for each in STANDARD if each != dtypes.COMPLEX128)), copied=True
        ),
        "block_shape": _NUMBERS,
        "crops": _NUMBERS,
    },
    outputs={"y": declare.tensor(_shape, like="x", needs=[crops_range])},
    rules=[
        declare.rank_at_most(["x"], status=declare.UNCHECKED),
        block_count,
        blocks_divide_batch,
        crops_shape,
        crops_range,
    ],
    skips_empty=True,
    quantities=[channel_count],
    notes=(
        "The operator has no aclnn function. Upstream publishes its kernel only for ascend950.",
        "The dtypes are the dtypes of the AI Core kernel. The proto lists more, so a graph need not reject another "
        "dtype.",
        "Upstream's golden.py calls TensorFlow, which does not support bool and complex64 here.",
    ),
)
def batch_to_space_nd(x: Tensor, block_shape: Tensor, crops: Tensor, y: TensorSpec) -> Array:
    batch, *grids = np.indices(y.shape[: 1 + block_shape.data.size], sparse=True)
    block_number, places = np.zeros((), np.int64), []
    for grid, block, start in zip(grids, block_shape.data.tolist(), crops.data[:, 0].tolist(), strict=True):
        block_number = block_number * block + (grid + start) % block
        places.append((grid + start) // block)
    return np.asarray(x.data[(block_number * y.shape[0] + batch, *places)])


@batch_to_space_nd.in_torch
def _in_torch(x: "torch.Tensor", block_shape: "torch.Tensor", crops: "torch.Tensor") -> "torch.Tensor":
    for axis, (block, (start, end)) in enumerate(zip(block_shape.tolist(), crops.tolist(), strict=True), 1):
        x = x.reshape(block, -1, *x.shape[1:]).movedim(0, axis + 1).flatten(axis, axis + 1)
        x = x.narrow(axis, start, x.shape[axis] - start - end)
    return x


@batch_to_space_nd.factors
def _factors(
    dtype: DType,
    shape: Shape,
    blocks: declare.Ints = (2, 3),
    crops: tuple[tuple[Int, Int], ...] = ((1, 0), (2, 1)),
    block_shape_dtype: DTypeName = dtypes.INT32,
    crops_dtype: DTypeName = dtypes.INT32,
) -> Arguments:
    """`shape` is the shape of x, but with the batch of y. Blocks that `crops` does not reach are not cropped."""
    pairs = (*crops, *[(0, 0)] * len(blocks))[: len(blocks)]
    return {
        "x": TensorSpec(dtype, shape and (shape[0] * math.prod(max(each, 1) for each in blocks), *shape[1:])),
        "block_shape": declare.listed(block_shape_dtype, (len(blocks),), blocks),
        "crops": declare.listed(crops_dtype, (len(blocks), 2), [each for pair in pairs for each in pair]),
    }
