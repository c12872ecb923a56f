"""Index: `self[indices]`, for a list of index tensors or masks."""

import numpy as np

from opgold import declare
from opgold.declare import UNCHECKED, Arguments, Array, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _index_lists as lists
from ._index_lists import Specs

DTYPES = declare.with_bfloat16(
    (*dtypes.BASIC, dtypes.FLOAT64), (socs.ASCEND310B, *socs.FROM_A2), on_950=[dtypes.COMPLEX64]
)
_WRONG_DTYPE = declare.unchecked_if(
    "for bfloat16 on ascend310p", lambda self, soc: soc == socs.ASCEND310P and self.dtype == dtypes.BFLOAT16
)
_NODE = declare.Node(
    "y",
    declare.on_950(*(each for each in DTYPES[socs.ASCEND950] if each not in (dtypes.INT16, dtypes.FLOAT64))),
    constants=["indexed_sizes", "indexed_strides"],
    in_tables=False,
)


def _filled(indices: Specs) -> list[TensorSpec]:
    return [each for each in indices if each.size]


def _is_plain(indices: Specs) -> bool:
    """Only indices of one shape go to the AI Core."""
    return len({each.shape for each in _filled(indices)}) <= 1 and not any(map(lists.is_mask, indices))


@declare.rule("some tensor of indices has elements", UNCHECKED)
def indices_not_empty(indices: Specs) -> bool:
    return bool(_filled(indices))


@declare.rule("each mask has the shape of its axes of self", UNCHECKED, needs=["indices_dtype", "indices_count"])
def mask_shape(self: TensorSpec, indices: Specs) -> bool:
    masks = ((each, axes) for each, axes in lists.placed(indices) if lists.is_mask(each))
    return all(self.shape[axes.start : axes.stop] == each.shape for each, axes in masks)


@declare.rule(
    "the result that the indices select has rank 8 or less",
    declare.unchecked_if_empty("self", "out"),
    needs=["indices_agree", "max_rank"],
)
def selected_rank(self: TensorSpec, indices: Specs) -> bool:
    return len(lists.selected(self.shape, indices)) <= 8


@declare.rule(
    "for complex64, the indices have the same shape and none is a mask",
    declare.unchecked_if_empty("self", "out", otherwise=declare.INNER_ERROR),
    socs=[socs.ASCEND950],
)
def plain_for_complex(self: TensorSpec, indices: Specs) -> bool:
    return self.dtype != dtypes.COMPLEX64 or _is_plain(indices)


def _has_a_path(self: TensorSpec, indices: Specs, soc: str) -> bool:
    """
    int32 indices mixed with int64 indices, and before ascend950 an empty tensor at the end of indices, which
    aclnnIndex.md does not mention. Also calls for which aclnn_index.cpp computes a wrong rank, because it treats each
    tensor as an index like the first.
    """
    if not (filled := _filled(indices)):
        return True
    has_one_dtype = len({each.dtype for each in filled} & set(declare.indices.DTYPES)) <= 1
    counted, real = filled[0].rank + self.rank - len(filled), len(lists.selected(self.shape, indices))
    return has_one_dtype and (soc == socs.ASCEND950 or indices[-1].size > 0) and (counted > 8) == (real > 8)


def _write(indices: Specs, out: TensorSpec) -> Arguments:
    if not (_is_plain(indices) and len({each.dtype for each in indices}) == 1 and all(each.size for each in indices)):
        raise declare.NotCoveredError("the API drops empty tensors, and has masks and broadcasts on the AI CPU")
    sizes, strides = [1] * len(indices), out.shape  # as the API gives them
    return {
        "indexed_sizes": declare.constant(dtypes.INT64, sizes),
        "indexed_strides": declare.constant(dtypes.INT64, strides),
    }


@declare.operator(
    aclnn="aclnnIndex(aclTensor *self, aclTensorList *indices, aclTensor *out)",
    graph=declare.Kernel(
        "index",
        {"x": "self", "indexed_sizes": None, "indexed_strides": None, "indices": "indices"},
        write=_write,
        node=_NODE,
    ),
    inputs={
        "self": declare.tensor(dtypes=DTYPES, copied=True),
        "indices": declare.tensor(listed=True, read_by_contract=True),  # a mask's values give the shape of `out`
    },
    outputs={
        "out": declare.tensor(
            lambda self, indices: lists.selected(self.shape, indices),
            like="self",
            needs=["indices_agree"],
            wrong_shape=UNCHECKED,
        )
    },
    rules=[
        lists.indices_dtype,
        declare.no_private_format(["self", "indices", "out"]),
        declare.rank_at_most(["self", "indices"]),
        lists.indices_count.but(status=UNCHECKED),
        indices_not_empty,
        mask_shape,
        lists.indices_agree,
        lists.indices_range,
        selected_rank,
        plain_for_complex,
    ],
    quantities=[declare.size_of("number_of_tensors", "indices"), lists.number_of_positions, lists.slice_size],
    dtype_status=_WRONG_DTYPE,
    well_defined=[_has_a_path],
    notes=(
        "Unlike in torch, an empty tensor in indices selects a whole axis, as None does in torch.",
        "Negative indices count from the end. The first phase rejects neither an index out of range nor a wrong "
        "shape, so no case expects a status for them.",
        "The document lets a self of rank 0 have one index, and the API then copies self. That is not modelled.",
        "Upstream's golden converts bfloat16 to float32 internally, which changes the bits of a NaN. A copy keeps "
        "them.",
    ),
)
def index(self: Tensor, indices: tuple[Tensor, ...]) -> Array:
    return np.asarray(self.data[lists.key(indices)])


@index.in_torch
def _in_torch(self: "torch.Tensor", indices: tuple["torch.Tensor", ...]) -> "torch.Tensor":
    result: torch.Tensor = torch.ops.aten.index(self, lists.torch_key(indices))
    return result


@index.factors
def _factors(
    shape: Shape,
    axes: declare.Text = "i",
    index_shape: Shape = (4,),
    index: declare.indices.Pattern = "random",
    index_dtype: declare.DTypeName = dtypes.INT64,
    broadcast: declare.Flag = False,
    mask: lists.Mask = "some",
) -> Arguments:
    """
    `axes` has a letter for each tensor of indices: `i` for an index, `_` for a whole axis, `m` for a mask of one axis
    and `r` for a mask of all the rest.

    `index` and `mask` are the patterns of the indices and the masks. With `broadcast`, each index tensor in turn spans
    one axis of `index_shape`.
    """
    return {"indices": lists.of_letters(shape, axes, index_shape, index, index_dtype, mask, broadcast=broadcast)}


HISTORY = [declare.added_dtypes("9.1.0", "self", dtypes.COMPLEX64)]
