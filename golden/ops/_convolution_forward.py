"""What Conv1D, Conv2D and Conv3D share: the declaration of a convolution that is not transposed."""

from collections.abc import Callable, Mapping
from types import GenericAlias

from opgold.golden.dtypes import FLOAT32
from opgold.golden.fields import Count, DTypeName, Flag, Int, Int8, Ints, Range, Rank, Shape
from opgold.golden.number_types import DType
from opgold.golden.operator import Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.ops import _convolution, _cube
from opgold.golden.ops._convolution_contract import DTYPES, FLOATS, api_of, rules_of
from opgold.golden.ops._convolution_values import counterpart, reference
from opgold.golden.ops._data import drawn
from opgold.golden.ops._shapes import with_rank
from opgold.golden.rules import INVALID, Refusal, Rule
from opgold.golden.socs import ASCEND950
from opgold.golden.tensor import TensorSpec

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

    build.__annotations__["kernel"] = GenericAlias(tuple, (Count,) * dims)  # its rank is not the nightly tier's to vary
    return build


def convolution(
    dims: int,
    *,
    summary: str,
    dtypes: Mapping[str, tuple[DType, ...]],
    quantities: tuple[Callable[..., int], ...],
    wrong_format: Refusal | Callable[..., Refusal] = INVALID,
    limits: tuple[Rule, ...] = (),
    settled: tuple[Callable[..., bool], ...] = (),
    kernels: tuple[Kernel, ...] = (),
    notes: tuple[str, ...] = (),
) -> Operator:
    """`quantities`, `settled` and `notes` add to those that all have."""
    layout, rules = _convolution.FORMATS[dims], rules_of(dims, wrong_format)

    def infer(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> TensorSpec:
        image = _convolution.output_image(x, weight, stride, padding, dilation, dims)
        return TensorSpec(_cube.promoted(x.dtype, weight.dtype), (x.shape[0], weight.shape[0], *image))

    return Operator(
        name=f"conv{dims}d",
        inputs=(Input("x", format=layout), Input("weight", format=layout), Input("bias", optional=True)),
        attributes=(
            Attribute("stride", Ints, default=(1,) * dims, pointer=True),
            Attribute("padding", Ints, default=(0,) * dims, pointer=True),
            Attribute("dilation", Ints, default=(1,) * dims, pointer=True),
            Attribute("groups", Int, default=1),
            Attribute("cube_math_type", Int8, default=_cube.KEEP_DTYPE),
        ),
        outputs=(Output("y", infer, "sum", needs=(rules["kernel_fits"],), format=layout, free_dtype=True),),
        dtypes=dtypes,
        rules=tuple(rules.values()),
        apis=(api_of(dims, limits),),
        reference=reference,
        counterpart=counterpart,
        build=_builder(dims),
        quantities=(*quantities, *_convolution.QUANTITIES),
        work=_convolution.work,
        settled=(*_convolution.SETTLED, *settled),
        kernels=kernels,
        summary=summary,
        notes=(*notes, *_NOTES),
    )
