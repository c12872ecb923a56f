"""Argsort: the indices that put the elements along one axis in order."""

from dataclasses import replace

from opgold import declare
from opgold.declare import Arguments, Array, DType, Shape, Tensor, TensorSpec, dtypes, shapes, socs, torch

from . import _sorting
from ._answers import Order

_EVERYWHERE = (*dtypes.FLOATS, dtypes.INT8, dtypes.UINT8, dtypes.INT16, dtypes.INT32, dtypes.INT64)
DTYPES = declare.on_socs(_EVERYWHERE, on_950=dtypes.WIDE_UNSIGNED, without=[socs.ASCEND310B])


@declare.rule("the length of the axis dim fits int32", needs=["dim_range"])
def length_fits(self: TensorSpec, dim: int) -> bool:
    return shapes.count_of(self.shape, dim) < 2**31


@declare.rule("a bfloat16 axis has more than one element", needs=["dim_range"], socs=socs.A2_A3)
def bfloat16_length(self: TensorSpec, dim: int) -> bool:
    return self.dtype != dtypes.BFLOAT16 or not self.rank or self.shape[dim] != 1


def _is_sorted_as_it_is(self: TensorSpec, soc: str) -> bool:
    """
    Rank 0, and float32 on ascend910. aclnn_sort.cpp converts such inputs for the kernel; aclnn_argsort.cpp does not.
    """
    return self.rank > 0 and (soc, self.dtype) != (socs.ASCEND910, dtypes.FLOAT32)


@declare.operator(
    aclnn="aclnnArgsort(aclTensor *self, int64_t dim, bool descending, aclTensor *out)",
    graph=declare.NameMap(
        "sort",
        {"x": "self"},
        {"axis": "dim", "descending": "descending"},
        ignored={"y2_dtype": lambda out: out.dtype},
        not_exported={
            "the API moves the axis to the end": lambda self, dim: not self.rank or dim not in (-1, self.rank - 1)
        },
        node=declare.Node(
            {"y1": lambda self: TensorSpec(self.dtype, self.shape), "y2": "out"},
            _sorting.KERNEL_DTYPES,
            in_tables=False,
        ),
    ),
    inputs={"self": declare.tensor("*outer length@dim *inner", DTYPES, scalar_ok=True)},
    outputs={"out": declare.like("self", dtypes.INT64)},
    rules=[length_fits, bfloat16_length, declare.no_private_format(["self", "out"]), declare.rank_at_most(["self"])],
    accuracy="exact",
    skips_empty=True,
    no_factors=["range"],
    quantities=[*declare.around_reduced("self", "dim"), _sorting.row_count],
    well_defined=[_is_sorted_as_it_is],
    notes=("Equal elements may come in any order. The golden is the result of a stable sort.", *_sorting.ORDER_NOTES),
)
def argsort(
    self: Tensor, out: TensorSpec, actual_out: Tensor | None, soc: str, dim: int = -1, descending: bool = False
) -> Array:
    order = Order(shapes.count_of(self.shape, dim), descending)
    call = {"values_out": replace(out, dtype=self.dtype), "indices_out": out, "actual_indices_out": actual_out}
    return _sorting.answer(self, dim, order, soc, in_float16=False, on_ai_cpu=False, **call)[1]


@argsort.in_torch
def _in_torch(self: "torch.Tensor", dim: int, descending: bool) -> "torch.Tensor":
    return _sorting.torch_keys(self).argsort(dim, descending).reshape(self.shape)


@argsort.factors
def _factors(dtype: DType, shape: Shape, dim: int, descending: bool, data: _sorting.Data = "random") -> Arguments:
    """`data` is as for sort."""
    return {"self": _sorting.elements(dtype, shape, dim, data, descending)}
