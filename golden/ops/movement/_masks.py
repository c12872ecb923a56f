"""Masks, and inputs that are broadcast."""

from typing import Literal

from opgold import declare
from opgold.declare import DType, Rule, Shape, TensorSpec, dtypes, fills

MASK_DTYPES = (dtypes.BOOL, dtypes.UINT8)
Pattern = Literal["half", "sparse", "dense", "none", "all", "last"]
Extent = Literal["full", "scalar", "row", "column", "first_axis_1", "even_axes", "odd_axes"]


def thinned(shape: Shape, extent: Extent) -> Shape:
    """A shape that broadcasts to this one. A row is the last axis alone, and a column has 1 there."""
    if extent in ("even_axes", "odd_axes"):
        return tuple(length if at % 2 == (extent == "odd_axes") else 1 for at, length in enumerate(shape))
    shorter = {"scalar": (), "row": shape[-1:], "column": (*shape[:-1], 1), "first_axis_1": (1, *shape[1:])}
    return shorter.get(extent, shape)[: len(shape)]


def half_true(dtype: DType) -> fills.Fill:
    return fills.among(dtype, [0, 1]) if dtype in MASK_DTYPES else fills.AnyBits()


def mask_of(dtype: DType, shape: Shape, pattern: Pattern) -> TensorSpec:
    """In `sparse`, one element in 64 is true, and in `dense` one in 64 is false."""
    if dtype not in MASK_DTYPES or pattern == "half" or 0 in shape:
        return TensorSpec(dtype, shape)
    usual = int(pattern in ("dense", "all"))
    if pattern in ("sparse", "dense"):
        return TensorSpec(dtype, shape, fills.uniform(dtype, usual, usual, [1 - usual]))
    marks = ((-1, fills.values(dtype, [1]).elements),) if pattern == "last" else ()
    return TensorSpec(dtype, shape, fills.values(dtype, [usual]), marks=marks)


def broadcasts_to_self(name: str) -> Rule:
    def holds(**given: TensorSpec) -> bool:
        return declare.shapes.broadcast_shape(given["self"].shape, given[name].shape) == given["self"].shape

    return Rule(f"{name}_shape", f"{name} broadcasts to the shape of self", holds, uses=("self", name))


def filling_factors(
    shape: Shape, mask: Pattern = "half", mask_extent: Extent = "full", mask_dtype: declare.DTypeName = dtypes.BOOL
) -> declare.Arguments:
    """`mask` says how many of its elements are true, and `mask_extent` which axes of `shape` it has."""
    return {"mask": mask_of(mask_dtype, thinned(shape, mask_extent), mask)}
