"""What kthvalue and the medians share: each takes the element of one rank from each row."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, MaskedResult, Shape, Tensor, TensorSpec, dtypes, shapes, torch

from . import _sorting
from ._answers import Order, rankings

Rank = Callable[[Array], Array]  # from whether each element of each row is NaN, to the rank to take from that row
Table = Mapping[str, Sequence[DType]]
SUPPORTED = (*dtypes.FLOATS, dtypes.INT8, dtypes.UINT8, dtypes.INT16, dtypes.INT32, dtypes.INT64)
UNLESS_EMPTY = declare.unchecked_if_empty("self", "values_out", "indices_out")
TIES_NOTE = "Among equal elements, any may be chosen, and -0 equals 0. The value has the bits of the chosen element."
NAN_NOTE = (
    "A NaN may lose its sign and payload. A row with a NaN is undefined where [sort](sort.md) does not define its "
    "order."
)
_REDUCED = declare.reduced("self", "dim")


def middle(is_nan: Array) -> Array:
    """The lower of the two middle ranks, or the last if there is a NaN."""
    return np.asarray(np.where(is_nan.any(1), is_nan.shape[1] - 1, (is_nan.shape[1] - 1) // 2))


def middle_of_numbers(is_nan: Array) -> Array:
    return np.asarray(np.maximum((~is_nan).sum(1) - 1, 0) // 2)


def _choices(rows: Tensor, rank: Rank, actual: Array | None, *, by_bits: bool) -> Iterator[Array]:
    """By each ranking: for each row the actual index if it is right, and otherwise the first that is."""
    ranks = rank(np.isnan(rows.wide()))[:, None]
    for keys in list(rankings(rows, descending=False))[: 1 + by_bits]:
        is_right = keys == np.take_along_axis(np.sort(keys, axis=1), ranks, 1)
        first = is_right.argmax(1)
        within = first if actual is None else actual.clip(0, rows.shape[1] - 1)
        yield np.where(is_right[np.arange(len(first)), within], within, first)


def chosen(
    rows: Tensor, rank: Rank, soc: str, actual: Array | None, *, by_bits: bool = False
) -> tuple[MaskedResult, MaskedResult]:
    """The values and the indices. With `by_bits`, NaNs may rank by their bits, as they may in a sort."""
    choices = _choices(rows, rank, actual, by_bits=by_bits)
    index = next(choices) if actual is None else min(choices, key=lambda each: np.count_nonzero(each != actual))
    values = rows.data[np.arange(len(index)), index]
    is_open = _sorting.unranked(rows, Order(rows.shape[1], descending=False), soc, False, False)
    return MaskedResult(values, is_open, np.isnan(rows.dtype.widen(values))), MaskedResult(
        index.astype(np.int64), is_open
    )


def along(
    self: Tensor, dim: int, rank: Rank, soc: str, call: Arguments, *, by_bits: bool = False, knows_nan: bool = True
) -> tuple[MaskedResult, ...]:
    rows = Tensor(
        self.dtype, np.moveaxis(np.atleast_1d(self.data), dim, -1).reshape(-1, shapes.count_of(self.shape, dim))
    )
    actual = call.get("actual_indices_out")
    results = chosen(rows, rank, soc, actual.data.ravel() if actual else None, by_bits=by_bits)
    is_open = results[0].undefined | (not knows_nan and np.isnan(rows.wide()).any(1))
    return tuple(
        MaskedResult(
            each.elements.reshape(shape),
            is_open.reshape(shape),
            None if each.any_nan is None else each.any_nan.reshape(shape),
        )
        for each, shape in zip(results, (call["values_out"].shape, call["indices_out"].shape), strict=True)
    )


def of_all(self: Tensor, rank: Rank, soc: str, out: TensorSpec) -> MaskedResult:
    """A zero may have either sign if self has both."""
    found, _ = chosen(Tensor(self.dtype, self.data.reshape(1, -1)), rank, soc, None)
    value = found.elements[0]
    numbers, number = self.wide().ravel(), self.dtype.widen(np.array(value))
    twins = self.data.ravel()[(numbers == number) & (np.signbit(numbers) != np.signbit(number))]
    parts = (value, found.undefined[0], np.isnan(number), twins[0] if twins.size else value)
    return MaskedResult(*(np.full(out.shape, each) for each in parts))


def torch_keys(self: "torch.Tensor") -> "torch.Tensor":
    keys = _sorting.torch_keys(self)
    return keys.float() if keys.is_floating_point() else keys


def bfloat16_is_sorted(axis: str = "") -> declare.Rule:
    def holds(self: TensorSpec, **given: Any) -> bool:
        return self.dtype != dtypes.BFLOAT16 or not self.rank or self.shape[given[axis] if axis else -1] != 1

    text = f"bfloat16 does not have the length 1 on {'the axis dim' if axis else 'its last axis'}"
    return declare.Rule(
        "bfloat16_length", text, holds, needs=["dtype", *["dim_range"] * bool(axis)], socs=declare.socs.FROM_A2
    )


def axis_not_empty(status: declare.Status) -> declare.Rule:
    def holds(self: TensorSpec, dim: int) -> bool:
        return shapes.count_of(self.shape, dim) > 0

    return declare.Rule("axis_not_empty", "the axis dim has an element", holds, status, ["dim_range"])


def data_factor(dtype: DType, shape: Shape, dim: int, data: _sorting.Data = "random") -> Arguments:
    """`data` is as for topk."""
    return {"self": _sorting.elements(dtype, shape, dim, data, True)}


def whole_data_factor(dtype: DType, shape: Shape, data: _sorting.Data = "random") -> Arguments:
    """`data` is as for topk."""
    return data_factor(dtype, shape, -1, data)


def operator_along(
    table: Table, wrong_shape: declare.Status = UNLESS_EMPTY, **options: Any
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    output = partial(declare.tensor, _REDUCED, needs=["dim_range"], wrong_shape=wrong_shape)
    return declare.operator(
        inputs={"self": declare.tensor("*outer length@dim *inner", table, scalar_ok=True)},
        outputs={"values_out": output(like="self"), "indices_out": output(dtypes.INT64)},
        attributes=[declare.Attribute("keepdim", declare.Flag, default=False)],
        accuracy="exact",
        several_answers=True,
        skips_empty=True,
        no_factors=["range"],
        factors=data_factor,
        **options,
    )


def operator_of_all(
    table: Table, prototype: str | declare.Prototype, **options: Any
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    return declare.operator(
        aclnn=prototype,
        inputs={"self": declare.tensor(dtypes=table)},
        outputs={"out": declare.tensor(lambda: (), like="self")},
        rules=[
            declare.rank_at_most(["self", "out"]),
            bfloat16_is_sorted(),
            declare.loose_shape("out", declare.unchecked_if_empty("self", "out")),
        ],
        accuracy="exact",
        no_factors=["range"],
        factors=whole_data_factor,
        **options,
    )
