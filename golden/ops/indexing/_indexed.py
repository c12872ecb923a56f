"""What index_add, index_copy and index_fill share: `index` names whole slices of `self` along `dim`."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from opgold.golden.ops.indexing._indices import Pattern, flat_by_slice, index_fill, indices
from opgold.golden.spec.fields import Number, Shape
from opgold.golden.spec.input_specs import converted
from opgold.golden.spec.operator import Arguments
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, Rule, rule
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import BOOL, COMPLEX128, FLOAT64, INT64
from opgold.golden.tensor.number_types import Array, DType
from opgold.golden.tensor.shapes import around, has_axis, with_length, with_rank_around
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.errors import InputError, NotCoveredError


def axes(tensor: TensorSpec | Tensor) -> Shape:
    """Rank 0 counts as rank 1."""
    return tensor.shape or (1,)


def length_of_axis(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[1]


def outer_size(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[0]


def inner_size(self: TensorSpec, dim: int) -> int:
    return around(self.shape, dim)[2]


QUANTITIES = (outer_size, length_of_axis, inner_size)


def like_self(self: TensorSpec) -> TensorSpec:
    return TensorSpec(self.dtype, self.shape, format=self.format)


def any_position(self: TensorSpec, dim: int, index: TensorSpec) -> fills.Fill:
    return index_fill(index.dtype, length_of_axis(self, dim))


@rule("dim is in [-rank, rank - 1]; rank 0 counts as 1", INVALID)
def dim_range(self: TensorSpec, dim: int) -> bool:
    return has_axis(len(axes(self)), dim)


@rule("index has rank 0 or 1", INVALID)
def index_rank(index: TensorSpec) -> bool:
    return index.rank <= 1


def _unless_scalar(self: TensorSpec, source: TensorSpec) -> ErrorStatus:
    """161002; unchecked beside a self of rank 0, or an empty one if source has rank 0."""
    return UNCHECKED if self.rank == 0 or (source.rank == 0 and self.size == 0) else INVALID


@rule("source has the shape of self, except on dim; rank 0 counts as [1]", _unless_scalar, needs=[dim_range])
def source_shape(self: TensorSpec, source: TensorSpec, dim: int) -> bool:
    return len(axes(source)) == len(axes(self)) and with_length(axes(source), dim, axes(self)[dim]) == axes(self)


@rule("index has one element for each slice of source", INVALID, needs=[source_shape, index_rank])
def index_length(index: TensorSpec, source: TensorSpec, dim: int) -> bool:
    return index.size == axes(source)[dim]


def as_scalar(number: Number) -> TensorSpec:
    """As it is passed to an API: in the widest dtype of its kind."""
    dtype = {bool: BOOL, int: INT64, float: FLOAT64}.get(type(number), COMPLEX128)
    return TensorSpec(dtype, (), fills.values(dtype, [number]))


def scalar_fits(
    name: str, dtypes: Mapping[str, Sequence[DType]], status: ErrorStatus | Callable[..., ErrorStatus]
) -> Rule:
    def holds(self: TensorSpec, soc: str, **given: Number) -> bool:
        if self.dtype not in dtypes[soc]:
            return True
        try:
            converted(as_scalar(given[name]), self.dtype)
        except (InputError, NotCoveredError):
            return False
        return not isinstance(given[name], complex)

    return Rule(f"{name}_fits", f"{name} is real, and within the range of self's dtype", holds, status, uses=(name,))


def writes(self: Tensor, dim: int, index: Tensor, slices: Array) -> tuple[Array, Array]:
    """The targets and the values, as `_scattering` takes them."""
    targets = flat_by_slice(self.shape, dim, index)
    return targets, np.reshape(slices, targets.shape)


def laid_out(
    shape: Shape, rank: int | None, dim: int, count: int, pattern: Pattern, index_dtype: DType
) -> tuple[Shape, Shape, Arguments]:
    """The shapes of self and source, and the arguments `dim` and `index`."""
    shape, dim = with_rank_around(shape, dim, rank)
    scalar = () if count == 1 else (count,)
    source = with_length(shape, dim, count) if has_axis(len(shape), dim) else shape or scalar
    return shape, source, {"dim": dim, "index": indices(index_dtype, (count,), around(shape, dim)[1], pattern)}
