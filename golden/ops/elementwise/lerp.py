"""Lerp: `self + weight * (end - self)` for each three elements."""

from opgold import declare
from opgold.declare import FLOATS, BoundedArray, DType, socs

from ._elementwise import ternary
from ._values import intermediate


def _reference(self: BoundedArray, end: BoundedArray, weight: BoundedArray, dtype: DType, soc: str) -> BoundedArray:
    held_in = intermediate(dtype, soc)
    span = (end - self).cast(held_in)
    from_end = end + ((weight - 1).cast(held_in) * span).cast(held_in)
    return declare.either(self + (weight * span).cast(held_in), from_end)


_NODE = declare.Node("y", declare.on_950(*FLOATS))

OPERATOR = ternary(
    "lerp",
    second="end",
    third="weight",
    api="aclnnLerp",
    in_place=True,
    dtypes=declare.on_socs(FLOATS, without=[socs.ASCEND310B]),
    casts_out=False,
    reference=_reference,
    in_torch=lambda self, end, weight: self.lerp(end, weight),
    rules=[declare.same_dtype(name, "self").but(needs=["dtype"]) for name in ("end", "weight")],
    statuses={"max_rank": declare.UNCHECKED},
    ranges={"weight": (-0.5, 1.5)},
    kernels=[declare.NameMap("lerp", {"start": "self", "end": "end", "weight": "weight"}, node=_NODE)],
    notes=(
        "A kernel may start from either end, as that of ascend950 does from the nearer one.",
        "aclnnLerps, with a scalar weight, is not covered.",
    ),
)
