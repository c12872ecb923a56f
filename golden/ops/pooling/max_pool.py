"""MaxPool, 2d and 3d: the largest element of each window of `self`, and its index."""

import math
from dataclasses import replace
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, MaskedResult, Shape, Tensor, TensorSpec, dtypes, fills, socs, torch

from . import _max, _rules, _windows
from ._windows import CHANNELS_LAST, Form, Windows, windows_of

Data = Literal["random", "ties", "close", "negative", "lowest", "with_nan"]
_PARAMETERS = f"aclTensor *self, {_max.PARAMETERS}, aclTensor *out, aclTensor *indices"

_FORMAT = declare.unchecked_if(
    "in 2d for a format that is not private, or in 3d before ascend950",
    lambda self, form, soc: self.format not in declare.PRIVATE_FORMATS if form == "2d" else soc != socs.ASCEND950,
)
_FORMATS = declare.unchecked_if("for indices in 2d", lambda self, out, form: form == "2d" and self.format == out.format)
_DILATION = declare.unchecked_if("in 3d on ascend950", lambda form, soc: form == "3d" and soc == socs.ASCEND950)


def _wrong_shape(name: str) -> declare.Status:
    def is_unchecked(self: TensorSpec, form: Form, **given: Any) -> bool:
        out = given["out"]
        is_single = given[name].size == given[f"inferred_{name}"].size == 1
        return form == "3d" and (is_single or bool(out and 0 in (self.size, out.size)))

    return declare.unchecked_if("in 3d if self or out is empty, or if both shapes have one element", is_unchecked)


def _by_length(self: TensorSpec, out: TensorSpec | None, **given: Any) -> declare.ErrorStatus:
    """161002; not checked in 3d if self or out is empty, or a length is computed as less than 0."""
    is_empty = out and 0 in (self.size, out.size)
    is_below = any(axis.count < 0 for axis in windows_of(self, given).axes)
    return declare.UNCHECKED if given["form"] == "3d" and (is_empty or is_below) else declare.INVALID


@declare.rule(
    "self has no private format; only ascend950 has channels last, and any other 3d format is ND, NCHW or NCDHW",
    _FORMAT,
)
def format(self: TensorSpec, form: Form, soc: str) -> bool:
    if self.format == CHANNELS_LAST[form]:
        return soc == socs.ASCEND950
    if form == "3d" and soc == socs.ASCEND950:
        return self.format in ("ND", "NCHW", "NCDHW")
    return self.format not in declare.PRIVATE_FORMATS


@declare.rule("indices is int32, or int64 in 2d or on ascend950")
def indices_dtype(indices: TensorSpec, form: Form, soc: str) -> bool:
    return indices.dtype == dtypes.INT32 or (indices.dtype == dtypes.INT64 and (form == "2d" or soc == socs.ASCEND950))


def _indices(self: TensorSpec, **given: Any) -> TensorSpec:
    return replace(_windows.pooled(self, **given), dtype=dtypes.INT32)


def _winners(values: Array, windows: Windows) -> Array:
    """As in torch: the last NaN, or else the first maximum. Last axis first, that is the order of the indices."""
    indices, has_nan = np.zeros(values.shape, np.int64), np.isnan(values).any()
    for axis in reversed(windows.axes):
        first, taps = axis.taps()
        # A window that the padding shortens repeats its last element.
        positions = first[:, None] + np.minimum(np.arange(taps.max()), taps[:, None] - 1) * axis.dilation
        values, indices = (np.moveaxis(each, axis.at, -1) for each in (values, indices))
        rivals = values.take(positions, -1)
        won = rivals.argmax(-1)
        if has_nan:
            nans = np.isnan(rivals)
            won = np.where(nans.any(-1), taps.max() - 1 - nans[..., ::-1].argmax(-1), won)
        chosen = positions[np.arange(axis.count), won]
        values = np.moveaxis(np.take_along_axis(values, chosen, -1), -1, axis.at)
        indices = np.moveaxis(np.take_along_axis(indices, chosen, -1) + chosen * windows.step(axis), -1, axis.at)
    return indices


def _read_tensors(x: TensorSpec, out: TensorSpec, indices: TensorSpec) -> Arguments:
    return {"self": x, "out": out, "indices": indices}


@_max.operator(
    aclnn=_max.functions("aclnnMaxPool2dWithIndices", "aclnnMaxPool3dWithArgmax", _PARAMETERS),
    graph=[
        _max.kernel("max_pool_with_argmax_v3", "MaxPoolWithArgmaxV3", "2d", {"x": "self"}, _read_tensors),
        _max.kernel("max_pool3d_with_argmax_v2", "MaxPool3DWithArgmaxV2", "3d", {"x": "self"}, _read_tensors),
    ],
    inputs={"self": declare.tensor(dtypes=_max.DTYPES)},
    outputs={
        "out": declare.tensor(_windows.pooled, needs=["window_fits"], wrong_shape=_wrong_shape("out")),
        "indices": declare.tensor(_indices, needs=["window_fits"], wrong_shape=_wrong_shape("indices")),
    },
    rules=[
        indices_dtype,
        format,
        declare.same_format(["self", "out", "indices"], _FORMATS, unless_null=True),
        *_max.RULES,
        _rules.window_fits(_by_length, [_max.dilation_range]),
        _max.windows_reach_data,
    ],
    statuses={"not_empty": _rules.IN_2D, "dilation_range": _DILATION},
    accuracy="exact",
    work=_windows.work,
    notes=(
        _windows.NOTE,
        _max.INDEX_NOTE,
        "Upstream does not say which of several equal elements is chosen. An index passes if it is in its window, is "
        "outside the padding, and points to the maximum. `out` must have the bits of that element. -0 equals 0. The "
        "golden has torch's choice.",
        "On ascend950 a NaN is the maximum, as in its published kernels. Any NaN of the window passes, with any "
        "payload. Elsewhere aclnnMaxPool2dWithIndices.md supports neither NaN nor -Inf, so both outputs are undefined "
        "for a window that has a NaN, or only -Inf.",
        "Unlike in torch, `indices` may be int32, a pad may not exceed half of the undilated kernel, and a 3d call may "
        "have no channels.",
        "aclnnMaxPool2dWithMask and its gradient are not covered. No document gives the layout of their mask, and the "
        "mask is partly written by kernels that are not published.",
    ),
)
def max_pool(self: Tensor, out: TensorSpec, actual_indices: Tensor | None, **given: Any) -> tuple[MaskedResult, ...]:
    """As the nearest answer, it keeps an actual index if its window has the maximum there."""
    index_type = given["indices"].dtype.storage
    windows, values = windows_of(replace(out, shape=self.shape), given), self.wide()
    indices = _winners(values, windows)
    largest = windows.taken(values, indices)
    if actual_indices:
        rivals = np.where(windows.holds(actual_indices.data), actual_indices.data, indices)
        found = windows.taken(values, rivals)
        indices = np.where((found == largest) | np.isnan(found), rivals, indices)
    nans = np.isnan(largest)
    undefined = (nans | (largest == -np.inf)) & (given["soc"] != socs.ASCEND950)
    elements = windows.taken(self.data, indices)
    return MaskedResult(elements, undefined, any_nan=nans), MaskedResult(indices.astype(index_type), undefined)


@max_pool.in_torch
def _in_torch(self: "torch.Tensor", out: TensorSpec, indices: TensorSpec, **given: Any) -> tuple["torch.Tensor", ...]:
    windows = windows_of(replace(out, shape=tuple(self.shape)), given)
    pool = getattr(torch.nn.functional, f"max_pool{given['form']}")
    lists = windows.lists("kernel", "stride", "pad", "dilation")
    values, places = pool(windows.to_torch(self.float()), *lists, ceil_mode=given["ceil_mode"], return_indices=True)
    return windows.from_torch(values), windows.from_torch(places).to(declare.torch_dtype(indices.dtype))


def _fill(dtype: declare.Ieee, data: Data) -> fills.Fill:
    ranges = {"close": (1, 1 + 100 * 2.0**-dtype.fraction_bits), "negative": (-100, -1)}
    choices: dict[Data, list[float]] = {
        "ties": [-1, -0.0, 0, 1, -1, -1],
        "lowest": [*[-math.inf] * 7, dtype.bounds[0]],
        "with_nan": [math.nan, math.inf, *range(-5, 5)],
    }
    return fills.among(dtype, choices[data]) if data in choices else fills.uniform(dtype, *ranges[data])


@max_pool.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: declare.Range | None,
    form: Form = "2d",
    format: declare.FormatName = declare.ND,
    indices_dtype: declare.DTypeName = dtypes.INT32,
    data: Data = "random",
) -> Arguments:
    """
    `shape` is the shape of self, in the order of `format`. `ties` picks from -1, both zeros and 1. `close` picks from
    101 neighbouring values, which a narrower type cannot distinguish. `lowest` gives -Inf, with a few elements of the
    lowest finite float. `range` is for `random` data.
    """
    fill = _fill(dtype, data) if data != "random" and isinstance(dtype, declare.Ieee) else None
    fill = fill or declare.random_tensor(dtype, shape, range, declare.FLOATS).fill
    return {"self": TensorSpec(dtype, shape, fill, format), "indices": {"dtype": indices_dtype}}


HISTORY = [
    declare.changed_status("9.1.0", "not_null", declare.INVALID, apis="aclnnMaxPool3dWithArgmax"),
    declare.rewritten_checks("9.0.0", socs=socs.ASCEND950),
]
