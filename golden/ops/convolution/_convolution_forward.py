"""What Conv1D, Conv2D and Conv3D share: the declaration of a convolution that is not transposed."""

from collections.abc import Callable, Mapping
from types import GenericAlias

from opgold.golden.numerics import cube
from opgold.golden.ops.convolution import _convolution
from opgold.golden.ops.convolution._convolution_contract import DTYPES, FLOATS, api_of, rules_of
from opgold.golden.ops.convolution._convolution_values import in_torch, reference
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Int8, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, ErrorStatus, Rule
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import TensorSpec

_NOTES = (
    "x and weight of different dtypes are computed in float32, and y may have any supported dtype.",
    "cube_math_type 2 rounds the operands and the result to float16, as ascend310p always does. With 1 or 3, each "
    "product of float32 operands may err by 2^-10, as in HF32.",
    "A bias that is wider than the operands may be rounded to their dtype or not.",
    "An element is undefined where a weight that is Inf or NaN meets the padding.",
    "Unlike torch, it takes no x without a batch axis, and an empty x or weight only if y is empty.",
)


def _builder(dims: int) -> Callable[..., Arguments]:
    def build(
        dtype: DTypeName,
        shape: Shape,
        out_channels: Count,
        kernel: Shape,
        stride: Ints = (1,) * dims,
        padding: Ints = (0,) * dims,
        dilation: Ints = (1,) * dims,
        groups: Int = 1,
        bias: Flag = False,
        cube_math_type: Int8 = cube.KEEP_DTYPE,
        rank: Rank | None = None,
        range: Range | None = None,
    ) -> Arguments:
        """`shape` is that of x. The bias has the dtype of x where it can, and float32 otherwise."""
        channels = shape[1] if len(shape) > 1 else 1
        weight_shape = (out_channels, channels // max(groups, 1), *kernel)
        return {
            "x": random_tensor(dtype, with_rank(shape, rank), range, DTYPES[ASCEND950]),
            "weight": random_tensor(dtype, with_rank(weight_shape, rank), range, DTYPES[ASCEND950]),
            "bias": random_tensor(dtype if dtype in FLOATS else FLOAT32, (out_channels,), range, FLOATS)
            if bias
            else None,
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
    dtypes: Mapping[str, tuple[DType, ...]],
    quantities: tuple[Callable[..., int], ...],
    wrong_format: ErrorStatus | Callable[..., ErrorStatus] = INVALID,
    limits: tuple[Rule, ...] = (),
    well_defined: tuple[Callable[..., bool], ...] = (),
    kernels: tuple[Kernel, ...] = (),
    notes: tuple[str, ...] = (),
) -> Operator:
    """`quantities`, `settled` and `notes` add to those that all have."""
    layout, rules = _convolution.FORMATS[dims], rules_of(dims, wrong_format)

    def infer(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> TensorSpec:
        image = _convolution.output_image(x, weight, stride, padding, dilation, dims)
        return TensorSpec(cube.promoted(x.dtype, weight.dtype), (x.shape[0], weight.shape[0], *image))

    return Operator(
        name=f"conv{dims}d",
        inputs=(Input("x", format=layout), Input("weight", format=layout), Input("bias", optional=True)),
        attributes=(
            Attribute("stride", Ints, default=(1,) * dims, pointer=True),
            Attribute("padding", Ints, default=(0,) * dims, pointer=True),
            Attribute("dilation", Ints, default=(1,) * dims, pointer=True),
            Attribute("groups", Int, default=1),
            Attribute("cube_math_type", Int8, default=cube.KEEP_DTYPE),
        ),
        outputs=(Output("y", infer, "sum", needs=(rules["kernel_fits"],), format=layout, free_dtype=True),),
        dtypes=dtypes,
        rules=tuple(rules.values()),
        apis=(api_of(dims, limits),),
        reference=reference,
        in_torch=in_torch,
        build=_builder(dims),
        quantities=(*quantities, *_convolution.QUANTITIES),
        work=_convolution.work,
        well_defined=(*_convolution.WELL_DEFINED, *well_defined),
        kernels=kernels,
        summary=summary,
        notes=(*notes, *_NOTES),
    )
