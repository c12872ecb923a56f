"""Conv2D: cross-correlation of NCHW tensors with zero padding, through aclnnConvolution."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from opgold.golden.dtypes import BFLOAT16, FLOAT16, FLOAT32, HIFLOAT8
from opgold.golden.fields import Count, DTypeName, Flag, Int, Int8, Ints, Range, Rank, Shape
from opgold.golden.matmul import reproducible_matmul
from opgold.golden.number_types import Array, DType, Float
from opgold.golden.operator import Api, Arguments, Attribute, Input, Operator, Output
from opgold.golden.ops import _conv2d_kernel, _convolution, _cube
from opgold.golden.ops._convolution import four_pads, output_image
from opgold.golden.ops._data import drawn
from opgold.golden.ops._rules import dtype_in, format_in
from opgold.golden.ops._shapes import with_rank
from opgold.golden.rules import INNER_ERROR, INVALID, Refusal, rule
from opgold.golden.signature import CType, Parameter
from opgold.golden.socs import A2_A3, ASCEND310B, ASCEND310P, ASCEND950
from opgold.golden.sums import UNDEFINED, Sum, accumulate
from opgold.golden.tensor import NCHW, Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

FLOATS = (FLOAT16, BFLOAT16, FLOAT32)
DTYPES: Mapping[str, tuple[DType, ...]] = {
    ASCEND310P: (FLOAT16, FLOAT32),
    **dict.fromkeys((ASCEND310B, *A2_A3), FLOATS),
    ASCEND950: (*FLOATS, HIFLOAT8),
}


@rule("the SoC supports the dtype of weight", INVALID)
def weight_dtype(x: TensorSpec, weight: TensorSpec, soc: str) -> bool:
    return weight.dtype in DTYPES[soc] or weight.dtype == x.dtype  # x's own rule speaks for both


@rule("hifloat8 is not mixed with another dtype", INNER_ERROR, needs=[weight_dtype], socs=[ASCEND950])
def hifloat8_unmixed(x: TensorSpec, weight: TensorSpec) -> bool:
    return (x.dtype == HIFLOAT8) == (weight.dtype == HIFLOAT8)


@rule("cube_math_type is 0 to 4", INVALID)
def cube_math_type_range(cube_math_type: int) -> bool:
    return cube_math_type in _cube.CUBE_MATH_TYPES


@rule(
    "float32 has a cube_math_type, 1 or 2, that allows float16",
    INVALID,
    needs=[cube_math_type_range],
    socs=[ASCEND310P],
)
def float32_as_float16(x: TensorSpec, weight: TensorSpec, cube_math_type: int) -> bool:
    allowed = cube_math_type in (_cube.ALLOW_FP32_DOWN_PRECISION, _cube.USE_FP16)
    return allowed or FLOAT32 not in (x.dtype, weight.dtype)


@rule("the format of bias is ND, NCL, NCHW or NCDHW", INVALID)
def bias_format(bias: TensorSpec) -> bool:
    return bias.format in ("ND", "NCL", "NCHW", "NCDHW")


@rule("x and weight have rank 4", INVALID)
def rank(x: TensorSpec, weight: TensorSpec) -> bool:
    return x.rank == weight.rank == 4


@rule("stride has 2 values", INVALID)
def stride_count(stride: Ints) -> bool:
    return len(stride) == 2


@rule("each stride is positive", INVALID, needs=[stride_count])
def stride_positive(stride: Ints) -> bool:
    return min(stride) > 0


@rule("dilation has 2 values", INVALID)
def dilation_count(dilation: Ints) -> bool:
    return len(dilation) == 2


@rule("each dilation is positive", INVALID, needs=[dilation_count])
def dilation_positive(dilation: Ints) -> bool:
    return min(dilation) > 0


@rule("padding has 2 or 4 values", INVALID)
def padding_count(padding: Ints) -> bool:
    return len(padding) in (2, 4)


@rule("no pad is negative", Refusal((361001, 561103), by_tiling=True), needs=[padding_count])
def padding_not_negative(padding: Ints) -> bool:
    return min(padding) >= 0


@rule("groups is positive", INVALID)
def groups_positive(groups: int) -> bool:
    return groups > 0


@rule("x has groups times as many channels as weight", INVALID, needs=[rank, groups_positive])
def in_channels(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    return x.shape[1] == groups * weight.shape[1]


@rule("groups divides the number of output channels", INVALID, needs=[rank, groups_positive])
def out_channels(weight: TensorSpec, groups: int) -> bool:
    return weight.shape[0] % groups == 0


@rule("bias has rank 1 and one element for each output channel", INVALID, needs=[rank])
def bias_shape(weight: TensorSpec, bias: TensorSpec) -> bool:
    return bias.shape == weight.shape[:1]


@rule("the kernel is at least 1 by 1", INVALID, needs=[rank])
def kernel_not_empty(weight: TensorSpec) -> bool:
    return min(weight.shape[2:]) >= 1


@rule(
    "the padded image is at least as large as the dilated kernel; an empty x may give an image of length 0",
    INVALID,
    needs=[kernel_not_empty, stride_positive, dilation_positive, padding_count],
)
def kernel_fits(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> bool:
    return min(output_image(x, weight, stride, padding, dilation)) >= (1 if x.size else 0)


@rule("an empty x or weight gives an empty y", INVALID, needs=[kernel_fits])
def empty_gives_empty(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
    return y.size == 0 or (x.size > 0 and weight.size > 0)


def infer(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> TensorSpec:
    shape = (x.shape[0], weight.shape[0], *output_image(x, weight, stride, padding, dilation))
    return TensorSpec(_cube.promoted(x.dtype, weight.dtype), shape)


def reference(
    x: Tensor,
    weight: Tensor,
    bias: Tensor | None,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    groups: int,
    cube_math_type: int,
    y: TensorSpec,
    soc: str,
    hf32: bool | None,
) -> Sum:
    if y.size == 0:
        return Sum(np.zeros(y.shape), np.zeros(y.shape))
    top, _, left, _ = four_pads(padding)

    def taps(axis: int, pad: int) -> Array:
        """For each kernel position and output position, the place in x; -1 is the padding."""
        kernel, outputs = np.ogrid[: weight.shape[2 + axis], : y.shape[2 + axis]]
        places = kernel * dilation[axis] + outputs * stride[axis] - pad
        return np.where((places >= 0) & (places < x.shape[2 + axis]), places, -1)

    rows, columns = taps(0, top), taps(1, left)

    def fold(image: Array, kernel: Array, *addend: Array, matmul: Callable[..., Array] = np.matmul) -> Array:
        image = np.pad(image, [(0, 0), (0, 0), (0, 1), (0, 1)])
        total = np.zeros(y.shape)
        for kernel_row, image_rows in enumerate(rows):  # one row at a time bounds the memory of the patches
            patches = image[:, :, image_rows[None, :, None], columns[:, None, :]]
            patches = patches.reshape(y.shape[0], groups, -1, y.shape[2] * y.shape[3])
            weights = kernel[:, :, kernel_row].reshape(groups, y.shape[1] // groups, -1)
            total += matmul(weights, patches).reshape(y.shape)
        return total + addend[0][:, None, None] if addend else total

    math = _cube.cube_math(x.dtype, weight.dtype, cube_math_type, soc, hf32)
    operands = [math.dtype.nearest(x.wide()), math.dtype.nearest(weight.wide())]
    bias_error: Array | float = 0
    if bias:
        operands.append(bias.wide())
        if math.dtype != HIFLOAT8:  # a device may or may not round a wider bias to the operands' dtype
            rounding = np.abs(math.dtype.nearest(bias.wide()) - bias.wide())
            bias_error = np.where(np.isfinite(rounding), rounding, 0)[:, None, None]
    sums = accumulate(
        fold,
        operands,
        independent=x.independent and weight.independent,
        value=fold(*operands, matmul=reproducible_matmul),
        term_error=_cube.HF32_TERM_ERROR if math.hf32 else 0,
        extra_error=bias_error,
        via=None if math.dtype in (y.dtype, FLOAT32) else math.dtype,
    )
    image, kernel = operands[:2]
    if not np.isfinite(kernel).all():  # Inf times the padding is NaN only for a kernel that multiplies it
        wild = np.asarray(~np.isfinite(kernel), np.float64)
        on_padding = fold(np.ones_like(image), wild) < wild.sum(axis=(1, 2, 3))[:, None, None]
        sums = sums.flagged(on_padding, UNDEFINED)
    assert isinstance(y.dtype, Float)
    return replace(sums, hf32=math.hf32).saturating(y.dtype)


def counterpart(
    x: "torch.Tensor",
    weight: "torch.Tensor",
    bias: "torch.Tensor | None",
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    groups: int,
    cube_math_type: int,
    y: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    import torch
    from torch.nn.functional import conv2d, pad

    if y.size == 0:  # torch refuses most of these
        return torch.zeros(y.shape)
    math = _cube.cube_math(dtypes["x"], dtypes["weight"], cube_math_type, soc, hf32)
    top, bottom, left, right = four_pads(padding)
    x = pad(_cube.torch_operand(x, math, soc), (left, right, top, bottom))
    weight = _cube.torch_operand(weight, math, soc)
    total = conv2d(x, weight, None if bias is None else bias.float(), stride, 0, dilation, groups)
    return _cube.torch_result(total, math)


def build(
    dtype: DTypeName,
    shape: Shape,
    out_channels: Count,
    kernel: tuple[Count, Count],
    stride: Ints = (1, 1),
    padding: Ints = (0, 0),
    dilation: Ints = (1, 1),
    groups: Int = 1,
    bias: Flag = False,
    cube_math_type: Int8 = _cube.KEEP_DTYPE,
    rank: Rank | None = None,
    range: Range | None = None,
) -> Arguments:
    """`shape` is that of x. The bias has the dtype of x where it can, and float32 otherwise."""
    channels = shape[1] if len(shape) > 1 else 1
    weight_shape = (out_channels, channels // max(groups, 1), *kernel)
    return {
        "x": drawn(dtype, with_rank(shape, rank), range, DTYPES[ASCEND950]),
        "weight": drawn(dtype, with_rank(weight_shape, rank), range, DTYPES[ASCEND950]),
        "bias": drawn(dtype if dtype in FLOATS else FLOAT32, (out_channels,), range, FLOATS) if bias else None,
        "stride": stride,
        "padding": padding,
        "dilation": dilation,
        "groups": groups,
        "cube_math_type": cube_math_type,
    }


API = Api(
    "aclnnConvolution",
    (
        Parameter("input", CType.TENSOR, "x"),
        Parameter("weight", CType.TENSOR, "weight"),
        Parameter("bias", CType.TENSOR, "bias"),
        Parameter("stride", CType.INT_ARRAY, "stride"),
        Parameter("padding", CType.INT_ARRAY, "padding"),
        Parameter("dilation", CType.INT_ARRAY, "dilation"),
        Parameter("transposed", CType.BOOL, lambda: False),
        Parameter("outputPadding", CType.INT_ARRAY, lambda: (0, 0)),
        Parameter("groups", CType.INT64, "groups"),
        Parameter("output", CType.TENSOR, "y"),
        Parameter("cubeMathType", CType.INT8, "cube_math_type"),
    ),
)

OPERATOR = Operator(
    name="conv2d",
    inputs=(Input("x", format=NCHW), Input("weight", format=NCHW), Input("bias", optional=True)),
    attributes=(
        Attribute("stride", Ints, default=(1, 1), pointer=True),
        Attribute("padding", Ints, default=(0, 0), pointer=True),
        Attribute("dilation", Ints, default=(1, 1), pointer=True),
        Attribute("groups", Int, default=1),
        Attribute("cube_math_type", Int8, default=_cube.KEEP_DTYPE),
    ),
    outputs=(Output("y", infer, "sum", needs=(kernel_fits,), format=NCHW, free_dtype=True),),
    dtypes=DTYPES,
    rules=(
        weight_dtype,
        dtype_in("bias", FLOATS),
        hifloat8_unmixed,
        cube_math_type_range,
        float32_as_float16,
        format_in(["x", "weight", "y"], [NCHW]),
        bias_format,
        rank,
        stride_count,
        stride_positive,
        dilation_count,
        dilation_positive,
        padding_count,
        padding_not_negative,
        groups_positive,
        in_channels,
        out_channels,
        bias_shape,
        kernel_not_empty,
        kernel_fits,
        empty_gives_empty,
    ),
    apis=(API,),
    reference=reference,
    counterpart=counterpart,
    build=build,
    quantities=_convolution.QUANTITIES,
    work=_convolution.work,
    settled=_convolution.SETTLED,
    kernels=(_conv2d_kernel.KERNEL,),
    summary=__doc__,
)
