"""What average pool shares with its gradient: divisors, sums over runs, and the calls that go through the cube unit."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, Attribute, BoundedArray, TensorSpec, cube, dtypes, results, socs, torch

from . import _windows
from ._windows import CHANNELS_LAST, Form, Windows, windows_of

BEFORE_A2 = (socs.ASCEND310P, socs.ASCEND910)
DTYPES = declare.on_socs(declare.FLOATS, without=[socs.ASCEND310B])
LARGEST_CUBE_DIVISOR = 255
HALF_ROUNDOFF, LEAST_HALF = results.unit_roundoff(dtypes.FLOAT16), results.least_subnormal(dtypes.FLOAT16)

ATTRIBUTES = (
    *_windows.ATTRIBUTES,
    _windows.CEIL_MODE,
    Attribute("count_include_pad", declare.Flag, default=True),
    Attribute("divisor_override", declare.Int, default=0),
    Attribute("cube_math_type", declare.Int8, default=cube.KEEP_DTYPE),
)
PARAMETERS = "bool ceilMode, bool countIncludePad, int64_t divisorOverride"
NOTES = (
    _windows.NOTE,
    "The sum of a window is divided by `divisor_override`, unless that is 0. Otherwise the divisor is the number of "
    "elements in the window. Elements in the padding are counted if `count_include_pad` is set. Elements that "
    "`ceil_mode` adds beyond the padding are never counted.",
    "In 2d the tensors must be labelled NCHW, or NCL without a batch axis. Only the 2d function has `cube_math_type`.",
    "The kernels of ascend950 accept NHWC and NDHWC with a batch axis. Neither aclnn function does, so on a device "
    "only a graph runs such a case.",
)
operator = partial(_windows.operator, accuracy="sum", work=_windows.work)


def is_channels_last(self: TensorSpec, form: Form) -> bool:
    return self.format == CHANNELS_LAST[form]


def limits(form: Form) -> tuple[declare.Rule]:
    text = f"in {form} the tensors are not {CHANNELS_LAST[form]}"
    return (declare.Rule("channels_first", text, lambda self: not is_channels_last(self, form)),)


def labelled(spec: TensorSpec, form: Form = "2d") -> TensorSpec:
    """With the usual format, unless it has one. The executors of ATK label a 2d call's tensors like this."""
    usual = declare.ND if form == "3d" else "NCL" if spec.rank == 3 else declare.NCHW
    return replace(spec, format=spec.format or usual)


def format_rule(name: str, unbatched: Sequence[str]) -> declare.Rule:
    def holds(form: Form, soc: str, **given: Any) -> bool:
        spec = given[name]
        if is_channels_last(spec, form) and soc == socs.ASCEND950 and spec.rank == len(spec.format):
            return True
        if form == "3d":
            return spec.format not in (*declare.PRIVATE_FORMATS, CHANNELS_LAST[form])
        return spec.format in (unbatched if spec.rank == 3 else [declare.NCHW])

    status = declare.unchecked_if(
        "for NDHWC in 3d, which is read as channels first",
        lambda form, **given: form == "3d" and given[name].format == CHANNELS_LAST[form],
    )
    in_2d = f"in 2d {name} is NCHW, or {' or '.join(unbatched)} without a batch axis"
    text = f"{in_2d}; in 3d it is neither private nor NDHWC; on ascend950 a batch may have its channels last"
    return declare.Rule("format", text, holds, status, uses=(name,))


def cube_math_type_range(most: int) -> declare.Rule:
    def holds(cube_math_type: int, form: Form) -> bool:
        return form == "3d" or cube.KEEP_DTYPE <= cube_math_type <= most

    return declare.Rule("cube_math_type_range", f"in 2d cube_math_type is 0 to {most}", holds)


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


def counts(windows: Windows) -> Array:
    """Of the elements in each window, likewise."""
    return np.asarray(math.prod(axis.spread(axis.taps()[1]) for axis in windows.axes), np.float64)


def run_sums(terms: Array, at: int, starts: Array, stops: Array) -> Array:
    """Along an axis. Runs may overlap or be empty. Differences of running totals would spread NaN and lose bits."""
    moved = np.moveaxis(terms, at, -1)
    extended = np.concatenate([moved, np.zeros((*moved.shape[:-1], 1))], -1)  # reduceat takes no index of the end
    totals = np.add.reduceat(extended, np.stack([starts, stops], -1).ravel(), -1)[..., ::2]
    return np.moveaxis(np.where(stops > starts, totals, 0), -1, at)


def suits_cube(self: TensorSpec, given: Arguments) -> bool:
    """Whether a 2d call may be made as a convolution. ascend950 never does that, and the SoCs before A2 always may."""
    if given["form"] == "3d" or given["soc"] not in socs.A2_A3:
        return given["form"] == "2d" and given["soc"] in BEFORE_A2
    windows = windows_of(self, given)
    (short, long), (narrow, wide) = map(sorted, windows.lists("length", "kernel"))
    is_small = (narrow * wide <= 255 or wide <= 20) and abs(given["divisor_override"]) <= LARGEST_CUBE_DIVISOR
    few_channels = self.rank < 3 or self.shape[-3] < 2**16
    return long < 2 * short and is_small and few_channels and not given["ceil_mode"]


def spoiled_across_channels(
    result: BoundedArray, windows: Windows, fold: Callable[[Array], Array], terms: Array
) -> BoundedArray:
    """The cube unit multiplies the other channels by zero, so what is not finite in one may make NaN in any."""
    if np.isfinite(terms).all():
        return result
    reached = (fold(1.0 * ~np.isfinite(terms)) > 0).any(windows.channel_axis, keepdims=True)
    return result.unspecified(reached)


def beyond_float16(terms: Array) -> Array:
    return np.asarray(np.abs(terms) > dtypes.FLOAT16.bounds[1])


def torch_pool(x: "torch.Tensor", windows: Windows, given: Arguments) -> "torch.Tensor":
    def pool(data: "torch.Tensor", lists: Sequence[list[int]], divisor: int) -> "torch.Tensor":
        kernel, stride, padding = lists
        function = torch.nn.functional.avg_pool2d if len(kernel) == 2 else torch.nn.functional.avg_pool3d
        return function(data, kernel, stride, padding, given["ceil_mode"], given["count_include_pad"], divisor or None)

    if windows.channel_axis == -1:
        first = windows.to_torch(x)
        plain = windows_of(TensorSpec(dtypes.FLOAT32, tuple(first.shape)), given)
        return windows.from_torch(torch_pool(first, plain, given))
    lists, divisor = windows.lists("kernel", "stride", "pad"), given["divisor_override"]
    if given["form"] == "2d" or all(axis.kernel <= axis.length for axis in windows.axes):
        return pool(x, lists, divisor)
    # torch takes a kernel longer than its axis only in 2d, so the depth gets a pool of its own.
    faces = pool(x.flatten(0, -4), [each[1:] for each in lists], divisor)
    deep = [[each[0], other] for each, other in zip(lists, (1, 1, 0), strict=True)]
    return pool(faces.flatten(-2), deep, divisor and 1).reshape(windows.pooled_shape)


def read_row(count_include_pad: bool = True, divisor_override: int = 0, data_format: str = "NDHWC") -> Arguments:
    if data_format not in ("NCDHW", "NDHWC"):
        raise declare.NotCoveredError(f"it has no data_format {data_format!r}")
    return {"form": "3d", "count_include_pad": count_include_pad, "divisor_override": divisor_override}


def as_the_kernel_reads(spec: TensorSpec, data_format: str) -> TensorSpec:
    """A kernel goes by `data_format`, and the operator by the formats of its tensors."""
    return replace(spec, format=data_format) if CHANNELS_LAST["3d"] in (data_format, spec.format) else spec


def write_row(self: TensorSpec, **given: Any) -> Arguments:
    if given["form"] != "3d" or self.rank != 5:
        raise declare.NotCoveredError("its kernel takes only 3d calls with a batch axis")
    ksize, strides, pads = windows_of(self, given).lists("kernel", "stride", "pad")
    flags = {name: given[name] for name in ("ceil_mode", "count_include_pad", "divisor_override")}
    data_format = self.format if is_channels_last(self, "3d") else "NCDHW"
    return {"ksize": ksize, "strides": strides, "pads": pads, **flags, "data_format": data_format}


def write_2d(self: TensorSpec, **given: Any) -> Arguments:
    """For AvgPoolV2 and its gradient."""
    if given["form"] != "2d" or self.rank != 4:
        raise declare.NotCoveredError("its kernel for 2d takes only 2d calls with a batch axis")
    ksize, strides, (rows, columns) = windows_of(self, given).lists("kernel", "stride", "pad")
    is_last = is_channels_last(self, "2d")
    return {
        "ksize": (1, *ksize, 1) if is_last else (1, 1, *ksize),
        "strides": (1, *strides, 1) if is_last else (1, 1, *strides),
        "padding_mode": "CALCULATED",
        "pads": (rows, rows, columns, columns),
        "data_format": self.format if is_last else declare.NCHW,
        "ceil_mode": given["ceil_mode"],
        "exclusive": not given["count_include_pad"],
        "divisor_override": given["divisor_override"],
    }


def node(type: str, output: str, **rest: Any) -> declare.Node:
    return declare.Node(output, declare.on_950(*declare.FLOATS), type=type, **rest)
