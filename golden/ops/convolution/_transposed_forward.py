"""What aclnnConvolution checks of a transposed call, and where its sources agree on the outcome."""

from opgold.golden.numerics import cube
from opgold.golden.ops.convolution import _convolution, _convolution_contract
from opgold.golden.ops.convolution._convolution_contract import FLOATS, groups_positive
from opgold.golden.ops.convolution._transposed import (
    MOST_IN_8_BITS,
    RANKS,
    at_least,
    format_of,
    implied_pads,
    largest_implied_pad,
    one_per_axis,
    supported,
    transposed_image,
    within_8_bit_fields,
)
from opgold.golden.spec.constraints import dtype_in
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND950
from opgold.golden.tensor.dtypes import FLOAT8_E4M3FN, HIFLOAT8
from opgold.golden.tensor.tensors import TensorSpec

_EIGHT_BITS = (HIFLOAT8, FLOAT8_E4M3FN)
DTYPES = {**_convolution_contract.DTYPES_BEYOND_2D, ASCEND950: (*FLOATS, *_EIGHT_BITS)}


@rule("x and weight have one rank, which is 3, 4 or 5", INVALID)
def rank(x: TensorSpec, weight: TensorSpec) -> bool:
    return x.rank == weight.rank and x.rank in RANKS


@rule("x, weight and y are NCL, NCHW or NCDHW, as the rank of x says", INVALID, needs=[rank])
def format(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    return {x.format, weight.format, y.format} == {format_of(x.rank)}


@rule("an 8-bit float is the dtype of x, weight and y, or of none", UNCHECKED, socs=[ASCEND950])
def eight_bits_unmixed(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    dtypes = {x.dtype, weight.dtype, y.dtype}
    return len(dtypes) == 1 or dtypes.isdisjoint(_EIGHT_BITS)


@rule("an 8-bit float has no bias", ErrorStatus((161002,), by_tiling=True), socs=[ASCEND950])
def eight_bits_unbiased(x: TensorSpec, bias: TensorSpec | None) -> bool:
    return bias is None or x.dtype not in _EIGHT_BITS


_COUNTS = {name: one_per_axis(name, rank) for name in ("stride", "dilation", "output_padding")}
_COUNTS["padding"] = one_per_axis("padding", rank, or_four=True)
_RANGES = (
    *(at_least(name, 1, _COUNTS[name]) for name in ("stride", "dilation")),
    at_least("output_padding", 0, _COUNTS["output_padding"]),
    at_least("padding", 0, _COUNTS["padding"], ErrorStatus((361001, 561103), by_tiling=True)),
)


@rule("output_padding is less than the stride or the dilation", INVALID, needs=_RANGES)
def output_padding_range(output_padding: Ints, stride: Ints, dilation: Ints) -> bool:
    return all(pad < max(steps) for pad, *steps in zip(output_padding, stride, dilation, strict=True))


@rule("the first length of weight is the number of channels of x, which is positive", INVALID, needs=[rank])
def in_channels(x: TensorSpec, weight: TensorSpec) -> bool:
    return x.shape[1] == weight.shape[0] > 0


@rule("groups divides the number of channels of x", INVALID, needs=[in_channels, groups_positive])
def groups_divide(x: TensorSpec, groups: int) -> bool:
    return x.shape[1] % groups == 0


@rule("bias has rank 1 and one element for each channel of y", INVALID, needs=[groups_divide])
def bias_shape(weight: TensorSpec, bias: TensorSpec, groups: int) -> bool:
    return bias.shape == (weight.shape[1] * groups,)


@rule("no length of the kernel is 0", INVALID, needs=[rank])
def kernel_not_empty(weight: TensorSpec) -> bool:
    return min(weight.shape[2:]) >= 1


@rule("the pads leave y no negative length", INVALID, needs=[kernel_not_empty, output_padding_range])
def pads_fit(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints
) -> bool:
    return min(transposed_image(x.shape, weight.shape, stride, padding, dilation, output_padding)) >= 0


@rule("an empty image of x gives an empty y; ascend950 takes none", INVALID, needs=[pads_fit])
def image_not_empty(x: TensorSpec, y: TensorSpec, soc: str) -> bool:
    return min(x.shape[2:]) > 0 or (y.size == 0 and soc != ASCEND950)


@rule(
    "on the last two axes of the image, (kernel - 1) * dilation - pad is at most 255, and in 3d not negative",
    INVALID,
    needs=[image_not_empty],
    socs=[ASCEND310P, *A2_A3],
)
def implied_pad_range(weight: TensorSpec, padding: Ints, dilation: Ints, y: TensorSpec) -> bool:
    pads = implied_pads(weight, padding[: weight.rank - 2], dilation)[-2:]  # of four pads it reads the first two
    return y.size == 0 or (max(pads) <= MOST_IN_8_BITS and (weight.rank < 5 or min(pads) >= 0))


RULES = (
    *(supported("weight", DTYPES), dtype_in("bias", FLOATS), eight_bits_unmixed, eight_bits_unbiased),
    *(_convolution_contract.cube_math_type_range, _convolution_contract.float32_as_float16),
    *(rank, format, _convolution_contract.bias_format, *_COUNTS.values(), *_RANGES, output_padding_range),
    *(groups_positive, in_channels, groups_divide, bias_shape),
    *(kernel_not_empty, pads_fit, image_not_empty, implied_pad_range),
)


def within_documented_ranges(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, groups: int, soc: str
) -> bool:
    if groups > 65535 or max((0, *x.shape, *weight.shape)) > 10**6 or (soc == ASCEND310P and x.rank == 5):
        return False
    return soc == ASCEND950 or within_8_bit_fields(weight, stride, padding, dilation)


def y_has_the_promoted_dtype(x: TensorSpec, weight: TensorSpec, y: TensorSpec, soc: str) -> bool:
    """The document refuses any other, and the code only one that the SoC lacks."""
    return y.dtype == cube.promoted(x.dtype, weight.dtype) or y.dtype not in DTYPES[soc]


def empty_kernel_is_refused(weight: TensorSpec, y: TensorSpec) -> bool:
    """ascend950 takes one if y is empty on the same axis."""
    return 0 not in weight.shape[2:] or y.size > 0


def four_pads_are_in_range(weight: TensorSpec, padding: Ints, dilation: Ints, soc: str) -> bool:
    """The check takes the bottom pad for the left one."""
    is_misread = soc != ASCEND950 and len(padding) == weight.rank == 4 and len(dilation) == 2
    return not is_misread or padding[1] == padding[2] or largest_implied_pad(weight, (0, 0), dilation) <= MOST_IN_8_BITS


WELL_DEFINED = (
    *(within_documented_ranges, y_has_the_promoted_dtype, empty_kernel_is_refused, four_pads_are_in_range),
    *(_convolution.within_the_ranges_of_ascend310p, _convolution.lower_precision_on_plain_data),
)
