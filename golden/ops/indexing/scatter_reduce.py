"""ScatterReduce: combine the elements of `src` that `index` sends to one element of `self`, with or without it."""

from dataclasses import replace
from typing import Literal, get_args

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, MaskedResult, Tensor, TensorSpec, dtypes, socs, torch

from . import _scatter as family
from ._by_element import INDEX, QUANTITIES, RANGE_NOTE
from ._indices import indexed, torch_index
from ._writes import added, multiplied, overwritten

Reduction = Literal["none", "add", "mul", "max", "min", "mean"]
_REDUCTIONS: tuple[str, ...] = get_args(Reduction)  # in the order of their codes
NONE, ADD, MUL, MAX, MIN, MEAN = range(6)
DTYPES = {**dict.fromkeys(socs.A2_A3, (dtypes.FLOAT32,)), socs.ASCEND950: family.SUPPORTED}


@declare.rule("reduce is 1, with include_self", needs=["reduce_range"], socs=socs.A2_A3)
def only_sums(reduce: int, include_self: bool) -> bool:
    return reduce == ADD and include_self


@declare.rule(
    "max and min accept no complex numbers, and mean accepts only floats",
    declare.UNCHECKED,
    needs=["dtype"],
    socs=[socs.ASCEND950],
)
def reduction_fits(self: TensorSpec, reduce: int) -> bool:
    if reduce == MEAN:
        return isinstance(self.dtype, declare.Float)
    return reduce not in (MAX, MIN) or not isinstance(self.dtype, declare.Complex)


def kernel_has_the_mode(reduce: int, include_self: bool, soc: str) -> bool:
    """
    More calls like the calls of the group `missing`, which shows known failures of ascend950: scatter_elements.h
    ignores `include_self`, and scatter_elements_aicpu.cpp treats max, min and mean as plain writes.
    """
    return soc != socs.ASCEND950 or (reduce not in (MAX, MIN, MEAN) and (include_self or reduce not in (ADD, MUL)))


def _write(dim: int, reduce: int, include_self: bool) -> Arguments:
    if reduce > MUL or not include_self:
        raise declare.NotCoveredError("the kernel of ascend950 lacks that mode")
    return {"axis": dim, "reduction": _REDUCTIONS[reduce]}


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnScatterReduce(aclTensor *self, int64_t dim, aclTensor *index, aclTensor *src, int64_t reduce, "
        "bool includeSelf, aclTensor *out)",
        in_place=True,
    ),
    graph=declare.Kernel(
        "scatter_elements_v2",
        {"var": "self", "indices": "index", "updates": "src"},
        write=_write,
        node=replace(family.NODE, in_tables=False),
    ),
    inputs={
        "self": indexed(DTYPES, wrong_shape=family.UNLESS_EMPTY),
        "index": INDEX,
        "src": declare.tensor(like="self"),
    },
    outputs={"out": family.out_tensor(is_copy=lambda reduce: reduce in (NONE, MAX, MIN))},
    rules=[declare.between("reduce", NONE, MEAN), only_sums, reduction_fits, *family.RULES],
    accuracy="sum",
    defaults={"dim": 0},
    quantities=QUANTITIES,
    well_defined=[kernel_has_the_mode, family.no_racing_factors],
    notes=(
        "`reduce` is 0 to 5 for none, add, mul, max, min and mean. An element that no index names is unchanged.",
        "None, add and mul are judged as in [scatter](scatter.md). Max and min are exact; any NaN gives NaN, as in "
        "torch, and a zero may have either sign.",
        family.SUM_NOTES[0],
        family.SUM_NOTES[-1],
        RANGE_NOTE,
    ),
)
def scatter_reduce(
    self: Tensor,
    index: Tensor,
    src: Tensor,
    actual_out: Tensor | None,
    dim: int,
    soc: str,
    reduce: int = ADD,
    include_self: bool = True,
) -> BoundedArray | MaskedResult | Array:
    targets, new = family.writes(self, index, src, dim)
    if reduce == NONE:
        return overwritten(self.data, targets, new.data, actual_out)
    if reduce in (MAX, MIN):
        start = self if include_self else Tensor(self.dtype, overwritten(self.data, targets, new.data))
        return _extremes(start, targets, new, np.maximum if reduce == MAX else np.minimum)
    if not include_self:
        neutral = declare.scalars.in_dtype(int(reduce == MUL), self.dtype).elements()[0]
        self = Tensor(self.dtype, overwritten(self.data, targets, neutral))
    accumulator = family.narrow_accumulator(self.dtype, (self.shape, index.shape, src.shape), dim, soc)
    if reduce == MUL:
        return multiplied(self, targets, new.wide(), accumulator=accumulator)
    total = added(self, targets, new.wide(), accumulator)
    if reduce == ADD:
        return total
    counts = np.bincount(targets.ravel(), minlength=self.data.size).reshape(self.shape) + include_self
    return (
        total.cast(self.dtype) / declare.bounded(np.maximum(counts, 1.0)).cast(self.dtype)
        if isinstance(total, BoundedArray)
        else total
    )


def _extremes(start: Tensor, targets: Array, new: Tensor, winner: np.ufunc) -> MaskedResult | Array:
    is_float = isinstance(start.dtype, declare.Float)
    values = (start.wide() if is_float else start.data).flatten()
    winner.at(values, targets.ravel(), (new.wide() if is_float else new.data).ravel())
    values = values.reshape(start.shape)
    if not isinstance(start.dtype, declare.Float):
        return values
    is_named = np.bincount(targets.ravel(), minlength=values.size).reshape(values.shape) > 0
    other = np.where(is_named & (values == 0), -values, values)
    return MaskedResult(start.dtype.round(values), np.zeros_like(is_named), np.isnan(values), start.dtype.round(other))


@scatter_reduce.in_torch
def _in_torch(
    self: "torch.Tensor", index: "torch.Tensor", src: "torch.Tensor", dim: int, reduce: int, include_self: bool
) -> "torch.Tensor":
    if not index.numel():
        return self
    places = torch_index(index, self, dim)
    if reduce == NONE and self.dtype == torch.bfloat16:  # torch would move it through float32, which changes a NaN
        return self.view(torch.int16).scatter(dim, places, src.view(torch.int16)).view(self.dtype)
    if reduce == NONE:
        return self.scatter(dim, places, src)
    how = ("sum", "prod", "amax", "amin", "mean")[reduce - 1]
    return self.scatter_reduce(dim, places, src, how, include_self=include_self)


def _reduction(reduce: Reduction = "add") -> Arguments:
    return {"reduce": _REDUCTIONS.index(reduce)}


scatter_reduce.factors(declare.by_name.merged(_reduction, family.factors))


HISTORY = [declare.added_function("9.2.0-beta.2")]
