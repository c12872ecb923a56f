"""ClampTensor: limit each element, first to at least `min` and then to at most `max`. One limit may be null."""

from typing import Any

from opgold import declare
from opgold.declare import TensorSpec

from ._elementwise import ternary
from ._extremes import CLAMPED, OF_CLIP, clamped, has_limit

_NAMES = {"clipValueMin": "min", "clipValueMax": "max"}
_PORTS = {"x": "self", "clip_value_min": "min", "clip_value_max": "max"}
_AFTER_EMPTY = ("broadcast", "in_place_shape", "can_cast", "out_shape")


def _read_call(clipValueMin: TensorSpec | None = None, clipValueMax: TensorSpec | None = None) -> declare.Arguments:
    return {"with_null": not (clipValueMin and clipValueMax)}


_OF_BOTH = declare.aclnn(
    "aclnnClampTensor(aclTensor *self, aclTensor *clipValueMin, aclTensor *clipValueMax, aclTensor *out)",
    _NAMES,
    read=_read_call,
)


def _of_one(limit: str, parameter: str, absent: str) -> list[declare.Prototype]:
    name, names = f"Clamp{limit.capitalize()}Tensor", {parameter: limit}

    def fits(**given: Any) -> bool:
        return given[absent] is None and (given["in_place"] or not given["with_null"])

    forms = (
        f"aclnn{name}(aclTensor *self, aclTensor *{parameter}, aclTensor *out)",
        f"aclnnInplace{name}(aclTensor *selfRef, aclTensor *{parameter})",
    )
    return [declare.aclnn(each, names, when=fits, given={"in_place": "Inplace" in each}) for each in forms]


@declare.rule("in place, only one limit is given, as no function takes both", declare.UNCHECKED)
def in_place_limit(min: TensorSpec | None, max: TensorSpec | None, in_place: bool) -> bool:
    return not (in_place and min and max)


def _passes_as_promoted(self: TensorSpec, min: TensorSpec | None, max: TensorSpec | None, soc: str) -> bool:
    specs = [each for each in (self, min, max) if each]
    return declare.common_dtype([each.dtype for each in specs]) in CLAMPED[soc] or not all(each.size for each in specs)


_LIMIT_DTYPE = declare.unchecked_if("if the common dtype is supported, or an input is empty", _passes_as_promoted)

OPERATOR = ternary(
    "clamp_tensor",
    second="min",
    third="max",
    optional=["min", "max"],
    api=[*_of_one("min", "clipValueMin", "max"), *_of_one("max", "max", "min"), _OF_BOTH],
    in_place=True,
    attributes=[declare.Attribute("with_null", declare.Flag, default=False)],
    dtypes=CLAMPED,
    exact=True,
    reference=lambda self, min, max: clamped(self, min, max),
    integer=lambda self, min, max: clamped(self, min, max),
    in_torch=lambda self, min, max: self.clamp(min, max),
    rules=[has_limit, in_place_limit],
    statuses={
        **dict.fromkeys(_AFTER_EMPTY, declare.unchecked_if_empty("self", "min", "max")),
        **dict.fromkeys(("min_dtype", "max_dtype"), _LIMIT_DTYPE),
    },
    ranges={"self": (-8, 8), "min": (-6, 2), "max": (0, 6)},
    in_chunks=True,
    kernels=[declare.NameMap("clip_by_value_v2", _PORTS, {}, node=declare.Node("y", declare.on_950(*OF_CLIP)))],
    notes=(
        "A call with one limit goes to aclnnClampMinTensor or aclnnClampMaxTensor, or with `with_null` to "
        "aclnnClampTensor. Only the first two have an in-place form.",
        "Where `min` is above `max`, the result is `max`. A NaN in any input gives NaN.",
    ),
)
