"""What ArgMax and ArgMin share."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, Ieee, Integer, Shape, Tensor, TensorSpec, dtypes, fills, shapes, torch

Contest = Literal["random", "ties", "far_ties", "close"]


def contestants(dtype: DType, shape: Shape, dim: int, data: Contest, largest: bool) -> TensorSpec:
    if data == "random" or dtype == dtypes.BOOL or not isinstance(dtype, Ieee | Integer):
        return TensorSpec(dtype, shape)
    if data == "ties":
        return TensorSpec(dtype, shape, fills.among(dtype, [0, 1, 2, 3]))
    if data == "close":
        high = dtype.bounds[1]
        ends = (high - 100, high) if isinstance(dtype, Integer) else (1, 1 + 100 * 2.0**-dtype.fraction_bits)
        return TensorSpec(dtype, shape, fills.uniform(dtype, *ends))
    outer, length, inner = shapes.around(shape, dim)
    winner = fills.values(dtype, [101 if largest else 0]).elements
    starts = (0, (outer - 1) * length * inner + inner - 1) if outer * length * inner else ()
    places = sorted({start + index * inner for start in starts for index in (length * 2 // 3, length - 1)})
    return TensorSpec(dtype, shape, fills.uniform(dtype, 1, 100), marks=tuple((place, winner) for place in places))


def _has_no_row(self: TensorSpec, keepdim: bool) -> bool:
    return keepdim or self.dtype not in (*dtypes.FLOATS, dtypes.INT32, dtypes.INT64) or not self.rank


def index_of_extreme(
    api: str,
    kernel: str,
    *,
    largest: bool,
    supported: Mapping[str, Sequence[DType]],
    status: declare.ErrorStatus,
    rules: Sequence[declare.Rule],
    notes: Sequence[str],
) -> declare.Declaration:
    """`status` is that for a wrong dtype of out, and for an axis without elements."""
    name = "argmax" if largest else "argmin"

    @declare.rule("the axis dim has an element", status, needs=["dim_range"])
    def axis_not_empty(self: TensorSpec, dim: int) -> bool:
        return shapes.count_of(self.shape, dim) > 0

    @declare.operator(
        name=name,
        aclnn=f"{api}(aclTensor *self, int64_t dim, bool keepdim, aclTensor *out)",
        graph=declare.NameMap(
            kernel,
            {"x": "self", "dimension": "dim"},
            {},
            ignored={"dtype": lambda out: out.dtype},
            not_exported={"the kernel has no keepdim, and does not take every {self}": _has_no_row},
            node=declare.Node("y", declare.on_950(*dtypes.FLOATS, dtypes.INT32, dtypes.INT64)),
        ),
        inputs={"self": declare.tensor("*outer length@dim *inner", supported, scalar_ok=True)},
        attributes=[declare.Attribute("keepdim", declare.Flag, default=False)],
        outputs={"out": declare.tensor(declare.reduced("self", "dim"), dtypes.INT64, needs=["dim_range"])},
        rules=[
            declare.dtype_in("out", [dtypes.INT32, dtypes.INT64], status),
            declare.rank_at_most(["self", "out"]),
            axis_not_empty,
            *rules,
        ],
        accuracy="exact",
        defaults={"dim": -1},
        quantities=declare.around_reduced("self", "dim"),
        notes=(
            "Among equal elements, the first is chosen, and -0 equals 0.",
            "On ascend950 the first NaN is chosen in float16, bfloat16 and float32, as in torch. For other dtypes and "
            "SoCs no source defines this, so the index of a row with a NaN is undefined.",
            "Unlike in torch, `dim` must be given and `out` may be int32.",
            *notes,
        ),
    )
    def extreme(self: Tensor, dim: int, out: TensorSpec, soc: str) -> declare.MaskedResult:
        values = np.atleast_1d(self.wide())
        index = np.asarray(getattr(np, name)(values, dim), out.dtype.storage).reshape(out.shape)
        nan_wins = soc == declare.socs.ASCEND950 and self.dtype in dtypes.FLOATS
        return declare.MaskedResult(index, np.asarray(np.isnan(values).any(dim) & (not nan_wins)).reshape(out.shape))

    @extreme.in_torch
    def _in_torch(self: "torch.Tensor", dim: int, out: TensorSpec) -> Any:
        ordered = self if self.is_floating_point() else self.long()  # torch cannot compare uint16
        return getattr(ordered, name)(dim).reshape(out.shape).to(declare.torch_dtype(out.dtype))

    @extreme.factors
    def _factors(
        dtype: DType, shape: Shape, dim: int, out_dtype: declare.DTypeName = dtypes.INT64, data: Contest = "random"
    ) -> Arguments:
        """
        Only `random` data has a `range`. `ties` has four values, and `close` has 101 neighbouring values that a
        narrower type cannot distinguish. `far_ties` puts the extreme value at two thirds of the axis and at its end, in
        the first and the last row.
        """
        self = {} if data == "random" else {"self": contestants(dtype, shape, dim, data, largest)}
        return {**self, "out": {"dtype": out_dtype}}

    return extreme
