"""What batch norm and its gradient share: the axis of the channels, and the formats that say where it is."""

from typing import Literal

from opgold import declare
from opgold.declare import BoundedArray, Shape, Tensor, TensorSpec, socs

Layout = Literal["channels_first", "channels_last", "nd"]
_FIRST = {2: "NC", 3: "NCL", 4: "NCHW", 5: "NCDHW"}
_LAST = {4: "NHWC", 5: "NDHWC"}


def format_of(rank: int, layout: Layout) -> str:
    if layout == "nd" or rank == 2:
        return declare.ND
    return (_LAST if layout == "channels_last" and rank in _LAST else _FIRST).get(rank, declare.ND)


def axis_of(input: TensorSpec) -> int:
    return input.rank - 1 if (input.rank, input.format) in _LAST.items() else 1


def per_channel(input: TensorSpec) -> Shape:
    return input.shape[axis_of(input) :][:1]


def channels(input: TensorSpec) -> int:
    return declare.shapes.around(input.shape, axis_of(input))[1]


def inner_size(input: TensorSpec) -> int:
    return declare.shapes.around(input.shape, axis_of(input))[2]


def reduced_count(input: TensorSpec) -> int:
    return input.size // max(channels(input), 1)


def by_channel(tensor: Tensor, like: TensorSpec) -> BoundedArray:
    """With three axes, of which the channels are the second."""
    return declare.bounded(tensor).reshape(declare.shapes.around(like.shape, axis_of(like)))


def column(values: Tensor | declare.Array) -> BoundedArray:
    return declare.bounded(values).reshape(1, -1, 1)


def format_rule(*, backward: bool) -> declare.Rule:
    def status(input: TensorSpec, soc: str) -> declare.ErrorStatus:
        checks_volumes = soc == socs.ASCEND950 or not backward
        is_seen = input.size and ((input.rank == 5 and checks_volumes) or input.format in declare.PRIVATE_FORMATS)
        return declare.INVALID if is_seen else declare.UNCHECKED

    def holds(input: TensorSpec, soc: str) -> bool:
        if input.format == declare.ND:
            return input.rank != 5 and (input.rank != 4 or (soc == socs.ASCEND950 and not backward))
        return input.format in (_FIRST.get(input.rank), soc == socs.ASCEND950 and _LAST.get(input.rank))

    status.__doc__ = f"161002 for a private format, and at rank 5{' on ascend950' * backward}; otherwise unchecked."
    text = (
        "input is NC, NCL, NCHW or NCDHW according to its rank, or ND at a rank other than 4 and 5; ascend950 "
        "also accepts "
    )
    return declare.Rule(
        "format", text + ("NHWC and NDHWC" if backward else "NHWC, NDHWC, and ND at rank 4"), holds, status
    )


def one_per_channel(name: str, status: declare.Status) -> declare.Rule:
    def holds(input: TensorSpec, **given: TensorSpec) -> bool:
        return given[name].shape == per_channel(input)

    text = f"{name} has one axis, with an element for each channel"
    return declare.Rule(f"{name}_shape", text, holds, status, ["min_rank", "format"], uses=(name,))
