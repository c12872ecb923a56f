"""Scatter: each element of `src`, or one value, replaces, adds to or multiplies the element that `index` names."""

from dataclasses import replace
from typing import Any, Literal, get_args

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, DType, Number, Tensor, TensorSpec, dtypes, fills, torch

from . import _scatter as family
from ._by_element import INDEX, QUANTITIES, RANGE_NOTE
from ._indices import torch_index
from ._writes import added, multiplied, overwritten

Reduction = Literal["none", "add", "mul"]
_REDUCTIONS: tuple[str, ...] = get_args(Reduction)  # in the order of their codes
NONE, ADD, MUL = range(3)


@declare.rule("value is complex only if self is complex")
def value_kind(self: TensorSpec, value: Number) -> bool:
    return isinstance(self.dtype, declare.Complex) or not isinstance(value, complex)


@declare.rule(
    "index is empty, or the dtype of self can represent value, truncated to a whole number if necessary",
    declare.UNCHECKED,
    needs=[value_kind],
)
def value_range(self: TensorSpec, index: TensorSpec, value: Number) -> bool:
    return index.size == 0 or self.dtype not in family.SUPPORTED or declare.scalars.can_hold(self.dtype, value)


def _dtypes_are_checked(self: TensorSpec, index: TensorSpec, value: Number, out: TensorSpec) -> bool:
    """
    A wrong dtype with an empty index. If the call has a value, aclnn_scatter.cpp leaves the check to its copy function,
    whose checks are not published.
    """
    return index.size > 0 or (self.dtype == out.dtype and self.dtype in family.SUPPORTED)


def _api(name: str, source: str, **options: Any) -> declare.Prototype:
    prototype = f"{name}(aclTensor *self, int64_t dim, aclTensor *index, {source}, int64_t reduce, aclTensor *out)"
    return declare.aclnn(prototype, in_place=True, **options)


def _kernel(name: str, first: str, node: declare.Node | None) -> declare.NameMap:
    return declare.NameMap(
        name,
        {first: "self", "indices": "index", "updates": "src"},
        {"axis": "dim", "reduction": "reduce"},
        defaults={"axis": 0},
        codes={"reduction": _REDUCTIONS},
        fixed={"include_self": True},
        not_exported={"the API makes a tensor of the value before the kernel sees it": _has_value},
        node=node,
    )


def _has_value(value: Number | None) -> bool:
    return value is not None


@declare.operator(
    aclnn=[_api("aclnnScatterValue", "aclScalar *value", when=_has_value), _api("aclnnScatter", "aclTensor *src")],
    graph=[_kernel("scatter_elements_v2", "var", family.NODE), _kernel("scatter_elements", "data", None)],
    inputs={
        "self": family.self_tensor(copied=True),
        "index": INDEX,
        "src": declare.tensor(like="self", optional=True, copied=True),
    },
    outputs={"out": family.out_tensor(is_copy=lambda reduce: reduce == NONE)},
    rules=[
        *declare.exactly_one("src", "value", names=("src_not_null", "one_source")),
        value_kind,
        value_range,
        declare.one_of("reduce", range(3), declare.UNCHECKED).but(text="reduce is 0 (none), 1 (add) or 2 (mul)"),
        *family.RULES,
    ],
    accuracy="sum",
    defaults={"dim": 0},
    quantities=QUANTITIES,
    well_defined=[family.no_racing_factors, _dtypes_are_checked],
    notes=(
        "With `reduce` 0 the result is a copy, compared bit for bit. If several indices name the same element, the "
        "golden has the last write, as torch does on a CPU, but any one of the writes passes: no document says which "
        "write is kept.",
        *family.SUM_NOTES,
        "A product is allowed one rounding of that accumulator for each factor. Bools are multiplied with a logical "
        "AND.",
        "The kernel of ascend950 multiplies without atomics, and so can lose factors if several go to the same "
        "element. The golden includes all factors, as the docs do. Bundled cases have such factors only on the other "
        "SoCs.",
        "The APIs treat `reduce` 3 to 5 as experimental modes and any other number as 0. None of these is documented, "
        "so none is a valid call here.",
        RANGE_NOTE,
    ),
)
def scatter(
    self: Tensor,
    index: Tensor,
    src: Tensor | None,
    actual_out: Tensor | None,
    dim: int,
    soc: str,
    reduce: int = NONE,
    value: Number | None = None,
) -> BoundedArray | Array:
    if src is None:
        assert value is not None
        element = declare.scalars.in_dtype(value if index.data.size else 0, self.dtype).elements()[0]
        src = Tensor(self.dtype, np.broadcast_to(element, index.shape))
    targets, new = family.writes(self, index, src, dim)
    if reduce == NONE:
        return overwritten(self.data, targets, new.data, actual_out)
    accumulator = family.narrow_accumulator(self.dtype, (self.shape, index.shape, src.shape), dim, soc)
    if reduce == ADD:
        return added(self, targets, new.wide(), accumulator)
    return multiplied(self, targets, new.wide(), accumulator=accumulator)


@scatter.in_torch
def _in_torch(
    self: "torch.Tensor",
    index: "torch.Tensor",
    src: "torch.Tensor | None",
    value: Number | None,
    dim: int,
    reduce: int,
    dtypes: Arguments,
    soc: str,
) -> "torch.Tensor":
    if not index.numel():
        return self
    dtype = dtypes["self"]
    if src is None:
        number = declare.torch_to(declare.torch_from_numpy(np.array([value])), dtype)
        src = number.view(self.dtype)[0].expand(index.shape)
    if reduce == NONE:
        return self.scatter(dim, torch_index(index, self, dim), src)
    self, src = (declare.torch_values(each, dtype) for each in (self, src))
    return family.torch_reduced(self, index, src, dim, "sum" if reduce == ADD else "prod", dtype, soc)


@scatter.factors
def _factors(
    dtype: DType,
    shape: declare.Shape,
    dim: int,
    value: Number | None,
    count: declare.Count = 4,
    index: declare.indices.Pattern = "random",
    index_dtype: declare.DTypeName = dtypes.INT64,
    room: family.Space = "none",
    reduce: Reduction = "none",
    in_place: declare.Flag = False,
    range: declare.Range | None = None,
) -> Arguments:
    """
    `count` is the length of index along `dim`. `room` says which tensors are longer by one element than index on each
    axis.

    `value` replaces src.
    """
    given = family.factors(dtype, shape, dim, range, count, index, index_dtype, room)
    given["self"] = declare.random_tensor(dtype, shape, range, family.SUPPORTED)
    for name in ("self", "src"):
        given[name] = replace(given[name], fill=given[name].fill or fills.default_fill(dtype, copied=reduce == "none"))
    return {**given, "src": given["src"] if value is None else None, "reduce": _REDUCTIONS.index(reduce)}
