"""What the largest and the least element share, along axes and of a whole tensor."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, Ints, MaskedResult, Shape, Tensor, TensorSpec, dtypes, fills, shapes, torch

from . import _axes, _places, _plain

DTYPES = _plain.from_310p(_plain.COMPARABLE)
_ON_THE_CORES = (*dtypes.FLOATS, dtypes.INT8, dtypes.UINT8, dtypes.INT32, dtypes.INT64)
NOTES = (
    "On ascend950 a NaN gives NaN in float16, bfloat16 and float32, as in torch. For other dtypes and SoCs no source "
    "defines this, so such a result is undefined. Where the extreme is zero and both signs occur, either sign passes.",
    f"{_places.PLACE_NOTE} Their values are close to the other elements, which are all on the far side of 0. A "
    "`range` gives plain random data.",
)


def extreme(kind: str, self: Tensor, dim: shapes.Dim, out: TensorSpec, soc: str) -> MaskedResult:
    values, axes = self.wide(), shapes.axes_of(self.shape, dim)
    found = np.asarray(getattr(np, kind)(values, axes)).reshape(out.shape)
    if isinstance(self.dtype, declare.Integer):
        return MaskedResult(found.astype(out.dtype.storage), np.zeros(out.shape, np.bool_))
    is_nan, is_zero, rounded = np.isnan(found), values == 0, declare.float_of(out.dtype).round
    plus, minus = (np.any(is_zero & (np.signbit(values) == sign), axes).reshape(out.shape) for sign in (False, True))
    first, second = np.where(found == 0, np.where(plus, 0.0, -0.0), found), np.where((found == 0) & minus, -0.0, found)
    is_known = soc == declare.socs.ASCEND950 and self.dtype in dtypes.FLOATS
    return MaskedResult(rounded(first), np.asarray(is_nan & (not is_known)), is_nan, rounded(second))


def data(kind: str, dtype: DType, shape: Shape, dim: shapes.Dim, place: _places.Place, bounds: Any) -> Arguments:
    if bounds or dtype not in _plain.COMPARABLE:
        return {"self": declare.random_tensor(dtype, shape, bounds, _plain.COMPARABLE)}
    fill: fills.Fill
    if dtype == dtypes.BOOL:
        fill, winners = fills.values(dtype, [kind == "min"]), [int(kind == "max")]
    else:
        sign = -1 if kind == "max" else 1
        start = 120 * (kind == "max" and dtype == dtypes.UINT8)
        low, high = sorted((start + 4 * sign, start + 100 * sign))
        fill = fills.uniform(dtype, low, high)
        winners = [start + sign * each for each in (3, 2, 1)]
    marks = _places.marks(dtype, _places.positions(shape, dim, place, every=2), winners)
    return {"self": TensorSpec(dtype, shape, fill, marks=marks)}


@declare.rule(
    "no reduced axis is empty", declare.unchecked_if("for an empty dim", lambda dim: not dim), needs=["dim_range"]
)
def axes_not_empty(self: TensorSpec, dim: Ints) -> bool:
    return shapes.count_of(self.shape, dim) > 0


def along_axes(
    kind: str, aclnn: Sequence[Any], attributes: Sequence[declare.Attribute] = (), notes: Sequence[str] = ()
) -> declare.Declaration:
    @_plain.operator(
        DTYPES,
        _plain.reduced(like="self"),
        name=f"a{kind}",
        aclnn=aclnn,
        graph=_plain.kernel(f"reduce_{kind}", _ON_THE_CORES),
        attributes=[_axes.DIM, _axes.KEEPDIM, *attributes],
        rules=[declare.rank_at_most(["self"]), *_axes.DIM_RULES, axes_not_empty],
        accuracy="exact",
        skips_empty=True,
        notes=(_plain.EVERY_AXIS, *NOTES, *notes),
    )
    def reference(self: Tensor, dim: Ints, out: TensorSpec, soc: str) -> MaskedResult:
        return extreme(kind, self, dim, out, soc)

    @reference.in_torch
    def _in_torch(self: "torch.Tensor", dim: Ints, keepdim: bool) -> Any:
        return getattr(self, f"a{kind}")(dim, keepdim)

    @reference.factors
    def _factors(
        dtype: DType, shape: Shape, dim: Ints, range: declare.Range | None, place: _places.Place = "spread"
    ) -> Arguments:
        return data(kind, dtype, shape, dim, place, range)

    return reference


def of_all(kind: str, api: str) -> declare.Declaration:
    is_cast = declare.unchecked_if("for a supported dtype", lambda out, soc: out.dtype in DTYPES[soc])

    @declare.operator(
        name=kind,
        aclnn=f"{api}(aclTensor *self, aclTensor *out)",
        graph=_plain.kernel(f"reduce_{kind}", _ON_THE_CORES, in_tables=False),
        inputs={"self": declare.tensor(dtypes=DTYPES)},
        outputs={"out": declare.tensor(lambda self: (), like="self")},
        rules=[
            declare.same_dtype("out", "self", is_cast),
            declare.rank_at_most(["self", "out"]),
            declare.not_empty("self", declare.UNCHECKED),
            declare.loose_shape("out", declare.unchecked_if_empty("self", "out")),
        ],
        accuracy="exact",
        quantities=[declare.size_of("reduced_count", "self")],
        notes=(*NOTES, "The API casts the result to an `out` of another dtype. That is not modelled."),
    )
    def reference(self: Tensor, out: TensorSpec, soc: str) -> MaskedResult:
        return extreme(kind, self, None, out, soc)

    @reference.in_torch
    def _in_torch(self: "torch.Tensor", out: TensorSpec) -> Any:
        return getattr(self, kind)().reshape(out.shape)

    @reference.factors
    def _factors(dtype: DType, shape: Shape, range: declare.Range | None, place: _places.Place = "last") -> Arguments:
        return data(kind, dtype, shape, None, place, range)

    return reference
