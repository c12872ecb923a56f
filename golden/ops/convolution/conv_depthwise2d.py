"""ConvDepthwise2d: a 2d convolution in which each channel of `x` is a group of its own."""

from typing import Any

from opgold import declare
from opgold.declare import NCHW, Arguments, Attribute, DType, Ints, Tensor, TensorSpec, cube, dtypes, socs, torch

from . import _forward, _geometry, _rules
from ._factors import CUBE_MATH_TYPE, STEPS, random_bias

DTYPES = {soc: _rules.DTYPES[soc] for soc in socs.FROM_A2}
_STEPS = [Attribute(name, Ints, (STEPS[name],) * 2, pointer=True) for name in ("stride", "padding", "dilation")]
_UNLESS_SHORT = declare.unchecked_if("unless it has two values", lambda kernel_size: len(kernel_size) != 2)


@declare.rule("bias has the dtype of x, or with hifloat8 is one of float16, bfloat16 and float32", needs=["dtype"])
def bias_dtype(x: TensorSpec, bias: TensorSpec) -> bool:
    return bias.dtype in dtypes.FLOATS if x.dtype == dtypes.HIFLOAT8 else bias.dtype == x.dtype


@declare.rule(
    "weight has one input channel, and its output channels are a multiple of the channels of x",
    declare.unchecked_if_empty("x", "weight"),
    needs=["rank"],
)
def channels(x: TensorSpec, weight: TensorSpec) -> bool:
    return weight.shape[1] == 1 and x.shape[1] > 0 and weight.shape[0] % x.shape[1] == 0


@declare.rule("kernel_size is the height and width of weight", _UNLESS_SHORT, needs=["rank"])
def kernel_size_fits(weight: TensorSpec, kernel_size: Ints) -> bool:
    return kernel_size == weight.shape[2:]


def within_documented_ranges(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> bool:
    """Sizes beyond the limits in aclnnConvDepthwise2d.md, which the code checks only in part."""
    fits_fields = _rules.within_8_bit_fields(weight, stride, padding, dilation)
    is_short = max(stride, default=0) <= _rules.LONGEST_STRIDE
    return fits_fields and is_short and _forward.within_documented_ranges(x, weight, max(x.shape[1:2], default=0))


def _infer(x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints) -> declare.Shape:
    return x.shape[0], weight.shape[0], *_geometry.output_image(x, weight, stride, padding, dilation, 2)


@declare.operator(
    aclnn="aclnnConvDepthwise2d(aclTensor *self, aclTensor *weight, aclIntArray *kernelSize, aclTensor *bias, "
    "aclIntArray *stride, aclIntArray *padding, aclIntArray *dilation, aclTensor *out, int8_t cubeMathType)",
    inputs={
        "x": declare.tensor(dtypes=DTYPES, format=NCHW),
        "weight": declare.tensor(like="x", format=NCHW),
        "bias": declare.tensor(optional=True),
    },
    attributes=[
        *_STEPS,
        CUBE_MATH_TYPE,
        Attribute("kernel_size", Ints, derive=lambda weight: (1, 1, *weight.shape)[-2:]),
    ],
    outputs={"y": declare.tensor(_infer, like="x", needs=["kernel_fits"], format=NCHW)},
    rules=[
        *(bias_dtype, declare.between("cube_math_type", cube.KEEP_DTYPE, cube.USE_FP32_ADD)),
        *(declare.format_in(["x", "weight", "y"], [NCHW]), declare.one_rank(("x", "weight"), [4])),
        *(declare.count_in(each.name, [2]) for each in _STEPS),
        *(*map(declare.each_positive, ("stride", "dilation")), declare.none_negative("padding", _rules.NEGATIVE_PAD)),
        *(channels, kernel_size_fits, _forward.bias_shape),
        *(_rules.kernel_not_empty, _forward.kernel_fits, _forward.empty_gives_empty),
    ],
    accuracy="sum",
    skips_empty=True,
    quantities=[_geometry.dilated_kernel_height, _geometry.dilated_kernel_width, _geometry.output_pixels],
    work=lambda x, weight, y, padding: _geometry.work_between(x, weight, y, padding, is_forward=True),
    well_defined=[
        *(within_documented_ranges, _forward.kernel_fits_an_empty_image_too),
        _rules.lower_precision_on_plain_data,
    ],
    notes=(
        "The operator is computed and judged as [conv2d](conv2d.md) with one group for each channel of `x`. Use "
        "conv2d to run the kernel in a graph.",
        "`kernel_size` follows from `weight` unless the case gives it. The API does not check it for null.",
        "Upstream's golden.py for the function also rounds `bias` to HF32, but the golden.py for the kernel does not. "
        "The golden.py for the function raises an error for hifloat8.",
    ),
)
def conv_depthwise2d(x: Tensor, **given: Any) -> declare.BoundedResult:
    return _forward.convolve(x, groups=x.shape[1], **given)


@conv_depthwise2d.in_torch
def _in_torch(x: "torch.Tensor", **given: Any) -> "torch.Tensor":
    return _forward.convolve_in_torch(x, groups=x.shape[1], **given)


@conv_depthwise2d.factors
def _factors(
    dtype: DType,
    shape: declare.Shape,
    range: declare.Range | None,
    kernel: tuple[declare.Count, declare.Count] = (3, 3),
    multiplier: declare.Count = 1,
    bias: declare.Flag = False,
) -> Arguments:
    """`shape` is the shape of x. Each of its channels gives `multiplier` output channels."""
    out_channels = multiplier * (*shape, 1, 1)[1]
    weight = declare.random_tensor(dtype, (out_channels, 1, *kernel), range, DTYPES[socs.ASCEND950])
    return {"weight": weight, "bias": random_bias(dtype, out_channels, range) if bias else None}


@declare.rule("weight has at least one output channel")
def has_output_channels(weight: TensorSpec) -> bool:
    return 0 not in weight.shape[:1]


def _lacks_weight(weight: TensorSpec | None) -> bool:
    """A null in place of weight."""
    return weight is None


HISTORY = [
    declare.dropped_check("9.1.0", has_output_channels),
    declare.changed_status("9.1.0", "not_null", declare.INVALID, when=_lacks_weight),
    declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision),
]
