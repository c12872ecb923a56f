"""Conv2DV2 and Conv3DV2, the kernels behind a convolution."""

from opgold.golden.numerics import cube
from opgold.golden.ops.convolution._convolution import FORMATS, pad_pairs
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.operator import Arguments, Kernel
from opgold.golden.tensor.dtypes import FLOAT32, HIFLOAT8
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import NotCoveredError


def _write(
    x: TensorSpec,
    weight: TensorSpec,
    bias: TensorSpec | None,
    y: TensorSpec,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    groups: int,
    cube_math_type: int,
    soc: str,
    hf32: bool | None,
) -> Arguments:
    math = cube.cube_math(x.dtype, weight.dtype, cube_math_type, soc, hf32)
    bias_dtype = FLOAT32 if math.dtype == HIFLOAT8 else math.dtype
    if {x.dtype, weight.dtype, y.dtype} != {math.dtype} or (bias and bias.dtype != bias_dtype):
        raise NotCoveredError("the API casts its tensors before the kernel sees them")
    return {
        "strides": (1, 1, *stride),
        "pads": tuple(each for pair in pad_pairs(padding, len(stride)) for each in pair),
        "dilations": (1, 1, *dilation),
        "groups": groups,
        "data_format": FORMATS[len(stride)],
        "enable_hf32": math.hf32,
    }


def kernel_of(dims: int, *unused: str) -> Kernel:
    """`unused` names the inputs after the bias, which only a quantised convolution has."""
    layout = FORMATS[dims]

    def read(
        offset_w: TensorSpec | None,
        strides: Ints,
        scale: TensorSpec | None = None,
        offset: TensorSpec | None = None,
        pads: Ints = (0, 0) * dims,
        dilations: Ints = (1,) * (dims + 2),
        groups: int = 1,
        data_format: str = layout,
        offset_x: int = 0,
        pad_mode: str = "SPECIFIC",
        enable_hf32: bool = False,
    ) -> Arguments:
        is_quantised = offset_w or scale or offset or offset_x
        if is_quantised or data_format != layout or pad_mode != "SPECIFIC" or {*strides[:2], *dilations[:2]} != {1}:
            raise NotCoveredError(
                f"it must be {layout}, with pad_mode SPECIFIC, no scale or offsets, and steps on the image alone"
            )
        if dims == 3 and pads[::2] != pads[1::2]:
            raise NotCoveredError("the API pads both ends of an axis alike")
        return {
            "stride": strides[2:],
            "padding": pads[::2] if dims == 3 else pads,
            "dilation": dilations[2:],
            "groups": groups,
            "cube_math_type": cube.USE_HF32 if enable_hf32 else cube.KEEP_DTYPE,
        }

    inputs = {"x": "x", "filter": "weight", "bias": "bias", **dict.fromkeys(unused)}
    return Kernel(f"conv{dims}dv2", inputs, read, _write)
