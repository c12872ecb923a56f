"""AvgPool, 2d and 3d: the mean of each window of `self`."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.numerics.cube import CUBE_MATH_TYPES, KEEP_DTYPE, USE_FP16
from opgold.golden.numerics.sums import SCALES_ALLOWED, UNDEFINED, BoundedResult, accumulate, within
from opgold.golden.ops.pooling import _pooling, _pooling_avg
from opgold.golden.ops.pooling._pooling import FLOATS, Form, Windows, windows_of
from opgold.golden.ops.pooling._pooling_avg import (
    BEFORE_A2,
    HALF_ROUNDOFF,
    LEAST_HALF,
    TO_FLOAT16,
    beyond_float16,
    suits_cube,
)
from opgold.golden.ops.pooling._pooling_rules import WINDOW_RULES, refusing, same_format, window_fits
from opgold.golden.spec.fields import DTypeName, Flag, Int, Int8, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Api, Arguments, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND310P, ASCEND910, ASCEND950, SOCS
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32, HIFLOAT8
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import NotCoveredError

if TYPE_CHECKING:
    import torch

_WITH_3D = (ASCEND310P, *A2_A3, ASCEND950)


def _unless_longer_in_2d(kernel_size: Ints, form: Form) -> ErrorStatus:
    """161002; but further values are unchecked in 2d."""
    return UNCHECKED if form == "2d" and kernel_size else INVALID


def _unless_truncated(self: TensorSpec, **given: Any) -> ErrorStatus:
    """161002; but unchecked if the window is too long by less than a stride, since upstream divides towards zero."""
    return UNCHECKED if all(axis.room > -axis.stride for axis in windows_of(self, given).axes) else INVALID


def _reads_cube_math_type(self: TensorSpec, given: Arguments) -> bool:
    """A2 and A3 also do if one window is the whole plane, which they reduce instead."""
    is_whole = all(axis.kernel == axis.length and not axis.pad for axis in windows_of(self, given).axes)
    return suits_cube(self, given) or (is_whole and given["form"] == "2d" and given["soc"] in A2_A3)


@rule("the call is 2d", UNCHECKED, socs=[ASCEND910])
def only_2d(form: Form) -> bool:
    return form == "2d"


@rule("in 3d the kernel is no longer than its axis, however that is padded", INVALID, needs=WINDOW_RULES, socs=_WITH_3D)
def kernel_within_axis(self: TensorSpec, **given: Any) -> bool:
    return given["form"] == "2d" or all(axis.kernel <= axis.length for axis in windows_of(self, given).axes)


fits = window_fits(_unless_truncated, [replace(kernel_within_axis, socs=SOCS)])  # a rule that is off would hide it


@rule("in 2d cube_math_type is 0 to 4", INVALID)
def cube_math_type_range(cube_math_type: int, form: Form) -> bool:
    return form == "3d" or cube_math_type in CUBE_MATH_TYPES


@rule(
    "for float32 in 2d, cube_math_type is 1 or 2 before A2; on A2 and A3 it is 0 or 2, if the call reads it",
    INVALID,
    needs=[cube_math_type_range, fits],
    socs=[*BEFORE_A2, *A2_A3],
)
def float32_math(self: TensorSpec, **given: Any) -> bool:
    if self.dtype != FLOAT32 or not _reads_cube_math_type(self, given):
        return True
    if given["soc"] in BEFORE_A2:
        return given["cube_math_type"] in TO_FLOAT16
    return given["cube_math_type"] in (KEEP_DTYPE, USE_FP16) or self.size == 0


def no_hifloat8_in_2d(self: TensorSpec, form: Form, soc: str) -> bool:
    return not (self.dtype == HIFLOAT8 and form == "2d" and soc == ASCEND950)


def _window_sums(terms: Array, windows: Windows) -> Array:
    for axis in sorted(windows.axes, key=lambda axis: axis.count / axis.length):
        first, taps = axis.taps()
        terms = _pooling_avg.run_sums(terms, axis.at, first, first + taps)
    return terms


def reference(self: Tensor, out: TensorSpec, **given: Any) -> BoundedResult:
    if not out.size:
        return within(np.zeros(out.shape))
    spec = replace(out, shape=self.shape)
    windows = windows_of(spec, given)
    divisors = _pooling_avg.divisors(windows, given)
    terms, divisors = self.wide() * np.sign(divisors.flat[0]), np.abs(divisors)

    def fold(terms: Array) -> Array:
        return _window_sums(terms, windows)

    # A kernel may divide the sum, which can overflow first, or each term, which can underflow.
    sums = accumulate(fold, [terms], independent=self.independent, term_error=_pooling_avg.DIVISION_ERROR)
    size, mean = _pooling.window_size(spec, **given), sums.value / divisors
    error = SCALES_ALLOWED * sums.scale / divisors + np.where(sums.scale > 0, size * FLOAT32.ulp(np.zeros(())) / 2, 0)
    is_lowered = self.dtype == FLOAT32 and given["cube_math_type"] in TO_FLOAT16
    overflows = np.zeros(out.shape, bool)
    if (is_lowered or self.dtype == FLOAT16) and _reads_cube_math_type(spec, given):
        magnitudes = fold(np.abs(terms))
        # The reciprocal or the sum is a float16, and so is the result before it gets the dtype of out.
        error += (2 * HALF_ROUNDOFF + LEAST_HALF / 2 * divisors) * np.abs(mean)
        if is_lowered:
            error += (HALF_ROUNDOFF * magnitudes + LEAST_HALF * size) / divisors + LEAST_HALF
            terms = np.where(beyond_float16(terms), np.inf, terms)
        overflows = beyond_float16(magnitudes) & np.isfinite(mean)
    result = replace(within(mean, error), overflow=sums.overflow).flagged(overflows, UNDEFINED)
    return _pooling_avg.spoiled_across_channels(result, windows, fold, terms) if suits_cube(spec, given) else result


def in_torch(self: "torch.Tensor", out: TensorSpec, **given: Any) -> "torch.Tensor":
    import torch

    if not out.size:
        return torch.zeros(out.shape)
    spec = replace(out, shape=tuple(self.shape))
    if out.dtype == FLOAT32 and given["cube_math_type"] in TO_FLOAT16 and _reads_cube_math_type(spec, given):
        return _pooling_avg.torch_pool(self.half().float(), windows_of(spec, given), given).half().float()
    return _pooling_avg.torch_pool(self.float(), windows_of(spec, given), given)


def build(
    dtype: DTypeName,
    shape: Shape,
    kernel_size: Ints,
    rank: Rank | None = None,
    stride: Ints = (),
    padding: Ints = (0,),
    ceil_mode: Flag = False,
    count_include_pad: Flag = True,
    divisor_override: Int = 0,
    cube_math_type: Int8 = KEEP_DTYPE,
    form: Form = "2d",
    range: Range | None = None,
) -> Arguments:
    shape = with_rank(shape, rank)
    return {
        "self": replace(random_tensor(dtype, shape, range, FLOATS), format=_pooling_avg.usual_format(shape, form)),
        "form": form,
        "kernel_size": kernel_size,
        "stride": stride,
        "padding": padding,
        "ceil_mode": ceil_mode,
        "count_include_pad": count_include_pad,
        "divisor_override": divisor_override,
        "cube_math_type": cube_math_type,
    }


def _read_call(self: TensorSpec | None = None) -> Arguments:
    return {"self": self and _pooling_avg.labelled(self)}


def _read_kernel(
    ksize: Ints,
    strides: Ints,
    pads: Ints,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
    data_format: str = "NDHWC",
    padding: str = "valid",  # upstream's rows have it, though the kernel does not
) -> Arguments:
    if padding.lower() != "valid":
        raise NotCoveredError(f"it has no padding {padding!r}")
    return _pooling_avg.from_row((ksize, strides, pads), (ceil_mode, count_include_pad, divisor_override), data_format)


def _write_kernel(self: TensorSpec, **given: Any) -> Arguments:
    return _pooling_avg.to_row(self, given)


_SELF, _OUT = Parameter("self", CType.TENSOR, "self"), Parameter("out", CType.TENSOR, "out")
_KERNEL_SIZE, _STRIDE, _PADDING = _pooling.WINDOW_PARAMETERS
_IN_2D = (_KERNEL_SIZE, replace(_STRIDE, name="strides"), replace(_PADDING, name="paddings"), *_pooling_avg.PARAMETERS)

OPERATOR = Operator(
    name="avg_pool",
    inputs=(Input("self"),),
    attributes=(_pooling.FORM, _pooling.KERNEL_SIZE, _pooling.STRIDE, *_pooling_avg.ATTRIBUTES),
    outputs=(Output("out", _pooling.pooled, "sum", needs=(fits,)),),
    dtypes=_pooling_avg.DTYPES,
    rules=(
        only_2d,
        _pooling_avg.format_rule("self", ["NCL"]),
        same_format(["self", "out"], INVALID),
        *refusing(WINDOW_RULES, kernel_count=_unless_longer_in_2d),
        kernel_within_axis,
        fits,
        cube_math_type_range,
        float32_math,
    ),
    apis=(
        Api(
            "aclnnAvgPool2d", (_SELF, *_IN_2D, _pooling_avg.CUBE_MATH_TYPE, _OUT), read=_read_call, given={"form": "2d"}
        ),
        Api(
            "aclnnAvgPool3d", (_SELF, *_pooling.WINDOW_PARAMETERS, *_pooling_avg.PARAMETERS, _OUT), given={"form": "3d"}
        ),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=_pooling.QUANTITIES,
    work=_pooling.work,
    well_defined=(no_hifloat8_in_2d,),
    kernels=(Kernel("avg_pool3_d", {"x": "self"}, _read_kernel, _write_kernel),),
    summary=__doc__,
    notes=(
        *_pooling_avg.NOTES,
        "The error allowed is that of a float32 sum in any order, and three roundoffs for the division. A sum that "
        "overflows float32 may give Inf.",
        "Before A2 every 2d call reads `cube_math_type`. On A2 and A3 one does if its window is the whole plane, or if "
        "it goes to the cube unit: no `ceil_mode`, sides less than 2 to 1, a kernel of at most 255 elements or 20 a "
        "side, a divisor within 255, and under 65536 channels. ascend950 never does.",
        "Such a call may round the reciprocal and the sum of float16 data to float16, and float32 data too if "
        "`cube_math_type` is 1 or 2. That error is allowed, and a window whose magnitudes add up beyond float16 is "
        "undefined. On the cube unit, a NaN or Inf leaves its windows undefined in every channel.",
        "The 2d check lets hifloat8 through on ascend950, though neither the document nor the kernel has it, so no "
        "bundled case expects a status for it.",
    ),
)
