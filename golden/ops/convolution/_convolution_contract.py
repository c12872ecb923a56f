"""What aclnnConvolution checks, and which of its calls belong to which operator."""

from collections import Counter
from collections.abc import Callable, Mapping

from opgold.golden.numerics import cube
from opgold.golden.ops.convolution._convolution import FORMATS, output_image
from opgold.golden.spec.constraints import dtype_in, format_in
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.operator import Api
from opgold.golden.spec.rules import INNER_ERROR, INVALID, ErrorStatus, Rule, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310B, ASCEND310P, ASCEND950
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, HIFLOAT8
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec

FLOATS = (FLOAT16, BFLOAT16, FLOAT32)
DTYPES: Mapping[str, tuple[DType, ...]] = {
    ASCEND310P: (FLOAT16, FLOAT32),
    **dict.fromkeys((ASCEND310B, *A2_A3), FLOATS),
    ASCEND950: (*FLOATS, HIFLOAT8),
}
DTYPES_BEYOND_2D = {soc: dtypes for soc, dtypes in DTYPES.items() if soc != ASCEND310B}


@rule("the SoC supports the dtype of weight", INVALID)
def weight_dtype(x: TensorSpec, weight: TensorSpec, soc: str) -> bool:
    return weight.dtype in DTYPES[soc] or weight.dtype == x.dtype  # x's own rule speaks for both


@rule("hifloat8 is not mixed with another dtype", INNER_ERROR, needs=[weight_dtype], socs=[ASCEND950])
def hifloat8_unmixed(x: TensorSpec, weight: TensorSpec) -> bool:
    return (x.dtype == HIFLOAT8) == (weight.dtype == HIFLOAT8)


@rule("cube_math_type is 0 to 4", INVALID)
def cube_math_type_range(cube_math_type: int) -> bool:
    return cube_math_type in cube.CUBE_MATH_TYPES


@rule(
    "float32 has a cube_math_type, 1 or 2, that allows float16",
    INVALID,
    needs=[cube_math_type_range],
    socs=[ASCEND310P],
)
def float32_as_float16(x: TensorSpec, weight: TensorSpec, cube_math_type: int) -> bool:
    allowed = cube_math_type in (cube.ALLOW_FP32_DOWN_PRECISION, cube.USE_FP16)
    return allowed or FLOAT32 not in (x.dtype, weight.dtype)


@rule("the format of bias is ND, NCL, NCHW or NCDHW", INVALID)
def bias_format(bias: TensorSpec) -> bool:
    return bias.format in ("ND", "NCL", "NCHW", "NCDHW")


@rule("groups is positive", INVALID)
def groups_positive(groups: int) -> bool:
    return groups > 0


def _values(*counts: int) -> str:
    return f"{' or '.join(map(str, counts))} value{'s' * (counts != (1,))}"


def _step_rules(name: str, dims: int) -> tuple[Rule, Rule]:
    uses = (name,)
    count = Rule(
        f"{name}_count", f"{name} has {_values(dims)}", lambda **given: len(given[name]) == dims, INVALID, uses=uses
    )
    text = f"each {name} is positive"
    return count, Rule(f"{name}_positive", text, lambda **given: min(given[name]) > 0, INVALID, (count,), uses=uses)


def rules_of(dims: int, wrong_format: ErrorStatus | Callable[..., ErrorStatus] = INVALID) -> dict[str, Rule]:
    """By name, for a convolution that is not transposed."""
    stride_count, stride_positive = _step_rules("stride", dims)
    dilation_count, dilation_positive = _step_rules("dilation", dims)
    pad_counts = (dims, 2 * dims) if dims < 3 else (dims,)

    @rule(f"x and weight have rank {dims + 2}", INVALID)
    def rank(x: TensorSpec, weight: TensorSpec) -> bool:
        return x.rank == weight.rank == dims + 2

    @rule(f"padding has {_values(*pad_counts)}", INVALID)
    def padding_count(padding: Ints) -> bool:
        return len(padding) in pad_counts

    @rule("no pad is negative", ErrorStatus((361001, 561103), by_tiling=True), needs=[padding_count])
    def padding_not_negative(padding: Ints) -> bool:
        return min(padding) >= 0

    @rule("x has groups times as many channels as weight", INVALID, needs=[rank, groups_positive])
    def in_channels(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
        return x.shape[1] == groups * weight.shape[1]

    @rule("groups divides the number of output channels", INVALID, needs=[rank, groups_positive])
    def out_channels(weight: TensorSpec, groups: int) -> bool:
        return weight.shape[0] % groups == 0

    @rule("bias has rank 1 and one element for each output channel", INVALID, needs=[rank])
    def bias_shape(weight: TensorSpec, bias: TensorSpec) -> bool:
        return bias.shape == weight.shape[:1]

    @rule(f"the kernel is at least {' by '.join('1' * dims)}", INVALID, needs=[rank])
    def kernel_not_empty(weight: TensorSpec) -> bool:
        return min(weight.shape[2:]) >= 1

    @rule(
        "the padded image is at least as large as the dilated kernel; an empty x may give an image of length 0",
        INVALID,
        needs=[kernel_not_empty, stride_positive, dilation_positive, padding_count],
    )
    def kernel_fits(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> bool:
        return min(output_image(x, weight, stride, padding, dilation, dims)) >= (1 if x.size else 0)

    @rule("an empty x or weight gives an empty y", INVALID, needs=[kernel_fits])
    def empty_gives_empty(x: TensorSpec, weight: TensorSpec, y: TensorSpec) -> bool:
        return y.size == 0 or (x.size > 0 and weight.size > 0)

    rules = (
        *(weight_dtype, dtype_in("bias", FLOATS), hifloat8_unmixed, cube_math_type_range, float32_as_float16),
        *(format_in(["x", "weight", "y"], [FORMATS[dims]], wrong_format), bias_format, rank),
        *(stride_count, stride_positive, dilation_count, dilation_positive, padding_count, padding_not_negative),
        *(groups_positive, in_channels, out_channels, bias_shape, kernel_not_empty, kernel_fits, empty_gives_empty),
    )
    return {each.name: each for each in rules}


def dims_of_call(input: TensorSpec | None, stride: Ints | None, dilation: Ints | None) -> int:
    """By majority, so that a call with one wrong rank or count stays with its operator. In doubt it is 2."""
    votes = [*(len(each) for each in (stride, dilation) if each), *([input.rank - 2] if input else [])]
    return Counter([each for each in votes if each in FORMATS] or [2]).most_common(1)[0][0]


def api_of(dims: int, limits: tuple[Rule, ...] = ()) -> Api:
    """For a convolution that is not transposed."""

    def serves(input: TensorSpec | None, stride: Ints | None, dilation: Ints | None, transposed: bool | None) -> bool:
        return not transposed and dims_of_call(input, stride, dilation) == dims

    parameters = (
        Parameter("input", CType.TENSOR, "x"),
        Parameter("weight", CType.TENSOR, "weight"),
        Parameter("bias", CType.TENSOR, "bias"),
        Parameter("stride", CType.INT_ARRAY, "stride"),
        Parameter("padding", CType.INT_ARRAY, "padding"),
        Parameter("dilation", CType.INT_ARRAY, "dilation"),
        Parameter("transposed", CType.BOOL, lambda: False),
        Parameter("outputPadding", CType.INT_ARRAY, lambda: (0,) * dims),
        Parameter("groups", CType.INT64, "groups"),
        Parameter("output", CType.TENSOR, "y"),
        Parameter("cubeMathType", CType.INT8, "cube_math_type"),
    )
    return Api("aclnnConvolution", parameters, limits=limits, serves=serves)
