"""What aclnnConvolutionBackward checks."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from opgold.golden.numerics import cube
from opgold.golden.ops.convolution._convolution import output_image
from opgold.golden.ops.convolution._convolution_contract import FLOATS, groups_positive
from opgold.golden.ops.convolution._transposed import (
    RANKS,
    at_least,
    format_of,
    one_per_axis,
    supported,
    transposed_image,
)
from opgold.golden.spec.fields import Ints, Shape
from opgold.golden.spec.rules import INNER_ERROR, INVALID, NULL_POINTER, UNCHECKED, ErrorStatus, Rule, rule
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, HIFLOAT8
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import ND, TensorSpec

DTYPES: Mapping[str, tuple[DType, ...]] = {
    **dict.fromkeys(cube.FLOAT16_ONLY, (FLOAT16, FLOAT32)),
    **dict.fromkeys(A2_A3, FLOATS),
    ASCEND950: (*FLOATS, HIFLOAT8),
}
GRADIENTS = ("grad_input", "grad_weight", "grad_bias")
Mask = tuple[bool, ...]


def out_channels(weight: TensorSpec, transposed: bool, groups: int) -> int:
    shape = (*weight.shape, 1, 1)
    return shape[1] * max(groups, 1) if transposed else shape[0]


def _image(given: Mapping[str, Any]) -> list[int]:
    x, weight, steps = given["x"], given["weight"], (given["stride"], given["padding"], given["dilation"])
    if given["transposed"]:
        return transposed_image(x.shape, weight.shape, *steps, given["output_padding"])
    return output_image(x, weight, *steps, x.rank - 2)


def forward_shape(x: TensorSpec, **given: Any) -> Shape:
    """Of grad_output. A call that gives it none gets one all the same, so that it breaks no second rule."""
    with suppress(ArithmeticError, AttributeError, LookupError, TypeError):
        image = (min(max(length, 1), 2**31) for length in _image({"x": x, **given}))
        return (x.shape[0], out_channels(given["weight"], given["transposed"], given["groups"]), *image)
    return x.shape


def gradient_of(name: str, x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec) -> TensorSpec:
    if name == "grad_bias":
        return TensorSpec(grad_output.dtype, grad_output.shape[1:2], format=ND)
    source = x if name == "grad_input" else weight
    dtype = FLOAT32 if name == "grad_weight" and source.dtype == HIFLOAT8 else source.dtype
    return TensorSpec(dtype, source.shape, format=format_of(source.rank))


def operand_dtype(x: DType, weight: DType, grad_output: DType) -> DType:
    return cube.promoted(cube.promoted(x, weight), grad_output)


def _unless_empty(x: TensorSpec, weight: TensorSpec) -> ErrorStatus:
    """161002; unchecked if x or weight is empty."""
    return INVALID if x.size and weight.size else UNCHECKED


def _in_3d(x: TensorSpec) -> ErrorStatus:
    """161002 in 3d; otherwise unchecked."""
    return INVALID if x.rank == 5 else UNCHECKED


def _by_kernels(x: TensorSpec, weight: TensorSpec, output_mask: Mask | None) -> ErrorStatus:
    """161002 or 561103; unchecked if only grad_bias is computed."""
    return ErrorStatus((161002, 561103)) if any((output_mask or ())[:2]) or not (x.size and weight.size) else UNCHECKED


def _of_a_small_image(x: TensorSpec, weight: TensorSpec, transposed: bool) -> ErrorStatus:
    """161002 for a plain convolution in 3d or of empty tensors; otherwise unchecked."""
    return INVALID if not transposed and (x.rank == 5 or not (x.size and weight.size)) else UNCHECKED


def _of_grad_output(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, **given: Any) -> ErrorStatus:
    """161002 if it is empty, for its channels, and in 3d for an image that no output_padding gives; else unchecked."""
    wide, narrow = (grad_output, x) if given["transposed"] else (x, grad_output)
    image = output_image(wide, weight, given["stride"], given["padding"], given["dilation"], x.rank - 2)
    channels_differ = grad_output.shape[1] != out_channels(weight, given["transposed"], given["groups"])
    is_noticed = channels_differ or not grad_output.size or (x.rank == 5 and tuple(image) != narrow.shape[2:])
    return _unless_empty(x, weight) if is_noticed else UNCHECKED


@rule("output_mask has 3 values", NULL_POINTER)
def output_mask_count(output_mask: Mask) -> bool:
    return len(output_mask) == len(GRADIENTS)


@rule("no output that output_mask asks for is null", NULL_POINTER, needs=[output_mask_count])
def asked_not_null(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, output_mask: Mask, **given: Any) -> bool:
    return all(given[name] for name, asked in zip(GRADIENTS, output_mask, strict=True) if asked)


@rule("x, weight and grad_output have one rank, which is 3, 4 or 5", _unless_empty)
def rank(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec) -> bool:
    return x.rank == weight.rank == grad_output.rank and x.rank in RANKS


@rule("the convolution is 1d or 2d", INVALID, needs=[rank], socs=cube.FLOAT16_ONLY)
def not_3d(x: TensorSpec) -> bool:
    return x.rank < 5


@rule("each tensor but grad_bias is NCL or ND, NCHW or NCDHW, as the rank of x says", INVALID, needs=[rank])
def format(x: TensorSpec, **given: Any) -> bool:
    tensors = (x, *(given[name] for name in ("weight", "grad_output", "grad_input", "grad_weight")))
    formats = (format_of(x.rank), *([ND] if x.rank == 3 else []))
    return all(each.format in formats for each in tensors if each and each.rank == x.rank)


@rule("grad_bias of a plain convolution is ND", INVALID, socs=[*A2_A3, ASCEND950])
def grad_bias_format(grad_bias: TensorSpec, transposed: bool) -> bool:
    return transposed or grad_bias.format == ND


def _output_rules(name: str, like: str, shape: str) -> tuple[Rule, Rule]:
    """They hold for an output that is passed, whether or not the mask asks for it."""

    def has_dtype(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, soc: str, **given: Any) -> bool:
        others = () if soc == ASCEND950 else DTYPES[soc]
        return given[name].dtype in (gradient_of(name, x, weight, grad_output).dtype, *others)

    def has_shape(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, **given: Any) -> bool:
        return bool(given[name].shape == gradient_of(name, x, weight, grad_output).shape)

    dtype_text = f"the SoC supports the dtype of {name}; on ascend950 it is that of {like}"
    return (
        Rule(f"{name}_dtype", dtype_text, has_dtype, INVALID, uses=(name,)),
        Rule(f"{name}_shape", f"{name} has {shape}", has_shape, _unless_empty, (rank,), uses=(name,)),
    )


@rule("hifloat8 is not mixed with another dtype among x, weight and grad_output", INVALID, socs=[ASCEND950])
def hifloat8_unmixed(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec) -> bool:
    return [x.dtype, weight.dtype, grad_output.dtype].count(HIFLOAT8) in (0, 3)


@rule(
    "hifloat8 is transposed, and asks for grad_input",
    INVALID,
    needs=[hifloat8_unmixed, output_mask_count],
    socs=[ASCEND950],
)
def hifloat8_transposed(x: TensorSpec, transposed: bool, output_mask: Mask) -> bool:
    return x.dtype != HIFLOAT8 or (transposed and bool(output_mask[0]))


@rule(
    "hifloat8 asks for grad_weight only with one group and no output_padding",
    INVALID,
    needs=[hifloat8_transposed],
    socs=[ASCEND950],
)
def hifloat8_grad_weight(x: TensorSpec, output_mask: Mask, groups: int, output_padding: Ints) -> bool:
    return x.dtype != HIFLOAT8 or not output_mask[1] or (groups == 1 and not any(output_padding))


@rule("hifloat8 does not ask for grad_bias", INNER_ERROR, needs=[hifloat8_transposed], socs=[ASCEND950])
def hifloat8_grad_bias(x: TensorSpec, output_mask: Mask) -> bool:
    return x.dtype != HIFLOAT8 or not output_mask[2]


@rule("cube_math_type is 0 to 3", INVALID)
def cube_math_type_range(cube_math_type: int) -> bool:
    return cube.KEEP_DTYPE <= cube_math_type <= cube.USE_HF32


@rule(
    "float32 has a cube_math_type, 1 or 2, that allows float16",
    INVALID,
    needs=[cube_math_type_range],
    socs=cube.FLOAT16_ONLY,
)
def float32_as_float16(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, cube_math_type: int) -> bool:
    allowed = cube_math_type in (cube.ALLOW_FP32_DOWN_PRECISION, cube.USE_FP16)
    return allowed or FLOAT32 not in (x.dtype, weight.dtype, grad_output.dtype)


@rule(
    "in 3d with groups, a float32 grad_weight is computed from float32 operands",
    _unless_empty,
    needs=[rank, output_mask_count],
    socs=A2_A3,
)
def grouped_float32(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, grad_weight: TensorSpec, **given: Any
) -> bool:
    is_narrow = operand_dtype(x.dtype, weight.dtype, grad_output.dtype) in (FLOAT16, BFLOAT16)
    applies = x.rank == 5 and given["groups"] > 1 and given["output_mask"][1] and grad_weight.dtype == FLOAT32
    return not (applies and (is_narrow or given["cube_math_type"] == cube.USE_FP16))


_COUNTS = {name: one_per_axis(name, rank, or_four=True) for name in ("padding", "output_padding")}
_COUNTS |= {name: one_per_axis(name, rank) for name in ("stride", "dilation")}
_RANGES = tuple(at_least(name, int(name in ("stride", "dilation")), count) for name, count in _COUNTS.items())


@rule("output_padding is 0 unless the convolution is transposed", INVALID, needs=_RANGES)
def output_padding_zero(output_padding: Ints, transposed: bool) -> bool:
    return transposed or not any(output_padding)


@rule("output_padding is less than the stride", _in_3d, needs=[output_padding_zero])
def output_padding_range(output_padding: Ints, stride: Ints) -> bool:
    return all(pad < step for pad, step in zip(output_padding, stride, strict=False))


@rule("x has the channels that weight and groups give it", INVALID, needs=[rank, groups_positive])
def in_channels(x: TensorSpec, weight: TensorSpec, transposed: bool, groups: int) -> bool:
    return x.shape[1] == out_channels(weight, not transposed, groups)


@rule("groups divides the first length of weight", _by_kernels, needs=[in_channels])
def groups_divide(weight: TensorSpec, groups: int) -> bool:
    return weight.shape[0] % groups == 0


@rule("the convolution gives an image of at least one pixel", _of_a_small_image, needs=[output_padding_range])
def kernel_fits(**given: Any) -> bool:
    return min(_image(given)) >= 1


@rule("grad_output has the shape that the convolution gives", _of_grad_output, needs=[kernel_fits, groups_divide])
def grad_output_shape(grad_output: TensorSpec, **given: Any) -> bool:
    return grad_output.shape == forward_shape(**given)


@rule(
    "with an empty x or weight, grad_input is asked for only if x has no batch or no channels, and a transposed x has "
    "channels; ascend310p and ascend910 take no empty weight or grad_output",
    INVALID,
    needs=[grad_output_shape, output_mask_count],
)
def empty_tensors(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, transposed: bool, output_mask: Mask, soc: str
) -> bool:
    if x.size and weight.size:
        return True
    if soc in cube.FLOAT16_ONLY and not (weight.size and grad_output.size):
        return False
    return (0 in x.shape[:2] or not output_mask[0]) and not (transposed and x.shape[1] == 0)


@rule(
    "with an empty x or weight, grad_bias is asked for only with its shape in bias_sizes",
    INVALID,
    needs=[empty_tensors],
)
def bias_sizes_if_empty(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, bias_sizes: Ints | None, output_mask: Mask
) -> bool:
    return bool(x.size and weight.size) or not output_mask[2] or bias_sizes == grad_output.shape[1:2]


RULES = (
    *(output_mask_count, asked_not_null, supported("weight", DTYPES), supported("grad_output", DTYPES)),
    *(hifloat8_unmixed, hifloat8_transposed, hifloat8_grad_weight, hifloat8_grad_bias),
    *(cube_math_type_range, float32_as_float16, grouped_float32),
    *(rank, not_3d, format, grad_bias_format, *_COUNTS.values(), *_RANGES, output_padding_zero, output_padding_range),
    *(groups_positive, in_channels, groups_divide, kernel_fits, grad_output_shape, empty_tensors, bias_sizes_if_empty),
    *_output_rules("grad_input", "x", "the shape of x"),
    *_output_rules("grad_weight", "weight, or float32 for hifloat8", "the shape of weight"),
    *_output_rules("grad_bias", "grad_output", "one element for each channel of grad_output"),
)
