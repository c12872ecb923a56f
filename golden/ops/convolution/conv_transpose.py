"""ConvTranspose: the transposed convolution in 1d to 3d, through aclnnConvolution."""

from typing import Any

from opgold import declare
from opgold.declare import NCHW, Arguments, Attribute, DType, Ints, Shape, Tensor, TensorSpec, cube, dtypes, socs, torch

from . import _geometry
from ._forward import PROTOTYPE, inputs_of, random_bias
from ._kernels import TRANSPOSED_KERNELS
from ._sums import Link, convolved
from ._transposed import Axes, per_axis, tensor_maker, torch_kernels_for
from ._transposed_rules import DTYPES, RULES, WELL_DEFINED


def _infer(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints, groups: int
) -> TensorSpec:
    image = _geometry.transposed_image(x.shape, weight.shape, stride, padding, dilation, output_padding)
    shape = (x.shape[0], weight.shape[1] * groups, *image)
    return TensorSpec(cube.promoted(x.dtype, weight.dtype), shape, format=_geometry.format_of(x.rank))


def _cube_math(x: DType, weight: DType, given: Arguments) -> cube.CubeMath:
    cube_math_type = cube.KEEP_DTYPE if x == dtypes.FLOAT8_E4M3FN else given["cube_math_type"]
    return cube.cube_math(x, weight, cube_math_type, given["soc"], given["hf32"])


def _bias_is_late(y: TensorSpec, soc: str) -> bool:
    return y.rank == 5 and soc != socs.ASCEND950


def _build(
    dtype: declare.DTypeName,
    shape: Shape,
    out_channels: declare.Count,
    kernel: Shape,
    stride: Ints | None = None,
    padding: Ints | None = None,
    dilation: Ints | None = None,
    output_padding: Ints | None = None,
    groups: declare.Int = 1,
    bias: declare.Flag = False,
    cube_math_type: declare.Int8 = cube.KEEP_DTYPE,
    rank: declare.Rank | None = None,
    range: declare.Range | None = None,
) -> Arguments:
    """`shape` is that of x. `out_channels` is rounded down to whole groups."""
    axes = Axes(shape, kernel, (stride, padding, dilation, output_padding))
    tensor = tensor_maker(dtype, range, DTYPES[socs.ASCEND950])
    return {
        **axes.arguments(tensor, out_channels, groups, rank, transposed=True),
        "bias": random_bias(dtype, out_channels - out_channels % max(groups, 1), range) if bias else None,
        "cube_math_type": cube_math_type,
    }


def terms_per_sum(weight: TensorSpec, groups: int) -> int:
    return weight.shape[0] // groups * _geometry.kernel_taps(weight)


@declare.operator(
    aclnn=declare.aclnn(
        PROTOTYPE, {"input": "x", "output": "y", "transposed": lambda: True}, serves=lambda transposed: bool(transposed)
    ),
    graph=TRANSPOSED_KERNELS,
    inputs=inputs_of(DTYPES, NCHW),
    attributes=[
        *map(per_axis, ("stride", "padding", "dilation", "output_padding")),
        Attribute("groups", declare.Int, default=1),
        Attribute("cube_math_type", declare.Int8, default=cube.KEEP_DTYPE),
    ],
    outputs={"y": declare.tensor(_infer, needs=["pads_fit", "groups_divide"], format=NCHW, free_dtype=True)},
    rules=RULES,
    accuracy="sum",
    build=_build,
    quantities=[_geometry.largest_implied_pad, _geometry.kernel_taps, terms_per_sum, _geometry.output_pixels],
    work=lambda x, weight, y, padding: _geometry.work_between(y, weight, x, padding, is_forward=False),
    well_defined=WELL_DEFINED,
    notes=(
        "An element that no tap reaches must be exactly its bias, or 0.",
        "Dtypes and cube_math_type are as for conv2d. A wider bias may be rounded to the operands' dtype or not.",
        "In 3d before ascend950, the bias is added to the rounded sum, which may cost half an ULP of that sum.",
        "An element is undefined where a weight that is Inf or NaN meets the border or a gap between strides.",
        "Unlike torch, it takes four pads in 2d (top, bottom, left, right), and pads that leave y empty.",
        "The document refuses a y of another dtype than x, and mixed 8-bit floats. The code does not, so both are "
        "unspecified.",
        "A tensor in 1d or 3d needs its format, NCL or NCDHW, in an explicit case. NDHWC, which the code takes before "
        "ascend950, is not covered.",
        "Rows of the kernel conv3d_backprop_input_v2 are read as this operator, since the sum is the same.",
    ),
)
def conv_transpose(
    x: Tensor, weight: Tensor, bias: Tensor | None, y: TensorSpec, **given: Any
) -> declare.BoundedResult:
    link = Link(y.shape, weight.shape, x.shape, given["stride"], given["padding"], given["dilation"], given["groups"])
    math = _cube_math(x.dtype, weight.dtype, given)
    return convolved(link, "wide", (x, weight), bias, y, math, _bias_is_late(y, given["soc"]))


@conv_transpose.in_torch
def _in_torch(
    x: "torch.Tensor", weight: "torch.Tensor", bias: "torch.Tensor | None", y: TensorSpec, stride: Ints, **given: Any
) -> "torch.Tensor":
    if y.size == 0:
        return torch.zeros(y.shape)
    math = _cube_math(given["dtypes"]["x"], given["dtypes"]["weight"], given)
    x, weight = (cube.torch_operand(each, math, given["soc"]) for each in (x, weight))
    functional, dims = torch.nn.functional, y.rank - 2
    convolve = (functional.conv_transpose1d, functional.conv_transpose2d, functional.conv_transpose3d)[dims - 1]
    with torch_kernels_for(stride):
        total = convolve(x, weight, None, stride, 0, given["output_padding"], given["groups"], given["dilation"])
    total = functional.pad(total, [-each for each in _geometry.torch_pads(given["padding"], dims)])
    if bias is not None:
        total = cube.torch_result(total, math) if _bias_is_late(y, given["soc"]) else total
        total = total + bias.float().reshape(-1, *[1] * dims)
    return total if math.dtype == y.dtype else cube.torch_result(total, math)
