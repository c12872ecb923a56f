"""Scatter: each element of `src`, or one value, replaces, adds to or multiplies the element that `index` names."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np

from opgold.golden.numerics.sums import BoundedResult
from opgold.golden.numerics.torch_tensors import torch_values
from opgold.golden.ops.indexing import _scatter_elements as family
from opgold.golden.ops.indexing._by_element import INDEX, RANGE_NOTE, has_dim, inner_size, outer_size, torch_index
from opgold.golden.ops.indexing._indices import INDEX_DTYPES, Pattern
from opgold.golden.ops.indexing._scattering import added, multiplied, overwritten
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int, Number, Range, Rank, Shape
from opgold.golden.spec.input_specs import converted
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator
from opgold.golden.spec.prototypes import with_in_place
from opgold.golden.spec.rules import INVALID, NULL_POINTER, UNCHECKED, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.spec.socs import ASCEND950
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BOOL, COMPLEX128, FLOAT64, INT64, WIDE
from opgold.golden.tensor.number_types import Array, Complex, DType
from opgold.golden.tensor.shapes import around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import InputError, NotCoveredError

if TYPE_CHECKING:
    import torch

Reduction = Literal["none", "add", "mul"]
_REDUCTIONS: tuple[str, ...] = get_args(Reduction)  # in the order of their codes
NONE, ADD, MUL = range(3)


def _element(value: Number, dtype: DType) -> Array:
    """Raises `NotCoveredError` or `InputError` where the dtype cannot hold the value."""
    widest = COMPLEX128 if isinstance(value, complex) else FLOAT64 if isinstance(value, float) else INT64
    return converted(TensorSpec(widest, (), fills.values(widest, [value])), dtype).elements()


@rule("without value, src is not null", NULL_POINTER)
def src_not_null(src: TensorSpec | None, value: Number | None) -> bool:
    return src is not None or value is not None


@rule("src and value are not both given", UNCHECKED)
def one_source(src: TensorSpec | None, value: Number | None) -> bool:
    return src is None or value is None


@rule("value is complex only if self is", INVALID)
def value_kind(self: TensorSpec, value: Number) -> bool:
    return isinstance(self.dtype, Complex) or not isinstance(value, complex)


@rule(
    "index is empty, or the dtype of self can hold value, cut to a whole number if need be",
    UNCHECKED,
    needs=[value_kind],
)
def value_range(self: TensorSpec, index: TensorSpec, value: Number, soc: str) -> bool:
    try:
        return index.size == 0 or self.dtype not in family.DTYPES[soc] or _element(value, self.dtype).size > 0
    except (NotCoveredError, InputError):
        return False


@rule("reduce is 0 (none), 1 (add) or 2 (mul)", UNCHECKED)
def reduce_range(reduce: int) -> bool:
    return reduce in (NONE, ADD, MUL)


def _source(self: Tensor, index: Tensor, src: Tensor | None, value: Number | None) -> Tensor:
    if src:
        return src
    assert value is not None
    return Tensor(self.dtype, np.broadcast_to(_element(value if index.data.size else 0, self.dtype)[0], index.shape))


def reference(
    self: Tensor, index: Tensor, src: Tensor | None, value: Number | None, dim: int, reduce: int, soc: str
) -> BoundedResult | Array:
    return nearest_answer(self, index, src, value, dim, reduce, soc, None)


def nearest_answer(
    self: Tensor,
    index: Tensor,
    src: Tensor | None,
    value: Number | None,
    dim: int,
    reduce: int,
    soc: str,
    actual_out: Tensor | None,
) -> BoundedResult | Array:
    src = _source(self, index, src, value)
    targets, new = family.writes(self, index, src, dim)
    if reduce == NONE:
        return overwritten(self.data, targets, new.data, actual_out.data if actual_out else None)
    accumulator = family.narrow_accumulator(self.dtype, (self.shape, index.shape, src.shape), dim, soc)
    if reduce == ADD:
        return added(self, targets, new.wide(), independent=new.independent, accumulator=accumulator)
    return multiplied(self, targets, new.wide(), accumulator=accumulator)


def in_torch(
    self: "torch.Tensor",
    index: "torch.Tensor",
    src: "torch.Tensor | None",
    value: Number | None,
    dim: int,
    reduce: int,
    dtypes: Mapping[str, DType],
    soc: str,
) -> "torch.Tensor":
    import torch

    if not index.numel():
        return self
    dtype = dtypes["self"]
    if src is None:
        number = torch.from_numpy(np.array([value])).to(getattr(torch, dtype.name))
        src = number.view(self.dtype)[0].expand(index.shape)
    if reduce == NONE:
        return self.scatter(dim, torch_index(index, self, dim), src)
    self, src = (torch_values(each, dtype) for each in (self, src))
    return family.torch_reduced(self, index, src, dim, "sum" if reduce == ADD else "prod", dtype, soc)


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    dim: Int = 0,
    count: Count = 4,
    index: Pattern = "random",
    index_dtype: DTypeName = INT64,
    room: family.Room = "none",
    reduce: Reduction = "none",
    value: Number | None = None,
    in_place: Flag = False,
    range: Range | None = None,
) -> Arguments:
    """
    `count` is the length of index along `dim`. `room` says which tensors are one longer than index on each axis.

    `value` takes the place of src.
    """
    given = dict(family.arguments(dtype, shape, rank, dim, count, index, index_dtype, room, range))
    for name in ("self", "src"):
        given[name] = replace(given[name], fill=given[name].fill or fills.default_fill(dtype, copied=reduce == "none"))
    source = {} if value is None else {"src": None, "value": value}
    return given | source | {"reduce": _REDUCTIONS.index(reduce), "in_place": in_place}


def _no_racing_factors(self: TensorSpec, index: TensorSpec, dim: int, reduce: int, soc: str) -> bool:
    """On ascend950, the AI Core multiplies without atomics."""
    lines = around(index.shape, dim)
    races = soc == ASCEND950 and reduce == MUL and self.dtype not in (BOOL, *WIDE)
    if not (races and has_dim(index, dim) and index.size and lines[1] > 1 and index.dtype in INDEX_DTYPES):
        return True
    is_spelled_out = isinstance(index.fill, fills.Values) and index.elements().size == index.size
    return is_spelled_out and bool(np.diff(np.sort(index.elements().reshape(lines), axis=1), axis=1).all())


def _dtypes_are_checked(self: TensorSpec, index: TensorSpec, value: Number, out: TensorSpec, soc: str) -> bool:
    """With a value and an empty index, the API goes straight to its copy."""
    return index.size > 0 or (self.dtype == out.dtype and self.dtype in family.DTYPES[soc])


def _api(name: str, source: Parameter) -> Api:
    def when(value: Number | None) -> bool:
        return (value is not None) == (source.name == "value")

    parameters = (
        Parameter("self", CType.TENSOR, "self"),
        Parameter("dim", CType.INT64, "dim"),
        Parameter("index", CType.TENSOR, "index"),
        source,
        Parameter("reduce", CType.INT64, "reduce"),
        Parameter("out", CType.TENSOR, "out"),
    )
    return Api(name, parameters, when)


def _read_kernel(axis: int = 0, reduction: Any = "none", include_self: bool = True) -> Arguments:
    if reduction not in _REDUCTIONS or not include_self:
        raise NotCoveredError(f"it has only the reductions {', '.join(_REDUCTIONS)}, which include self")
    return {"dim": axis, "reduce": _REDUCTIONS.index(reduction)}


def _write_kernel(value: Number | None, dim: int, reduce: int) -> Arguments:
    if value is not None:
        raise NotCoveredError("the API makes a tensor of the value before the kernel sees it")
    return {"axis": dim, "reduction": _REDUCTIONS[reduce]}


_APIS = (
    _api("aclnnScatter", Parameter("src", CType.TENSOR, "src")),
    _api("aclnnScatterValue", Parameter("value", CType.SCALAR, "value")),
)

OPERATOR = Operator(
    name="scatter",
    inputs=(Input("self", copied=True), INDEX, Input("src", optional=True, copied=True)),
    attributes=(
        Attribute("dim", Int),
        Attribute("reduce", Int, default=NONE),
        Attribute("value", Number, pointer=True, optional=True),
        Attribute("in_place", Flag, default=False),
    ),
    outputs=(replace(family.OUT, is_copy=lambda reduce: reduce == NONE),),
    dtypes=family.DTYPES,
    rules=(src_not_null, one_source, value_kind, value_range, reduce_range, *family.RULES),
    apis=tuple(with_in_place(_APIS, "selfRef")),
    reference=reference,
    nearest_answer=nearest_answer,
    in_torch=in_torch,
    build=build,
    quantities=(outer_size, inner_size),
    well_defined=(_no_racing_factors, _dtypes_are_checked),
    kernels=tuple(
        Kernel(name, {first: "self", "indices": "index", "updates": "src"}, _read_kernel, _write_kernel)
        for name, first in (("scatter_elements_v2", "var"), ("scatter_elements", "data"))
    ),
    summary=__doc__,
    notes=(
        "With `reduce` 0 the result is a copy, compared bit for bit. Where indices meet, the golden has the last "
        "write, as torch does on a CPU, but any one of the writes passes: no document names the winner.",
        *family.SUM_NOTES,
        "A product is allowed one rounding of that accumulator for each factor. Bools are multiplied by `and`.",
        "The kernel of ascend950 multiplies without atomics, and so can lose factors that meet in one element. The "
        "golden has them all, as the docs do. Bundled cases have such factors only on the other SoCs.",
        "The APIs take `reduce` 3 to 5 as experimental modes and any other number as 0. None of these is documented, "
        "so none is a valid call here.",
        RANGE_NOTE,
    ),
)
