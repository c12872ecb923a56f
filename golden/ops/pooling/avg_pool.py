"""AvgPool, 2d and 3d: the mean of each window of `self`."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, Shape, Tensor, TensorSpec, cube, dtypes, socs, torch

from . import _avg, _rules, _windows
from ._avg import BEFORE_A2, HALF_ROUNDOFF, LEAST_HALF, beyond_float16, suits_cube
from ._windows import Form, Windows, windows_of

_WITH_3D = (socs.ASCEND310P, *socs.FROM_A2)
_KERNEL_COUNT = declare.unchecked_if("for further values in 2d", lambda kernel_size, form: form == "2d" and kernel_size)
_TOO_LONG = declare.unchecked_if(
    "if the window is too long by less than a stride, since upstream divides towards zero",
    lambda self, **given: all(axis.space > -axis.stride for axis in windows_of(self, given).axes),
)


def _reads_cube_math_type(self: TensorSpec, given: Arguments) -> bool:
    """A2 and A3 also do if one window is the whole plane, which they reduce instead."""
    is_whole = all(axis.kernel == axis.length and not axis.pad for axis in windows_of(self, given).axes)
    return suits_cube(self, given) or (is_whole and given["form"] == "2d" and given["soc"] in socs.A2_A3)


@declare.rule(
    "in 3d the kernel is no longer than its axis, whatever the padding is", needs=_rules.WINDOW_RULES, socs=_WITH_3D
)
def kernel_within_axis(self: TensorSpec, **given: Any) -> bool:
    return given["form"] == "2d" or all(axis.kernel <= axis.length for axis in windows_of(self, given).axes)


fits = _rules.window_fits(_TOO_LONG, [kernel_within_axis.but(socs=socs.SOCS)])  # a rule that is off would hide it


@declare.rule(
    "for float32 in 2d, cube_math_type is 1 or 2 before A2; on A2 and A3 it is 0 or 2, if the call reads it",
    needs=["cube_math_type_range", fits],
    socs=[*BEFORE_A2, *socs.A2_A3],
)
def float32_math(self: TensorSpec, **given: Any) -> bool:
    if self.dtype != dtypes.FLOAT32 or not _reads_cube_math_type(self, given):
        return True
    if given["soc"] in BEFORE_A2:
        return given["cube_math_type"] in cube.TO_FLOAT16
    return given["cube_math_type"] in (cube.KEEP_DTYPE, cube.USE_FP16) or self.size == 0


def no_hifloat8_in_2d(self: TensorSpec, form: Form, soc: str) -> bool:
    """hifloat8 in 2d on ascend950: the list in cube_util.cpp accepts it, but aclnnAvgPool2d.md does not list it."""
    return not (self.dtype == dtypes.HIFLOAT8 and form == "2d" and soc == socs.ASCEND950)


def _window_sums(terms: Array, windows: Windows) -> Array:
    for axis in sorted(windows.axes, key=lambda axis: axis.count / axis.length):
        first, taps = axis.taps()
        terms = _avg.run_sums(terms, axis.at, first, first + taps)
    return terms


def _read_call(self: TensorSpec | None = None) -> Arguments:
    return {"self": self and _avg.labelled(self)}


def _read_padding(padding: str = "valid") -> Arguments:
    """Upstream's rows have it, though the kernel does not."""
    if padding.lower() != "valid":
        raise declare.NotCoveredError(f"it has no padding {padding!r}")
    return {}


def _read_tensors(x: TensorSpec, out: TensorSpec, data_format: str = "NDHWC") -> Arguments:
    self, result = (_avg.as_the_kernel_reads(each, data_format) for each in (x, out))
    return {} if self is x else {"self": self, "out": declare.changes_of(result)}


def _drops_a_window(self: TensorSpec, **given: Any) -> bool:
    return any(axis.count <= axis.space // axis.stride for axis in windows_of(self, given).axes)


_READ_ROW = declare.by_name.merged(_read_padding, _read_tensors, _avg.read_row, _windows.read_window)
_KEEPS_WINDOW = {"the shape inference of AvgPoolV2 keeps a last window that starts in the padding": _drops_a_window}
_NODE_2D = _avg.node("AvgPoolV2", "y", not_sent=_KEEPS_WINDOW, in_tables=False)


@_avg.operator(
    aclnn=[
        declare.aclnn(
            "aclnnAvgPool2d(aclTensor *self, aclIntArray *kernelSize, aclIntArray *strides, aclIntArray *paddings, "
            f"{_avg.PARAMETERS}, int8_t cubeMathType, aclTensor *out)",
            {"strides": "stride", "paddings": "padding"},
            given={"form": "2d"},
            limits=_avg.limits("2d"),
            read=_read_call,
        ),
        declare.aclnn(
            f"aclnnAvgPool3d(aclTensor *self, {_windows.PARAMETERS}, {_avg.PARAMETERS}, aclTensor *out)",
            given={"form": "3d"},
            limits=_avg.limits("3d"),
        ),
    ],
    graph=[
        declare.Kernel("avg_pool3_d", {"x": "self"}, _READ_ROW, _avg.write_row, node=_avg.node("AvgPool3D", "y")),
        declare.Kernel("avg_pool_v2", {"x": "self"}, write=_avg.write_2d, node=_NODE_2D),
    ],
    inputs={"self": declare.tensor(dtypes=_avg.DTYPES)},
    outputs={"out": declare.tensor(_windows.pooled, needs=[fits])},
    attributes=_avg.ATTRIBUTES,
    rules=[
        declare.one_of("form", ["2d"], declare.UNCHECKED).but(name="only_2d", socs=[socs.ASCEND910]),
        _avg.format_rule("self", ["NCL"]),
        declare.same_format(["self", "out"]),
        *_rules.WINDOW_RULES,
        kernel_within_axis,
        fits,
        _avg.cube_math_type_range(cube.USE_FP32_ADD),
        float32_math,
    ],
    statuses={"kernel_count": _KERNEL_COUNT},
    well_defined=[no_hifloat8_in_2d],
    notes=(
        *_avg.NOTES,
        "The allowed error is the error of a float32 sum in any order, and three roundoffs for the division. A sum "
        "that overflows float32 may give Inf.",
        "Before A2, every 2d call reads `cube_math_type`. On A2 and A3, a call reads it if its window is the whole "
        "plane, or if the call runs on the cube unit. The cube unit needs: no `ceil_mode`, a ratio of the sides below "
        "2 to 1, a kernel of at most 255 elements or 20 on each side, a divisor within 255, and under 65536 channels. "
        "ascend950 never reads it.",
        "A call that reads `cube_math_type` may round the reciprocal and the sum of float16 data to float16. It may "
        "do the same with float32 data if `cube_math_type` is 1 or 2. That error is allowed, and a window is "
        "undefined if the sum of its magnitudes overflows float16. On the cube unit, a NaN or Inf makes its windows "
        "undefined in every channel.",
    ),
)
def avg_pool(self: Tensor, out: TensorSpec, **given: Any) -> BoundedArray:
    spec = replace(out, shape=self.shape)
    windows = windows_of(spec, given)
    divisors, fold, terms = _avg.divisors(windows, given), partial(_window_sums, windows=windows), self.wide()
    is_lowered = self.dtype == dtypes.FLOAT32 and given["cube_math_type"] in cube.TO_FLOAT16
    is_narrow = (is_lowered or self.dtype == dtypes.FLOAT16) and _reads_cube_math_type(spec, given)
    x = declare.bounded(self).cast(dtypes.FLOAT16) if is_narrow else self
    mean = declare.fold(fold, x, divisor=divisors, count=_avg.counts(windows))
    if is_narrow:  # the reciprocal or the sum is a float16, and so is the result before it gets the dtype of out
        error = (2 * HALF_ROUNDOFF + LEAST_HALF / 2 * np.abs(divisors)) * np.abs(mean.value) + is_lowered * LEAST_HALF
        mean = mean.widened(error).unspecified(beyond_float16(fold(np.abs(terms))) & np.isfinite(mean.value))
        terms = np.where(beyond_float16(terms), np.inf, terms)
    return _avg.spoiled_across_channels(mean, windows, fold, terms) if suits_cube(spec, given) else mean


@avg_pool.in_torch
def _in_torch(self: "torch.Tensor", out: TensorSpec, **given: Any) -> "torch.Tensor":
    spec = replace(out, shape=tuple(self.shape))
    if (
        out.dtype == dtypes.FLOAT32
        and given["cube_math_type"] in cube.TO_FLOAT16
        and _reads_cube_math_type(spec, given)
    ):
        return _avg.torch_pool(self.half().float(), windows_of(spec, given), given).half().float()
    return _avg.torch_pool(self.float(), windows_of(spec, given), given)


@avg_pool.factors
def _factors(
    dtype: declare.DType,
    shape: Shape,
    range: declare.Range | None,
    form: Form = "2d",
    format: declare.FormatName | None = None,
) -> Arguments:
    return {
        "self": _avg.labelled(replace(declare.random_tensor(dtype, shape, range, declare.FLOATS), format=format), form)
    }


HISTORY = [declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision)]
