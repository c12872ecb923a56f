"""Divs and DivMods: each element over the scalar `other`, as it is (mode 0), truncated (1) or floored (2)."""

from opgold import declare
from opgold.declare import FLOATS, TensorSpec, socs

from ._checks import ANY_OUT
from ._division import BY_MODE, FLOOR, MODES, TRUE, TRUNC, apis, real_if_rounded
from ._scalars import scalar, with_constants
from ._values import NOT_310, NUMBERS


def _skips_cast(self: TensorSpec, out: TensorSpec, mode: int, soc: str) -> bool:
    return mode == TRUNC if soc == socs.ASCEND950 else declare.can_cast(self.dtype, out.dtype)


_DIVS = "aclnnDivs(aclTensor *self, aclScalar *other, aclTensor *out)"
_DIV_MODS = "aclnnDivMods(aclTensor *self, aclScalar *other, int mode, aclTensor *out)"
_WRONG_CAST = declare.unchecked_if("for mode 1 on ascend950, and elsewhere if self can be cast", _skips_cast)

OPERATOR = declare.unary(
    "divs",
    api=apis(_DIVS, _DIV_MODS),
    in_place=True,
    attributes=[scalar("other"), *MODES],
    scalars=["other"],
    dtypes=declare.on_socs(NUMBERS, without=NOT_310),
    **BY_MODE,
    rules=[declare.no_private_format(["self", "out"]), declare.one_of("mode", range(3)), real_if_rounded],
    statuses={**ANY_OUT, "can_cast": _WRONG_CAST},
    ranges={"self": (-40, 40)},
    kernels=[
        (with_constants(type, FLOATS, "x1", x2="other"), {"mode": mode})
        for type, mode in (("RealDiv", TRUE), ("TruncateDiv", TRUNC), ("FloorDiv", FLOOR))
    ],
    notes=(
        "Mode 0 goes to aclnnDivs, or with `div_mod` to aclnnDivMods. The quotient is judged as in div, so a product "
        "with the reciprocal passes.",
        "The scalar may be rounded to float32 on ascend950, and to the tensor's dtype elsewhere.",
    ),
)
