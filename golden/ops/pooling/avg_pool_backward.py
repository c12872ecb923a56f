"""AvgPoolBackward, 2d and 3d: distribute each element of `grad_output` over its window."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, Shape, Tensor, TensorSpec, cube, dtypes, socs, torch

from . import _avg, _rules, _windows
from ._avg import BEFORE_A2, HALF_ROUNDOFF, LEAST_HALF, beyond_float16
from ._windows import Form, Windows, windows_of

_LEAST_WHOLE_PLANE = 10  # from this length on both axes, upstream divides instead of pooling
_PARAMETERS = f"aclTensor *gradOutput, aclTensor *self, {_windows.PARAMETERS}, {_avg.PARAMETERS}"

_SELF_DTYPE = declare.unchecked_if("for a supported dtype", lambda self, soc: self.dtype in _avg.DTYPES[soc])
_GRAD_INPUT_DTYPE = declare.unchecked_if(
    "in 3d for a supported dtype", lambda grad_input, form, soc: form == "3d" and grad_input.dtype in _avg.DTYPES[soc]
)
_GRAD_OUTPUT_SHAPE = declare.unchecked_if(
    "in 2d, or if grad_output is empty", lambda grad_output, form: form == "2d" or not grad_output.size
)
_LATE_IN_3D = declare.unchecked_if(
    "in 3d if grad_output is empty", lambda grad_output, form: form == "3d" and grad_output and not grad_output.size
)
_FLOAT32_MATH = declare.float32_as_float16(["grad_output"], BEFORE_A2, declare.UNCHECKED)
_MOST = _avg.LARGEST_CUBE_DIVISOR
_DIVISOR_RANGE = declare.between("divisor_override", -_MOST, _MOST, declare.unchecked_if_empty("self"))
_LATE = dict.fromkeys(("kernel_positive", "stride_positive", "padding_within_half"), _LATE_IN_3D)


def _for_negative_pads(grad_output: TensorSpec | None, self: TensorSpec | None, **given: Any) -> declare.ErrorStatus:
    """161002 if no tensor is empty: in 3d, and on ascend950 unless the kernel is the plane or has fewer values."""
    if not (grad_output and grad_output.size and self and self.size):
        return declare.UNCHECKED
    is_read = len(given["padding"]) <= len(given["kernel_size"] or ()) and not is_whole_plane(self, given)
    is_checked = given["form"] == "3d" or (given["soc"] == socs.ASCEND950 and is_read)
    return declare.INVALID if is_checked else declare.UNCHECKED


def _by_formats(grad_output: TensorSpec, self: TensorSpec, grad_input: TensorSpec, form: Form) -> declare.ErrorStatus:
    """161002 in 2d for a format other than NCHW and NCL, and in 3d if the gradients differ; otherwise unchecked."""
    formats = {grad_output.format, self.format, grad_input.format}
    is_checked = grad_output.format != grad_input.format if form == "3d" else not formats <= {"NCHW", "NCL"}
    return declare.INVALID if is_checked else declare.UNCHECKED


@declare.rule("stride is not null", declare.unchecked_if("in 2d", lambda form: form == "2d", declare.NULL_POINTER))
def stride_not_null(stride: declare.Ints | None) -> bool:
    return stride is not None


def no_ceil_mode_before_a2(ceil_mode: bool, soc: str) -> bool:
    """
    `ceil_mode` before A2. aclnn_avgpool2d_backward.cpp counts the elements that `ceil_mode` adds, unlike the forward
    function, and aclnnAvgPool2dBackward.md does not say which count is right.
    """
    return not (ceil_mode and soc in BEFORE_A2)


def is_whole_plane(self: TensorSpec, given: Arguments) -> bool:
    axes = windows_of(self, given).axes
    is_whole = all(axis.kernel == axis.length >= _LEAST_WHOLE_PLANE and axis.count == 1 for axis in axes)
    return is_whole and given["form"] == "2d" and not given["divisor_override"]


def _is_on_cube(self: TensorSpec, given: Arguments) -> bool:
    counts_suit = given["count_include_pad"] or given["soc"] in BEFORE_A2
    return counts_suit and _avg.suits_cube(self, given) and not is_whole_plane(self, given)


def _is_narrowed(self: TensorSpec, given: Arguments) -> bool:
    """Whether the aclnn function holds operands in float16, or in HF32, which is no coarser."""
    if _avg.is_channels_last(self, given["form"]):
        return False
    if is_whole_plane(self, given):
        return self.dtype == dtypes.FLOAT16 or given["cube_math_type"] in cube.TO_FLOAT16
    return _is_on_cube(self, given) and (self.dtype == dtypes.FLOAT16 or given["cube_math_type"] != cube.KEEP_DTYPE)


def _shared_out(terms: Array, windows: Windows) -> Array:
    """The windows that reach a position are a run."""
    for axis in sorted(windows.axes, key=lambda axis: axis.length / axis.count):
        starts, positions = axis.starts(), np.arange(axis.length)
        ended, begun = (np.searchsorted(edges, positions, "right") for edges in (starts + axis.kernel, starts))
        terms = _avg.run_sums(terms, axis.at, ended, begun)
    return terms


def _read_call(gradOutput: TensorSpec | None = None, self: TensorSpec | None = None) -> Arguments:
    return {name: spec and _avg.labelled(spec) for name, spec in (("grad_output", gradOutput), ("self", self))}


def _read_self(
    orig_input_shape: TensorSpec, grads: TensorSpec, grad_input: TensorSpec, data_format: str = "NDHWC"
) -> Arguments:
    gradient, result = (_avg.as_the_kernel_reads(each, data_format) for each in (grads, grad_input))
    self = TensorSpec(grads.dtype, tuple(orig_input_shape.integers()), format=gradient.format)
    return {"self": self} | (
        {} if gradient is grads else {"grad_output": gradient, "grad_input": declare.changes_of(result)}
    )


def _with_shape(write: Callable[..., Arguments]) -> Callable[..., Arguments]:
    def with_shape(self: TensorSpec, **given: Any) -> Arguments:
        return {"orig_input_shape": declare.listed(dtypes.INT32, (self.rank,), self.shape), **write(self, **given)}

    return with_shape


@_avg.operator(
    aclnn=[
        declare.aclnn(
            f"aclnnAvgPool2dBackward({_PARAMETERS}, int8_t cubeMathType, aclTensor *gradInput)",
            given={"form": "2d"},
            limits=_avg.limits("2d"),
            read=_read_call,
        ),
        declare.aclnn(
            f"aclnnAvgPool3dBackward({_PARAMETERS}, aclTensor *output)", given={"form": "3d"}, limits=_avg.limits("3d")
        ),
    ],
    graph=[
        declare.Kernel(
            "avg_pool3_d_grad",
            {"orig_input_shape": None, "grads": "grad_output"},
            declare.by_name.merged(_read_self, _avg.read_row, _windows.read_window),
            _with_shape(_avg.write_row),
            node=_avg.node("AvgPool3DGrad", "output"),
        ),
        declare.Kernel(
            "avg_pool_v2_grad",
            {"orig_input_shape": None, "input_grad": "grad_output"},
            write=_with_shape(_avg.write_2d),
            node=_avg.node("AvgPoolV2Grad", "out_grad", in_tables=False),
        ),
    ],
    inputs={
        "grad_output": declare.tensor(dtypes=_avg.DTYPES, derive=_windows.pooled),
        "self": declare.tensor(shape_only=True),
    },
    outputs={"grad_input": _windows.GRAD_INPUT},
    attributes=[replace(each, optional=each.name == "stride") for each in _avg.ATTRIBUTES],
    rules=[
        stride_not_null,
        declare.one_of("form", ["2d"]).but(name="only_2d", socs=BEFORE_A2),
        declare.same_dtype("self", "grad_output", _SELF_DTYPE),
        declare.same_dtype("grad_input", "grad_output", _GRAD_INPUT_DTYPE),
        _avg.format_rule("grad_output", ["NCL", "NCHW"]),
        declare.same_format(["grad_output", "self", "grad_input"], _by_formats, unless_null=True),
        *_rules.WINDOW_RULES,
        _rules.window_fits(declare.UNCHECKED),
        _rules.grad_output_shape(_GRAD_OUTPUT_SHAPE),
        _avg.cube_math_type_range(cube.USE_HF32),
        _FLOAT32_MATH.but(name="float32_math", needs=["cube_math_type_range", "only_2d"]),
        _DIVISOR_RANGE.but(name="divisor_range", socs=BEFORE_A2, uses=("self",)),
    ],
    statuses={"not_empty": declare.UNCHECKED, "padding_not_negative": _for_negative_pads, **_LATE},
    well_defined=[no_ceil_mode_before_a2],
    notes=(
        *_avg.NOTES,
        "The allowed error is the error of a float32 sum in any order, and three roundoffs for each division. An "
        "element that no window reaches is exactly zero. Unlike in torch, a 3d kernel may be longer than its unpadded "
        "axis.",
        "Before A2, a 2d call runs on the cube unit. On A2 and A3, it does so if it has `count_include_pad` and "
        "avg_pool would run there. On every SoC, a 2d call is a plain division if the kernel is the whole plane, of "
        "10 by 10 or more. Both paths round terms and factors to float16 if the data is float16 or `cube_math_type` "
        "asks for it, and that error is allowed. The code rounds so for type 1 too, although the document says HF32. "
        "On the cube unit, a NaN or Inf makes the elements that it reaches undefined in every channel.",
        "The plain division ignores `padding`. The golden does not ignore it, so a padded call with one window fails "
        "on that path.",
    ),
)
def avg_pool_backward(grad_output: Tensor, grad_input: TensorSpec, **given: Any) -> BoundedArray:
    windows, grads = windows_of(grad_input, given), grad_output.wide()
    terms, fold = declare.bounded(grad_output) / _avg.divisors(windows, given), partial(_shared_out, windows=windows)
    sums = declare.fold(fold, terms)
    if _is_narrowed(grad_input, given):
        # A term and its factor are each rounded, and a result of another dtype passes through float16.
        finite = np.abs(np.where(np.isfinite(terms.value), terms.value, 0))
        roundings = 2 + (grad_output.dtype != dtypes.FLOAT16)
        sums = sums.widened(fold(roundings * HALF_ROUNDOFF * finite + LEAST_HALF * (finite > 0)))
        if given["cube_math_type"] in cube.TO_FLOAT16 and grad_output.dtype != dtypes.FLOAT16:
            sums = sums.unspecified(beyond_float16(fold(finite)) | (fold(1.0 * beyond_float16(grads)) > 0))
            grads = np.where(beyond_float16(grads), np.inf, grads)
    return _avg.spoiled_across_channels(sums, windows, fold, grads) if _is_on_cube(grad_input, given) else sums


@avg_pool_backward.in_torch
def _in_torch(grad_output: "torch.Tensor", grad_input: TensorSpec, **given: Any) -> "torch.Tensor":
    pool = partial(_avg.torch_pool, windows=windows_of(grad_input, given), given=given)
    if given["cube_math_type"] in cube.TO_FLOAT16 and _is_narrowed(grad_input, given):
        return declare.torch_gradient(pool, grad_input.shape, grad_output.half()).half().float()
    return declare.torch_gradient(pool, grad_input.shape, grad_output)


@avg_pool_backward.factors
def _factors(
    dtype: declare.DType, shape: Shape, form: Form = "2d", format: declare.FormatName | None = None, **given: Any
) -> Arguments:
    """`shape` is the shape of self."""
    self = _avg.labelled(TensorSpec(dtype, shape, format=format), form)
    return {"grad_output": _windows.random_gradient(self, {**given, "form": form}), "self": self}


HISTORY = [declare.changed_status("9.0.0", "cube_math_type_range", declare.NULL_POINTER, apis="aclnnAvgPool2dBackward")]
