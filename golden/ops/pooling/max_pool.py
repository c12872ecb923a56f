"""MaxPool, 2d and 3d: the largest element of each window of `self`, and its index."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from opgold.golden.numerics.sums import MaskedResult
from opgold.golden.numerics.torch_tensors import torch_dtype
from opgold.golden.ops.pooling import _pooling, _pooling_max
from opgold.golden.ops.pooling._pooling import CHANNELS_LAST, Form, Windows, pooled, windows_of
from opgold.golden.ops.pooling._pooling_rules import in_2d, refusing, same_format, window_fits
from opgold.golden.spec.calls import changes_of
from opgold.golden.spec.fields import DTypeName, Flag, FormatName, Ints, Rank, Shape
from opgold.golden.spec.operator import Arguments, Input, Kernel, Operator, Output
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import INT32
from opgold.golden.tensor.number_types import Array, DType, Ieee
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import ND, PRIVATE_FORMATS, Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

Data = Literal["random", "ties", "close", "negative", "lowest", "with_nan"]


def _by_format(self: TensorSpec, form: Form, soc: str) -> ErrorStatus:
    """161002 for a private format in 2d, and in 3d on ascend950; otherwise unchecked."""
    return INVALID if (self.format in PRIVATE_FORMATS if form == "2d" else soc == ASCEND950) else UNCHECKED


def _but_for_2d_indices(self: TensorSpec, out: TensorSpec, form: Form) -> ErrorStatus:
    """161002; but that of indices is unchecked in 2d."""
    return INVALID if form == "3d" or self.format != out.format else UNCHECKED


def _but_in_3d_on_950(form: Form, soc: str) -> ErrorStatus:
    """161002; but unchecked in 3d on ascend950."""
    return UNCHECKED if form == "3d" and soc == ASCEND950 else INVALID


def _unless_empty(self: TensorSpec, out: TensorSpec | None, form: Form) -> ErrorStatus:
    """161002; but unchecked in 3d if self or out is empty."""
    return UNCHECKED if form == "3d" and out and 0 in (self.size, out.size) else INVALID


def _by_length(self: TensorSpec, **given: Any) -> ErrorStatus:
    """161002; but unchecked in 3d if self or out is empty, or a length comes out below 0."""
    below = given["form"] == "3d" and any(axis.count < 0 for axis in windows_of(self, given).axes)
    return UNCHECKED if below else _unless_empty(self, given["out"], given["form"])


@rule("self has no private format; only ascend950 has channels last, and in 3d else only ND, NCHW, NCDHW", _by_format)
def format(self: TensorSpec, form: Form, soc: str) -> bool:
    if self.format == CHANNELS_LAST[form]:
        return soc == ASCEND950
    if form == "3d" and soc == ASCEND950:
        return self.format in (ND, "NCHW", "NCDHW")
    return self.format not in PRIVATE_FORMATS


@rule("indices is int32, or int64 in 2d or on ascend950", INVALID)
def indices_dtype(indices: TensorSpec, form: Form, soc: str) -> bool:
    return _pooling_max.has_index_dtype(indices, wide=form == "2d" or soc == ASCEND950)


fits = window_fits(_by_length, [_pooling_max.dilation_range])


def infer_indices(self: TensorSpec, **given: Any) -> TensorSpec:
    return replace(pooled(self, **given), dtype=INT32)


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


def _answer(self: Tensor, claimed: Tensor | None, given: Arguments) -> tuple[MaskedResult | Array, ...]:
    """A claimed index stands if its window has the maximum there."""
    out, index_type = given["out"], given["indices"].dtype.storage
    if not out.size:
        return np.empty(out.shape, self.data.dtype), np.empty(out.shape, index_type)
    windows, values = windows_of(replace(out, shape=self.shape), given), self.wide()
    indices = _winners(values, windows)
    largest = windows.taken(values, indices)
    if claimed:
        rivals = np.where(windows.holds(claimed.data), claimed.data, indices)
        found = windows.taken(values, rivals)
        indices = np.where((found == largest) | np.isnan(found), rivals, indices)
    nans = np.isnan(largest)
    undefined = (nans | (largest == -np.inf)) & (given["soc"] != ASCEND950)
    elements = windows.taken(self.data, indices)
    return MaskedResult(elements, undefined, any_nan=nans), MaskedResult(indices.astype(index_type), undefined)


def reference(self: Tensor, **given: Any) -> tuple[MaskedResult | Array, ...]:
    return _answer(self, None, given)


def nearest_answer(self: Tensor, actual_indices: Tensor, **given: Any) -> tuple[MaskedResult | Array, ...]:
    return _answer(self, actual_indices, given)


def in_torch(self: "torch.Tensor", out: TensorSpec, indices: TensorSpec, **given: Any) -> tuple["torch.Tensor", ...]:
    import torch

    if not out.size:
        return torch.zeros(out.shape), torch.zeros(out.shape, dtype=torch_dtype(indices.dtype))
    windows = windows_of(replace(out, shape=tuple(self.shape)), given)
    pool = getattr(torch.nn.functional, f"max_pool{given['form']}")
    lists = windows.lists("kernel", "stride", "pad", "dilation")
    values, places = pool(windows.to_torch(self.float()), *lists, ceil_mode=given["ceil_mode"], return_indices=True)
    return windows.from_torch(values), windows.from_torch(places).to(torch_dtype(indices.dtype))


def _fill(dtype: DType, data: Data) -> fills.Fill | None:
    if not isinstance(dtype, Ieee):
        return None
    match data:
        case "ties":
            return fills.among(dtype, [-1, -0.0, 0, 1, -1, -1])
        case "close":
            return fills.uniform(dtype, 1, 1 + 100 * 2.0**-dtype.fraction_bits)
        case "negative":
            return fills.uniform(dtype, -100, -1)
        case "lowest":
            return fills.among(dtype, [*[-math.inf] * 7, dtype.bounds[0]])
        case "with_nan":
            return fills.among(dtype, [math.nan, math.inf, *range(-5, 5)])
    return None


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
    data: Data = "random",
) -> Arguments:
    """
    `shape` is that of self, in the order of `format`. `ties` draws from -1, both zeros and 1. `close` draws from 101
    neighbouring values, which a narrower type could not tell apart. `lowest` is -Inf, and a few of the least float.
    """
    return {
        "self": TensorSpec(dtype, with_rank(shape, rank), _fill(dtype, data), format),
        "indices": {"dtype": indices_dtype},
        "form": form,
        "kernel_size": kernel_size,
        "stride": stride,
        "padding": padding,
        "dilation": dilation,
        "ceil_mode": ceil_mode,
    }


def _kernel(name: str, form: Form) -> Kernel:
    def read(
        x: TensorSpec,
        out: TensorSpec,
        indices: TensorSpec,
        ksize: Ints,
        strides: Ints,
        pads: Ints,
        dilation: Ints = (1,),
        ceil_mode: bool = False,
        data_format: str | None = None,
        dtype: int | None = None,  # the row's output has it too
    ) -> Arguments:
        lists = (ksize, strides, pads, dilation)
        given = _pooling_max.from_row(form, data_format, lists, ceil_mode, self=x, out=out, indices=indices)
        return {**given, "out": changes_of(given["out"]), "indices": changes_of(given["indices"])}

    def write(self: TensorSpec, **given: Any) -> Arguments:
        typed = {"dtype": given["indices"].dtype} if given["soc"] == ASCEND950 else {}
        return _pooling_max.to_row(form, self, given) | typed

    return Kernel(name, {"x": "self"}, read, write)


_PARAMETERS = (
    Parameter("self", CType.TENSOR, "self"),
    *_pooling_max.PARAMETERS,
    Parameter("out", CType.TENSOR, "out"),
    Parameter("indices", CType.TENSOR, "indices"),
)

OPERATOR = Operator(
    name="max_pool",
    inputs=(Input("self"),),
    attributes=_pooling_max.ATTRIBUTES,
    outputs=(
        Output("out", pooled, "exact", needs=(fits,), wrong_shape=_unless_empty),
        Output("indices", infer_indices, "exact", needs=(fits,), wrong_shape=_unless_empty, checks_dtype=False),
    ),
    dtypes=_pooling_max.DTYPES,
    rules=(
        indices_dtype,
        format,
        same_format(["self", "out", "indices"], _but_for_2d_indices),
        *refusing(_pooling_max.RULES, not_empty=in_2d, dilation_range=_but_in_3d_on_950),
        fits,
        _pooling_max.windows_reach_data(fits),
    ),
    apis=_pooling_max.apis("", _PARAMETERS),
    reference=reference,
    nearest_answer=nearest_answer,
    in_torch=in_torch,
    build=build,
    quantities=_pooling.QUANTITIES,
    work=_pooling.work,
    kernels=(_kernel("max_pool_with_argmax_v3", "2d"), _kernel("max_pool3d_with_argmax_v2", "3d")),
    summary=__doc__,
    notes=(
        _pooling.WINDOW_NOTE,
        _pooling_max.INDEX_NOTE,
        "Upstream does not say which of equal elements wins. Any index passes that lies in its window, outside the "
        "padding, and holds the maximum; `out` must have the bits of that element. -0 equals 0. The golden has "
        "torch's choice.",
        "On ascend950 a NaN wins, as in its published kernels; any NaN of the window will do, with any payload. "
        "Elsewhere upstream supports neither NaN nor -Inf, so both outputs are undefined for a window that has a NaN, "
        "or only -Inf.",
        "Unlike in torch, `indices` may be int32, a pad may not exceed half of the undilated kernel, and a 3d call may "
        "have no channels.",
    ),
)
