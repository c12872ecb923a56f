"""Conv2DV2, the kernel behind a convolution in 2d."""

from opgold.golden.dtypes import FLOAT32, HIFLOAT8
from opgold.golden.errors import NotCoveredError
from opgold.golden.fields import Ints
from opgold.golden.operator import Arguments, Kernel
from opgold.golden.ops import _cube
from opgold.golden.ops._convolution import four_pads
from opgold.golden.tensor import NCHW, TensorSpec


def _read(
    offset_w: TensorSpec | None,
    strides: Ints,
    pads: Ints = (0, 0, 0, 0),
    dilations: Ints = (1, 1, 1, 1),
    groups: int = 1,
    data_format: str = NCHW,
    offset_x: int = 0,
    pad_mode: str = "SPECIFIC",
    enable_hf32: bool = False,
) -> Arguments:
    if offset_w or offset_x or data_format != NCHW or pad_mode != "SPECIFIC" or {*strides[:2], *dilations[:2]} != {1}:
        raise NotCoveredError("it must be NCHW, with pad_mode SPECIFIC, no offsets, and steps on H and W alone")
    cube_math_type = _cube.USE_HF32 if enable_hf32 else _cube.KEEP_DTYPE
    return {
        "stride": strides[2:],
        "padding": pads,
        "dilation": dilations[2:],
        "groups": groups,
        "cube_math_type": cube_math_type,
    }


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
    math = _cube.cube_math(x.dtype, weight.dtype, cube_math_type, soc, hf32)
    bias_dtype = FLOAT32 if math.dtype == HIFLOAT8 else math.dtype
    if {x.dtype, weight.dtype, y.dtype} != {math.dtype} or (bias and bias.dtype != bias_dtype):
        raise NotCoveredError("the API casts its tensors before the kernel sees them")
    return {
        "strides": (1, 1, *stride),
        "pads": four_pads(padding),
        "dilations": (1, 1, *dilation),
        "groups": groups,
        "data_format": NCHW,
        "enable_hf32": math.hf32,
    }


KERNEL = Kernel("conv2dv2", {"x": "x", "filter": "weight", "bias": "bias", "offset_w": None}, _read, _write)
