"""Divs, DivMods and FloorDivides: divide by the scalar `other`, unrounded (mode 0), truncated (1) or floored (2)."""

from opgold import declare
from opgold.declare import FLOATS, TensorSpec, socs

from ._checks import ANY_OUT
from ._division import BY_MODE, FLOOR, MODES, TRUE, TRUNC, apis, real_if_rounded
from ._scalars import scalar, with_constants
from ._values import NOT_310, NUMBERS


def _skips_cast(self: TensorSpec, out: TensorSpec, mode: int, floor_divide: bool | None, soc: str) -> bool:
    if soc == socs.ASCEND950:
        return mode == TRUNC
    return _is_floor_divide(mode, floor_divide) or declare.can_cast(self.dtype, out.dtype)


def _is_floor_divide(mode: int, floor_divide: bool | None) -> bool:
    return bool(floor_divide) and mode == FLOOR


_DIVS = "aclnnDivs(aclTensor *self, aclScalar *other, aclTensor *out)"
_DIV_MODS = "aclnnDivMods(aclTensor *self, aclScalar *other, int mode, aclTensor *out)"
_FLOOR_DIVIDES = declare.aclnn(
    "aclnnFloorDivides(aclTensor *self, aclScalar *other, aclTensor *out)", given={"mode": FLOOR, "floor_divide": True}
)
_WRONG_CAST = declare.unchecked_if(
    "for mode 1 on ascend950, and elsewhere by aclnnFloorDivides or if self can be cast", _skips_cast
)
_FORMAT = declare.no_private_format(["self", "out"], declare.unchecked_if("by aclnnFloorDivides", _is_floor_divide))

OPERATOR = declare.unary(
    "divs",
    api=apis(_DIVS, _DIV_MODS, _FLOOR_DIVIDES),
    in_place=True,
    attributes=[scalar("other"), *MODES, declare.Attribute("floor_divide", declare.Flag, optional=True)],
    scalars=["other"],
    dtypes=declare.on_socs(NUMBERS, without=NOT_310),
    in_chunks=True,
    **BY_MODE,
    rules=[_FORMAT, declare.one_of("mode", range(3)), real_if_rounded],
    statuses={**ANY_OUT, "can_cast": _WRONG_CAST},
    ranges={"self": (-40, 40)},
    kernels=[
        (with_constants(type, FLOATS, "x1", x2="other"), {"mode": mode})
        for type, mode in (("RealDiv", TRUE), ("TruncateDiv", TRUNC), ("FloorDiv", FLOOR))
    ],
    notes=(
        "Mode 0 goes to aclnnDivs, or with `div_mod` to aclnnDivMods. The quotient is judged as in div, so a product "
        "with the reciprocal passes.",
        "With `floor_divide`, mode 2 goes to aclnnFloorDivides.",
        "The scalar may be rounded to float32 on ascend950, and to the tensor's dtype elsewhere.",
    ),
)


HISTORY = [declare.added_check("9.1.0", "real_if_rounded", socs=socs.ASCEND950)]
