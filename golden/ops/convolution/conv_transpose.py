"""ConvTranspose: the transposed convolution in 1d to 3d, through aclnnConvolution."""

from typing import Any

from opgold import declare
from opgold.declare import FLOATS, NCHW, UNCHECKED, ErrorStatus, Ints, TensorSpec, cube, dtypes, rule, socs

from . import _factors, _geometry, _rules
from ._forward import PROTOTYPE, convolve, convolve_in_torch, inputs_of
from ._geometry import format_of, implied_pads, largest_implied_pad, transposed_image
from ._kernels import TRANSPOSED_KERNELS
from ._layouts import OF_GRADIENTS, with_channels_last
from ._rules import MOST_IN_8_BITS, one_per_axis

_EIGHT_BITS = (dtypes.HIFLOAT8, dtypes.FLOAT8_E4M3FN)
_DTYPES = {**_rules.DTYPES_BEYOND_2D, socs.ASCEND950: (*FLOATS, *_EIGHT_BITS)}
_ATTRIBUTES = (*map(_factors.per_axis, _factors.STEPS), _factors.GROUPS)


@rule("x, weight and y are NCL, NCHW or NCDHW, according to the rank of x", needs=["rank"])
def format(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    return {x.format, weight.format, y.format} == {format_of(x.rank)}


@rule("an 8-bit float has no bias", ErrorStatus((161002,), by_tiling=True), socs=[socs.ASCEND950])
def eight_bits_unbiased(x: TensorSpec, bias: TensorSpec | None) -> bool:
    return bias is None or x.dtype not in _EIGHT_BITS


_COUNTS = (*map(one_per_axis, ("stride", "dilation", "output_padding")), one_per_axis("padding", or_four=True))
_RANGES = (
    *map(declare.each_positive, ("stride", "dilation")),
    *(declare.none_negative("output_padding"), declare.none_negative("padding", _rules.NEGATIVE_PAD)),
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


@rule("the pads do not make a length of y negative", needs=["kernel_not_empty", output_padding_range])
def pads_fit(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints
) -> bool:
    return min(transposed_image(x.shape, weight.shape, stride, padding, dilation, output_padding)) >= 0


@rule("an empty image of x gives an empty y; ascend950 accepts no empty image", needs=[pads_fit])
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


def within_documented_ranges(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, groups: int, soc: str
) -> bool:
    """Sizes beyond the limits in aclnnConvolution.md, which the code checks only in part."""
    if groups > 65535 or max((0, *x.shape, *weight.shape)) > 10**6 or (soc == socs.ASCEND310P and x.rank == 5):
        return False
    return soc == socs.ASCEND950 or _rules.within_8_bit_fields(weight, stride, padding, dilation)


def y_has_the_promoted_dtype(x: TensorSpec, weight: TensorSpec, y: TensorSpec, soc: str) -> bool:
    """
    A y of another dtype. aclnnConvolution.md rejects every other dtype, but aclnn_convolution.cpp rejects only a dtype
    that the SoC does not support.
    """
    return y.dtype == cube.promoted(x.dtype, weight.dtype) or y.dtype not in _DTYPES[soc]


def empty_kernel_is_refused(weight: TensorSpec, y: TensorSpec) -> bool:
    """An empty kernel with an empty y, which aclnn_convolution.cpp accepts only on ascend950."""
    return 0 not in weight.shape[2:] or y.size > 0


def _infer(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints, groups: int
) -> TensorSpec:
    image = transposed_image(x.shape, weight.shape, stride, padding, dilation, output_padding)
    shape = (x.shape[0], weight.shape[1] * groups, *image)
    return TensorSpec(cube.promoted(x.dtype, weight.dtype), shape, format=format_of(x.rank))


def _arguments(**factors: Any) -> declare.Arguments:
    """`shape` is the shape of x. `out_channels` is rounded down to whole groups."""
    channels = factors["out_channels"] - factors["out_channels"] % max(factors["groups"], 1)
    given = _factors.at_any_rank(factors, _factors.tensor_maker(factors, _DTYPES[socs.ASCEND950]), transposed=True)
    given["bias"] = _factors.random_bias(factors["dtype"], channels, factors["range"]) if factors["bias"] else None
    return given


def terms_per_sum(weight: TensorSpec, groups: int) -> int:
    return weight.shape[0] // groups * _geometry.kernel_taps(weight)


_PLAIN = declare.operator(
    name="conv_transpose",
    aclnn=declare.aclnn(PROTOTYPE, {"transposed": lambda: True}, serves=lambda transposed: bool(transposed)),
    graph=TRANSPOSED_KERNELS,
    inputs=inputs_of(_DTYPES, NCHW),
    attributes=[*_ATTRIBUTES, _factors.CUBE_MATH_TYPE],
    outputs={"y": declare.tensor(_infer, needs=["pads_fit", "groups_divide"], format=NCHW, free_dtype=True)},
    rules=(
        *(declare.dtype_supported("weight", _DTYPES, or_like="x"), declare.dtype_in("bias", FLOATS)),
        *(_rules.unmixed("eight_bits_unmixed", ("x", "weight", "y"), _EIGHT_BITS, UNCHECKED), eight_bits_unbiased),
        *(*_rules.CUBE_MATH_RULES, declare.one_rank(("x", "weight"), _rules.RANKS), format, _rules.bias_format),
        *(*_COUNTS, *_RANGES),
        *(output_padding_range, _rules.groups_positive, in_channels, _rules.groups_divide, bias_shape),
        *(_rules.kernel_not_empty, pads_fit, image_not_empty, implied_pad_range),
    ),
    accuracy="sum",
    in_torch=convolve_in_torch,
    skips_empty=True,
    build=_factors.builder(_arguments, *_ATTRIBUTES, _factors.BIAS),
    quantities=[largest_implied_pad, _geometry.kernel_taps, terms_per_sum, _geometry.output_pixels],
    work=lambda x, weight, y, padding: _geometry.work_between(y, weight, x, padding, is_forward=False),
    well_defined=[
        *(
            within_documented_ranges,
            y_has_the_promoted_dtype,
            empty_kernel_is_refused,
        ),
        *(_rules.within_the_ranges_of_ascend310p, _rules.lower_precision_on_plain_data),
    ],
    notes=(
        "An element that no element of the kernel reaches must be exactly its bias, or 0.",
        "Dtypes and cube_math_type are as for conv2d. A wider bias may be rounded to the operands' dtype or not.",
        "In 3d before ascend950, the bias is added to the rounded sum, which may add an error of half an ULP of that "
        "sum.",
        "An element is undefined where a weight that is Inf or NaN overlaps the border or a gap between strides.",
        "Unlike torch, the operator accepts four pads in 2d (top, bottom, left, right), and pads that leave y empty.",
        "The document rejects a y of another dtype than x, and mixed 8-bit floats. The code does not reject them, so "
        "both are unspecified.",
        "A tensor in 1d or 3d needs its format, NCL or NCDHW, in an explicit case. NDHWC before ascend950, which the "
        "code accepts, is not covered.",
        "Rows of the kernel conv3d_backprop_input_v2 are read as this operator, since the sum is the same.",
    ),
)(convolve)
OPERATOR = with_channels_last(_PLAIN, OF_GRADIENTS)


HISTORY = [
    declare.dropped_check(
        "9.1.0", implied_pad_range.but(name="implied_pad_range_on_950", socs=[socs.ASCEND950]), socs=socs.ASCEND950
    ),
    declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision),
]
