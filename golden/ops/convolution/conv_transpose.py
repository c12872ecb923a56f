"""ConvTranspose: the transposed convolution in 1d to 3d, through aclnnConvolution."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.numerics import cube
from opgold.golden.numerics.sums import BoundedResult, within
from opgold.golden.ops.convolution import _convolution, _convolution_contract
from opgold.golden.ops.convolution._convolution_contract import FLOATS
from opgold.golden.ops.convolution._transposed import (
    Axes,
    format_of,
    largest_implied_pad,
    per_axis,
    torch_kernels_for,
    transposed_image,
    work_between,
)
from opgold.golden.ops.convolution._transposed_forward import DTYPES, RULES, WELL_DEFINED, groups_divide, pads_fit
from opgold.golden.ops.convolution._transposed_kernel import KERNELS
from opgold.golden.ops.convolution._transposed_sums import Link, sum_of_products
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Int8, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Arguments, Attribute, Input, Operator, Output
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor.dtypes import FLOAT8_E4M3FN, FLOAT32
from opgold.golden.tensor.number_types import DType, Float
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import NCHW, Tensor, TensorSpec

if TYPE_CHECKING:
    import torch


def infer(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints, groups: int
) -> TensorSpec:
    image = transposed_image(x.shape, weight.shape, stride, padding, dilation, output_padding)
    shape = (x.shape[0], weight.shape[1] * groups, *image)
    return TensorSpec(cube.promoted(x.dtype, weight.dtype), shape, format=format_of(x.rank))


def _cube_math(x: DType, weight: DType, given: Arguments) -> cube.CubeMath:
    cube_math_type = cube.KEEP_DTYPE if x == FLOAT8_E4M3FN else given["cube_math_type"]
    return cube.cube_math(x, weight, cube_math_type, given["soc"], given["hf32"])


def _bias_is_late(y: TensorSpec, soc: str) -> bool:
    return y.rank == 5 and soc != ASCEND950


def reference(x: Tensor, weight: Tensor, bias: Tensor | None, y: TensorSpec, soc: str, **given: Any) -> BoundedResult:
    if y.size == 0:
        return within(np.zeros(y.shape))
    link = Link(y.shape, weight.shape, x.shape, given["stride"], given["padding"], given["dilation"], given["groups"])
    math = _cube_math(x.dtype, weight.dtype, {**given, "soc": soc})
    via = None if math.dtype in (y.dtype, FLOAT32) else math.dtype
    addend = bias.wide() if bias else None
    sums = sum_of_products(link, "wide", (x, weight), math, via=via, bias=addend, bias_is_late=_bias_is_late(y, soc))
    assert isinstance(y.dtype, Float)
    return sums.saturating(y.dtype)


def in_torch(
    x: "torch.Tensor",
    weight: "torch.Tensor",
    bias: "torch.Tensor | None",
    y: TensorSpec,
    stride: Ints,
    dtypes: Mapping[str, DType],
    **given: Any,
) -> "torch.Tensor":
    import torch
    from torch.nn.functional import conv_transpose1d, conv_transpose2d, conv_transpose3d, pad

    if y.size == 0:
        return torch.zeros(y.shape)
    math, dims = _cube_math(dtypes["x"], dtypes["weight"], given), y.rank - 2
    x, weight = (cube.torch_operand(each, math, given["soc"]) for each in (x, weight))
    convolve = (conv_transpose1d, conv_transpose2d, conv_transpose3d)[dims - 1]
    with torch_kernels_for(stride):
        total = convolve(x, weight, None, stride, 0, given["output_padding"], given["groups"], given["dilation"])
    total = pad(total, [-each for pair in reversed(_convolution.pad_pairs(given["padding"], dims)) for each in pair])
    if bias is not None:
        total = cube.torch_result(total, math) if _bias_is_late(y, given["soc"]) else total
        total = total + bias.float().reshape(-1, *[1] * dims)
    return total if math.dtype == y.dtype else cube.torch_result(total, math)


def build(
    dtype: DTypeName,
    shape: Shape,
    out_channels: Count,
    kernel: Shape,
    stride: Ints | None = None,
    padding: Ints | None = None,
    dilation: Ints | None = None,
    output_padding: Ints | None = None,
    groups: Int = 1,
    bias: Flag = False,
    cube_math_type: Int8 = cube.KEEP_DTYPE,
    rank: Rank | None = None,
    range: Range | None = None,
) -> Arguments:
    """`shape` is that of x. `out_channels` is rounded down to whole groups."""
    shape, kernel, *lists = Axes(shape, kernel, stride, padding, dilation, output_padding).at_rank(rank)
    channels, share = shape[1] if len(shape) > 1 else 1, max(groups, 1)

    def tensor(lengths: Shape) -> TensorSpec:
        return replace(random_tensor(dtype, lengths, range, DTYPES[ASCEND950]), format=format_of(len(lengths)))

    bias_dtype, bias_shape = dtype if dtype in FLOATS else FLOAT32, (out_channels // share * share,)
    return {
        "x": tensor(shape),
        "weight": tensor(with_rank((channels, out_channels // share, *kernel), rank)),
        "bias": random_tensor(bias_dtype, bias_shape, range, FLOATS) if bias else None,
        **dict(zip(("stride", "padding", "dilation", "output_padding"), lists, strict=True)),
        "groups": groups,
        "cube_math_type": cube_math_type,
    }


def work(x: TensorSpec, weight: TensorSpec, padding: Ints, y: TensorSpec) -> int:
    return work_between(y, weight, x, padding)


def terms_per_sum(weight: TensorSpec, groups: int) -> int:
    return weight.shape[0] // groups * _convolution.kernel_taps(weight)


def _serves(transposed: bool | None) -> bool:
    return bool(transposed)


_SOURCES: Mapping[str, Any] = {"transposed": lambda: True, "outputPadding": "output_padding"}
_FORWARD = _convolution_contract.api_of(2)
API = replace(
    _FORWARD,
    parameters=tuple(replace(each, source=_SOURCES.get(each.name, each.source)) for each in _FORWARD.parameters),
    serves=_serves,
)

OPERATOR = Operator(
    name="conv_transpose",
    inputs=(Input("x", format=NCHW), Input("weight", format=NCHW), Input("bias", optional=True)),
    attributes=(
        *(per_axis("stride", 1), per_axis("padding", 0), per_axis("dilation", 1), per_axis("output_padding", 0)),
        Attribute("groups", Int, default=1),
        Attribute("cube_math_type", Int8, default=cube.KEEP_DTYPE),
    ),
    outputs=(Output("y", infer, "sum", needs=(pads_fit, groups_divide), format=NCHW, free_dtype=True),),
    dtypes=DTYPES,
    rules=RULES,
    apis=(API,),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=(largest_implied_pad, _convolution.kernel_taps, terms_per_sum, _convolution.output_pixels),
    work=work,
    well_defined=WELL_DEFINED,
    kernels=KERNELS,
    summary=__doc__,
    notes=(
        "An element that no tap reaches must be exactly its bias, or 0.",
        "Dtypes and cube_math_type are as for conv2d. A wider bias may be rounded to the operands' dtype or not.",
        "In 3d before ascend950, the bias is added to the rounded sum, which may cost half an ULP of that sum.",
        "An element is undefined where a weight that is Inf or NaN meets the border or a gap between strides.",
        "Unlike torch, it takes four pads in 2d (top, bottom, left, right), and pads that leave y empty.",
        "The document refuses a y of another dtype than x, and mixed 8-bit floats. The code does not; both are open.",
        "A tensor in 1d or 3d needs its format, NCL or NCDHW, in an explicit case. NDHWC, which the code takes before "
        "ascend950, is not covered.",
        "Rows of the kernel conv3d_backprop_input_v2 are read as this operator, since the sum is the same.",
    ),
)
