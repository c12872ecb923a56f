"""Cumsum: cast to `dtype`, and give the running sum along one axis."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Attribute, DType, DTypeName, Ieee, Tensor, TensorSpec, dtypes, torch

from . import _totals

TARGETS, DTYPES = declare.with_bfloat16(_totals.NUMBERS), declare.with_bfloat16((*_totals.NUMBERS, dtypes.BOOL))
_KERNEL_DTYPES = (*dtypes.FLOATS, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)
# ascend950 may split the axis across its 64 cores if it outgrows the buffer, and the axes before it cannot fill them.
_LONGEST_UNSPLIT, _MOST_ROWS_SPLIT = 256, 32
_STORES = 7  # of a partial sum: one by its core, and one at each level of the tree


def _is_v2(v2: bool, exclusive: bool, reverse: bool) -> bool:
    return v2 or exclusive or reverse


def _that_of_self(self: TensorSpec) -> DType:
    return dtypes.INT64 if self.dtype == dtypes.BOOL else self.dtype


@declare.rule("the SoC supports the attribute dtype")
def target_dtype(self: TensorSpec, dtype: DType, soc: str) -> bool:
    # The API checks self only through a dtype that equals it, so that call counts as breaking `dtype` alone.
    return dtype in TARGETS[soc] or (dtype == self.dtype and dtype not in DTYPES[soc])


@declare.rule("with v2, exclusive or reverse, dtype is the dtype of self")
def v2_keeps_dtype(self: TensorSpec, dtype: DType, v2: bool, exclusive: bool, reverse: bool) -> bool:
    return dtype == self.dtype or not _is_v2(v2, exclusive, reverse)


def self_is_documented(self: TensorSpec, dtype: DType, soc: str) -> bool:
    """A dtype of self that aclnnCumsum.md rejects, but aclnn_cumsum.cpp casts."""
    return self.dtype in DTYPES[soc] or self.dtype == dtype


@declare.operator(
    aclnn=[
        declare.aclnn(
            "aclnnCumsumV2(aclTensor *self, int64_t dim, bool exclusive, bool reverse, aclTensor *out)",
            when=_is_v2,
            read=lambda: {"v2": True},
        ),
        "aclnnCumsum(aclTensor *self, int64_t dim, aclDataType dtype, aclTensor *out)",
    ],
    graph=declare.NameMap(
        "cumsum",
        {"x": "self", "axis": "dim"},
        {"exclusive": "exclusive", "reverse": "reverse"},
        not_exported={"the API casts {self}": lambda self, dtype: self.dtype != dtype or dtype not in _KERNEL_DTYPES},
        node=declare.Node("y", declare.on_950(*_KERNEL_DTYPES), least_rank=1),
    ),
    inputs={"self": declare.tensor("*outer length@dim *inner", DTYPES, scalar_ok=True)},
    attributes=[Attribute("dtype", DTypeName, derive=_that_of_self), Attribute("v2", declare.Flag, default=False)],
    outputs={"out": declare.tensor(lambda self: self.shape, like="dtype")},
    rules=[target_dtype, v2_keeps_dtype, declare.rank_at_most(["self"])],
    accuracy="sum",
    defaults={"dim": -1},
    quantities=declare.around_reduced("self", "dim"),
    well_defined=[_totals.keeps_imaginary_part, self_is_documented],
    notes=(
        "`dtype` defaults to the dtype of `self`, and to int64 for bool; torch would widen every integer.",
        "`exclusive` excludes each element from its own sum, and `reverse` starts at the end. Either of them, or "
        "`v2`, chooses aclnnCumsumV2, which does not cast.",
        *_totals.NOTES,
        "ascend950 stores partial sums in `out` where it splits the axis across cores. So with an axis longer than 256 "
        "and at most 32 rows before it, a 16-bit float is allowed up to seven more roundings.",
        "int32 and int64 wrap around. A sum beyond a narrower integer is undefined, as aclnnCumsum.md does not "
        "mention it.",
        "A NaN or an infinity must not reach earlier positions. That is unverified for the unpublished kernel that "
        "ascend910b and ascend910_93 use for 12,800 or more rows of 512 or more.",
    ),
)
def cumsum(
    self: Tensor, dim: int, dtype: DType, soc: str, exclusive: bool = False, reverse: bool = False
) -> _totals.Total:
    outer, length, _ = rows = declare.shapes.around(self.shape, dim)
    order = slice(None, None, -1 if reverse else 1)

    def arranged(terms: Array) -> Array:
        terms = terms.reshape(rows)[:, order]
        return np.concatenate([np.zeros_like(terms[:, :1]), terms[:, :-1]], axis=1) if exclusive else terms

    def restored(running: Array) -> Array:
        return np.ascontiguousarray(running[:, order]).reshape(self.shape)

    if isinstance(dtype, declare.Integer):
        return _totals.integer_total(self, dtype, lambda terms: restored(arranged(terms).cumsum(1)))
    may_split = soc == declare.socs.ASCEND950 and length > _LONGEST_UNSPLIT and outer <= _MOST_ROWS_SPLIT
    stores = (dtype, _STORES) if may_split and isinstance(dtype, Ieee) and dtype.bits == 16 else None
    return declare.rounded_input(self, dtype).moved(arranged).cumsum(1, stores=stores).moved(restored)


@cumsum.in_torch
def _in_torch(self: "torch.Tensor", dim: int, dtype: DType, exclusive: bool, reverse: bool) -> "torch.Tensor":
    terms = _totals.torch_terms(self, dtype).reshape(self.shape or (1,))
    terms = terms.flip(dim) if reverse else terms
    if exclusive and terms.numel():
        terms = terms.roll(1, dim)
        terms.select(dim, 0).zero_()
    running = terms.cumsum(dim, dtype=terms.dtype)
    return (running.flip(dim) if reverse else running).reshape(self.shape)


@cumsum.factors
def _factors(
    dtype: DType, shape: declare.Shape, dim: int, range: declare.Range | None, to: DTypeName | None = None
) -> declare.Arguments:
    """`to` is the attribute `dtype`. Without a `range`, integers are small enough for most sums to fit."""
    return _totals.addends(dtype, shape, dim, to, range)
