"""The contract of ConvolutionBackward."""

from functools import partial
from typing import Any

from opgold import declare
from opgold.declare import ND, Ints, TensorSpec, cube, dtypes, rule, socs

from . import _rules
from ._geometry import format_of, output_image
from ._gradient_shapes import (
    DTYPES,
    GRADIENTS,
    OPERANDS,
    Mask,
    channels_given,
    forward_image,
    forward_shape,
    gradient_of,
)
from ._rules import groups_positive, one_per_axis


def _is_empty(x: TensorSpec, weight: TensorSpec) -> bool:
    return not (x.size and weight.size)


def _only_grad_bias(x: TensorSpec, weight: TensorSpec, output_mask: Mask | None) -> bool:
    return not (any((output_mask or ())[:2]) or _is_empty(x, weight))


_UNLESS_EMPTY = declare.unchecked_if_empty("x", "weight")
_IN_3D = declare.unchecked_if("in 1d and 2d", lambda x: x.rank != 5)
_BY_KERNELS = declare.unchecked_if(
    "if only grad_bias is computed", _only_grad_bias, declare.ErrorStatus((161002, 561103))
)
_OF_A_SMALL_IMAGE = declare.unchecked_if(
    "if it is transposed, nor in 1d and 2d unless x or weight is empty",
    lambda x, weight, transposed: transposed or not (x.rank == 5 or _is_empty(x, weight)),
)


def _of_grad_output(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, **given: Any) -> declare.ErrorStatus:
    """
    161002 if the tensor is empty, for wrong channels, and in 3d for an image that no output_padding gives; otherwise
    unchecked.
    """
    wide, narrow = (grad_output, x) if given["transposed"] else (x, grad_output)
    image = output_image(wide, weight, given["stride"], given["padding"], given["dilation"], x.rank - 2)
    channels_differ = grad_output.shape[1] != channels_given(weight, given["transposed"], given["groups"])
    is_noticed = channels_differ or not grad_output.size or (x.rank == 5 and tuple(image) != narrow.shape[2:])
    return declare.INVALID if is_noticed and not _is_empty(x, weight) else declare.UNCHECKED


_on_950 = partial(rule, socs=[socs.ASCEND950])
rank = declare.one_rank(OPERANDS, _rules.RANKS, _UNLESS_EMPTY)
hifloat8_unmixed = _rules.unmixed("hifloat8_unmixed", OPERANDS, [dtypes.HIFLOAT8])
groups_divide = _rules.groups_divide.but(status=_BY_KERNELS)


@rule("no output that output_mask asks for is null", declare.NULL_POINTER, needs=["output_mask_count"])
def asked_not_null(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, output_mask: Mask, **given: Any) -> bool:
    return all(given[name] for name, asked in zip(GRADIENTS, output_mask, strict=True) if asked)


@rule("the convolution is 1d or 2d", needs=[rank], socs=cube.FLOAT16_ONLY)
def not_3d(x: TensorSpec) -> bool:
    return x.rank < 5


@rule("each tensor except grad_bias is NCL or ND, NCHW or NCDHW, according to the rank of x", needs=[rank])
def format(x: TensorSpec, **given: Any) -> bool:
    tensors = (x, *(given[name] for name in ("weight", "grad_output", "grad_input", "grad_weight")))
    formats = (format_of(x.rank), *([ND] if x.rank == 3 else []))
    return all(each.format in formats for each in tensors if each and each.rank == x.rank)


@rule("grad_bias of a plain convolution is ND", socs=socs.FROM_A2)
def grad_bias_format(grad_bias: TensorSpec, transposed: bool) -> bool:
    return transposed or grad_bias.format == ND


def _output_rules(name: str, like: str, shape: str) -> tuple[declare.Rule, declare.Rule]:
    """They hold for an output that is passed, whether or not the mask asks for it."""

    def has_dtype(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, soc: str, **given: Any) -> bool:
        others = () if soc == socs.ASCEND950 else DTYPES[soc]
        return given[name].dtype in (gradient_of(name, x, weight, grad_output).dtype, *others)

    def has_shape(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, **given: Any) -> bool:
        return bool(given[name].shape == gradient_of(name, x, weight, grad_output).shape)

    dtype_text = f"the SoC supports the dtype of {name}; on ascend950 it has the dtype of {like}"
    return (
        declare.Rule(f"{name}_dtype", dtype_text, has_dtype, uses=(name,)),
        declare.Rule(f"{name}_shape", f"{name} has {shape}", has_shape, _UNLESS_EMPTY, (rank,), uses=(name,)),
    )


@_on_950("a hifloat8 call is transposed, and asks for grad_input", needs=[hifloat8_unmixed, "output_mask_count"])
def hifloat8_transposed(x: TensorSpec, transposed: bool, output_mask: Mask) -> bool:
    return x.dtype != dtypes.HIFLOAT8 or (transposed and bool(output_mask[0]))


@_on_950("hifloat8 asks for grad_weight only with one group and no output_padding", needs=[hifloat8_transposed])
def hifloat8_grad_weight(x: TensorSpec, output_mask: Mask, groups: int, output_padding: Ints) -> bool:
    return x.dtype != dtypes.HIFLOAT8 or not output_mask[1] or (groups == 1 and not any(output_padding))


@_on_950("hifloat8 does not ask for grad_bias", declare.INNER_ERROR, needs=[hifloat8_transposed])
def hifloat8_grad_bias(x: TensorSpec, output_mask: Mask) -> bool:
    return x.dtype != dtypes.HIFLOAT8 or not output_mask[2]


@rule(
    "in 3d with groups, a float32 grad_weight is computed from float32 operands",
    _UNLESS_EMPTY,
    needs=[rank, "output_mask_count"],
    socs=socs.A2_A3,
)
def grouped_float32(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, grad_weight: TensorSpec, **given: Any
) -> bool:
    is_narrow = x.dtype == weight.dtype == grad_output.dtype and x.dtype in (dtypes.FLOAT16, dtypes.BFLOAT16)
    applies = x.rank == 5 and given["groups"] > 1 and given["output_mask"][1] and grad_weight.dtype == dtypes.FLOAT32
    return not (applies and (is_narrow or given["cube_math_type"] == cube.USE_FP16))


_COUNTS = (
    *(one_per_axis("padding", or_four=True), one_per_axis("output_padding", or_four=True)),
    *(one_per_axis("stride"), one_per_axis("dilation")),
)
_RANGES = (
    *map(declare.none_negative, ("padding", "output_padding")),
    *map(declare.each_positive, ("stride", "dilation")),
)


@rule("output_padding is 0 unless the convolution is transposed", needs=_RANGES)
def output_padding_zero(output_padding: Ints, transposed: bool) -> bool:
    return transposed or not any(output_padding)


@rule("output_padding is less than the stride", _IN_3D, needs=[output_padding_zero])
def output_padding_range(output_padding: Ints, stride: Ints) -> bool:
    return all(pad < step for pad, step in zip(output_padding, stride, strict=False))


@rule("x has the channels that weight and groups give it", needs=[rank, groups_positive])
def in_channels(x: TensorSpec, weight: TensorSpec, transposed: bool, groups: int) -> bool:
    return x.shape[1] == channels_given(weight, not transposed, groups)


@rule("the convolution gives an image of at least one pixel", _OF_A_SMALL_IMAGE, needs=[output_padding_range])
def kernel_fits(**given: Any) -> bool:
    return min(forward_image(given)) >= 1


@rule("grad_output has the shape that the convolution gives", _of_grad_output, needs=[kernel_fits, groups_divide])
def grad_output_shape(grad_output: TensorSpec, **given: Any) -> bool:
    return grad_output.shape == forward_shape(**given)


@rule(
    "with an empty x or weight, grad_input is asked for only if x has no batch or no channels, and a transposed x has "
    "channels; ascend310p and ascend910 accept no empty weight or grad_output",
    needs=[grad_output_shape, "output_mask_count"],
)
def empty_tensors(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, transposed: bool, output_mask: Mask, soc: str
) -> bool:
    if not _is_empty(x, weight):
        return True
    if soc in cube.FLOAT16_ONLY and not (weight.size and grad_output.size):
        return False
    return (0 in x.shape[:2] or not output_mask[0]) and not (transposed and x.shape[1] == 0)


@rule("with an empty x or weight, grad_bias is asked for only with its shape in bias_sizes", needs=[empty_tensors])
def bias_sizes_if_empty(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, bias_sizes: Ints | None, output_mask: Mask
) -> bool:
    return not _is_empty(x, weight) or not output_mask[2] or bias_sizes == grad_output.shape[1:2]


RULES = (
    *(declare.count_in("output_mask", [len(GRADIENTS)], declare.NULL_POINTER), asked_not_null),
    *(declare.dtype_supported(name, DTYPES, or_like="x") for name in OPERANDS[1:]),
    *(hifloat8_unmixed, hifloat8_transposed, hifloat8_grad_weight, hifloat8_grad_bias),
    declare.between("cube_math_type", cube.KEEP_DTYPE, cube.USE_HF32),
    *(declare.float32_as_float16(OPERANDS, cube.FLOAT16_ONLY), grouped_float32),
    *(rank, not_3d, format, grad_bias_format, *_COUNTS, *_RANGES, output_padding_zero, output_padding_range),
    *(groups_positive, in_channels, groups_divide, kernel_fits, grad_output_shape),
    *(empty_tensors, bias_sizes_if_empty),
    *_output_rules("grad_input", "x", "the shape of x"),
    *_output_rules("grad_weight", "weight, or float32 for hifloat8", "the shape of weight"),
    *_output_rules("grad_bias", "grad_output", "one element for each channel of grad_output"),
)
