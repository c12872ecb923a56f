"""The declaration that Conv1D, Conv2D and Conv3D share. ConvTranspose takes its prototype and inputs from here too."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from types import GenericAlias
from typing import Any

from opgold import declare
from opgold.declare import Count, DType, Ints, Shape, Tensor, TensorSpec, cube, random_tensor, socs, torch, with_rank

from . import _forward_rules, _rules
from ._geometry import FORMATS, kernel_taps, output_image, output_pixels, torch_pads, work_between
from ._sums import Link, convolved

PROTOTYPE = """aclnnConvolution(aclTensor *input, aclTensor *weight, aclTensor *bias, aclIntArray *stride,
    aclIntArray *padding, aclIntArray *dilation, bool transposed, aclIntArray *outputPadding, int64_t groups,
    aclTensor *output, int8_t cubeMathType)"""
_NOTES = (
    "x and weight of different dtypes are computed in float32, and y may have any supported dtype.",
    "cube_math_type 2 rounds the operands and the result to float16, as ascend310p always does. With 1 or 3, each "
    "product of float32 operands may err by 2^-10, as in HF32.",
    "A bias that is wider than the operands may be rounded to their dtype or not.",
    "An element is undefined where a weight that is Inf or NaN meets the padding.",
    "Unlike torch, it takes no x without a batch axis, and an empty x or weight only if y is empty.",
)


def terms_per_sum(weight: TensorSpec) -> int:
    return math.prod(weight.shape[1:])


def weight_padding(weight: TensorSpec) -> int:
    """The zeros that fill the input channels up to whole 32-byte blocks."""
    return kernel_taps(weight) * (-weight.shape[1] % (256 // weight.dtype.bits))


def _dims_of_call(input: TensorSpec | None, stride: Ints | None, dilation: Ints | None) -> int:
    """By majority, so that a call with one wrong rank or count stays with its operator. In doubt it is 2."""
    votes = [*(len(each) for each in (stride, dilation) if each), *([input.rank - 2] if input else [])]
    return Counter([each for each in votes if each in FORMATS] or [2]).most_common(1)[0][0]


def _in_torch(
    x: "torch.Tensor", weight: "torch.Tensor", bias: "torch.Tensor | None", y: TensorSpec, soc: str, **given: Any
) -> "torch.Tensor":
    if y.size == 0:  # torch refuses most of these
        return torch.zeros(y.shape)
    math = cube.cube_math(given["dtypes"]["x"], given["dtypes"]["weight"], given["cube_math_type"], soc, given["hf32"])
    functional, dims = torch.nn.functional, y.rank - 2
    x = functional.pad(cube.torch_operand(x, math, soc), torch_pads(given["padding"], dims))
    weight, bias = cube.torch_operand(weight, math, soc), None if bias is None else bias.float()
    convolve = (functional.conv1d, functional.conv2d, functional.conv3d)[dims - 1]
    return cube.torch_result(convolve(x, weight, bias, given["stride"], 0, given["dilation"], given["groups"]), math)


def inputs_of(dtypes: Mapping[str, Sequence[DType]], layout: str) -> dict[str, declare.Operand]:
    x, weight = declare.tensor(dtypes=dtypes, format=layout), declare.tensor(format=layout)
    return {"x": x, "weight": weight, "bias": declare.tensor(optional=True)}


def random_bias(dtype: DType, length: int, range: declare.Range | None) -> TensorSpec:
    return random_tensor(dtype if dtype in declare.FLOATS else declare.dtypes.FLOAT32, (length,), range, declare.FLOATS)


def _builder(dims: int) -> Callable[..., declare.Arguments]:
    def build(
        dtype: declare.DTypeName,
        shape: Shape,
        out_channels: Count,
        kernel: Shape,
        stride: Ints = (1,) * dims,
        padding: Ints = (0,) * dims,
        dilation: Ints = (1,) * dims,
        groups: declare.Int = 1,
        bias: declare.Flag = False,
        cube_math_type: declare.Int8 = cube.KEEP_DTYPE,
        rank: declare.Rank | None = None,
        range: declare.Range | None = None,
    ) -> declare.Arguments:
        """`shape` is that of x. The bias has the dtype of x where it can, and float32 otherwise."""
        channels, supported = shape[1] if len(shape) > 1 else 1, _rules.DTYPES[socs.ASCEND950]
        weight_shape = (out_channels, channels // max(groups, 1), *kernel)
        return {
            "x": random_tensor(dtype, with_rank(shape, rank), range, supported),
            "weight": random_tensor(dtype, with_rank(weight_shape, rank), range, supported),
            "bias": random_bias(dtype, out_channels, range) if bias else None,
            "stride": stride,
            "padding": padding,
            "dilation": dilation,
            "groups": groups,
            "cube_math_type": cube_math_type,
        }

    build.__annotations__["kernel"] = GenericAlias(tuple, (Count,) * dims)  # its rank is not the nightly tier's to vary
    return build


def convolution(
    dims: int,
    *,
    summary: str,
    dtypes: Mapping[str, Sequence[DType]],
    quantities: Sequence[Callable[..., int]],
    wrong_format: declare.Status = declare.INVALID,
    limits: tuple[declare.Rule, ...] = (),
    well_defined: Sequence[Callable[..., bool]] = (),
    graph: Sequence[declare.Kernel] = (),
    notes: Sequence[str] = (),
) -> declare.Declaration:
    """`quantities`, `well_defined` and `notes` add to those that all have."""

    def serves(input: TensorSpec | None, stride: Ints | None, dilation: Ints | None, transposed: bool | None) -> bool:
        return not transposed and _dims_of_call(input, stride, dilation) == dims

    def infer(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> TensorSpec:
        image = output_image(x, weight, stride, padding, dilation, dims)
        return TensorSpec(cube.promoted(x.dtype, weight.dtype), (x.shape[0], weight.shape[0], *image))

    @declare.operator(
        name=f"conv{dims}d",
        summary=summary,
        aclnn=declare.aclnn(
            PROTOTYPE,
            {"input": "x", "output": "y", "transposed": lambda: False, "outputPadding": lambda: (0,) * dims},
            limits=limits,
            serves=serves,
        ),
        graph=graph,
        inputs=inputs_of(dtypes, FORMATS[dims]),
        outputs={"y": declare.tensor(infer, needs=["kernel_fits"], format=FORMATS[dims], free_dtype=True)},
        rules=_forward_rules.rules_of(dims, wrong_format),
        accuracy="sum",
        build=_builder(dims),
        quantities=[*quantities, kernel_taps, terms_per_sum, output_pixels, weight_padding],
        work=lambda x, weight, y, padding: work_between(x, weight, y, padding, is_forward=True),
        well_defined=[*_forward_rules.WELL_DEFINED, *well_defined],
        notes=(*notes, *_NOTES),
    )
    def reference(
        x: Tensor,
        weight: Tensor,
        bias: Tensor | None,
        y: TensorSpec,
        soc: str,
        hf32: bool | None,
        stride: Ints = (1,) * dims,
        padding: Ints = (0,) * dims,
        dilation: Ints = (1,) * dims,
        groups: int = 1,
        cube_math_type: int = cube.KEEP_DTYPE,
    ) -> declare.BoundedResult:
        link = Link(x.shape, weight.shape, y.shape, stride, padding, dilation, groups)
        math = cube.cube_math(x.dtype, weight.dtype, cube_math_type, soc, hf32)
        return convolved(link, "narrow", (x, weight), bias, y, math)

    reference.in_torch(_in_torch)
    return reference
