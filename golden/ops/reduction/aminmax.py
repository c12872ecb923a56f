"""Aminmax: the smallest and the largest element along the axes in `dim`."""

from typing import Any, Literal

from opgold import declare
from opgold.declare import Arguments, DType, Ints, MaskedResult, Range, Shape, Tensor, TensorSpec, torch

from . import _axes, _extremes, _places, _plain

_OUTS = "aclTensor *minOut, aclTensor *maxOut"
_APIS = [
    declare.aclnn(f"aclnnAminmaxAll(aclTensor *self, {_OUTS})", when=lambda dim: dim == ()),
    declare.aclnn(
        f"aclnnAminmaxDim(aclTensor *self, int64_t dim, bool keepDim, {_OUTS})",
        {"dim": lambda dim: dim[0]},
        when=lambda dim: len(dim or ()) == 1,
        given={"by_number": True},
        read=lambda dim: {"dim": (dim,)},
    ),
    declare.aclnn(f"aclnnAminmax(aclTensor *self, aclIntArray *dim, bool keepDim, {_OUTS})"),
]
_OF_ONE_AXIS = declare.unchecked_if("for several axes", lambda dim: len(dim) > 1)
_NO_ELEMENTS = declare.unchecked_if(
    "for an empty dim, or one negative axis", lambda dim: not dim or (len(dim) == 1 and dim[0] < 0)
)
_WRONG_SHAPE = declare.unchecked_if("if self is empty or has rank 0", lambda self: not (self.size and self.rank))


@declare.rule("self is not empty if dim has several axes", needs=[_extremes.axes_not_empty.name])
def several_axes_not_empty(self: TensorSpec, dim: Ints) -> bool:
    return len(dim) < 2 or self.size > 0


def number_names_an_axis(self: TensorSpec, by_number: bool) -> bool:
    """`by_number` for rank 0. aclnn_aminmax_dim.cpp then reads the length of an axis that is not there."""
    return bool(self.rank) or not by_number


@declare.operator(
    aclnn=_APIS,
    inputs={"self": declare.tensor(dtypes=_extremes.DTYPES)},
    attributes=[_axes.DIM, _axes.KEEPDIM, declare.Attribute("by_number", declare.Flag, default=False)],
    outputs={name: _plain.reduced(like="self") for name in ("min", "max")},
    rules=[
        declare.rank_at_most(["self", "min", "max"]),
        *_axes.DIM_RULES,
        _extremes.axes_not_empty,
        several_axes_not_empty,
        *(declare.loose_shape(name, _WRONG_SHAPE) for name in ("min", "max")),
    ],
    statuses={"dim_range": _OF_ONE_AXIS, "dim_distinct": declare.UNCHECKED, "axes_not_empty": _NO_ELEMENTS},
    accuracy="exact",
    skips_empty=True,
    axis="dim",
    quantities=_axes.QUANTITIES,
    well_defined=[number_names_an_axis],
    notes=(
        f"{_plain.EVERY_AXIS} Such a call goes to aclnnAminmaxAll. With `by_number`, one axis goes to aclnnAminmaxDim.",
        *_extremes.NOTES,
        "The functions launch two kernels, so they have no graph node.",
    ),
)
def aminmax(self: Tensor, dim: Ints, min: TensorSpec, max: TensorSpec, soc: str) -> tuple[MaskedResult, ...]:
    return _extremes.extreme("min", self, dim, min, soc), _extremes.extreme("max", self, dim, max, soc)


@aminmax.in_torch
def _in_torch(self: "torch.Tensor", dim: Ints, min: TensorSpec, max: TensorSpec) -> Any:
    return self.amin(dim).reshape(min.shape), self.amax(dim).reshape(max.shape)


@aminmax.factors
def _factors(
    dtype: DType,
    shape: Shape,
    dim: Ints,
    range: Range | None,
    place: _places.Place = "spread",
    placed: Literal["min", "max"] = "max",
) -> Arguments:
    """`placed` is the result whose deciding elements are at `place`."""
    return _extremes.data(placed, dtype, shape, dim, place, range)
