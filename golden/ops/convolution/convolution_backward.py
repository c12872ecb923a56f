"""ConvolutionBackward: the gradients of the input, weight and bias of a plain or transposed convolution in 1d to 3d."""

import math
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, NCHW, ND, Attribute, DType, Ints, Tensor, TensorSpec, cube, dtypes, rule, socs, torch

from . import _geometry, _rules
from ._factors import CUBE_MATH_TYPE, at_any_rank, builder, per_axis, tensor_maker
from ._forward import torch_kernels_for
from ._geometry import format_of, kernel_taps, output_image, torch_pads, transposed_image, work_between
from ._kernels import GRADIENT_KERNELS
from ._layouts import OF_GRADIENTS, with_channels_last
from ._rules import groups_positive, one_per_axis
from ._sums import Link, sum_of_products

_DTYPES: Mapping[str, tuple[DType, ...]] = {
    **dict.fromkeys(cube.FLOAT16_ONLY, (dtypes.FLOAT16, dtypes.FLOAT32)),
    **dict.fromkeys(socs.A2_A3, FLOATS),
    socs.ASCEND950: (*FLOATS, dtypes.HIFLOAT8),
}
_OPERANDS = ("x", "weight", "grad_output")
_GRADIENTS = ("grad_input", "grad_weight", "grad_bias")
_ATTRIBUTES = (
    *map(per_axis, ("stride", "padding", "dilation")),
    Attribute("transposed", declare.Flag, default=False),
    per_axis("output_padding"),
    Attribute("groups", declare.Int32, default=1),
    Attribute("output_mask", tuple[declare.Flag, ...], default=(True, True, True), pointer=True),
)
Mask = tuple[bool, ...]


def _out_channels(weight: TensorSpec, transposed: bool, groups: int) -> int:
    shape = (*weight.shape, 1, 1)
    return shape[1] * max(groups, 1) if transposed else shape[0]


def _image(given: Mapping[str, Any]) -> list[int]:
    x, weight, steps = given["x"], given["weight"], (given["stride"], given["padding"], given["dilation"])
    if given["transposed"]:
        return transposed_image(x.shape, weight.shape, *steps, given["output_padding"])
    return output_image(x, weight, *steps, x.rank - 2)


def _forward_shape(x: TensorSpec, **given: Any) -> declare.Shape:
    """Of grad_output. A call that gives it none gets one all the same, so that it breaks no second rule."""
    with suppress(ArithmeticError, AttributeError, LookupError, TypeError):
        image = (min(max(length, 1), 2**31) for length in _image({"x": x, **given}))
        return (x.shape[0], _out_channels(given["weight"], given["transposed"], given["groups"]), *image)
    return x.shape


def _gradient_of(name: str, x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec) -> TensorSpec:
    if name == "grad_bias":
        return TensorSpec(grad_output.dtype, grad_output.shape[1:2], format=ND)
    source = x if name == "grad_input" else weight
    dtype = dtypes.FLOAT32 if name == "grad_weight" and source.dtype == dtypes.HIFLOAT8 else source.dtype
    return TensorSpec(dtype, source.shape, format=format_of(source.rank))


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
    """161002 if it is empty, for its channels, and in 3d for an image that no output_padding gives; else unchecked."""
    wide, narrow = (grad_output, x) if given["transposed"] else (x, grad_output)
    image = output_image(wide, weight, given["stride"], given["padding"], given["dilation"], x.rank - 2)
    channels_differ = grad_output.shape[1] != _out_channels(weight, given["transposed"], given["groups"])
    is_noticed = channels_differ or not grad_output.size or (x.rank == 5 and tuple(image) != narrow.shape[2:])
    return declare.INVALID if is_noticed and not _is_empty(x, weight) else declare.UNCHECKED


_on_950 = partial(rule, socs=[socs.ASCEND950])
rank = declare.one_rank(_OPERANDS, _rules.RANKS, _UNLESS_EMPTY)
hifloat8_unmixed = _rules.unmixed("hifloat8_unmixed", _OPERANDS, [dtypes.HIFLOAT8])
groups_divide = _rules.groups_divide.but(status=_BY_KERNELS)


@rule("no output that output_mask asks for is null", declare.NULL_POINTER, needs=["output_mask_count"])
def asked_not_null(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, output_mask: Mask, **given: Any) -> bool:
    return all(given[name] for name, asked in zip(_GRADIENTS, output_mask, strict=True) if asked)


@rule("the convolution is 1d or 2d", needs=[rank], socs=cube.FLOAT16_ONLY)
def not_3d(x: TensorSpec) -> bool:
    return x.rank < 5


@rule("each tensor but grad_bias is NCL or ND, NCHW or NCDHW, as the rank of x says", needs=[rank])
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
        others = () if soc == socs.ASCEND950 else _DTYPES[soc]
        return given[name].dtype in (_gradient_of(name, x, weight, grad_output).dtype, *others)

    def has_shape(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, **given: Any) -> bool:
        return bool(given[name].shape == _gradient_of(name, x, weight, grad_output).shape)

    dtype_text = f"the SoC supports the dtype of {name}; on ascend950 it is that of {like}"
    return (
        declare.Rule(f"{name}_dtype", dtype_text, has_dtype, uses=(name,)),
        declare.Rule(f"{name}_shape", f"{name} has {shape}", has_shape, _UNLESS_EMPTY, (rank,), uses=(name,)),
    )


@_on_950("hifloat8 is transposed, and asks for grad_input", needs=[hifloat8_unmixed, "output_mask_count"])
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
    return x.shape[1] == _out_channels(weight, not transposed, groups)


@rule("the convolution gives an image of at least one pixel", _OF_A_SMALL_IMAGE, needs=[output_padding_range])
def kernel_fits(**given: Any) -> bool:
    return min(_image(given)) >= 1


@rule("grad_output has the shape that the convolution gives", _of_grad_output, needs=[kernel_fits, groups_divide])
def grad_output_shape(grad_output: TensorSpec, **given: Any) -> bool:
    return grad_output.shape == _forward_shape(**given)


@rule(
    "with an empty x or weight, grad_input is asked for only if x has no batch or no channels, and a transposed x has "
    "channels; ascend310p and ascend910 take no empty weight or grad_output",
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


def within_documented_ranges(
    weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, transposed: bool, groups: int, soc: str
) -> bool:
    """Sizes beyond the limits in aclnnConvolutionBackward.md, not all of which the code checks."""
    if soc != socs.ASCEND950:
        return groups <= 65535 and _rules.within_8_bit_fields(weight, stride, padding, dilation)
    return groups <= 65535 and not (transposed and max(weight.shape[2:][-2:], default=0) > _rules.MOST_IN_8_BITS)


def eight_bits_where_checked(output_mask: Mask, transposed: bool, soc: str, **given: Any) -> bool:
    """
    8-bit floats beside null outputs, on which convolution_backward_checker.cpp and aclnnConvolutionBackward.md differ.
    """
    tensors = [each for name in (*_OPERANDS, *_GRADIENTS) if (each := given[name])]
    if soc != socs.ASCEND950 or not any(each.dtype in (dtypes.HIFLOAT8, dtypes.FLOAT8_E4M3FN) for each in tensors):
        return True
    as_checked = bool(given["grad_weight"]) == (any(output_mask[1:2]) or not transposed)
    return as_checked and any(output_mask[:1]) and all(each.size for each in tensors)


def narrowing_is_agreed(
    x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, cube_math_type: int, soc: str
) -> bool:
    """
    bfloat16 as float16, on which cube_util.cpp and aclnnConvolutionBackward.md differ, and a narrowing of data at the
    edges of the range, of which neither speaks.
    """
    orders = ((x, weight, grad_output), (grad_output, weight, x))
    return cube_math_type == cube.USE_FP32_ADD or all(
        _rules.lower_precision_on_plain_data(*each, cube_math_type, soc) for each in orders
    )


def bfloat16_groups_stay_bfloat16(x: TensorSpec, grad_weight: TensorSpec, groups: int, soc: str) -> bool:
    """
    More calls like `groups_into_float32`, which shows a known failure before ascend950: aclnn_convolution_backward.cpp
    takes the float32 grad_weight of bfloat16 groups through float16.
    """
    return soc == socs.ASCEND950 or groups == 1 or (x.dtype, grad_weight.dtype) != (dtypes.BFLOAT16, dtypes.FLOAT32)


def has_an_output(**given: Any) -> bool:
    """A call that asks for no gradient, of which aclnnConvolutionBackward.md does not speak."""
    return any(given[name] for name in _GRADIENTS) or any(given["output_mask"] or [True])


def _cube_math(dtype_of: Mapping[str, DType], hf32: bool | None, given: declare.Arguments) -> cube.CubeMath:
    images = cube.promoted(dtype_of["x"], dtype_of["grad_output"])
    return cube.cube_math(images, dtype_of["weight"], given["cube_math_type"], given["soc"], hf32)


def _bias_sum(grad_output: Tensor) -> declare.BoundedArray:
    """A plain reduction, which cube_math_type does not narrow."""
    sums = declare.bounded(grad_output).swapaxes(0, 1).reshape(grad_output.shape[1], -1).sum(1)
    return sums if grad_output.dtype == dtypes.FLOAT32 else sums.cast(grad_output.dtype)


def _arguments(transposed: bool, output_mask: Mask, pass_masked: bool, **factors: Any) -> declare.Arguments:
    """`shape` is that of x. With `pass_masked`, the outputs that the mask leaves out are tensors and not null."""
    tensor = tensor_maker(factors, _DTYPES[socs.ASCEND950])
    given = at_any_rank(factors, tensor, transposed=transposed)
    given["grad_output"] = tensor(_forward_shape(**given, transposed=transposed, groups=factors["groups"]))
    for name, asked in zip(_GRADIENTS, output_mask, strict=False):
        if pass_masked and not asked:
            spec = _gradient_of(name, given["x"], given["weight"], given["grad_output"])
            given[name] = {"dtype": spec.dtype, "shape": spec.shape, "format": spec.format}
    return given


def _derived_grad_output(x: TensorSpec, **given: Any) -> TensorSpec:
    return TensorSpec(x.dtype, _forward_shape(x, **given), format=format_of(x.rank))


def _derived_bias_sizes(weight: TensorSpec, transposed: bool, groups: int) -> Ints:
    return (_out_channels(weight, transposed, groups),)


def _output(at: int) -> declare.Operand:
    def written(output_mask: Mask | None) -> bool:
        return any((output_mask or ())[at : at + 1])

    def infer(
        x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, output_mask: Mask | None
    ) -> TensorSpec | None:
        # A mask that asks for nothing gets all three, since a case needs an output.
        is_passed = written(output_mask) or not any(output_mask or ())
        return _gradient_of(_GRADIENTS[at], x, weight, grad_output) if is_passed else None

    return declare.tensor(infer, optional=True, written=written)


def _work(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, padding: Ints, transposed: bool) -> int:
    wide, narrow = (grad_output, x) if transposed else (x, grad_output)
    return 2 * work_between(wide, weight, narrow, padding, is_forward=False)


def terms_per_weight(x: TensorSpec, grad_output: TensorSpec, transposed: bool) -> int:
    shape = x.shape if transposed else grad_output.shape
    return shape[0] * math.prod(shape[2:])


def terms_per_input(weight: TensorSpec, transposed: bool, groups: int) -> int:
    return kernel_taps(weight) * (weight.shape[1] if transposed else weight.shape[0] // groups)


@declare.operator(
    aclnn="""aclnnConvolutionBackward(aclTensor *gradOutput, aclTensor *input, aclTensor *weight,
        aclIntArray *biasSizes, aclIntArray *stride, aclIntArray *padding, aclIntArray *dilation, bool transposed,
        aclIntArray *outputPadding, int32_t groups, aclBoolArray *outputMask, int8_t cubeMathType,
        aclTensor *gradInput, aclTensor *gradWeight, aclTensor *gradBias)""",
    graph=GRADIENT_KERNELS,
    inputs={
        "x": declare.tensor(dtypes=_DTYPES, format=NCHW),
        "weight": declare.tensor(format=NCHW),
        "grad_output": declare.tensor(format=NCHW, derive=_derived_grad_output),
    },
    attributes=[
        Attribute("bias_sizes", Ints, pointer=True, optional=True, derive=_derived_bias_sizes),
        *_ATTRIBUTES,
        CUBE_MATH_TYPE,
    ],
    outputs={name: _output(at) for at, name in enumerate(_GRADIENTS)},
    rules=(
        *(declare.count_in("output_mask", [len(_GRADIENTS)], declare.NULL_POINTER), asked_not_null),
        *(declare.dtype_supported(name, _DTYPES, or_like="x") for name in _OPERANDS[1:]),
        *(hifloat8_unmixed, hifloat8_transposed, hifloat8_grad_weight, hifloat8_grad_bias),
        declare.between("cube_math_type", cube.KEEP_DTYPE, cube.USE_HF32),
        *(declare.float32_as_float16(_OPERANDS, cube.FLOAT16_ONLY), grouped_float32),
        *(rank, not_3d, format, grad_bias_format, *_COUNTS, *_RANGES, output_padding_zero, output_padding_range),
        *(groups_positive, in_channels, groups_divide, kernel_fits, grad_output_shape),
        *(empty_tensors, bias_sizes_if_empty),
        *_output_rules("grad_input", "x", "the shape of x"),
        *_output_rules("grad_weight", "weight, or float32 for hifloat8", "the shape of weight"),
        *_output_rules("grad_bias", "grad_output", "one element for each channel of grad_output"),
    ),
    accuracy="sum",
    build=builder(_arguments, *_ATTRIBUTES, declare.by_name.parameter("pass_masked", declare.Flag, False)),
    quantities=[_geometry.largest_implied_pad, kernel_taps, terms_per_weight, terms_per_input],
    work=_work,
    well_defined=(
        within_documented_ranges,
        eight_bits_where_checked,
        narrowing_is_agreed,
        bfloat16_groups_stay_bfloat16,
        has_an_output,
    ),
    notes=(
        "An output that the mask leaves out may be null. If it is passed, its dtype, shape and format are checked, but "
        "nothing is written to it, so its elements are unjudged.",
        "Each gradient has the error scale of its own terms. A position of x that no tap reaches must get exactly 0.",
        "Inputs of different dtypes are computed in float32. cube_math_type 2 rounds the operands to float16, and may "
        "round the results. With 1 or 3, each product of float32 operands may err by 2^-10. Neither affects grad_bias.",
        "An element is undefined where an Inf or NaN meets the padding or a gap between strides.",
        "With an empty x or weight every gradient is 0, even grad_bias of a grad_output that has elements.",
        "bias_sizes is read only if x or weight is empty. The document always refuses a null; the code does not.",
        "In 1d and 2d, no code that is published compares the image of grad_output with that of x, and none compares "
        "their batch. Such calls are invalid, but no status is expected.",
        "In 2d, four pads are top, bottom, left and right. Of four values of output_padding the first two count.",
        "A tensor in 1d or 3d needs its format, NCL or NCDHW, in an explicit case.",
        "Before ascend950, grad_weight may differ from call to call unless the device is set to be deterministic.",
    ),
)
def convolution_backward(
    x: Tensor, weight: Tensor, grad_output: Tensor, transposed: bool, hf32: bool | None, **given: Any
) -> list[declare.BoundedResult | None]:
    wide, narrow = (grad_output, x) if transposed else (x, grad_output)
    steps = (given["stride"], given["padding"], given["dilation"])
    link = Link(wide.shape, weight.shape, narrow.shape, *steps, given["groups"])
    math = _cube_math({"x": x.dtype, "weight": weight.dtype, "grad_output": grad_output.dtype}, hf32, given)

    def gradient(name: str, dtype: DType) -> declare.BoundedArray:
        if name == "grad_bias":
            return _bias_sum(grad_output)
        via = None if math.dtype in (dtype, dtypes.FLOAT32, dtypes.HIFLOAT8) else math.dtype
        if name == "grad_input":
            return sum_of_products(link, "narrow" if transposed else "wide", (grad_output, weight), math, via)
        # The kernel gives float32, but the shortcuts to a matrix product do not.
        sums = sum_of_products(link, "weight", (wide, narrow), math, via)
        if via is None:
            return sums
        return sums.unspecified(np.isfinite(sums.value) & np.isinf(via.nearest(sums.value)))

    def result(name: str, asked: bool) -> declare.BoundedResult | None:
        if not (spec := given[name]):
            return None
        if not (asked and x.data.size and weight.data.size):
            return declare.within(np.zeros(spec.shape), 0 if asked else np.inf)
        return gradient(name, spec.dtype).result(spec.dtype).saturating(spec.dtype)

    return list(map(result, _GRADIENTS, given["output_mask"]))


@convolution_backward.in_torch
def _in_torch(
    x: "torch.Tensor", weight: "torch.Tensor", grad_output: "torch.Tensor", transposed: bool, **given: Any
) -> list["torch.Tensor | None"]:
    results = [spec and torch.zeros(spec.shape) for spec in map(given.get, _GRADIENTS)]
    if not (x.numel() and weight.numel()):
        return results
    mask, dims, math = given["output_mask"], x.dim() - 2, _cube_math(given["dtypes"], given["hf32"], given)
    if mask[2]:
        results[2] = grad_output.float().sum([0, *range(2, x.dim())]).to(grad_output.dtype).float()
    if not any(mask[:2]):
        return results
    x, weight, grad_output = (cube.torch_operand(each, math, given["soc"]) for each in (x, weight, grad_output))
    pad, pads = torch.nn.functional.pad, torch_pads(given["padding"], dims)
    images = (pad(grad_output, pads), x) if transposed else (grad_output, pad(x, pads))
    geometry = (given["stride"], [0] * dims, given["dilation"], transposed, given["output_padding"][:dims])
    with torch_kernels_for(given["stride"]):
        grad_input, grad_weight, _ = torch.ops.aten.convolution_backward(
            *images, weight, None, *geometry, given["groups"], [*mask[:2], False]
        )
    if mask[0]:
        results[0] = cube.torch_result(grad_input if transposed else pad(grad_input, [-each for each in pads]), math)
    if mask[1]:
        results[1] = grad_weight
    return results


OPERATOR = with_channels_last(convolution_backward, OF_GRADIENTS)
