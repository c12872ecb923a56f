"""What group norm and its gradient share."""

import math
from collections.abc import Callable

from opgold import declare
from opgold.declare import BoundedArray, Shape, Tensor, TensorSpec, by_name, dtypes, socs

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])
LENGTHS_NOTE = "`N`, `C` and `HxW` follow from the first input, so no case gives wrong ones."


def length(spec: TensorSpec, axis: int) -> int:
    """A tensor without that axis makes a negative case."""
    return math.prod(spec.shape[axis : axis + 1])


def per_group(spec: TensorSpec, group: int) -> Shape:
    return length(spec, 0), min(max(group, 1), max(length(spec, 1), 2**16))


def _of(name: str, tensor: str, function: Callable[[TensorSpec, int], int]) -> Callable[..., int]:
    return by_name.function_of(name, [tensor, "group"], lambda given: function(given[tensor], given["group"]))


def lengths_of(tensor: str) -> dict[str, Callable[..., int]]:
    """The parameters of the aclnn function that repeat its shape."""
    return {
        "N": _of("batch", tensor, lambda spec, _: length(spec, 0)),
        "C": _of("channels", tensor, lambda spec, _: length(spec, 1)),
        "HxW": declare.size_of("places", tensor, 2),
    }


def quantities(tensor: str) -> list[Callable[..., int]]:
    return [
        _of("group_count", tensor, lambda spec, group: length(spec, 0) * group),
        _of("group_size", tensor, lambda spec, group: math.prod(spec.shape[1:]) // max(group, 1)),
        declare.size_of("image_size", tensor, 2),
    ]


def group_divides(tensor: str) -> declare.Rule:
    def holds(group: int, **given: TensorSpec) -> bool:
        return given[tensor].shape[1] % group == 0

    needs = ["group_range", "min_rank"]
    return declare.Rule("group_divides", "group divides the channels", holds, needs=needs, uses=(tensor,))


def grouped(tensor: Tensor, group: int) -> BoundedArray:
    """By batch, group, channel of the group and place."""
    return declare.bounded(tensor).reshape(tensor.shape[0], group, tensor.shape[1] // group, -1)


def of_channels(tensor: Tensor | None, group: int) -> BoundedArray | None:
    return declare.bounded(tensor).reshape(group, -1, 1) if tensor else None
