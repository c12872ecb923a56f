"""What the operators of aclnnConvolution share, and the whole declaration of those that are not transposed."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import GenericAlias
from typing import Any

from opgold import declare
from opgold.declare import Arguments, DType, Ints, Shape, Tensor, TensorSpec, cube, dtypes, socs, torch, with_rank

from . import _rules
from ._factors import BIAS, CUBE_MATH_TYPE, GROUPS, STEPS, builder, random_bias
from ._geometry import FORMATS, is_transposed, kernel_taps, output_image, output_pixels, torch_pads, work_between
from ._kernels import kernel_of
from ._sums import Link, sum_of_products

PROTOTYPE = """aclnnConvolution(aclTensor *input, aclTensor *weight, aclTensor *bias, aclIntArray *stride,
    aclIntArray *padding, aclIntArray *dilation, bool transposed, aclIntArray *outputPadding, int64_t groups,
    aclTensor *output, int8_t cubeMathType)"""
_TERMS_PER_SUM = declare.size_of("terms_per_sum", "weight", 1)
_NOTES = (
    "x and weight of different dtypes are computed in float32, and y may have any supported dtype.",
    "cube_math_type 2 rounds the operands and the result to float16, as ascend310p always does. With 1 or 3, each "
    "product of float32 operands may have an error of up to 2^-10, as in HF32.",
    "A bias that is wider than the operands may be rounded to their dtype or not.",
    "An element is undefined where a weight that is Inf or NaN overlaps the padding: a kernel may skip the padding or "
    "multiply it, and aclnnConvolution.md does not say which.",
    "Unlike torch, the operator needs a batch axis in x, and accepts an empty x or weight only if y is empty.",
)


@declare.rule("x has groups times as many channels as weight", needs=["rank", "groups_positive"])
def in_channels(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    return x.shape[1] == groups * weight.shape[1]


@declare.rule("bias has rank 1 and one element for each output channel", needs=["rank"])
def bias_shape(weight: TensorSpec, bias: TensorSpec) -> bool:
    return bias.shape == weight.shape[:1]


@declare.rule(
    "the padded image is at least as large as the dilated kernel; an empty x may give an image of length 0",
    needs=["kernel_not_empty", "stride_positive", "dilation_positive", "padding_count"],
)
def kernel_fits(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> bool:
    return min(output_image(x, weight, stride, padding, dilation, x.rank - 2)) >= (1 if x.size else 0)


@declare.rule("an empty x or weight gives an empty y", needs=[kernel_fits])
def empty_gives_empty(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    return y.size == 0 or (x.size > 0 and weight.size > 0)


def _rules_of(dims: int, wrong_format: declare.Status) -> tuple[declare.Rule, ...]:
    hifloat8_unmixed = _rules.unmixed("hifloat8_unmixed", ("x", "weight"), [dtypes.HIFLOAT8], declare.INNER_ERROR)
    out_channels = _rules.groups_divide.but(name="out_channels", needs=["rank", "groups_positive"])
    return (
        *(declare.dtype_supported("weight", _rules.DTYPES, or_like="x"), declare.dtype_in("bias", declare.FLOATS)),
        *(hifloat8_unmixed.but(needs=["weight_dtype"]), *_rules.CUBE_MATH_RULES),
        *(declare.format_in(["x", "weight", "y"], [FORMATS[dims]], wrong_format), _rules.bias_format),
        declare.one_rank(("x", "weight"), [dims + 2]),
        *(declare.count_in("stride", [dims]), declare.each_positive("stride")),
        *(declare.count_in("dilation", [dims]), declare.each_positive("dilation")),
        declare.count_in("padding", [dims, 2 * dims] if dims < 3 else [dims]),
        declare.none_negative("padding", _rules.NEGATIVE_PAD),
        *(_rules.groups_positive, in_channels, out_channels, bias_shape),
        *(_rules.kernel_not_empty, kernel_fits, empty_gives_empty),
    )


def within_documented_ranges(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    """Sizes beyond the limits in aclnnConvolution.md, which the code checks only in part."""
    longest = max(x.shape + weight.shape, default=0)
    return max(weight.shape[2:], default=0) <= 511 and groups <= 65535 and longest <= 10**6


def kernel_fits_an_empty_image_too(x: TensorSpec, y: TensorSpec) -> bool:
    """
    An empty x without output pixels. In aclnnConvolution.md, the lengths that may be 0 depend on the SoC and the
    output.
    """
    return x.size > 0 or output_pixels(y) > 0


def hifloat8_throughout(x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, y: TensorSpec) -> bool:
    """hifloat8 with a y or a bias of another dtype, on which aclnnConvolution.md and cube_util.cpp differ."""
    if x.dtype != weight.dtype and dtypes.HIFLOAT8 in (x.dtype, weight.dtype):
        return True
    if x.dtype == dtypes.HIFLOAT8:
        return y.dtype == dtypes.HIFLOAT8 and (bias is None or bias.dtype == dtypes.FLOAT32)
    return y.dtype != dtypes.HIFLOAT8


def weight_padding(weight: TensorSpec) -> int:
    """The zeros that fill the input channels up to whole 32-byte blocks."""
    return kernel_taps(weight) * (-weight.shape[1] % (256 // weight.dtype.bits))


def _dims_of_call(input: TensorSpec | None, stride: Ints | None, dilation: Ints | None) -> int:
    """By majority, so that a call with one wrong rank or count stays with its operator. In doubt it is 2."""
    votes = [*(len(each) for each in (stride, dilation) if each), *([input.rank - 2] if input else [])]
    return Counter([each for each in votes if each in FORMATS] or [2]).most_common(1)[0][0]


def _cube_math(x: DType, weight: DType, hf32: bool | None, given: Arguments) -> cube.CubeMath:
    cube_math_type = cube.KEEP_DTYPE if x == dtypes.FLOAT8_E4M3FN else given["cube_math_type"]
    return cube.cube_math(x, weight, cube_math_type, given["soc"], hf32)


def _bias_is_late(y: TensorSpec, given: Arguments) -> bool:
    return is_transposed(given) and y.rank == 5 and given["soc"] != socs.ASCEND950


def convolve(
    x: Tensor, weight: Tensor, bias: Tensor | None, y: TensorSpec, hf32: bool | None, **given: Any
) -> declare.BoundedResult:
    wide, narrow = (y.shape, x.shape) if is_transposed(given) else (x.shape, y.shape)
    link = Link(wide, weight.shape, narrow, given["stride"], given["padding"], given["dilation"], given["groups"])
    math = _cube_math(x.dtype, weight.dtype, hf32, given)
    via = None if math.dtype in (y.dtype, dtypes.FLOAT32) else math.dtype
    sums = sum_of_products(
        link, "wide" if is_transposed(given) else "narrow", (x, weight), math, via, bias, _bias_is_late(y, given)
    )
    return sums.result(y.dtype).saturating(y.dtype)


@contextmanager
def torch_kernels_for(stride: Ints) -> Iterator[None]:
    """
    With a stride, oneDNN corrupts its heap on a long kernel or on many channels, and takes minutes if it is large.

    torch's own kernels are slow on many groups.
    """
    onednn: Any = torch.backends.mkldnn
    enabled = onednn.enabled
    onednn.enabled = enabled and max(stride) <= 1
    try:
        yield
    finally:
        onednn.enabled = enabled


def convolve_in_torch(
    x: "torch.Tensor", weight: "torch.Tensor", bias: "torch.Tensor | None", y: TensorSpec, stride: Ints, **given: Any
) -> "torch.Tensor":
    math = _cube_math(given["dtypes"]["x"], given["dtypes"]["weight"], given["hf32"], given)
    x, weight = (cube.torch_operand(each, math, given["soc"]) for each in (x, weight))
    dims, bias = y.rank - 2, None if bias is None else bias.float()
    pad, pads = torch.nn.functional.pad, torch_pads(given["padding"], dims)
    if not is_transposed(given):
        plain = (torch.conv1d, torch.conv2d, torch.conv3d)[dims - 1]
        return cube.torch_result(plain(pad(x, pads), weight, bias, stride, 0, given["dilation"], given["groups"]), math)
    transposed = (torch.conv_transpose1d, torch.conv_transpose2d, torch.conv_transpose3d)[dims - 1]
    with torch_kernels_for(stride):
        total = transposed(x, weight, None, stride, 0, given["output_padding"], given["groups"], given["dilation"])
    total = pad(total, [-each for each in pads])
    if bias is not None:
        total = cube.torch_result(total, math) if _bias_is_late(y, given) else total
        total = total + bias.reshape(-1, *[1] * dims)
    return total if math.dtype == y.dtype else cube.torch_result(total, math)


def inputs_of(dtypes: Mapping[str, Sequence[DType]], layout: str) -> dict[str, declare.Operand]:
    x, weight = declare.tensor(dtypes=dtypes, format=layout), declare.tensor(format=layout)
    return {"x": x, "weight": weight, "bias": declare.tensor(optional=True)}


def _arguments(dtype: DType, shape: Shape, out_channels: int, range: declare.Range | None, **factors: Any) -> Arguments:
    """`shape` is the shape of x. The bias has the dtype of x if possible, and float32 otherwise."""
    channels, supported = shape[1] if len(shape) > 1 else 1, _rules.DTYPES[socs.ASCEND950]
    weight_shape = (out_channels, channels // max(factors["groups"], 1), *factors["kernel"])
    return {
        "x": declare.random_tensor(dtype, with_rank(shape, factors["rank"]), range, supported),
        "weight": declare.random_tensor(dtype, with_rank(weight_shape, factors["rank"]), range, supported),
        "bias": random_bias(dtype, out_channels, range) if factors["bias"] else None,
    }


def convolution(
    dims: int,
    *,
    dtypes: Mapping[str, Sequence[DType]],
    quantities: Sequence[Callable[..., int]],
    wrong_format: declare.Status = declare.INVALID,
    limits: tuple[declare.Rule, ...] = (),
    well_defined: Sequence[Callable[..., bool]] = (),
    notes: Sequence[str] = (),
) -> declare.Declaration:
    """`quantities`, `well_defined` and `notes` add to those that all have."""

    def serves(input: TensorSpec | None, stride: Ints | None, dilation: Ints | None, transposed: bool | None) -> bool:
        return not transposed and _dims_of_call(input, stride, dilation) == dims

    def infer(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> TensorSpec:
        image = output_image(x, weight, stride, padding, dilation, dims)
        return TensorSpec(cube.promoted(x.dtype, weight.dtype), (x.shape[0], weight.shape[0], *image))

    def is_beyond_limits(**given: Any) -> bool:
        within = (within_documented_ranges, *(limit.holds for limit in limits), *well_defined)
        return not all(declare.by_name.call(each, given) for each in within)

    steps = [declare.Attribute(name, Ints, (STEPS[name],) * dims, pointer=True) for name in list(STEPS)[:3]]
    kernel = GenericAlias(tuple, (declare.Count,) * dims)  # its rank is not the nightly tier's to vary
    return declare.operator(
        name=f"conv{dims}d",
        aclnn=declare.aclnn(
            PROTOTYPE,
            {"transposed": lambda: False, "outputPadding": lambda: (0,) * dims},
            limits=limits,
            serves=serves,
        ),
        graph=kernel_of(dims, {"the call is beyond the documented limits of the kernel": is_beyond_limits}),
        inputs=inputs_of(dtypes, FORMATS[dims]),
        attributes=[*steps, GROUPS, CUBE_MATH_TYPE],
        outputs={"y": declare.tensor(infer, needs=["kernel_fits"], format=FORMATS[dims], free_dtype=True)},
        rules=_rules_of(dims, wrong_format),
        accuracy="sum",
        in_torch=convolve_in_torch,
        skips_empty=True,
        build=builder(_arguments, *steps, GROUPS, BIAS, kernel=kernel),
        quantities=[*quantities, kernel_taps, _TERMS_PER_SUM, output_pixels, weight_padding],
        work=lambda x, weight, y, padding: work_between(x, weight, y, padding, is_forward=True),
        well_defined=[
            *(within_documented_ranges, kernel_fits_an_empty_image_too, hifloat8_throughout),
            *(_rules.lower_precision_on_plain_data, *well_defined),
        ],
        notes=(*notes, *_NOTES),
    )(convolve)
