"""Conv3DTransposeV2, and Conv3DBackpropInputV2, which is the same sum without a bias."""

from opgold.golden.numerics import cube
from opgold.golden.ops.convolution._convolution import FORMATS
from opgold.golden.ops.convolution._transposed import transposed_image
from opgold.golden.spec.fields import Ints
from opgold.golden.spec.input_specs import listed
from opgold.golden.spec.operator import Arguments, Kernel
from opgold.golden.tensor.dtypes import FLOAT32, INT32
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import NotCoveredError

_PLAIN = (1, 1, 1, 1, 1)


def _read_transpose(
    input_size: TensorSpec | None,
    offset_w: TensorSpec | None,
    strides: Ints,
    pads: Ints,
    dilations: Ints = _PLAIN,
    groups: int = 1,
    data_format: str = "NDHWC",
    output_padding: Ints = (0, 0, 0, 0, 0),
    offset_x: int = 0,
    enable_hf32: bool = False,
) -> Arguments:
    if offset_w or offset_x or data_format != FORMATS[3] or {*strides[:2], *dilations[:2]} != {1}:
        raise NotCoveredError("it must be NCDHW, with no offsets, and steps on the image alone")
    if pads[::2] != pads[1::2]:
        raise NotCoveredError("the API pads both ends of an axis alike")
    return {
        "stride": strides[2:],
        "padding": pads[::2],
        "dilation": dilations[2:],
        "output_padding": output_padding[2:],
        "groups": groups,
        "cube_math_type": cube.USE_HF32 if enable_hf32 else cube.KEEP_DTYPE,
    }


def _read_backprop_input(
    input_size: TensorSpec | None,
    filter: TensorSpec,
    out_backprop: TensorSpec,
    y: TensorSpec,
    strides: Ints,
    pads: Ints,
    dilations: Ints = _PLAIN,
    groups: int = 1,
    data_format: str = "NDHWC",
    enable_hf32: bool = False,
) -> Arguments:
    """The rows of y that the last stride does not reach are its output_padding."""
    given = _read_transpose(input_size, None, strides, pads, dilations, groups, data_format, enable_hf32=enable_hf32)
    reached = transposed_image(out_backprop.shape, filter.shape, strides[2:], pads, dilations[2:], (0, 0, 0))
    return {**given, "output_padding": tuple(length - end for length, end in zip(y.shape[2:], reached, strict=True))}


def _write(
    x: TensorSpec,
    weight: TensorSpec,
    bias: TensorSpec | None,
    y: TensorSpec,
    stride: Ints,
    padding: Ints,
    dilation: Ints,
    output_padding: Ints,
    groups: int,
    cube_math_type: int,
    soc: str,
    hf32: bool | None,
) -> Arguments:
    math = cube.cube_math(x.dtype, weight.dtype, cube_math_type, soc, hf32)
    if x.rank != 5 or {x.dtype, weight.dtype, y.dtype} != {math.dtype} or (bias and bias.dtype != FLOAT32):
        raise NotCoveredError("the API reshapes or casts its tensors before the kernel sees them")
    return {
        "input_size": listed(INT32, (5,), y.shape),
        "strides": (1, 1, *stride),
        "pads": tuple(each for pad in padding for each in (pad, pad)),
        "dilations": (1, 1, *dilation),
        "groups": groups,
        "data_format": FORMATS[3],
        "output_padding": (0, 0, *output_padding),
        "enable_hf32": math.hf32,
    }


# A case that either covers is exported for the first, which the API calls.
KERNELS = (
    Kernel(
        "conv3d_transpose_v2",
        {"input_size": None, "x": "x", "filter": "weight", "bias": "bias", "offset_w": None},
        _read_transpose,
        _write,
    ),
    Kernel(
        "conv3d_backprop_input_v2",
        {"input_size": None, "filter": "weight", "out_backprop": "x"},
        _read_backprop_input,
        _write,
    ),
)
