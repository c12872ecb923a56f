"""What aclnnConvolution checks of a call that is not transposed, and where its sources agree on the outcome."""

from opgold import declare
from opgold.declare import Ints, Rule, TensorSpec, dtypes, rule

from . import _rules
from ._geometry import FORMATS, output_image, output_pixels


@rule("x has groups times as many channels as weight", needs=["rank", "groups_positive"])
def in_channels(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    return x.shape[1] == groups * weight.shape[1]


@rule("bias has rank 1 and one element for each output channel", needs=["rank"])
def bias_shape(weight: TensorSpec, bias: TensorSpec) -> bool:
    return bias.shape == weight.shape[:1]


@rule(
    "the padded image is at least as large as the dilated kernel; an empty x may give an image of length 0",
    needs=["kernel_not_empty", "stride_positive", "dilation_positive", "padding_count"],
)
def kernel_fits(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> bool:
    return min(output_image(x, weight, stride, padding, dilation, x.rank - 2)) >= (1 if x.size else 0)


@rule("an empty x or weight gives an empty y", needs=[kernel_fits])
def empty_gives_empty(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    return y.size == 0 or (x.size > 0 and weight.size > 0)


def rules_of(dims: int, wrong_format: declare.Status) -> tuple[Rule, ...]:
    hifloat8_unmixed = _rules.unmixed("hifloat8_unmixed", ("x", "weight"), [dtypes.HIFLOAT8], declare.INNER_ERROR)
    out_channels = _rules.groups_divide.but(name="out_channels", needs=["rank", "groups_positive"])
    return (
        *(_rules.supported("weight", _rules.DTYPES), declare.dtype_in("bias", declare.FLOATS)),
        *(hifloat8_unmixed.but(needs=["weight_dtype"]), *_rules.CUBE_MATH_RULES),
        *(declare.format_in(["x", "weight", "y"], [FORMATS[dims]], wrong_format), _rules.bias_format),
        _rules.one_rank(("x", "weight"), [dims + 2]),
        *(declare.count_in("stride", [dims]), _rules.positive("stride")),
        *(declare.count_in("dilation", [dims]), _rules.positive("dilation")),
        declare.count_in("padding", [dims, 2 * dims] if dims < 3 else [dims]),
        _rules.not_negative("padding", _rules.NEGATIVE_PAD),
        *(_rules.groups_positive, in_channels, out_channels, bias_shape),
        *(_rules.kernel_not_empty, kernel_fits, empty_gives_empty),
    )


def within_documented_ranges(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    longest = max(x.shape + weight.shape, default=0)
    return max(weight.shape[2:], default=0) <= 511 and groups <= 65535 and longest <= 10**6


def kernel_fits_an_empty_image_too(x: TensorSpec, y: TensorSpec) -> bool:
    return x.size > 0 or output_pixels(y) > 0


def hifloat8_throughout(x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, y: TensorSpec) -> bool:
    """Or it is mixed with the other operand, which is refused. Its bias is float32."""
    if x.dtype != weight.dtype and dtypes.HIFLOAT8 in (x.dtype, weight.dtype):
        return x.shape[2:] != weight.shape[2:]  # the shortcut to a matrix product skips that check
    if x.dtype == dtypes.HIFLOAT8:
        return y.dtype == dtypes.HIFLOAT8 and (bias is None or bias.dtype == dtypes.FLOAT32)
    return y.dtype != dtypes.HIFLOAT8


WELL_DEFINED = (
    *(within_documented_ranges, kernel_fits_an_empty_image_too, hifloat8_throughout),
    _rules.lower_precision_on_plain_data,
)
