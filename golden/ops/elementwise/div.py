"""Div and DivMod: the quotient of each pair of elements, unrounded (mode 0), truncated (1) or floored (2)."""

from opgold import declare
from opgold.declare import TensorSpec, dtypes, socs

from ._division import BY_MODE, FLOOR, MODES, TRUE, TRUNC, apis, real_if_rounded
from ._values import KERNEL_INTEGERS, NUMBERS, binary_node


def _skips_cast(self: TensorSpec, other: TensorSpec, out: TensorSpec, mode: int, soc: str) -> bool:
    common = declare.promoted(self.dtype, other.dtype) or dtypes.FLOAT32
    return mode == TRUNC if soc == socs.ASCEND950 else declare.can_cast(common, out.dtype)


_DIV = "aclnnDiv(aclTensor *self, aclTensor *other, aclTensor *out)"
_DIV_MOD = "aclnnDivMod(aclTensor *self, aclTensor *other, int mode, aclTensor *out)"
_WRONG_CAST = declare.unchecked_if(
    "for mode 1 on ascend950, and elsewhere if the inputs' dtype can be cast", _skips_cast
)

OPERATOR = declare.binary(
    "div",
    api=apis(_DIV, _DIV_MOD),
    in_place=True,
    attributes=MODES,
    dtypes=declare.on_socs(NUMBERS, without=[socs.ASCEND310P]),
    in_chunks=True,
    **BY_MODE,
    rules=[declare.no_private_format(["self", "other", "out"]), declare.one_of("mode", range(3)), real_if_rounded],
    statuses={"out_dtype": declare.UNCHECKED, "can_cast": _WRONG_CAST},
    kernels=[
        (binary_node("RealDiv"), {"mode": TRUE}),
        (binary_node("TruncateDiv", *KERNEL_INTEGERS, dtypes.INT16, dtypes.INT64, constants=["x2"]), {"mode": TRUNC}),
        (binary_node("FloorDiv", *KERNEL_INTEGERS, dtypes.INT64), {"mode": FLOOR}),
    ],
    notes=(
        "Mode 0 goes to aclnnDiv, or with `div_mod` to aclnnDivMod. The result may have an error of up to 2 "
        "roundoffs, or 6 if complex.",
        "Modes 1 and 2 round the computed quotient, whereas torch uses a remainder. If the quotient is within 2 "
        "roundoffs of a whole number, the result on either side passes, unless the division is exact. 16-bit floats "
        "must have float32 precision only on ascend950, because the document warns about the other SoCs.",
        "Before ascend950, aclnn_div.cpp converts float64 to float32 internally in modes 0 and 1, and does the same "
        "with integers in mode 1. That is a known failure. Upstream's commit 9d5856def fixed it only for int32 on "
        "ascend910b and ascend910_93.",
        "Two results are not judged, because the document does not define them. The first is a rounded quotient of "
        "integers that overflows or has a divisor of 0. The second is a complex quotient whose plain formula goes "
        "outside the range of normal numbers.",
        "The kernel Div floors integers, and none of these APIs launches it.",
    ),
)


HISTORY = [declare.added_check("9.1.0", "real_if_rounded", socs=socs.ASCEND950)]
