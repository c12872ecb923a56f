"""MaxPoolBackward, 2d and 3d: add each element of `grad_output` to the position in its window that `indices` names."""

import math
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, DType, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

from . import _max, _rules, _windows
from ._windows import CHANNELS_LAST, Form, Windows, windows_of

Pattern = Literal["scattered", "crowded", "first", "last"]
_PARAMETERS = f"aclTensor *gradOutput, aclTensor *self, aclTensor *indices, {_max.PARAMETERS}, aclTensor *gradInput"
_OF_INDICES = declare.on_socs([dtypes.INT32], on_950=[dtypes.INT64])
_KERNEL_INPUTS = {"x": "self", "grad": "grad_output", "argmax": "indices"}

_FORMAT = declare.unchecked_if(
    "unless the format is private", lambda grad_output: grad_output.format not in declare.PRIVATE_FORMATS
)
_DILATION = declare.unchecked_if("in 3d if it is above 1", lambda dilation, form: form == "3d" and min(dilation) > 0)
_INDICES_DTYPE = declare.unchecked_if(
    "for int8, the dtype of a mask, in 2d before ascend950",
    lambda indices, form, soc: indices.dtype == dtypes.INT8 and form == "2d" and soc != socs.ASCEND950,
)


@dataclass(frozen=True)
class Picks:
    """An index from each window."""

    windows: Windows
    pattern: Pattern

    def __call__(self) -> Array:
        shape = self.windows.pooled_shape
        # The same on every machine, as NumPy keeps the raw words of a bit generator stable.
        words = np.random.SFC64(math.prod(shape)).random_raw(shape)
        indices, bits = np.zeros(shape, np.int64), (words >> np.uint64(1)).astype(np.int64)
        for axis in self.windows.axes:
            first, taps = map(axis.spread, axis.taps())
            taps = np.maximum(taps, 1)  # for a negative case
            bits, scattered = np.divmod(bits, taps)
            crowded = (axis.kernel // 2 - first // axis.dilation) % axis.kernel
            tap = {"scattered": scattered, "crowded": np.minimum(crowded, taps - 1), "first": 0, "last": taps - 1}
            indices += (first + tap[self.pattern] * axis.dilation) * self.windows.step(axis)
        return indices


def _by_formats(self: TensorSpec, indices: TensorSpec, **given: Any) -> declare.ErrorStatus:
    """161002; but the format of indices is not checked if it is not private."""
    others_agree = given["grad_output"].format == self.format == given["grad_input"].format
    return declare.UNCHECKED if others_agree and indices.format not in declare.PRIVATE_FORMATS else declare.INVALID


@declare.rule("grad_output has no private format, and has channels last only in 2d on ascend950", _FORMAT)
def format(grad_output: TensorSpec, form: Form, soc: str) -> bool:
    if grad_output.format == CHANNELS_LAST[form]:
        return form == "2d" and soc == socs.ASCEND950
    return grad_output.format not in declare.PRIVATE_FORMATS


@declare.rule("a 2d call has no 16-bit floats", socs=socs.A2_A3)
def float32_in_2d(grad_output: TensorSpec, form: Form) -> bool:
    return form == "3d" or grad_output.dtype not in (dtypes.FLOAT16, dtypes.BFLOAT16)


@declare.rule(
    "each index is in its own window",
    declare.UNCHECKED,
    needs=["grad_output_shape", "indices_shape", "indices_dtype"],
)
def indices_in_windows(self: TensorSpec, indices: TensorSpec, **given: Any) -> bool:
    windows, fill = windows_of(self, given), indices.fill
    if indices.size == 0 or fill is None:  # a descriptor without data breaks no rule
        return True
    if not isinstance(fill, fills.Values | fills.Computed):
        return False
    is_plain = not (indices.marks or (indices.is_view and indices.layout.may_overlap))
    if is_plain and isinstance(fill, fills.Computed) and getattr(fill.recipe, "windows", None) == windows:
        return True
    declare.check_readable(indices.size)
    return bool(windows.holds(declare.generate_tensor(indices, 0, "", "").data).all())


def derive_indices(grad_output: TensorSpec) -> TensorSpec:
    return TensorSpec(dtypes.INT32, grad_output.shape, format=grad_output.format)


def _picks(self: TensorSpec, dtype: DType, given: Arguments, pattern: Pattern) -> fills.Fill | None:
    """None for a negative case that has no space for them."""
    windows = windows_of(self, given)
    has_space = self.rank > len(windows.axes) and all(axis.count > 0 for axis in windows.axes)
    return fills.Computed(Picks(windows, pattern)) if has_space and dtype in (dtypes.INT32, dtypes.INT64) else None


def default_indices(self: TensorSpec, indices: TensorSpec | None, **given: Any) -> fills.Fill:
    return _picks(self, indices.dtype if indices else dtypes.INT32, given, "scattered") or fills.AnyBits()


def _read_tensors(
    x: TensorSpec, grad: TensorSpec, argmax: TensorSpec, grad_input: TensorSpec, dynamic_shape: Any = ()
) -> Arguments:
    """`dynamic_shape` is for the compiler."""
    is_spelled = isinstance(argmax.fill, fills.Values) and len(argmax.fill.elements) == argmax.nbytes
    places = argmax if is_spelled else TensorSpec(argmax.dtype, argmax.shape)
    return {"self": x, "grad_output": grad, "indices": places, "grad_input": grad_input}


@_max.operator(
    aclnn=_max.functions(
        "aclnnMaxPool2dWithIndicesBackward", "aclnnMaxPool3dWithArgmaxBackward", _PARAMETERS, worked_out=("indices",)
    ),
    graph=[
        _max.kernel("max_pool_grad_with_argmax_v3", "MaxPoolGradWithArgmaxV3", "2d", _KERNEL_INPUTS, _read_tensors),
        _max.kernel(
            "max_pool3d_grad_with_argmax",
            "MaxPool3DGradWithArgmax",
            "3d",
            _KERNEL_INPUTS,
            _read_tensors,
            has_dtype=False,
        ),
    ],
    inputs={
        "grad_output": declare.tensor(dtypes=_max.DTYPES, derive=_windows.pooled),
        "self": declare.tensor(shape_only=True),
        "indices": declare.tensor(derive=derive_indices, fill=default_indices),
    },
    outputs={"grad_input": _windows.GRAD_INPUT},
    rules=[
        float32_in_2d,
        declare.same_dtype("self", "grad_output"),
        declare.dtype_supported("indices", _OF_INDICES, _INDICES_DTYPE).but(
            text="indices is int32, or int64 on ascend950"
        ),
        format,
        declare.same_format(["grad_output", "self", "indices", "grad_input"], _by_formats, unless_null=True),
        *_max.RULES,
        _rules.window_fits(_rules.IN_2D, [_max.dilation_range]),
        _max.windows_reach_data,
        _rules.grad_output_shape(_rules.IN_2D),
        declare.same_shape("indices", "grad_output", _rules.IN_3D),
        indices_in_windows,
    ],
    statuses={"not_empty": _rules.IN_2D, "dilation_range": _DILATION},
    accuracy="sum",
    notes=(
        _windows.NOTE,
        _max.INDEX_NOTE,
        "Each index must be in its own window, because a kernel may look only there. Nothing checks that. A case that "
        "gives no values for `indices` gets valid indices, whatever the seed. They need not point to the maxima of "
        "`self`, whose data is not used. ATK and TTK rows get valid indices too, because their ranges for the indices "
        "are placeholders.",
        "The allowed error is the error of a float32 sum in any order. An element that no index names is exactly zero.",
        "Upstream's document allows no dilation in 3d, but its code does. A dilation counts as valid on ascend950, "
        "where the forward function has it too.",
        "The 2d function checks the shape of `indices`, but ignores the result of that check.",
    ),
)
def max_pool_backward(grad_output: Tensor, indices: Tensor, grad_input: TensorSpec, **given: Any) -> BoundedArray:
    places = np.arange(grad_input.size)
    targets = windows_of(grad_input, given).taken(places, indices.data).ravel()
    return declare.add_at(grad_input.shape, targets, declare.bounded(grad_output).reshape(-1))


@max_pool_backward.in_torch
def _in_torch(
    grad_output: "torch.Tensor", self: "torch.Tensor", indices: "torch.Tensor", grad_input: TensorSpec, **given: Any
) -> "torch.Tensor":
    windows = windows_of(grad_input, given)
    grad, x, places = map(windows.to_torch, (grad_output.float(), self.float(), indices.long()))
    if places.min() < 0 or places.max() >= windows.plane_size:  # torch would write there
        raise IndexError("an index lies outside its plane")
    backward = getattr(torch.ops.aten, f"max_pool{given['form']}_with_indices_backward")
    lists = windows.lists("kernel", "stride", "pad", "dilation")
    return windows.from_torch(backward(grad, x, *lists, given["ceil_mode"], places))


@max_pool_backward.factors
def _factors(
    dtype: DType,
    shape: Shape,
    form: Form = "2d",
    format: declare.FormatName = declare.ND,
    indices_dtype: declare.DTypeName = dtypes.INT32,
    indices: Pattern = "scattered",
    **given: Any,
) -> Arguments:
    """
    `shape` is the shape of self, in the order of `format`. `indices` says which element of its window each index names.
    With `crowded`, windows that overlap name the same element wherever possible, which gives the longest sums.
    """
    self, given = TensorSpec(dtype, shape, format=format), {**given, "form": form}
    grad_output = _windows.random_gradient(self, given)
    places = TensorSpec(indices_dtype, grad_output.shape, _picks(self, indices_dtype, given, indices), format)
    return {"grad_output": grad_output, "self": self, "indices": places}


HISTORY = [
    declare.changed_status("9.1.0", "not_null", declare.INVALID, apis="aclnnMaxPool3dWithArgmaxBackward"),
    declare.added_check("9.0.0", "indices_shape", "grad_input_shape", apis="aclnnMaxPool3dWithArgmaxBackward"),
    declare.rewritten_checks("9.0.0", socs=socs.ASCEND950),
]
