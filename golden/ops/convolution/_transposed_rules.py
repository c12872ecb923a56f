"""What aclnnConvolution checks of a transposed call, and where its sources agree on the outcome."""

from opgold import declare
from opgold.declare import FLOATS, UNCHECKED, ErrorStatus, Ints, TensorSpec, cube, dtypes, rule, socs

from . import _rules
from ._geometry import format_of, implied_pads, largest_implied_pad, transposed_image
from ._rules import MOST_IN_8_BITS, not_negative, one_per_axis, positive

_EIGHT_BITS = (dtypes.HIFLOAT8, dtypes.FLOAT8_E4M3FN)
DTYPES = {**_rules.DTYPES_BEYOND_2D, socs.ASCEND950: (*FLOATS, *_EIGHT_BITS)}


@rule("x, weight and y are NCL, NCHW or NCDHW, as the rank of x says", needs=["rank"])
def format(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    return {x.format, weight.format, y.format} == {format_of(x.rank)}


@rule("an 8-bit float has no bias", ErrorStatus((161002,), by_tiling=True), socs=[socs.ASCEND950])
def eight_bits_unbiased(x: TensorSpec, bias: TensorSpec | None) -> bool:
    return bias is None or x.dtype not in _EIGHT_BITS


_COUNTS = (*map(one_per_axis, ("stride", "dilation", "output_padding")), one_per_axis("padding", or_four=True))
_RANGES = (
    *(positive("stride"), positive("dilation")),
    *(not_negative("output_padding"), not_negative("padding", _rules.NEGATIVE_PAD)),
)


@rule("output_padding is less than the stride or the dilation", needs=_RANGES)
def output_padding_range(output_padding: Ints, stride: Ints, dilation: Ints) -> bool:
    return all(pad < max(steps) for pad, *steps in zip(output_padding, stride, dilation, strict=True))


@rule("the first length of weight is the number of channels of x, which is positive", needs=["rank"])
def in_channels(x: TensorSpec, weight: TensorSpec) -> bool:
    return x.shape[1] == weight.shape[0] > 0


@rule("bias has rank 1 and one element for each channel of y", needs=["groups_divide"])
def bias_shape(weight: TensorSpec, bias: TensorSpec, groups: int) -> bool:
    return bias.shape == (weight.shape[1] * groups,)


@rule("the pads leave y no negative length", needs=["kernel_not_empty", output_padding_range])
def pads_fit(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints
) -> bool:
    return min(transposed_image(x.shape, weight.shape, stride, padding, dilation, output_padding)) >= 0


@rule("an empty image of x gives an empty y; ascend950 takes none", needs=[pads_fit])
def image_not_empty(x: TensorSpec, y: TensorSpec, soc: str) -> bool:
    return min(x.shape[2:]) > 0 or (y.size == 0 and soc != socs.ASCEND950)


@rule(
    "on the last two axes of the image, (kernel - 1) * dilation - pad is at most 255, and in 3d not negative",
    needs=[image_not_empty],
    socs=[socs.ASCEND310P, *socs.A2_A3],
)
def implied_pad_range(weight: TensorSpec, padding: Ints, dilation: Ints, y: TensorSpec) -> bool:
    pads = implied_pads(weight, padding[: weight.rank - 2], dilation)[-2:]  # of four pads it reads the first two
    return y.size == 0 or (max(pads) <= MOST_IN_8_BITS and (weight.rank < 5 or min(pads) >= 0))


RULES = (
    *(_rules.supported("weight", DTYPES), declare.dtype_in("bias", FLOATS)),
    *(_rules.unmixed("eight_bits_unmixed", ("x", "weight", "y"), _EIGHT_BITS, UNCHECKED), eight_bits_unbiased),
    *(*_rules.CUBE_MATH_RULES, _rules.one_rank(("x", "weight")), format, _rules.bias_format, *_COUNTS, *_RANGES),
    *(output_padding_range, _rules.groups_positive, in_channels, _rules.groups_divide, bias_shape),
    *(_rules.kernel_not_empty, pads_fit, image_not_empty, implied_pad_range),
)


def within_documented_ranges(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, groups: int, soc: str
) -> bool:
    if groups > 65535 or max((0, *x.shape, *weight.shape)) > 10**6 or (soc == socs.ASCEND310P and x.rank == 5):
        return False
    return soc == socs.ASCEND950 or _rules.within_8_bit_fields(weight, stride, padding, dilation)


def y_has_the_promoted_dtype(x: TensorSpec, weight: TensorSpec, y: TensorSpec, soc: str) -> bool:
    """The document refuses any other, and the code only one that the SoC lacks."""
    return y.dtype == cube.promoted(x.dtype, weight.dtype) or y.dtype not in DTYPES[soc]


def empty_kernel_is_refused(weight: TensorSpec, y: TensorSpec) -> bool:
    """ascend950 takes one if y is empty on the same axis."""
    return 0 not in weight.shape[2:] or y.size > 0


def four_pads_are_in_range(weight: TensorSpec, padding: Ints, dilation: Ints, soc: str) -> bool:
    """The check takes the bottom pad for the left one."""
    is_misread = soc != socs.ASCEND950 and len(padding) == weight.rank == 4 and len(dilation) == 2
    return not is_misread or padding[1] == padding[2] or largest_implied_pad(weight, (0, 0), dilation) <= MOST_IN_8_BITS


WELL_DEFINED = (
    *(within_documented_ranges, y_has_the_promoted_dtype, empty_kernel_is_refused, four_pads_are_in_range),
    *(_rules.within_the_ranges_of_ascend310p, _rules.lower_precision_on_plain_data),
)
