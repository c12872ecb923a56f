"""The dtypes, the rules and the conditions for a well defined result that several convolutions have."""

from collections.abc import Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import FLOATS, INVALID, DType, Ints, Rule, TensorSpec, cube, dtypes, socs

DTYPES: Mapping[str, tuple[DType, ...]] = {
    socs.ASCEND310P: (dtypes.FLOAT16, dtypes.FLOAT32),
    **dict.fromkeys((socs.ASCEND310B, *socs.A2_A3), FLOATS),
    socs.ASCEND950: (*FLOATS, dtypes.HIFLOAT8),
}
DTYPES_BEYOND_2D = {soc: supported for soc, supported in DTYPES.items() if soc != socs.ASCEND310B}
RANKS = (3, 4, 5)
MOST_IN_8_BITS, LONGEST_STRIDE = 255, 63
NEGATIVE_PAD = declare.ErrorStatus((361001, 561103), by_tiling=True)


def unmixed(name: str, tensors: tuple[str, ...], kinds: Sequence[DType], status: declare.Status = INVALID) -> Rule:
    """For the 8-bit floats of ascend950."""

    def holds(**given: Any) -> bool:
        used = {given[each].dtype for each in tensors}
        return len(used) == 1 or used.isdisjoint(kinds)

    text = f"{' or '.join(map(str, kinds))} is not mixed with another dtype among {', '.join(tensors)}"
    return Rule(name, text, holds, status, socs=[socs.ASCEND950], uses=tensors)


def one_per_axis(name: str, *, or_four: bool = False) -> Rule:
    def holds(x: TensorSpec, **given: Any) -> bool:
        return len(given[name]) == x.rank - 2 or (or_four and len(given[name]) == x.rank == 4)

    text = f"{name} has one value for each axis of the image" + ", or 4 in 2d" * or_four
    return Rule(f"{name}_count", text, holds, needs=["rank"], uses=(name,))


@declare.rule("groups divides the first length of weight", needs=["in_channels", "groups_positive"])
def groups_divide(weight: TensorSpec, groups: int) -> bool:
    return weight.shape[0] % groups == 0


groups_positive = declare.at_least("groups", 1).but(name="groups_positive")

# Of aclnnConvolution, whether or not the call is transposed.
CUBE_MATH_RULES = (
    declare.between("cube_math_type", cube.KEEP_DTYPE, cube.USE_FP32_ADD),
    declare.float32_as_float16(("x", "weight"), [socs.ASCEND310P]),
)
bias_format = declare.format_in(["bias"], ("ND", "NCL", "NCHW", "NCDHW")).but(name="bias_format")


@declare.rule("no length of the kernel is 0", needs=["rank"])
def kernel_not_empty(weight: TensorSpec) -> bool:
    return min(weight.shape[2:]) >= 1


def within_the_ranges_of_ascend310p(x: TensorSpec, weight: TensorSpec, soc: str) -> bool:
    """Sizes beyond the limits that aclnnConvolution.md gives for ascend310p."""
    height_and_width, kernel = x.shape[2:][-2:], weight.shape[2:]
    return soc != socs.ASCEND310P or (max(height_and_width, default=0) <= 4096 and max(kernel, default=0) <= 255)


def within_8_bit_fields(weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> bool:
    """The documented ranges before ascend950. They leave the depth free, except for its dilation."""
    pads, strides = (padding[1:], stride[1:]) if weight.rank == 5 else (padding, ())
    return max([0, *weight.shape[2:][-2:], *pads, *dilation]) <= MOST_IN_8_BITS and max([0, *strides]) <= LONGEST_STRIDE


def lower_precision_on_plain_data(
    x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, cube_math_type: int, soc: str
) -> bool:
    """
    bfloat16 that is computed as float16, which aclnnConvolution.md forbids and cube_util.cpp accepts. Also a
    `cube_math_type` of 4, which only cube_util.cpp has. Also a cast to a narrower dtype of data at the limits of the
    range, which neither file mentions.
    """
    operands = (x.dtype, weight.dtype)
    if cube_math_type == cube.USE_FP32_ADD or (cube_math_type == cube.USE_FP16 and dtypes.BFLOAT16 in operands):
        return False
    narrowed = dtypes.FLOAT32 in operands and (cube_math_type != cube.KEEP_DTYPE or soc == socs.ASCEND310P)
    return not narrowed or all(cube.is_plain(each) for each in (x, weight, bias) if each)
