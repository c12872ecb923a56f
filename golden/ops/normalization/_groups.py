"""What group norm and its gradient share."""

import math
from collections.abc import Callable

from opgold import declare
from opgold.declare import BoundedArray, Shape, Tensor, TensorSpec, by_name, dtypes, socs, torch

from . import _statistics

DTYPES = declare.on_socs(dtypes.FLOATS, without=[socs.ASCEND310B])
LENGTHS_NOTE = "`N`, `C` and `HxW` follow from the first input, so no case gives wrong values for them."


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


@declare.rule("eps is positive")
def eps_positive(eps: float) -> bool:
    return eps > 0


def _one_per_channel(name: str) -> declare.Rule:
    def holds(self: TensorSpec, **given: TensorSpec) -> bool:
        return given[name].shape == self.shape[1:2]

    return declare.Rule(
        f"{name}_shape", f"{name} has one element for each channel", holds, needs=["min_rank"], uses=(name,)
    )


FORWARD_RULES = (
    declare.rank_at_least(["self"], 2),
    declare.rank_at_most(["self"]),
    declare.at_least("group", 1),
    group_divides("self"),
    eps_positive,
    *map(_one_per_channel, ("gamma", "beta")),
)


def grouped(tensor: Tensor, group: int) -> BoundedArray:
    """By batch, group, channel of the group and place."""
    return declare.bounded(tensor).reshape(tensor.shape[0], group, tensor.shape[1] // group, -1)


def of_channels(tensor: Tensor | None, group: int) -> BoundedArray | None:
    return declare.bounded(tensor).reshape(group, -1, 1) if tensor else None


def normalized(
    self: Tensor, gamma: Tensor | None, beta: Tensor | None, group: int, eps: float, soc: str
) -> tuple[BoundedArray, ...]:
    """The result, the mean, the variance and the inverse deviation, with the axes of `grouped`."""
    x = grouped(self, group)
    average, variance = _statistics.moments(x, (2, 3), one_pass=soc != socs.ASCEND950)
    root = _statistics.inverse_root(variance, eps)
    result = _statistics.affine(x, average, root, of_channels(gamma, group), of_channels(beta, group))
    return result, average, variance, root


def normalized_in_torch(
    self: "torch.Tensor", gamma: "torch.Tensor | None", beta: "torch.Tensor | None", group: int, eps: float
) -> tuple["torch.Tensor", ...]:
    batch, channels, places = *self.shape[:2], math.prod(self.shape[2:])
    if not self.numel():
        return self, self.new_zeros(batch, group), self.new_full((batch, group), torch.nan)
    wide = _statistics.torch_dtype_for(self)
    gamma, beta = (None if each is None else each.to(wide) for each in (gamma, beta))
    results = torch.native_group_norm(self.to(wide).contiguous(), gamma, beta, batch, channels, places, group, eps)
    return tuple(each.float() for each in results)


def is_plain_row(
    x: TensorSpec | None, gamma: TensorSpec | None, beta: TensorSpec | None, activate_silu: bool | None
) -> bool:
    """Whether aclnnGroupNorm could launch this call of GroupNormSilu, whose activation is on by default."""
    has_one_dtype = len({each.dtype for each in (x, gamma, beta) if each}) == 1
    return has_one_dtype and activate_silu is not None and not activate_silu
