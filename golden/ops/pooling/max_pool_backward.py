"""MaxPoolBackward, 2d and 3d: add each element of `grad_output` to the place in its window that `indices` names."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.numerics.sums import BoundedResult, accumulate, within
from opgold.golden.ops.pooling import _pooling, _pooling_max
from opgold.golden.ops.pooling._pooling import CHANNELS_LAST, FLOATS, Form, Windows, windows_of
from opgold.golden.ops.pooling._pooling_rules import grad_output_shape, in_2d, in_3d, refusing, same_format, window_fits
from opgold.golden.spec.calls import changes_of
from opgold.golden.spec.constraints import same_dtype
from opgold.golden.spec.fields import DTypeName, Flag, FormatName, Ints, Range, Rank, Shape
from opgold.golden.spec.input_specs import random_tensor
from opgold.golden.spec.operator import Arguments, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import A2_A3, ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, INT8, INT32, INT64
from opgold.golden.tensor.number_types import Array, DType
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import ND, PRIVATE_FORMATS, Tensor, TensorSpec, check_readable

if TYPE_CHECKING:
    import torch

Pattern = Literal["scattered", "crowded", "first", "last"]


@dataclass(frozen=True)
class Picks:
    """An index from each window."""

    windows: Windows
    pattern: Pattern

    def __call__(self) -> Array:
        shape = self.windows.pooled_shape
        indices, bits = np.zeros(shape, np.int64), _scrambled(math.prod(shape)).reshape(shape)
        for axis in self.windows.axes:
            first, taps = map(axis.spread, axis.taps())
            taps = np.maximum(taps, 1)  # for a negative case
            bits, scattered = np.divmod(bits, taps)
            crowded = (axis.kernel // 2 - first // axis.dilation) % axis.kernel
            tap = {"scattered": scattered, "crowded": np.minimum(crowded, taps - 1), "first": 0, "last": taps - 1}
            indices += (first + tap[self.pattern] * axis.dilation) * self.windows.step(axis)
        return indices


def _scrambled(count: int) -> Array:
    """The same on every machine, as NumPy keeps the raw words of a bit generator stable."""
    return (np.random.SFC64(count).random_raw(count) >> np.uint64(1)).astype(np.int64)


def _if_private(grad_output: TensorSpec) -> ErrorStatus:
    """161002 for a private format; otherwise unchecked."""
    return INVALID if grad_output.format in PRIVATE_FORMATS else UNCHECKED


def _but_for_indices(
    grad_output: TensorSpec, self: TensorSpec, indices: TensorSpec, grad_input: TensorSpec
) -> ErrorStatus:
    """161002; but indices may have any format that is not private, unchecked."""
    checked = indices.format in PRIVATE_FORMATS or not grad_output.format == self.format == grad_input.format
    return INVALID if checked else UNCHECKED


def _but_for_masks(indices: TensorSpec, form: Form, soc: str) -> ErrorStatus:
    """161002; but int8, the dtype of a mask, is unchecked in 2d before ascend950."""
    return UNCHECKED if indices.dtype == INT8 and form == "2d" and soc != ASCEND950 else INVALID


def _but_above_1_in_3d(dilation: Ints, form: Form) -> ErrorStatus:
    """161002; but a dilation above 1 is unchecked in 3d."""
    return UNCHECKED if form == "3d" and min(dilation) > 0 else INVALID


@rule("grad_output has no private format, and has channels last only in 2d on ascend950", _if_private)
def format(grad_output: TensorSpec, form: Form, soc: str) -> bool:
    if grad_output.format == CHANNELS_LAST[form]:
        return form == "2d" and soc == ASCEND950
    return grad_output.format not in PRIVATE_FORMATS


@rule("a 2d call has no 16-bit floats", INVALID, socs=A2_A3)
def float32_in_2d(grad_output: TensorSpec, form: Form) -> bool:
    return form == "3d" or grad_output.dtype not in (FLOAT16, BFLOAT16)


@rule("indices is int32, or int64 on ascend950", _but_for_masks)
def indices_dtype(indices: TensorSpec, soc: str) -> bool:
    return _pooling_max.has_index_dtype(indices, wide=soc == ASCEND950)


@rule("indices has the shape of grad_output", in_3d)
def indices_shape(grad_output: TensorSpec, indices: TensorSpec) -> bool:
    return indices.shape == grad_output.shape


fits = window_fits(in_2d, [_pooling_max.dilation_range])
has_pooled_shape = grad_output_shape(in_2d, fits)


@rule("each index lies in its own window", UNCHECKED, needs=[has_pooled_shape, indices_shape, indices_dtype])
def indices_in_windows(self: TensorSpec, indices: TensorSpec, **given: Any) -> bool:
    windows, fill = windows_of(self, given), indices.fill
    if indices.size == 0 or fill is None:  # a descriptor without data breaks no rule
        return True
    if not isinstance(fill, fills.Values | fills.Computed):
        return False
    is_plain = not (indices.marks or (indices.is_view and indices.layout.may_overlap))
    if is_plain and isinstance(fill, fills.Computed) and getattr(fill.recipe, "windows", None) == windows:
        return True
    check_readable(indices.size)
    return bool(windows.holds(generate_tensor(indices, 0, "", "").data).all())


def derive_indices(grad_output: TensorSpec) -> TensorSpec:
    return TensorSpec(INT32, grad_output.shape, format=grad_output.format)


def _picks(self: TensorSpec, dtype: DType, given: Arguments, pattern: Pattern) -> fills.Fill | None:
    """None for a negative case that has no room for them."""
    windows = windows_of(self, given)
    has_room = self.rank > len(windows.axes) and all(axis.count > 0 for axis in windows.axes)
    return fills.Computed(Picks(windows, pattern)) if has_room and dtype in (INT32, INT64) else None


def default_indices(self: TensorSpec, indices: TensorSpec | None, **given: Any) -> fills.Fill:
    return _picks(self, indices.dtype if indices else INT32, given, "scattered") or fills.AnyBits()


def reference(grad_output: Tensor, indices: Tensor, grad_input: TensorSpec, **given: Any) -> BoundedResult:
    if not grad_input.size:
        return within(np.zeros(grad_input.shape))
    places = np.arange(grad_input.size)
    targets = windows_of(grad_input, given).taken(places, indices.data).ravel()

    def fold(terms: Array) -> Array:
        return np.bincount(targets, terms.ravel(), grad_input.size).reshape(grad_input.shape)

    return accumulate(fold, [grad_output.wide()], independent=grad_output.independent)


def in_torch(
    grad_output: "torch.Tensor", self: "torch.Tensor", indices: "torch.Tensor", grad_input: TensorSpec, **given: Any
) -> "torch.Tensor":
    import torch

    if not grad_input.size:
        return torch.zeros(grad_input.shape)
    windows = windows_of(grad_input, given)
    grad, x, places = map(windows.to_torch, (grad_output.float(), self.float(), indices.long()))
    if places.min() < 0 or places.max() >= windows.plane_size:  # torch would write there
        raise IndexError("an index lies outside its plane")
    backward = getattr(torch.ops.aten, f"max_pool{given['form']}_with_indices_backward")
    lists = windows.lists("kernel", "stride", "pad", "dilation")
    return windows.from_torch(backward(grad, x, *lists, given["ceil_mode"], places))


def build(
    dtype: DTypeName,
    shape: Shape,
    kernel_size: Ints,
    rank: Rank | None = None,
    stride: Ints = (),
    padding: Ints = (0,),
    dilation: Ints = (1,),
    ceil_mode: Flag = False,
    form: Form = "2d",
    format: FormatName = ND,
    indices_dtype: DTypeName = INT32,
    indices: Pattern = "scattered",
    range: Range | None = None,
) -> Arguments:
    """
    `shape` is that of self, in the order of `format`. `indices` says which element of its window each index names.
    With `crowded`, windows that overlap name the same one wherever they can, which makes the longest sums.
    """
    lists = {"kernel_size": kernel_size, "stride": stride, "padding": padding, "dilation": dilation}
    given = {"form": form, "ceil_mode": ceil_mode, **lists}
    self = TensorSpec(dtype, with_rank(shape, rank), format=format)
    pooled = windows_of(self, given).pooled_shape
    return {
        "grad_output": replace(random_tensor(dtype, pooled, range, FLOATS), format=format),
        "self": self,
        "indices": TensorSpec(indices_dtype, pooled, _picks(self, indices_dtype, given, indices), format),
        **given,
    }


def _kernel(name: str, form: Form) -> Kernel:
    def read(
        x: TensorSpec,
        grad: TensorSpec,
        argmax: TensorSpec,
        grad_input: TensorSpec,
        ksize: Ints,
        strides: Ints,
        pads: Ints,
        dilation: Ints = (1,),
        ceil_mode: bool = False,
        data_format: str | None = None,
        dtype: int | None = None,  # argmax has it too
        dynamic_shape: Any = (),  # for the compiler
    ) -> Arguments:
        is_spelled = isinstance(argmax.fill, fills.Values) and len(argmax.fill.elements) == argmax.nbytes
        places = argmax if is_spelled else TensorSpec(argmax.dtype, argmax.shape)
        tensors = {"self": x, "grad_output": grad, "indices": places, "grad_input": grad_input}
        given = _pooling_max.from_row(form, data_format, (ksize, strides, pads, dilation), ceil_mode, **tensors)
        return {**given, "grad_input": changes_of(given["grad_input"])}

    def write(self: TensorSpec, **given: Any) -> Arguments:
        return _pooling_max.to_row(form, self, given) | ({"dtype": given["indices"].dtype} if form == "2d" else {})

    return Kernel(name, {"x": "self", "grad": "grad_output", "argmax": "indices"}, read, write)


_PARAMETERS = (
    Parameter("gradOutput", CType.TENSOR, "grad_output"),
    Parameter("self", CType.TENSOR, "self"),
    Parameter("indices", CType.TENSOR, "indices"),
    *_pooling_max.PARAMETERS,
    Parameter("gradInput", CType.TENSOR, "grad_input"),
)

OPERATOR = Operator(
    name="max_pool_backward",
    inputs=(
        Input("grad_output", derive=_pooling.pooled),
        Input("self", shape_only=True),
        Input("indices", derive=derive_indices, fill=default_indices),
    ),
    attributes=_pooling_max.ATTRIBUTES,
    outputs=(Output("grad_input", _pooling.like_self, "sum"),),
    dtypes=_pooling_max.DTYPES,
    rules=(
        float32_in_2d,
        same_dtype("self", "grad_output"),
        indices_dtype,
        format,
        same_format(["grad_output", "self", "indices", "grad_input"], _but_for_indices),
        *refusing(_pooling_max.RULES, not_empty=in_2d, dilation_range=_but_above_1_in_3d),
        fits,
        _pooling_max.windows_reach_data(fits),
        has_pooled_shape,
        indices_shape,
        indices_in_windows,
    ),
    apis=_pooling_max.apis("Backward", _PARAMETERS, worked_out=("indices",)),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=_pooling.QUANTITIES,
    kernels=(_kernel("max_pool_grad_with_argmax_v3", "2d"), _kernel("max_pool3d_grad_with_argmax", "3d")),
    summary=__doc__,
    notes=(
        _pooling.WINDOW_NOTE,
        _pooling_max.INDEX_NOTE,
        "Each index must lie in its own window, since a kernel may look only there. Nothing checks that. A case that "
        "gives no values for `indices` gets such ones, whatever the seed; they need not name the maxima of `self`, "
        "whose data is not used. So do rows of ATK and TTK, whose ranges for them are placeholders.",
        "The error allowed is that of a float32 sum in any order. An element that no index names is exactly zero.",
        "Upstream's document allows no dilation in 3d, but its code does. It is taken as valid on ascend950, where the "
        "forward function has it too.",
        "The 2d function computes its check of the shape of `indices`, and then drops the answer.",
    ),
)
