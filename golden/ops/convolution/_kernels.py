"""The kernels behind aclnnConvolution, as rows of TTK describe them."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, Ints, Kernel, NotCoveredError, TensorSpec, cube, dtypes

from ._geometry import FORMATS, pad_pairs, transposed_image


def _read_steps(
    dims: int, strides: Ints, pads: Ints, dilations: Ints, groups: int, data_format: str, enable_hf32: bool
) -> Arguments:
    if data_format != FORMATS[dims] or {*strides[:2], *dilations[:2]} != {1}:
        raise NotCoveredError(f"it must be {FORMATS[dims]}, with steps on the image alone")
    if dims == 3 and pads[::2] != pads[1::2]:
        raise NotCoveredError("the API pads both ends of an axis alike")
    return {
        "stride": strides[2:],
        "padding": pads[::2] if dims == 3 else pads,
        "dilation": dilations[2:],
        "groups": groups,
        "cube_math_type": cube.USE_HF32 if enable_hf32 else cube.KEEP_DTYPE,
    }


def _write(x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, y: TensorSpec, **given: Any) -> Arguments:
    """For a plain or a transposed convolution. Only the latter has an output_padding."""
    math = cube.cube_math(x.dtype, weight.dtype, given["cube_math_type"], given["soc"], given["hf32"])
    is_transposed, dims = "output_padding" in given, len(given["stride"])
    bias_dtype = dtypes.FLOAT32 if is_transposed or math.dtype == dtypes.HIFLOAT8 else math.dtype
    if {x.dtype, weight.dtype, y.dtype} != {math.dtype} or (bias and bias.dtype != bias_dtype):
        raise NotCoveredError("the API casts its tensors before the kernel sees them")
    return {
        "strides": (1, 1, *given["stride"]),
        "pads": tuple(each for pair in pad_pairs(given["padding"], dims) for each in pair),
        "dilations": (1, 1, *given["dilation"]),
        "groups": given["groups"],
        "data_format": FORMATS[dims],
        **({"output_padding": (0, 0, *given["output_padding"])} if is_transposed else {}),
        "enable_hf32": math.hf32,
    }


def kernel_of(dims: int, *unused: str) -> Kernel:
    """Conv2DV2 or Conv3DV2. `unused` names the inputs after the bias, which only a quantised convolution has."""

    def read(
        offset_w: TensorSpec | None,
        strides: Ints,
        scale: TensorSpec | None = None,
        offset: TensorSpec | None = None,
        pads: Ints = (0, 0) * dims,
        dilations: Ints = (1,) * (dims + 2),
        groups: int = 1,
        data_format: str = FORMATS[dims],
        offset_x: int = 0,
        pad_mode: str = "SPECIFIC",
        enable_hf32: bool = False,
    ) -> Arguments:
        if offset_w or scale or offset or offset_x or pad_mode != "SPECIFIC":
            raise NotCoveredError("it must have pad_mode SPECIFIC, and no scale or offsets")
        return _read_steps(dims, strides, pads, dilations, groups, data_format, enable_hf32)

    inputs = {"x": "x", "filter": "weight", "bias": "bias", **dict.fromkeys(unused)}
    return Kernel(f"conv{dims}dv2", inputs, read, _write)


def _read_transpose(
    input_size: TensorSpec | None,
    offset_w: TensorSpec | None,
    strides: Ints,
    pads: Ints,
    dilations: Ints = (1, 1, 1, 1, 1),
    groups: int = 1,
    data_format: str = "NDHWC",
    output_padding: Ints = (0, 0, 0, 0, 0),
    offset_x: int = 0,
    enable_hf32: bool = False,
) -> Arguments:
    if offset_w or offset_x:
        raise NotCoveredError("it must have no offsets")
    given = _read_steps(3, strides, pads, dilations, groups, data_format, enable_hf32)
    return {**given, "output_padding": output_padding[2:]}


def _read_backprop_input(
    input_size: TensorSpec | None,
    filter: TensorSpec,
    out_backprop: TensorSpec,
    y: TensorSpec,
    strides: Ints,
    pads: Ints,
    dilations: Ints = (1, 1, 1, 1, 1),
    groups: int = 1,
    data_format: str = "NDHWC",
    enable_hf32: bool = False,
) -> Arguments:
    """The rows of y that the last stride does not reach are its output_padding."""
    given = _read_steps(3, strides, pads, dilations, groups, data_format, enable_hf32)
    reached = transposed_image(out_backprop.shape, filter.shape, strides[2:], pads, dilations[2:], (0, 0, 0))
    return {**given, "output_padding": tuple(length - end for length, end in zip(y.shape[2:], reached, strict=True))}


def _write_transposed(x: TensorSpec, y: TensorSpec, **given: Any) -> Arguments:
    if x.rank != 5:
        raise NotCoveredError("the API reshapes its tensors before the kernel sees them")
    return {"input_size": declare.listed(dtypes.INT32, (5,), y.shape), **_write(x=x, y=y, **given)}


_TRANSPOSE_INPUTS = {"input_size": None, "x": "x", "filter": "weight", "bias": "bias", "offset_w": None}
_BACKPROP_INPUTS = {"input_size": None, "filter": "weight", "out_backprop": "x"}
# The second is the same sum without a bias. A case that either covers is exported for the first, which the API calls.
TRANSPOSED_KERNELS = (
    Kernel("conv3d_transpose_v2", _TRANSPOSE_INPUTS, _read_transpose, _write_transposed),
    Kernel("conv3d_backprop_input_v2", _BACKPROP_INPUTS, _read_backprop_input, _write_transposed),
)
