"""AvgPoolBackward, 2d and 3d: share each element of `grad_output` out over its window."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.numerics.cube import KEEP_DTYPE, USE_HF32
from opgold.golden.numerics.sums import UNDEFINED, BoundedResult, accumulate, within
from opgold.golden.ops.pooling import _pooling, _pooling_avg
from opgold.golden.ops.pooling._pooling import FLOATS, Form, Windows, windows_of
from opgold.golden.ops.pooling._pooling_avg import BEFORE_A2, HALF_ROUNDOFF, LEAST_HALF, TO_FLOAT16, beyond_float16
from opgold.golden.ops.pooling._pooling_rules import WINDOW_RULES, grad_output_shape, refusing, same_format, window_fits
from opgold.golden.spec.fields import DTypeName, Flag, Int, Int8, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import listed, random_tensor
from opgold.golden.spec.operator import Api, Arguments, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, NULL_POINTER, UNCHECKED, ErrorStatus, rule, unchecked_if_empty
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor.dtypes import FLOAT16, FLOAT32, INT32
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import NCHW, Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

_LEAST_WHOLE_PLANE = 10  # from this length on both axes, upstream divides instead of pooling


def _null_in_3d(form: Form) -> ErrorStatus:
    """161001 in 3d; unchecked in 2d."""
    return NULL_POINTER if form == "3d" else UNCHECKED


def _late_in_3d(grad_output: TensorSpec | None, form: Form) -> ErrorStatus:
    """161002; but unchecked in 3d if grad_output is empty."""
    return UNCHECKED if form == "3d" and grad_output and not grad_output.size else INVALID


def _only_in_3d(grad_output: TensorSpec, form: Form) -> ErrorStatus:
    """161002 in 3d, unless grad_output is empty; otherwise unchecked."""
    return _late_in_3d(grad_output, form) if form == "3d" else UNCHECKED


def _for_negative_pads(grad_output: TensorSpec | None, self: TensorSpec | None, **given: Any) -> ErrorStatus:
    """161002 if no tensor is empty: in 3d, and on ascend950 unless the kernel is the plane or has fewer values."""
    if not (grad_output and grad_output.size and self and self.size):
        return UNCHECKED
    is_read = len(given["padding"]) <= len(given["kernel_size"] or ()) and not _is_whole_plane(self, given)
    return INVALID if given["form"] == "3d" or (given["soc"] == ASCEND950 and is_read) else UNCHECKED


def _by_formats(grad_output: TensorSpec, self: TensorSpec, grad_input: TensorSpec, form: Form) -> ErrorStatus:
    """161002 in 2d for a format other than NCHW and NCL, and in 3d if the gradients differ; otherwise unchecked."""
    formats = {grad_output.format, self.format, grad_input.format}
    checked = grad_output.format != grad_input.format if form == "3d" else not formats <= {NCHW, "NCL"}
    return INVALID if checked else UNCHECKED


def _if_unsupported(self: TensorSpec, soc: str) -> ErrorStatus:
    """161002 for a dtype that the SoC does not support; otherwise unchecked."""
    return UNCHECKED if self.dtype in _pooling_avg.DTYPES[soc] else INVALID


def _in_2d_or_unsupported(grad_input: TensorSpec, form: Form, soc: str) -> ErrorStatus:
    """161002; but in 3d any supported dtype is unchecked."""
    return INVALID if form == "2d" else _if_unsupported(grad_input, soc)


@rule("stride is not null", _null_in_3d)
def stride_not_null(stride: Ints | None) -> bool:
    return stride is not None


@rule("the call is 2d", INVALID, socs=BEFORE_A2)
def only_2d(form: Form) -> bool:
    return form == "2d"


@rule("self has the dtype of grad_output", _if_unsupported)
def self_dtype(grad_output: TensorSpec, self: TensorSpec) -> bool:
    return self.dtype == grad_output.dtype


@rule("grad_input has the dtype of grad_output", _in_2d_or_unsupported)
def grad_input_dtype(grad_output: TensorSpec, grad_input: TensorSpec) -> bool:
    return grad_input.dtype == grad_output.dtype


@rule("in 2d cube_math_type is 0 to 3", INVALID)
def cube_math_type_range(cube_math_type: int, form: Form) -> bool:
    return form == "3d" or KEEP_DTYPE <= cube_math_type <= USE_HF32


@rule("for float32, cube_math_type is 1 or 2", UNCHECKED, needs=[cube_math_type_range, only_2d], socs=BEFORE_A2)
def float32_math(grad_output: TensorSpec, cube_math_type: int) -> bool:
    return grad_output.dtype != FLOAT32 or cube_math_type in TO_FLOAT16


@rule("divisor_override is within 255 of zero", unchecked_if_empty("self"), socs=BEFORE_A2)
def divisor_range(self: TensorSpec, divisor_override: int) -> bool:
    return abs(divisor_override) <= _pooling_avg.LARGEST_CUBE_DIVISOR


fits = window_fits(UNCHECKED)


def no_ceil_mode_before_a2(ceil_mode: bool, soc: str) -> bool:
    return not (ceil_mode and soc in BEFORE_A2)


def _is_whole_plane(self: TensorSpec, given: Arguments) -> bool:
    axes = windows_of(self, given).axes
    is_whole = all(axis.kernel == axis.length >= _LEAST_WHOLE_PLANE and axis.count == 1 for axis in axes)
    return is_whole and given["form"] == "2d" and not given["divisor_override"]


def _is_on_cube(self: TensorSpec, given: Arguments) -> bool:
    counts_suit = given["count_include_pad"] or given["soc"] in BEFORE_A2
    return counts_suit and _pooling_avg.suits_cube(self, given) and not _is_whole_plane(self, given)


def _is_narrowed(self: TensorSpec, given: Arguments) -> bool:
    """Whether upstream holds operands in float16, or in HF32, which is no coarser."""
    if _is_whole_plane(self, given):
        return self.dtype == FLOAT16 or given["cube_math_type"] in TO_FLOAT16
    return _is_on_cube(self, given) and (self.dtype == FLOAT16 or given["cube_math_type"] != KEEP_DTYPE)


def _shared_out(terms: Array, windows: Windows) -> Array:
    """The windows that reach a position are a run."""
    for axis in sorted(windows.axes, key=lambda axis: axis.length / axis.count):
        starts, positions = axis.starts(), np.arange(axis.length)
        ended, begun = (np.searchsorted(edges, positions, "right") for edges in (starts + axis.kernel, starts))
        terms = _pooling_avg.run_sums(terms, axis.at, ended, begun)
    return terms


def reference(grad_output: Tensor, grad_input: TensorSpec, **given: Any) -> BoundedResult:
    if not grad_input.size:
        return within(np.zeros(grad_input.shape))
    windows, grads = windows_of(grad_input, given), grad_output.wide()
    divisors = _pooling_avg.divisors(windows, given)
    terms = grads / divisors

    def fold(terms: Array) -> Array:
        return _shared_out(terms, windows)

    extra_error: Array | float = 0
    overflows = np.zeros(grad_input.shape, bool)
    if _is_narrowed(grad_input, given):
        # A term and its factor are each rounded, and a result of another dtype passes through float16.
        finite = np.abs(np.where(np.isfinite(terms), terms, 0))
        roundings = 2 + (grad_output.dtype != FLOAT16)
        extra_error = fold(roundings * HALF_ROUNDOFF * finite + LEAST_HALF * (finite > 0))
        if given["cube_math_type"] in TO_FLOAT16 and grad_output.dtype != FLOAT16:
            overflows = beyond_float16(fold(finite)) | (fold(1.0 * beyond_float16(grads)) > 0)
            grads = np.where(beyond_float16(grads), np.inf, grads)
    sums = accumulate(
        fold,
        [terms],
        independent=grad_output.independent,
        term_error=_pooling_avg.DIVISION_ERROR,
        extra_error=extra_error,
    ).flagged(overflows, UNDEFINED)
    return _pooling_avg.spoiled_across_channels(sums, windows, fold, grads) if _is_on_cube(grad_input, given) else sums


def in_torch(grad_output: "torch.Tensor", grad_input: TensorSpec, **given: Any) -> "torch.Tensor":
    import torch

    x = torch.zeros(grad_input.shape, requires_grad=True)
    if not grad_input.size:
        return x
    y = _pooling_avg.torch_pool(x, windows_of(grad_input, given), given)
    if given["cube_math_type"] in TO_FLOAT16 and _is_narrowed(grad_input, given):
        return torch.autograd.grad(y, x, grad_output.half().float())[0].half().float()
    return torch.autograd.grad(y, x, grad_output.float())[0]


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
    """`shape` is that of self."""
    shape = with_rank(shape, rank)
    self = TensorSpec(dtype, shape, format=_pooling_avg.usual_format(shape, form))
    given = {"form": form, "kernel_size": kernel_size, "stride": stride, "padding": padding, "ceil_mode": ceil_mode}
    return {
        "grad_output": replace(
            random_tensor(dtype, windows_of(self, given).pooled_shape, range, FLOATS), format=self.format
        ),
        "self": self,
        **given,
        "count_include_pad": count_include_pad,
        "divisor_override": divisor_override,
        "cube_math_type": cube_math_type,
    }


def _read_call(gradOutput: TensorSpec | None = None, self: TensorSpec | None = None) -> Arguments:
    return {name: spec and _pooling_avg.labelled(spec) for name, spec in (("grad_output", gradOutput), ("self", self))}


def _read_kernel(
    orig_input_shape: TensorSpec,
    grads: TensorSpec,
    ksize: Ints,
    strides: Ints,
    pads: Ints,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int = 0,
    data_format: str = "NDHWC",
) -> Arguments:
    given = _pooling_avg.from_row((ksize, strides, pads), (ceil_mode, count_include_pad, divisor_override), data_format)
    return {**given, "self": TensorSpec(grads.dtype, tuple(orig_input_shape.integers()), format=grads.format)}


def _write_kernel(self: TensorSpec, **given: Any) -> Arguments:
    return {"orig_input_shape": listed(INT32, (self.rank,), self.shape), **_pooling_avg.to_row(self, given)}


_PARAMETERS = (
    Parameter("gradOutput", CType.TENSOR, "grad_output"),
    Parameter("self", CType.TENSOR, "self"),
    *_pooling.WINDOW_PARAMETERS,
    *_pooling_avg.PARAMETERS,
)
_IN_2D = (*_PARAMETERS, _pooling_avg.CUBE_MATH_TYPE, Parameter("gradInput", CType.TENSOR, "grad_input"))
_IN_3D = (*_PARAMETERS, Parameter("output", CType.TENSOR, "grad_input"))
_LATE = dict.fromkeys(("kernel_positive", "stride_positive", "padding_within_half"), _late_in_3d)

OPERATOR = Operator(
    name="avg_pool_backward",
    inputs=(Input("grad_output", derive=_pooling.pooled), Input("self", shape_only=True)),
    attributes=(_pooling.FORM, _pooling.KERNEL_SIZE, replace(_pooling.STRIDE, optional=True), *_pooling_avg.ATTRIBUTES),
    outputs=(Output("grad_input", _pooling.like_self, "sum", checks_dtype=False),),
    dtypes=_pooling_avg.DTYPES,
    rules=(
        stride_not_null,
        only_2d,
        self_dtype,
        grad_input_dtype,
        _pooling_avg.format_rule("grad_output", ["NCL", NCHW]),
        same_format(["grad_output", "self", "grad_input"], _by_formats),
        *refusing(WINDOW_RULES, not_empty=UNCHECKED, padding_not_negative=_for_negative_pads, **_LATE),
        fits,
        grad_output_shape(_only_in_3d, fits),
        cube_math_type_range,
        float32_math,
        divisor_range,
    ),
    apis=(
        Api("aclnnAvgPool2dBackward", _IN_2D, read=_read_call, given={"form": "2d"}),
        Api("aclnnAvgPool3dBackward", _IN_3D, given={"form": "3d"}),
    ),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=_pooling.QUANTITIES,
    work=_pooling.work,
    well_defined=(no_ceil_mode_before_a2,),
    kernels=(
        Kernel("avg_pool3_d_grad", {"orig_input_shape": None, "grads": "grad_output"}, _read_kernel, _write_kernel),
    ),
    summary=__doc__,
    notes=(
        *_pooling_avg.NOTES,
        "The error allowed is that of a float32 sum in any order, and three roundoffs for each division. An element "
        "that no window reaches is exactly zero. Unlike in torch, a 3d kernel may be longer than its unpadded axis.",
        "A 2d call goes to the cube unit before A2, and on A2 and A3 if it has `count_include_pad` and avg_pool would "
        "go there. On every SoC it is a plain division if the kernel is the whole plane, of 10 by 10 or more. Both "
        "round terms and factors to float16, if the data is float16 or `cube_math_type` asks; that error is allowed. "
        "The code does so for type 1 too, where the document says HF32. On the cube unit, a NaN or Inf leaves what it "
        "reaches undefined in every channel.",
        "That division ignores `padding`. The golden does not, so a padded call with one window fails there.",
        "Before A2 upstream counts the elements that `ceil_mode` adds, unlike its forward function, so no bundled case "
        "sets it there.",
    ),
)
