"""The greatest or the least of any number of tensors."""

import functools
from dataclasses import replace
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, Arguments, DType, Integer, Range, Shape, Tensor, TensorSpec, dtypes, socs, torch

_DTYPES = declare.on_socs(
    (*FLOATS, dtypes.INT8, dtypes.INT32, dtypes.INT64), without=[socs.ASCEND310B], on_950=[dtypes.UINT8]
)
_MOST_TENSORS = 256  # of a generated call; the function has no limit
Specs = tuple[TensorSpec, ...]


def _shape(tensors: Specs) -> Shape | None:
    return declare.shapes.broadcast_shape(*{each.shape for each in tensors})


@declare.rule("the tensors broadcast")
def broadcast(tensors: Specs) -> bool:
    return _shape(tensors) is not None


@declare.rule("the tensors have the same dtype", needs=["dtype"])
def one_dtype(tensors: Specs) -> bool:
    return len({each.dtype for each in tensors}) == 1


def _factors(
    dtype: DType, shape: Shape, range: Range | None, count: declare.Count = 3, other_shape: Shape | None = None
) -> Arguments:
    """There are `count` tensors. Every second tensor has `other_shape`."""
    if not 1 <= count <= _MOST_TENSORS:
        raise declare.InputError(f"count is {count}, but must be from 1 to {_MOST_TENSORS}")
    shapes = shape, shape if other_shape is None else other_shape
    pair = tuple(declare.random_tensor(dtype, each, range, _DTYPES[socs.ASCEND950]) for each in shapes)
    return {"tensors": (pair * count)[:count]}


def extreme_of_all(kind: str, choose: np.ufunc) -> declare.Declaration:
    def in_torch(tensors: tuple["torch.Tensor", ...], out: TensorSpec) -> Any:
        return getattr(torch.stack([each.expand(out.shape) for each in tensors]), f"a{kind}")(0)

    @declare.operator(
        name=f"{kind}_n",
        aclnn=f"aclnn{kind.capitalize()}N(aclTensorList *tensors, aclTensor *out)",
        inputs={"tensors": declare.tensor(dtypes=_DTYPES, listed=True)},
        outputs={
            "out": declare.tensor(
                lambda tensors: TensorSpec(tensors[0].dtype, _shape(tensors) or ()), needs=[broadcast]
            )
        },
        rules=[one_dtype, declare.rank_at_most(["tensors"]), broadcast],
        in_torch=in_torch,
        factors=_factors,
        quantities=[declare.size_of("elements", "out")],
        in_chunks=True,
        notes=(
            "A result must be exact, except for the sign of a zero and the bits of a NaN. Any NaN gives NaN.",
            "The function launches a kernel for each further tensor, so it has no graph node.",
        ),
    )
    def reference(tensors: tuple[Tensor, ...], out: TensorSpec) -> Any:
        found = np.asarray(functools.reduce(choose, (each.wide() for each in tensors)))
        if isinstance(out.dtype, Integer):
            return found.astype(out.dtype.storage)
        return replace(declare.bounded(found).result(out.dtype), exact=True)

    return reference
