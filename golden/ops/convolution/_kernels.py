"""The kernels behind aclnnConvolution, as rows of TTK describe them."""

from collections.abc import Callable
from inspect import Parameter
from typing import Any

from opgold.declare import Arguments, Ints, Kernel, NotCoveredError, TensorSpec, by_name, cube, dtypes, listed

from ._geometry import FORMATS, is_transposed, pad_pairs, transposed_image


def _reader(dims: int, own: Callable[..., Arguments], *changed: Parameter) -> Callable[..., Arguments]:
    """`own` reads what not every kernel has. `changed` adds to the shared parameters, or replaces some."""

    def shared(
        strides: Ints,
        pads: Ints = (0, 0) * dims,
        dilations: Ints = (1,) * (dims + 2),
        groups: int = 1,
        data_format: str = FORMATS[dims],
        enable_hf32: bool = False,
    ) -> dict[str, Any]:
        if data_format != FORMATS[dims] or {*strides[:2], *dilations[:2]} != {1}:
            raise NotCoveredError(f"it must be {FORMATS[dims]}, with steps on the image alone")
        if dims == 3 and pads[::2] != pads[1::2]:
            raise NotCoveredError("the API pads both ends of an axis alike")
        steps = {"stride": strides[2:], "padding": pads[::2] if dims == 3 else pads, "dilation": dilations[2:]}
        return {**steps, "groups": groups, "cube_math_type": cube.USE_HF32 if enable_hf32 else cube.KEEP_DTYPE}

    return by_name.merged(shared, own, changed=changed)


def _write(x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, y: TensorSpec, **given: Any) -> Arguments:
    math = cube.cube_math(x.dtype, weight.dtype, given["cube_math_type"], given["soc"], given["hf32"])
    transposed, dims = is_transposed(given), len(given["stride"])
    bias_dtype = dtypes.FLOAT32 if transposed or math.dtype == dtypes.HIFLOAT8 else math.dtype
    is_cast = {x.dtype, weight.dtype, y.dtype} != {math.dtype} or (bias and bias.dtype != bias_dtype)
    if is_cast or (transposed and x.rank != 5):
        raise NotCoveredError(f"the API {'reshapes or ' * transposed}casts its tensors before the kernel sees them")
    return {
        **({"input_size": listed(dtypes.INT32, (5,), y.shape)} if transposed else {}),
        "strides": (1, 1, *given["stride"]),
        "pads": tuple(each for pair in pad_pairs(given["padding"], dims) for each in pair),
        "dilations": (1, 1, *given["dilation"]),
        "groups": given["groups"],
        "data_format": FORMATS[dims],
        **({"output_padding": (0, 0, *given["output_padding"])} if transposed else {}),
        "enable_hf32": math.hf32,
    }


def _plain(
    offset_w: TensorSpec | None,
    scale: TensorSpec | None = None,
    offset: TensorSpec | None = None,
    offset_x: int = 0,
    pad_mode: str = "SPECIFIC",
) -> Arguments:
    if offset_w or scale or offset or offset_x or pad_mode != "SPECIFIC":
        raise NotCoveredError("it must have pad_mode SPECIFIC, and no scale or offsets")
    return {}


def kernel_of(dims: int, *unused: str) -> Kernel:
    """Conv2DV2 or Conv3DV2. `unused` names the inputs after the bias, which only a quantised convolution has."""
    inputs = {"x": "x", "filter": "weight", "bias": "bias", **dict.fromkeys(unused)}
    return Kernel(f"conv{dims}dv2", inputs, _reader(dims, _plain), _write)


def _transpose(offset_w: TensorSpec | None, output_padding: Ints = (0,) * 5, offset_x: int = 0) -> Arguments:
    if offset_w or offset_x:
        raise NotCoveredError("it must have no offsets")
    return {"output_padding": output_padding[2:]}


def _backprop_input(filter: TensorSpec, out_backprop: TensorSpec, y: TensorSpec, **row: Any) -> Arguments:
    """The rows of y that the last stride does not reach are its output_padding."""
    steps = (row["strides"][2:], row["pads"], row["dilations"][2:])
    reached = transposed_image(out_backprop.shape, filter.shape, *steps, (0, 0, 0))
    return {"output_padding": tuple(length - end for length, end in zip(y.shape[2:], reached, strict=True))}


_OF_BOTH = (
    by_name.parameter("input_size", TensorSpec | None),
    by_name.parameter("pads", Ints),
    by_name.parameter("data_format", str, "NDHWC"),
)
_TRANSPOSE_INPUTS = {"input_size": None, "x": "x", "filter": "weight", "bias": "bias", "offset_w": None}
_BACKPROP_INPUTS = {"input_size": None, "filter": "weight", "out_backprop": "x"}
# The second is the same sum without a bias. A case that either covers is exported for the first, which the API calls.
TRANSPOSED_KERNELS = (
    Kernel("conv3d_transpose_v2", _TRANSPOSE_INPUTS, _reader(3, _transpose, *_OF_BOTH), _write),
    Kernel("conv3d_backprop_input_v2", _BACKPROP_INPUTS, _reader(3, _backprop_input, *_OF_BOTH), _write),
)
