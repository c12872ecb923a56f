"""SliceV2: a copy of a box of `self`, with a start, an end and a step on each of `axes`."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Ints, Shape, Tensor, TensorSpec, dtypes, socs, torch

_DTYPES = (*dtypes.FLOATS, dtypes.BOOL, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)


@declare.rule("starts and ends have an item for each of axes")
def ends_count(starts: Ints, ends: Ints, axes: Ints) -> bool:
    return len(starts) == len(ends) == len(axes)


@declare.rule("steps has an item for each of axes", declare.UNCHECKED, needs=[ends_count])
def steps_count(steps: Ints, axes: Ints) -> bool:
    return len(steps) == len(axes)


def _box(rank: int, starts: Ints, ends: Ints, axes: Ints, steps: Ints) -> tuple[slice, ...]:
    named = {axis % rank: slice(*cut) for axis, *cut in zip(axes, starts, ends, steps, strict=True)}
    return tuple(named.get(axis, slice(None)) for axis in range(rank))


def _taken(self: TensorSpec, *lists: Ints) -> list[range]:
    return [range(length)[cut] for length, cut in zip(self.shape, _box(self.rank, *lists), strict=True)]


def _shape(self: TensorSpec, starts: Ints, ends: Ints, axes: Ints, steps: Ints) -> Shape:
    return tuple(map(len, _taken(self, starts, ends, axes, steps)))


def _write_box(self: TensorSpec, starts: Ints, ends: Ints, axes: Ints, steps: Ints, out: TensorSpec) -> Arguments:
    if set(steps) != {1}:
        raise declare.NotCoveredError("Slice has no steps")
    offsets = [each.start for each in _taken(self, starts, ends, axes, steps)]
    return {"offsets": declare.constant(dtypes.INT64, offsets), "size": declare.constant(dtypes.INT64, out.shape)}


def _has_a_box(self: TensorSpec, axes: Ints, out: TensorSpec) -> bool:
    """No axis, or an empty box in a self with elements. Unlike aclnn_slice.cpp, the API passes those to the kernel."""
    return bool(axes) and (out.size > 0 or self.size == 0)


@declare.operator(
    aclnn="aclnnSliceV2(aclTensor *self, aclIntArray *starts, aclIntArray *ends, aclIntArray *axes, "
    "aclIntArray *steps, aclTensor *out)",
    graph=[
        declare.NameMap(
            "strided_slice_v3",
            {"x": "self", "begin": "starts", "end": "ends", "axes": "axes", "strides": "steps"},
            node=declare.Node(
                "y", declare.on_950(*_DTYPES), not_sent={"Slice takes steps of 1": lambda steps: set(steps) == {1}}
            ),
        ),
        # Neither API of slices calls this kernel.
        declare.Kernel(
            "slice",
            {"x": "self", "offsets": None, "size": None},
            write=_write_box,
            node=declare.Node("y", declare.on_950(*_DTYPES), in_tables=False),
        ),
    ],
    inputs={
        "self": declare.tensor(dtypes=declare.on_socs(_DTYPES, without=[socs.ASCEND310B, socs.ASCEND310P]), copied=True)
    },
    outputs={"out": declare.tensor(_shape, like="self", needs=["axes_distinct", "steps_positive"])},
    rules=[
        declare.rank_at_most(["self"]),
        declare.axis_in_range("axes", "self"),
        declare.axes_distinct("axes", "self"),
        ends_count,
        steps_count,
        declare.each_positive("steps"),
    ],
    quantities=[declare.size_of("row_length", "out", -1)],
    well_defined=[_has_a_box],
    notes=(
        "As in Python, a negative start or end counts from the end, and both are clamped to the axis.",
        "Upstream's golden converts bfloat16 to float32 internally, which changes the bits of a NaN. A copy keeps "
        "them.",
    ),
)
def slice_v2(self: Tensor, starts: Ints, ends: Ints, axes: Ints, steps: Ints) -> Array:
    return np.array(self.data[_box(len(self.shape), starts, ends, axes, steps)], order="C")


@slice_v2.in_torch
def _in_torch(self: "torch.Tensor", starts: Ints, ends: Ints, axes: Ints, steps: Ints) -> "torch.Tensor":
    for start, end, axis, step in zip(starts, ends, axes, steps, strict=True):
        self = torch.slice_copy(
            self, axis, start, end, min(step, self.shape[axis] + 1)
        )  # torch overflows on a longer one
    return self
