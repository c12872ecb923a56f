"""ConvolutionBackward: the gradients of the input, weight and bias of a plain or transposed convolution in 1d to 3d."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import NCHW, Attribute, DType, Ints, Tensor, TensorSpec, cube, dtypes, socs, torch

from . import _geometry
from ._factors import CUBE_MATH_TYPE, at_any_rank, builder, per_axis, tensor_maker
from ._forward import torch_kernels_for
from ._geometry import format_of, kernel_taps, torch_pads, work_between
from ._gradient_limits import WELL_DEFINED
from ._gradient_rules import RULES
from ._gradient_shapes import (
    DTYPES,
    GRADIENTS,
    Mask,
    channels_given,
    forward_shape,
    gradient_of,
)
from ._kernels import GRADIENT_KERNELS
from ._layouts import OF_GRADIENTS, with_channels_last
from ._sums import Link, sum_of_products

_ATTRIBUTES = (
    *map(per_axis, ("stride", "padding", "dilation")),
    Attribute("transposed", declare.Flag, default=False),
    per_axis("output_padding"),
    Attribute("groups", declare.Int32, default=1),
    Attribute("output_mask", tuple[declare.Flag, ...], default=(True, True, True), pointer=True),
)


def _cube_math(dtype_of: Mapping[str, DType], hf32: bool | None, given: declare.Arguments) -> cube.CubeMath:
    images = cube.promoted(dtype_of["x"], dtype_of["grad_output"])
    return cube.cube_math(images, dtype_of["weight"], given["cube_math_type"], given["soc"], hf32)


def _bias_sum(grad_output: Tensor) -> declare.BoundedArray:
    """A plain reduction, which cube_math_type does not narrow."""
    sums = declare.bounded(grad_output).swapaxes(0, 1).reshape(grad_output.shape[1], -1).sum(1)
    return sums if grad_output.dtype == dtypes.FLOAT32 else sums.cast(grad_output.dtype)


def _arguments(transposed: bool, output_mask: Mask, pass_masked: bool, **factors: Any) -> declare.Arguments:
    """`shape` is the shape of x. With `pass_masked`, the outputs that the mask excludes are tensors and not null."""
    tensor = tensor_maker(factors, DTYPES[socs.ASCEND950])
    given = at_any_rank(factors, tensor, transposed=transposed)
    given["grad_output"] = tensor(forward_shape(**given, transposed=transposed, groups=factors["groups"]))
    for name, asked in zip(GRADIENTS, output_mask, strict=False):
        if pass_masked and not asked:
            spec = gradient_of(name, given["x"], given["weight"], given["grad_output"])
            given[name] = {"dtype": spec.dtype, "shape": spec.shape, "format": spec.format}
    return given


def _derived_grad_output(x: TensorSpec, **given: Any) -> TensorSpec:
    return TensorSpec(x.dtype, forward_shape(x, **given), format=format_of(x.rank))


def _derived_bias_sizes(weight: TensorSpec, transposed: bool, groups: int) -> Ints:
    return (channels_given(weight, transposed, groups),)


def _output(at: int) -> declare.Operand:
    def written(output_mask: Mask | None) -> bool:
        return any((output_mask or ())[at : at + 1])

    def infer(
        x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, output_mask: Mask | None
    ) -> TensorSpec | None:
        # A mask that asks for nothing gets all three, since a case needs an output.
        is_passed = written(output_mask) or not any(output_mask or ())
        return gradient_of(GRADIENTS[at], x, weight, grad_output) if is_passed else None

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
        "x": declare.tensor(dtypes=DTYPES, format=NCHW),
        "weight": declare.tensor(format=NCHW),
        "grad_output": declare.tensor(format=NCHW, derive=_derived_grad_output),
    },
    attributes=[
        Attribute("bias_sizes", Ints, pointer=True, optional=True, derive=_derived_bias_sizes),
        *_ATTRIBUTES,
        CUBE_MATH_TYPE,
    ],
    outputs={name: _output(at) for at, name in enumerate(GRADIENTS)},
    rules=RULES,
    accuracy="sum",
    build=builder(_arguments, *_ATTRIBUTES, declare.by_name.parameter("pass_masked", declare.Flag, False)),
    quantities=[_geometry.largest_implied_pad, kernel_taps, terms_per_weight, terms_per_input],
    work=_work,
    well_defined=WELL_DEFINED,
    notes=(
        "An output that the mask excludes may be null. If it is passed, its dtype, shape and format are checked, but "
        "nothing is written to it, so its elements are unjudged.",
        "Each gradient has the error scale of its own terms. A position of x that no element of the kernel reaches "
        "must get exactly 0.",
        "Inputs of different dtypes are computed in float32. cube_math_type 2 rounds the operands to float16, and may "
        "round the results. With 1 or 3, each product of float32 operands may have an error of up to 2^-10. Neither "
        "affects grad_bias.",
        "An element is undefined where an Inf or NaN overlaps the padding or a gap between strides.",
        "With an empty x or weight every gradient is 0, even grad_bias of a grad_output that has elements.",
        "bias_sizes is read only if x or weight is empty. The document always rejects a null bias_sizes; the code "
        "does not.",
        "In 1d and 2d, no published code compares the image of grad_output with the image of x, and no code compares "
        "their batch sizes. Such calls are invalid, but no status is expected.",
        "In 2d, four pads are top, bottom, left and right. If output_padding has four values, only the first two are "
        "used.",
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

    return list(map(result, GRADIENTS, given["output_mask"]))


@convolution_backward.in_torch
def _in_torch(
    x: "torch.Tensor", weight: "torch.Tensor", grad_output: "torch.Tensor", transposed: bool, **given: Any
) -> list["torch.Tensor | None"]:
    results = [spec and torch.zeros(spec.shape) for spec in map(given.get, GRADIENTS)]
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


def _adds_in_float32(cube_math_type: int) -> bool:
    """A cube_math_type of 4."""
    return cube_math_type == cube.USE_FP32_ADD


HISTORY = [
    declare.added_check("9.2.0-beta.1", "cube_math_type_range", when=_adds_in_float32),
    declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision),
]
