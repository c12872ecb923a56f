"""Sort: the elements along one axis in order, with their indices."""

from typing import Any

from opgold import declare
from opgold.declare import Arguments, DType, DTypeName, Flag, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _sorting
from ._answers import Order

DTYPES = declare.with_bfloat16(dtypes.BASIC, socs.SOCS, on_950=dtypes.WIDE_UNSIGNED)
del DTYPES[socs.ASCEND310B]
_OF_VALUES = {soc: each if soc == socs.ASCEND950 else (*each, dtypes.FLOAT64) for soc, each in DTYPES.items()}
values_out_dtype = declare.dtype_supported("values_out", _OF_VALUES).but(
    text="the SoC supports the dtype of values_out, or that dtype is float64 before ascend950"
)


@declare.rule(
    "on an axis of one element, values_out has the dtype of self",
    declare.NULL_POINTER,
    needs=["dim_range", values_out_dtype],
)
def copy_keeps_dtype(self: TensorSpec, dim: int, values_out: TensorSpec, soc: str) -> bool:
    is_copied = self.rank and self.size and self.shape[dim] == 1 and self.dtype in DTYPES[soc]
    return not is_copied or values_out.dtype == self.dtype


def _indices_out(self: TensorSpec, int32_indices: bool) -> TensorSpec:
    return TensorSpec(_sorting.index_dtype(int32_indices), self.shape)


def _in_float16(self: TensorSpec, dim: int, soc: str) -> bool:
    is_copied = shapes.count_of(self.shape, dim) <= 1
    return soc == socs.ASCEND910 and self.dtype in (dtypes.FLOAT32, dtypes.BFLOAT16) and not is_copied


def bfloat16_on_newer_soc(self: TensorSpec, values_out: TensorSpec, soc: str) -> bool:
    """bfloat16 on ascend310p and ascend910, which aclnn_sort.cpp passes to casts that those chips may not have."""
    return soc not in _sorting.OLDER_SOCS or dtypes.BFLOAT16 not in (self.dtype, values_out.dtype)


def plain_beyond_rank_8(self: TensorSpec, dim: int, values_out: TensorSpec, indices_out: TensorSpec) -> bool:
    """
    A view, or an axis of length 1, beyond rank 8. aclnn_sort.cpp reshapes such a tensor for the sort, but not for the
    copies, whose limits are not published.
    """
    has_view = self.is_view or values_out.is_view or indices_out.is_view
    return self.rank <= 8 or (not has_view and shapes.count_of(self.shape, dim) != 1)


@_sorting.operator(
    aclnn=declare.aclnn(
        "aclnnSort(aclTensor *self, bool stable, int64_t dim, bool descending, aclTensor *valuesOut, "
        "aclTensor *indicesOut)",
        limits=_sorting.API_LIMITS,
    ),
    graph=_sorting.kernel(
        "sort",
        inputs={"x": "self"},
        attributes={"axis": "dim", "descending": "descending", "stable": "stable"},
        dtype="y2_dtype",
        in_float16=_in_float16,
        unless={"the kernel does not cast its values": lambda self, values_out: values_out.dtype != self.dtype},
        node=declare.Node(["y1", "y2"], _sorting.KERNEL_DTYPES),
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES)},
    outputs={"values_out": declare.like("self", or_float32=True), "indices_out": declare.tensor(_indices_out)},
    rules=[values_out_dtype, declare.axis_in_range("dim", "self", scalar_ok=True), copy_keeps_dtype],
    well_defined=[bfloat16_on_newer_soc, plain_beyond_rank_8],
    notes=(
        "With `stable`, equal elements keep their order, also when descending. Without `stable`, they may come in any "
        "order. The golden is the result of a stable sort. Each value has the bits of the element at its index.",
        *_sorting.NOTES,
        "Unlike in torch, `values_out` may have another dtype, and is then cast as by the operator `cast`. On an axis "
        "of one element the API only copies, and reports another dtype as 161001.",
        "On ascend910 the API rounds float32 and bfloat16 to float16, and sorts and returns those values. If a value "
        "is not finite after that rounding, the value and the order of its row are undefined.",
        "The document allows at most rank 8, and rejects a bfloat16 axis of one element on Atlas A2 and A3. The code "
        "accepts a higher rank and such an axis.",
    ),
)
def sort(
    self: Tensor, soc: str, stable: bool = False, dim: int = -1, descending: bool = False, **call: Any
) -> _sorting.Answer:
    order = Order(shapes.count_of(self.shape, dim), descending, stable=stable)
    return _sorting.answer(self, dim, order, soc, _in_float16(self.spec, dim, soc), **call)


@sort.in_torch
def _in_torch(
    self: "torch.Tensor", stable: bool, dim: int, descending: bool, soc: str, **call: Any
) -> _sorting.TorchAnswer:
    held = self.half() if _in_float16(TensorSpec(call["dtypes"]["self"], call["values_out"].shape), dim, soc) else self
    indices = _sorting.torch_keys(held).argsort(stable=stable, dim=dim, descending=descending)
    return _sorting.torch_answer(held, dim, indices, **call)


@sort.factors
def _factors(
    dtype: DType,
    shape: Shape,
    dim: int,
    descending: bool,
    stable: Flag = False,
    data: _sorting.Data = "random",
    values_dtype: DTypeName | None = None,
) -> Arguments:
    """
    `ties` has four values, and `close` has 101 neighbouring values that a narrower type cannot distinguish. `far_ties`
    has the first value twice, far along the axis. `extremes` has both zeros, 1, the limits of the dtype and the
    infinities, and `nans` has NaN too. `bits` is any bit pattern.
    """
    values_out = {"dtype": values_dtype} if values_dtype else {}
    return {"self": _sorting.elements(dtype, shape, dim, data, descending), "values_out": values_out}


HISTORY = [declare.added_dtypes("9.0.0", "self", dtypes.BOOL, socs=socs.ASCEND950)]
