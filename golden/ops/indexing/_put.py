"""
aclnnIndexPutImpl, which is two operators: one copies and the other adds.

Each tensor of `indices` is an index for one axis, a mask for as many axes as it has, or empty to take a whole axis.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Array, DTypeName, Flag, Shape, Tensor, TensorSpec, dtypes, socs, torch

SUPPORTED = (*dtypes.BASIC, dtypes.FLOAT64, dtypes.BFLOAT16)
DTYPES = declare.on_socs(SUPPORTED, without=[socs.ASCEND310B, socs.ASCEND310P])
_PROTOTYPE = (
    "aclnnIndexPutImpl(aclTensor *selfRef, aclTensorList *indices, aclTensor *values, bool accumulate, bool unsafe)"
)
Specs = tuple[TensorSpec, ...]
Mask = Literal["some", "all", "one", "none"]
Values = Literal["full", "scalar", "without_first_axis", "first_axis_1", "last_axis_1"]


def _is_mask(index: TensorSpec) -> bool:
    return index.size > 0 and index.dtype == dtypes.BOOL


def _placed(indices: Specs) -> Iterator[tuple[TensorSpec, range]]:
    """Those with elements, each with the axes of self that it takes."""
    start = 0
    for index in indices:
        stop = start + (index.rank if _is_mask(index) else 1)
        if index.size:
            yield index, range(start, stop)
        start = stop


def _common_shape(indices: Specs) -> Shape | None:
    """None if they do not broadcast. A mask counts as the list of its true positions."""
    placed = (each for each, _ in _placed(indices))
    return declare.shapes.broadcast_shape(
        *((int(np.count_nonzero(each.elements())),) if _is_mask(each) else each.shape for each in placed)
    )


def _selected(shape: Shape, indices: Specs) -> Shape:
    """The common shape stands where the indexed axes were, or in front if a whole axis lies between them."""
    taken = [axis for _, axes in _placed(indices) for axis in axes]
    others = tuple(length for axis, length in enumerate(shape) if axis not in taken)
    at = taken[0] if taken and taken[-1] - taken[0] < len(taken) else 0
    return (*others[:at], *(_common_shape(indices) or ()), *others[at:])


@declare.rule("each tensor of indices is int32, int64 or bool, or empty")
def indices_dtype(indices: Specs) -> bool:
    return all(each.size == 0 or each.dtype in (*declare.indices.DTYPES, dtypes.BOOL) for each in indices)


@declare.rule("indices has no more tensors than self has axes")
def indices_count(self: TensorSpec, indices: Specs) -> bool:
    return len(indices) <= self.rank


@declare.rule(
    "if one is a mask, each tensor of indices with elements has the shape of the next axes of self",
    needs=[indices_dtype, indices_count],
)
def mask_shape(self: TensorSpec, indices: Specs) -> bool:
    start = 0
    for index in indices if any(map(_is_mask, indices)) else ():
        if index.size and self.shape[start : start + index.rank] != index.shape:
            return False
        start += index.rank if index.size else 1
    return True


@declare.rule(
    "the indices broadcast together and lie on axes of self, and no mask has rank 0",
    declare.UNCHECKED,
    needs=[mask_shape],
)
def indices_agree(self: TensorSpec, indices: Specs) -> bool:
    return all(axes and axes.stop <= self.rank for _, axes in _placed(indices)) and _common_shape(indices) is not None


@declare.rule("each index is in [-length, length - 1] of its axis", declare.UNCHECKED, needs=[indices_agree])
def indices_range(self: TensorSpec, indices: Specs) -> bool:
    return all(
        declare.indices.is_in_range(index, self.shape[axes.start], negatives=True) for index, axes in _placed(indices)
    )


@declare.rule(
    "values broadcasts to what the indices select, unless there is nothing to put",
    declare.UNCHECKED,
    needs=[indices_agree],
)
def values_shape(self: TensorSpec, indices: Specs, values: TensorSpec) -> bool:
    selected = _selected(self.shape, indices)
    pairs = zip(reversed(values.shape), reversed(selected), strict=False)
    fits = values.rank <= len(selected) and all(length in (1, wanted) for length, wanted in pairs)
    return fits or values.size == 0 or not any(each.size for each in indices)


def writes(self: Tensor, indices: Sequence[Tensor], values: Array) -> tuple[Array, Array]:
    """The targets and the values, as `_writes` takes them."""
    if values.size == 0 or not any(each.data.size for each in indices):
        return np.zeros(0, np.int64), values.ravel()[:0]
    key = [each.data if each.data.size else slice(None) for each in indices]
    while isinstance(key[-1], slice):  # after a mask, there may be more of these than axes
        key.pop()
    return np.asarray(np.arange(self.data.size).reshape(self.shape)[tuple(key)]), values


def torch_put(
    self: "torch.Tensor", indices: Sequence["torch.Tensor"], values: "torch.Tensor", *, accumulate: bool
) -> "torch.Tensor":
    given = [each if each.numel() else None for each in indices]
    while given and given[-1] is None:
        given.pop()
    if not (given and self.numel() and values.numel()):
        return self
    result: torch.Tensor = torch.ops.aten.index_put(self, given, values, accumulate)
    return result


def _mask(shape: Shape, pattern: Mask) -> TensorSpec:
    declare.check_readable(size := math.prod(shape))
    chosen = np.resize([True, False, False, True, True, False, False], size)
    if pattern != "some":
        chosen[:] = pattern == "all"
        chosen[-1:] = pattern != "none"
    return TensorSpec(dtypes.BOOL, shape, declare.fills.Values(chosen.tobytes()))


def _thinned(shape: Shape, turn: int) -> Shape:
    """All but one axis are 1, or left out if they come before it. One axis is 1 every other turn."""
    at = turn % max(len(shape), 2)
    return (shape[at], *[1] * (len(shape) - at - 1)) if at < len(shape) else (1,)


def _build(
    dtype: DTypeName,
    shape: Shape,
    rank: declare.Rank | None = None,
    axes: declare.Text = "i",
    index_shape: Shape = (4,),
    index: declare.indices.Pattern = "random",
    index_dtype: DTypeName = dtypes.INT64,
    broadcast: Flag = False,
    mask: Mask = "some",
    values: Values = "full",
    unsafe: Flag = False,
    range: declare.Range | None = None,
) -> declare.Arguments:
    """
    `axes` has a letter for each tensor of indices: `i` for an index, `_` for a whole axis, `m` for a mask of one axis
    and `r` for a mask of all the rest.

    `index` and `mask` are their patterns. With `broadcast`, the indices take turns to span an axis of `index_shape`.
    `values` says how that tensor falls short of what the indices select.
    """
    if not axes or set(axes) - set("i_mr"):
        raise declare.InputError(f"axes is {axes!r}, but must be one or more of the letters i, _, m and r")
    shape = declare.shapes.with_rank_around(shape, 0, rank)[0]
    members = []
    for at, letter in enumerate(axes):
        lengths = shape[at:] or (1,)
        if letter == "i":
            own = _thinned(index_shape, axes[:at].count("i")) if broadcast else index_shape
            members.append(declare.indices.tensor(index_dtype, own, lengths[0], index))
        elif letter == "_":
            members.append(TensorSpec(index_dtype, (0,)))
        else:
            members.append(_mask(lengths if letter == "r" else lengths[:1], mask))
    # An index without elements is meant to select nothing here, and values must then be empty too.
    full = _selected(shape, tuple(members)) if "i" not in axes or 0 not in index_shape else index_shape
    short = {
        "scalar": (),
        "without_first_axis": full[1:],
        "first_axis_1": (1, *full[1:]),
        "last_axis_1": (*full[:-1], 1),
    }
    return {
        "self": declare.random_tensor(dtype, shape, range, SUPPORTED),
        "indices": tuple(members),
        "values": declare.random_tensor(dtype, short.get(values, full) if full else (), range, SUPPORTED),
        "unsafe": unsafe,
    }


def number_of_positions(indices: Specs) -> int:
    return math.prod(_common_shape(indices) or ())


def slice_size(self: TensorSpec, indices: Specs) -> int:
    """Of the axes after the last indexed one."""
    return math.prod(self.shape[max((axes.stop for _, axes in _placed(indices)), default=0) :])


def _has_a_path(self: TensorSpec, indices: Specs, soc: str) -> bool:
    """
    int32 beside int64 indices, a selection of rank above 8, and before ascend950 an empty tensor at the end of indices.
    aclnnIndexPutImpl.md does not speak of them, and the paths of aclnn_index_put_impl.cpp differ.
    """
    filled = [each for each in indices if each.size]
    has_one_dtype = len({each.dtype for each in filled} & set(declare.indices.DTYPES)) <= 1
    ends_in_index = soc == socs.ASCEND950 or not filled or indices[-1].size > 0
    return has_one_dtype and ends_in_index and (self.rank > 8 or len(_selected(self.shape, indices)) <= 8)


def _kernel(accumulates: bool) -> declare.Kernel:
    def write(self: TensorSpec, indices: Specs, values: TensorSpec) -> declare.Arguments:
        is_plain = len({(each.dtype, each.shape) for each in indices}) == 1 and indices[0].dtype != dtypes.BOOL
        if not (is_plain and indices[0].rank and values.shape == _selected(self.shape, indices)):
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
            indices_dtype,
            declare.rank_at_most(["self"]),
            indices_count,
            mask_shape,
            indices_agree,
            indices_range,
            values_shape,
        ],
        accuracy="sum" if accumulates else "exact",
        build=_build,
        quantities=[declare.size_of("number_of_tensors", "indices"), number_of_positions, slice_size],
        work=lambda self, indices: self.size + math.prod(_selected(self.shape, indices)),
        well_defined=[_has_a_path],
        notes=(
            *notes,
            "The call is always in place. `unsafe` has no effect in the code.",
            "Unlike in torch, an empty tensor in indices takes a whole axis, as None does there. If all are empty, or "
            "values is, nothing is written.",
            "Negative indices count from the end. One out of range is not refused by the first phase, so no case "
            "expects a status for it. Nor for shapes that do not broadcast, which only some paths notice.",
            "Unlike in torch, an index beside a mask must have the shape of its axis too. That follows the code.",
        ),
    )
