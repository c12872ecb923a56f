"""Lerp: `self + weight * (end - self)` element by element."""

from opgold import declare
from opgold.declare import FLOATS, socs

from . import _lerp
from ._elementwise import ternary

_NODE = declare.Node("y", declare.on_950(*FLOATS))

OPERATOR = ternary(
    "lerp",
    second="end",
    third="weight",
    api="aclnnLerp",
    in_place=True,
    dtypes=declare.on_socs(FLOATS, without=[socs.ASCEND310B]),
    casts_out=False,
    reference=_lerp.between,
    in_torch=lambda self, end, weight: self.lerp(end, weight),
    rules=[declare.same_dtype(name, "self").but(needs=["dtype"]) for name in ("end", "weight")],
    statuses={"max_rank": declare.UNCHECKED},
    ranges={"weight": (-0.5, 1.5)},
    in_chunks=True,
    kernels=[declare.NameMap("lerp", {"start": "self", "end": "end", "weight": "weight"}, node=_NODE)],
    notes=(_lerp.NOTE,),
)
