"""Topk: the k largest or smallest elements along one axis, with their indices."""

from typing import Any, Literal

from opgold import declare
from opgold.declare import Arguments, Count, Flag, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _sorting
from ._answers import Order

DTYPES = declare.on_socs((*dtypes.REALS, dtypes.BFLOAT16), without=[socs.ASCEND310B], on_950=dtypes.WIDE_UNSIGNED)


@declare.rule("k is from 0 to the length of the axis, which is 1 at rank 0", needs=["dim_range"])
def k_range(self: TensorSpec, k: int, dim: int) -> bool:
    return 0 <= k <= shapes.count_of(self.shape, dim)


def _skips_shape_check(self: TensorSpec, k: int, dim: int, sorted: bool, soc: str, **call: Any) -> bool:
    is_empty = not k or any(spec and not spec.size for spec in (self, call["values_out"], call["indices_out"]))
    is_copied = soc == socs.ASCEND950 and k == shapes.count_of(self.shape, dim) and (k == 1 or not sorted)
    return is_empty or is_copied


_WRONG_SHAPE = declare.unchecked_if(
    "if a tensor is empty or k is 0, nor on ascend950 if the whole axis is only copied", _skips_shape_check
)


def _out_shape(self: TensorSpec, k: int, dim: int) -> Shape:
    return shapes.with_length(self.shape or (1,), dim, k) if self.rank or k != 1 else ()


def _indices_out(self: TensorSpec, k: int, dim: int, int32_indices: bool) -> TensorSpec:
    return TensorSpec(_sorting.index_dtype(int32_indices), _out_shape(self, k, dim))


def _on_ai_cpu(self: TensorSpec, k: int, soc: str) -> bool:
    """Of floats. Integers go there more often, but give the same result."""
    return self.dtype == dtypes.FLOAT64 or (soc == socs.ASCEND910 and self.size > 32768 and k < 8)


def _in_float16(self: TensorSpec, k: int, soc: str) -> bool:
    return soc == socs.ASCEND910 and self.dtype == dtypes.FLOAT32 and not _on_ai_cpu(self, k, soc)


@_sorting.operator(
    aclnn=declare.aclnn(
        "aclnnTopk(aclTensor *self, int64_t k, int64_t dim, bool largest, bool sorted, aclTensor *valuesOut, "
        "aclTensor *indicesOut)",
        limits=_sorting.API_LIMITS,
    ),
    graph=_sorting.kernel(
        "top_k_v2",
        inputs={"x": "self", "k": "k"},
        attributes={"sorted": "sorted", "dim": "dim", "largest": "largest"},
        dtype="indices_dtype",
        in_float16=_in_float16,
        unless={"the API reshapes the outputs": lambda self, k, indices_out: not k or indices_out.rank != self.rank},
        node=declare.Node(["values", "indices"], _sorting.KERNEL_DTYPES, attribute_types={"indices_dtype": "Int"}),
    ),
    inputs={"self": declare.tensor(dtypes=DTYPES)},
    outputs={
        "values_out": declare.tensor(_out_shape, like="self", needs=[k_range]),
        "indices_out": declare.tensor(_indices_out, needs=[k_range]),
    },
    rules=[
        declare.rank_at_most(["self"]),
        declare.axis_in_range("dim", "self", scalar_ok=True),
        k_range,
        declare.loose_shape("values_out", _WRONG_SHAPE),
        declare.loose_shape("indices_out", _WRONG_SHAPE),
    ],
    notes=(
        "Among equal elements, any may be chosen, and in any order. The golden is sorted, and has the earliest of "
        "equal elements. Each value has the bits of the element at its index.",
        "Without `sorted`, the k elements may come in any order. The document allows only true; the code accepts both "
        "values.",
        *_sorting.NOTES,
        "The AI CPU computes float64, and on ascend910 any input of over 32768 elements with k below 8. On the AI "
        "CPU, a row with a NaN may give any k of its elements, and a zero may have the other sign.",
        "On ascend910 the API rounds any other float32 input to float16, and sorts and returns those values. If a "
        "value is not finite after that rounding, the value and the order of its row are undefined.",
        "At rank 0, k = 0 needs empty outputs; torch returns the element.",
    ),
)
def topk(
    self: Tensor, soc: str, k: int, dim: int = -1, largest: bool = True, sorted: bool = True, **call: Any
) -> _sorting.Answer:
    paths = _in_float16(self.spec, k, soc), _on_ai_cpu(self.spec, k, soc)
    return _sorting.answer(self, dim, Order(k, largest, in_order=sorted), soc, *paths, **call)


@topk.in_torch
def _in_torch(
    self: "torch.Tensor", k: int, dim: int, largest: bool, sorted: bool, soc: str, **call: Any
) -> _sorting.TorchAnswer:
    held = self.half() if _in_float16(TensorSpec(call["dtypes"]["self"], tuple(self.shape)), k, soc) else self
    indices = _sorting.torch_keys(held).topk(k, dim, largest, sorted).indices
    return _sorting.torch_answer(held, dim, indices, **call)


@topk.factors
def _factors(
    dtype: declare.DType,
    shape: Shape,
    dim: int,
    k: Count | Literal["half", "all"] = 1,
    largest: Flag = True,
    sorted: Flag = True,
    data: _sorting.Data = "random",
) -> Arguments:
    """
    `half` and `all` set k to half of the axis and to the whole axis.

    `ties` has four values, and `close` has 101 neighbouring values that a narrower type cannot distinguish. `far_ties`
    has the extreme value twice, far along the axis. `extremes` has both zeros, 1, the limits of the dtype and the
    infinities, and `nans` has NaN too. `bits` is any bit pattern.
    """
    length = shapes.count_of(shape, dim)
    count = k if isinstance(k, int) else length if k == "all" else (length + 1) // 2
    return {"self": _sorting.elements(dtype, shape, dim, data, largest), "k": count}
