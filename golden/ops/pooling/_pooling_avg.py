"""What average pool shares with its gradient: divisors, sums over runs, and the calls that go through the cube unit."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.numerics.cube import ALLOW_FP32_DOWN_PRECISION, KEEP_DTYPE, USE_FP16
from opgold.golden.numerics.sums import UNDEFINED, BoundedResult, unit_roundoff
from opgold.golden.ops.pooling import _pooling
from opgold.golden.ops.pooling._pooling import CHANNELS_LAST, FLOATS, Form, Windows, windows_of
from opgold.golden.spec.fields import Flag, Int, Int8, Ints, Shape
from opgold.golden.spec.operator import Arguments, Attribute
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, Rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import NCHW, ND, PRIVATE_FORMATS, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

BEFORE_A2 = (ASCEND310P, ASCEND910)
DTYPES = {**dict.fromkeys(BEFORE_A2, (FLOAT16, FLOAT32)), **dict.fromkeys((*A2_A3, ASCEND950), FLOATS)}
TO_FLOAT16 = (ALLOW_FP32_DOWN_PRECISION, USE_FP16)
LARGEST_CUBE_DIVISOR = 255
DIVISION_ERROR = 3 * unit_roundoff(FLOAT32)  # the divisor as a float, its reciprocal, and the product
HALF_ROUNDOFF, LEAST_HALF = unit_roundoff(FLOAT16), float(FLOAT16.ulp(np.zeros(())))

ATTRIBUTES = (
    _pooling.PADDING,
    _pooling.CEIL_MODE,
    Attribute("count_include_pad", Flag, default=True),
    Attribute("divisor_override", Int, default=0),
    Attribute("cube_math_type", Int8, default=KEEP_DTYPE),
)
PARAMETERS = (
    Parameter("ceilMode", CType.BOOL, "ceil_mode"),
    Parameter("countIncludePad", CType.BOOL, "count_include_pad"),
    Parameter("divisorOverride", CType.INT64, "divisor_override"),
)
CUBE_MATH_TYPE = Parameter("cubeMathType", CType.INT8, "cube_math_type")
NOTES = (
    _pooling.WINDOW_NOTE,
    "A window is divided by `divisor_override`, unless that is 0. Otherwise its elements are counted, with those in "
    "the padding if `count_include_pad` is set, and never with those that `ceil_mode` adds beyond it.",
    "In 2d the tensors must be labelled NCHW, or NCL without a batch axis. Neither function has channels last. Only "
    "the 2d one has `cube_math_type`.",
)


def usual_format(shape: Shape, form: Form) -> str:
    return ND if form == "3d" else "NCL" if len(shape) == 3 else NCHW


def labelled(spec: TensorSpec) -> TensorSpec:
    """As the executors of ATK label the tensors of a 2d call."""
    return replace(spec, format=spec.format or usual_format(spec.shape, "2d"))


def format_rule(name: str, unbatched: Sequence[str]) -> Rule:
    def holds(form: Form, **given: Any) -> bool:
        spec = given[name]
        if form == "3d":
            return spec.format not in (*PRIVATE_FORMATS, CHANNELS_LAST[form])
        return spec.format in (unbatched if spec.rank == 3 else [NCHW])

    def status(form: Form, **given: Any) -> ErrorStatus:
        """161002; but NDHWC is unchecked in 3d, and read as channels first."""
        return UNCHECKED if form == "3d" and given[name].format == CHANNELS_LAST[form] else INVALID

    text = (
        f"in 2d {name} is NCHW, or {' or '.join(unbatched)} without a batch axis; in 3d it is neither private nor NDHWC"
    )
    return Rule("format", text, holds, status, uses=(name,))


def divisors(windows: Windows, given: Arguments) -> Array:
    """Of each window, in a shape that broadcasts against the pool's result."""
    if given["divisor_override"]:
        return np.array(float(given["divisor_override"]))
    padded = given["count_include_pad"]
    counts = (
        axis.spread(np.minimum(axis.kernel, axis.length + axis.pad - axis.starts()) if padded else axis.taps()[1])
        for axis in windows.axes
    )
    return np.asarray(math.prod(counts), np.float64)


def run_sums(terms: Array, at: int, starts: Array, stops: Array) -> Array:
    """Along an axis. Runs may overlap or be empty. Differences of running totals would spread NaN and lose bits."""
    moved = np.moveaxis(terms, at, -1)
    extended = np.concatenate([moved, np.zeros((*moved.shape[:-1], 1))], -1)  # reduceat takes no index of the end
    sums = np.add.reduceat(extended, np.stack([starts, stops], -1).ravel(), -1)[..., ::2]
    return np.moveaxis(np.where(stops > starts, sums, 0), -1, at)


def suits_cube(self: TensorSpec, given: Arguments) -> bool:
    """Whether a 2d call may be made as a convolution. ascend950 never does that, and the SoCs before A2 always may."""
    if given["form"] == "3d" or given["soc"] not in A2_A3:
        return given["form"] == "2d" and given["soc"] in BEFORE_A2
    windows = windows_of(self, given)
    (short, long), (narrow, wide) = map(sorted, windows.lists("length", "kernel"))
    is_small = (narrow * wide <= 255 or wide <= 20) and abs(given["divisor_override"]) <= LARGEST_CUBE_DIVISOR
    few_channels = self.rank < 3 or self.shape[-3] < 2**16
    return long < 2 * short and is_small and few_channels and not given["ceil_mode"]


def spoiled_across_channels(
    sums: BoundedResult, windows: Windows, fold: Callable[[Array], Array], terms: Array
) -> BoundedResult:
    """The cube unit multiplies the other channels by zero, so what is not finite in one may make NaN in any."""
    if np.isfinite(terms).all():
        return sums
    reached = (fold(1.0 * ~np.isfinite(terms)) > 0).any(windows.channel_axis, keepdims=True)
    return sums.flagged(np.broadcast_to(reached, sums.value.shape), UNDEFINED)


def beyond_float16(terms: Array) -> Array:
    return np.asarray(np.abs(terms) > FLOAT16.bounds[1])


def torch_pool(x: "torch.Tensor", windows: Windows, given: Arguments) -> "torch.Tensor":
    from torch.nn import functional

    def pool(data: "torch.Tensor", lists: Sequence[list[int]], divisor: int) -> "torch.Tensor":
        kernel, stride, padding = lists
        function = functional.avg_pool2d if len(kernel) == 2 else functional.avg_pool3d
        return function(data, kernel, stride, padding, given["ceil_mode"], given["count_include_pad"], divisor or None)

    lists, divisor = windows.lists("kernel", "stride", "pad"), given["divisor_override"]
    if given["form"] == "2d" or all(axis.kernel <= axis.length for axis in windows.axes):
        return pool(x, lists, divisor)
    # torch takes a kernel longer than its axis only in 2d, so the depth gets a pool of its own.
    faces = pool(x.flatten(0, -4), [each[1:] for each in lists], divisor)
    deep = [[each[0], other] for each, other in zip(lists, (1, 1, 0), strict=True)]
    return pool(faces.flatten(-2), deep, divisor and 1).reshape(windows.pooled_shape)


def from_row(lists: Sequence[Ints], flags: Sequence[Any], data_format: str) -> Arguments:
    if data_format != "NCDHW":
        raise NotCoveredError(f"its functions have no data_format {data_format!r}")
    names = ("kernel_size", "stride", "padding", "ceil_mode", "count_include_pad", "divisor_override")
    return {"form": "3d", **dict(zip(names, (*lists, *flags), strict=True))}


def to_row(self: TensorSpec, given: Arguments) -> dict[str, Any]:
    if given["form"] != "3d" or self.rank != 5:
        raise NotCoveredError("its kernel takes only 3d calls with a batch axis")
    lists = zip(("ksize", "strides", "pads"), windows_of(self, given).lists("kernel", "stride", "pad"), strict=True)
    flags = {name: given[name] for name in ("ceil_mode", "count_include_pad", "divisor_override")}
    return {**dict(lists), **flags, "data_format": "NCDHW"}
