"""aclnnIndexPutImpl, which is two operators: one copies and the other adds."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, DTypeName, Flag, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _index_lists as lists
from ._index_lists import Specs

SUPPORTED = (*dtypes.BASIC, dtypes.FLOAT64, dtypes.BFLOAT16)
DTYPES = declare.on_socs(SUPPORTED, without=[socs.ASCEND310B, socs.ASCEND310P])
_PROTOTYPE = (
    "aclnnIndexPutImpl(aclTensor *selfRef, aclTensorList *indices, aclTensor *values, bool accumulate, bool unsafe)"
)
Values = Literal["full", "scalar", "without_first_axis", "first_axis_1", "last_axis_1"]


@declare.rule(
    "if one of them is a mask, each tensor of indices with elements has the shape of the next axes of self",
    needs=[lists.indices_dtype, lists.indices_count],
)
def mask_shape(self: TensorSpec, indices: Specs) -> bool:
    start = 0
    for index in indices if any(map(lists.is_mask, indices)) else ():
        if index.size and self.shape[start : start + index.rank] != index.shape:
            return False
        start += index.rank if index.size else 1
    return True


@declare.rule(
    "values broadcasts to what the indices select, unless there is nothing to put",
    declare.UNCHECKED,
    needs=[lists.indices_agree],
)
def values_shape(self: TensorSpec, indices: Specs, values: TensorSpec) -> bool:
    selected = lists.selected(self.shape, indices)
    pairs = zip(reversed(values.shape), reversed(selected), strict=False)
    fits = values.rank <= len(selected) and all(length in (1, wanted) for length, wanted in pairs)
    return fits or values.size == 0 or not any(each.size for each in indices)


def writes(self: Tensor, indices: Sequence[Tensor], values: Array) -> tuple[Array, Array]:
    """The targets and the values, as `_writes` takes them."""
    if values.size == 0 or not any(each.data.size for each in indices):
        return np.zeros(0, np.int64), values.ravel()[:0]
    return np.asarray(np.arange(self.data.size).reshape(self.shape)[lists.key(indices)]), values


def torch_put(
    self: "torch.Tensor", indices: Sequence["torch.Tensor"], values: "torch.Tensor", *, accumulate: bool
) -> "torch.Tensor":
    given = lists.torch_key(indices)
    if not (given and self.numel() and values.numel()):
        return self
    result: torch.Tensor = torch.ops.aten.index_put(self, given, values, accumulate)
    return result


def _build(
    dtype: DTypeName,
    shape: Shape,
    rank: declare.Rank | None = None,
    axes: declare.Text = "i",
    index_shape: Shape = (4,),
    index: declare.indices.Pattern = "random",
    index_dtype: DTypeName = dtypes.INT64,
    broadcast: Flag = False,
    mask: lists.Mask = "some",
    values: Values = "full",
    unsafe: Flag = False,
    range: declare.Range | None = None,
) -> declare.Arguments:
    """
    `axes` has a letter for each tensor of indices: `i` for an index, `_` for a whole axis, `m` for a mask of one axis
    and `r` for a mask of all the rest.

    `index` and `mask` are the patterns of the indices and the masks. With `broadcast`, each index tensor in turn spans
    one axis of `index_shape`. `values` says how the shape of values is smaller than the shape that the indices select.
    """
    shape = declare.shapes.with_rank_around(shape, 0, rank)[0]
    members = lists.of_letters(shape, axes, index_shape, index, index_dtype, mask, broadcast=broadcast)
    # An index without elements is meant to select nothing here, and values must then be empty too.
    full = lists.selected(shape, members) if "i" not in axes or 0 not in index_shape else index_shape
    short = {
        "scalar": (),
        "without_first_axis": full[1:],
        "first_axis_1": (1, *full[1:]),
        "last_axis_1": (*full[:-1], 1),
    }
    return {
        "self": declare.random_tensor(dtype, shape, range, SUPPORTED),
        "indices": members,
        "values": declare.random_tensor(dtype, short.get(values, full) if full else (), range, SUPPORTED),
        "unsafe": unsafe,
    }


def _has_a_path(self: TensorSpec, indices: Specs, soc: str) -> bool:
    """
    int32 indices mixed with int64 indices, a selection of rank above 8, and before ascend950 an empty tensor at the end
    of indices. aclnnIndexPutImpl.md does not mention these calls, and the paths of aclnn_index_put_impl.cpp differ.
    """
    filled = [each for each in indices if each.size]
    has_one_dtype = len({each.dtype for each in filled} & set(declare.indices.DTYPES)) <= 1
    ends_in_index = soc == socs.ASCEND950 or not filled or indices[-1].size > 0
    return has_one_dtype and ends_in_index and (self.rank > 8 or len(lists.selected(self.shape, indices)) <= 8)


def _kernel(accumulates: bool) -> declare.Kernel:
    def write(self: TensorSpec, indices: Specs, values: TensorSpec) -> declare.Arguments:
        is_plain = len({(each.dtype, each.shape) for each in indices}) == 1 and indices[0].dtype != dtypes.BOOL
        if not (is_plain and indices[0].rank and values.shape == lists.selected(self.shape, indices)):
            raise declare.NotCoveredError("the API turns masks into indices, and broadcasts, before the kernel")
        indexed = declare.constant(dtypes.INT64, [1] * len(indices))  # the API gives it as the strides too
        return {"indexed_sizes": indexed, "indexed_strides": indexed, "accumulate": accumulates}

    # The API widens narrower dtypes before it accumulates.
    narrow = () if accumulates else (dtypes.FLOAT16, dtypes.BFLOAT16, dtypes.INT8, dtypes.UINT8, dtypes.BOOL)
    supported = declare.on_950(dtypes.FLOAT32, dtypes.INT32, dtypes.INT64, *narrow)
    node = declare.Node("x", supported, constants=["indexed_sizes", "indexed_strides"], in_tables=False)
    inputs = {"x": "self", "value": "values", "indexed_sizes": None, "indexed_strides": None, "indices": "indices"}
    return declare.Kernel("index_put_v2", inputs, write=write, node=node)


def operator(*, accumulates: bool, notes: Sequence[str]) -> Callable[[Callable[..., Any]], declare.Declaration]:
    def serves(accumulate: bool | None) -> bool:
        return bool(accumulate) == accumulates

    return declare.operator(
        aclnn=declare.aclnn(_PROTOTYPE, {"accumulate": lambda: accumulates}, serves=serves),
        graph=_kernel(accumulates),
        inputs={
            "self": declare.tensor(dtypes=DTYPES, copied=not accumulates),
            "indices": declare.tensor(listed=True, read_by_contract=True),  # a mask's values give the shape of `values`
            "values": declare.tensor(like="self", copied=not accumulates),
        },
        outputs={"out": declare.like("self", format_of="self")},
        attributes=[declare.Attribute("unsafe", Flag, default=False)],
        rules=[
            lists.indices_dtype,
            declare.rank_at_most(["self"]),
            lists.indices_count,
            mask_shape,
            lists.indices_agree,
            lists.indices_range,
            values_shape,
        ],
        accuracy="sum" if accumulates else "exact",
        build=_build,
        quantities=[declare.size_of("number_of_tensors", "indices"), lists.number_of_positions, lists.slice_size],
        work=lambda self, indices: self.size + math.prod(lists.selected(self.shape, indices)),
        well_defined=[_has_a_path],
        notes=(
            *notes,
            "The call is always in place. `unsafe` has no effect in the code.",
            "Unlike in torch, an empty tensor in indices selects a whole axis, as None does in torch. If all tensors "
            "in indices are empty, or values is empty, nothing is written.",
            "Negative indices count from the end. The first phase does not reject an index out of range, so no case "
            "expects a status for it. No case expects a status for shapes that do not broadcast either, because only "
            "some paths detect them.",
            "Unlike in torch, an index that is given together with a mask must have the shape of its axis too. That "
            "follows the code.",
        ),
    )
