"""The kernels behind aclnnConvolution and its gradient, as rows of TTK and as nodes of a graph."""

from collections.abc import Callable, Mapping
from functools import partial
from inspect import Parameter
from typing import Any

from opgold.declare import (
    FLOATS,
    Arguments,
    DType,
    Ints,
    Kernel,
    Node,
    NotCoveredError,
    Shape,
    TensorSpec,
    by_name,
    cube,
    dtypes,
    listed,
    on_950,
)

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


def _math(x: TensorSpec, weight: TensorSpec, given: Arguments) -> cube.CubeMath:
    return cube.cube_math(x.dtype, weight.dtype, given["cube_math_type"], given["soc"], given["hf32"])


def _is_cast(x: TensorSpec, weight: TensorSpec, bias: TensorSpec | None, y: TensorSpec, **given: Any) -> bool:
    dtype = _math(x, weight, given).dtype
    bias_dtype = dtypes.FLOAT32 if is_transposed(given) or dtype == dtypes.HIFLOAT8 else dtype
    return {x.dtype, weight.dtype, y.dtype} != {dtype} or bool(bias and bias.dtype != bias_dtype)


def _steps(given: Arguments, dims: int, kernel_dims: int) -> dict[str, Any]:
    """A kernel with more axes than the image has gets them in front. A wrong count of values stays wrong."""
    added, padding = kernel_dims - dims, given["padding"]
    fits = len(padding) in (dims, 2 * dims)
    return {
        "strides": (1,) * (2 + added) + given["stride"],
        "pads": (0, 0) * added + (tuple(pad for pair in pad_pairs(padding, dims) for pad in pair) if fits else padding),
        "dilations": (1,) * (2 + added) + given["dilation"],
        "groups": given["groups"],
        "data_format": FORMATS[kernel_dims],
    }


def _with_axes(rank: int, shape: Shape) -> Shape:
    return shape if len(shape) < 3 else (*shape[:2], *(1,) * (rank - len(shape)), *shape[2:])


def _as_5d(spec: TensorSpec) -> TensorSpec:
    return listed(dtypes.INT32, (5,), _with_axes(5, spec.shape))


def _write_node(dims: int | None, kernel_dims: int) -> Callable[..., Arguments]:
    """Without `dims`, the image has as many as x gives it."""

    def write(x: TensorSpec, weight: TensorSpec, y: TensorSpec, **given: Any) -> Arguments:
        steps = _steps(given, dims or x.rank - 2, kernel_dims)
        hf32 = {"enable_hf32": x.dtype == dtypes.FLOAT32 and _math(x, weight, given).hf32}
        if not is_transposed(given):
            return steps | hf32
        output_padding = (0,) * (7 - x.rank) + given["output_padding"][: x.rank - 2]
        return {"input_size": _as_5d(y), **steps, "output_padding": output_padding, **hf32}

    return write


def _write(x: TensorSpec, **given: Any) -> Arguments:
    transposed, dims = is_transposed(given), len(given["stride"])
    if _is_cast(x, **given) or (transposed and x.rank != 5):
        raise NotCoveredError(f"the API {'reshapes or ' * transposed}casts its tensors before the kernel sees them")
    return _write_node(dims, dims)(x, **given)


def _has_empty_image(x: TensorSpec, y: TensorSpec) -> bool:
    return 0 in x.shape[1:] + y.shape[2:]


def _leaves_groups_to_infer(x: TensorSpec, weight: TensorSpec, groups: int) -> bool:
    return groups == 1 and bool(x.shape[1] and weight.shape[1]) and x.shape[1] % weight.shape[1] == 0


_CAST = {"the API casts its tensors before the kernel sees them": _is_cast}
_DTYPES = on_950(*FLOATS, dtypes.HIFLOAT8)
# By conv_forward_infershape.cpp, and for dtypes by the definitions.
_CHECKS: dict[str, bool | Callable[..., object]] = {
    **dict.fromkeys(["dtype", "weight_dtype", "bias_dtype", "hifloat8_unmixed", "rank"], True),
    **dict.fromkeys(["stride_count", "stride_positive", "dilation_count", "dilation_positive"], True),
    **dict.fromkeys(["padding_not_negative", "groups_positive", "out_channels"], True),
    **dict.fromkeys(["kernel_not_empty", "kernel_fits", "empty_gives_empty"], True),
    "padding_count": lambda padding: len(padding) % 2,
    "bias_shape": lambda bias: bias.rank < 4,
    "in_channels": lambda x, weight, groups: not _leaves_groups_to_infer(x, weight, groups),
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


def kernel_of(dims: int, not_sent: Mapping[str, Callable[..., object]]) -> Kernel:
    """Conv2DV2 or Conv3DV2. The first also takes 1d, as an image of one row."""
    kernel_dims = max(dims, 2)
    unused = ["scale", "offset", "offset_w"] if dims == 3 else ["offset_w"]  # of a quantised convolution
    node = Node(
        "y",
        _DTYPES,
        type=f"Conv{kernel_dims}DV2",
        write=_write_node(dims, kernel_dims),
        not_sent={**_CAST, "the API does not hand an image without pixels on": _has_empty_image, **not_sent},
        takes_empty=True,
        reshaped=partial(_with_axes, 4) if dims == 1 else None,
        checks=_CHECKS | {"rank": dims > 1},
        in_tables=dims > 1,
    )
    inputs = {"x": "x", "filter": "weight", "bias": "bias", **dict.fromkeys(unused)}
    return Kernel(f"conv{kernel_dims}dv2", inputs, _reader(kernel_dims, _plain), _write, node=node)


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
_IN_3D = partial(Node, reshaped=partial(_with_axes, 5))  # ascend950 takes 1d and 2d through these kernels too
_TRANSPOSE_NODE = _IN_3D(
    "y",
    on_950(*FLOATS, dtypes.HIFLOAT8, dtypes.FLOAT8_E4M3FN),
    type="Conv3DTransposeV2",
    write=_write_node(None, 3),
    not_sent=_CAST,
)
# The second is the same sum without a bias. A case that either covers is exported for the first, which the API calls.
TRANSPOSED_KERNELS = (
    Kernel("conv3d_transpose_v2", _TRANSPOSE_INPUTS, _reader(3, _transpose, *_OF_BOTH), _write, node=_TRANSPOSE_NODE),
    Kernel("conv3d_backprop_input_v2", _BACKPROP_INPUTS, _reader(3, _backprop_input, *_OF_BOTH), _write, node=None),
)


def _gradient_kernel(name: str, gradient: str, inputs: Mapping[str, str | None], *supported: DType) -> Kernel:
    """Each gradient of a convolution has a kernel of its own. The input that is None holds the gradient's shape."""
    size = next(theirs for theirs, ours in inputs.items() if ours is None)
    mask = (gradient == "grad_input", gradient == "grad_weight", False)

    def write(x: TensorSpec, weight: TensorSpec, grad_output: TensorSpec, **given: Any) -> Arguments:
        if given["output_mask"] != mask or given["transposed"]:
            raise NotCoveredError("one node gives grad_input or grad_weight alone, of a plain convolution")
        math = _math(x, weight, given)
        if {x.dtype, weight.dtype, grad_output.dtype} != {math.dtype}:
            raise NotCoveredError("the API casts its tensors before the kernel sees them")
        return {size: _as_5d(given[gradient]), **_steps(given, x.rank - 2, 3), "enable_hf32": math.hf32}

    return Kernel(
        name, inputs, write=write, node=_IN_3D({"y": gradient}, on_950(*supported), type=name, in_tables=False)
    )


GRADIENT_KERNELS = (
    _gradient_kernel(
        "Conv3DBackpropInputV2", "grad_input", {**_BACKPROP_INPUTS, "out_backprop": "grad_output"}, *FLOATS
    ),
    # It writes float32, which the API casts.
    _gradient_kernel(
        "Conv3DBackpropFilterV2",
        "grad_weight",
        {"x": "x", "filter_size": None, "out_backprop": "grad_output"},
        dtypes.FLOAT32,
    ),
)
