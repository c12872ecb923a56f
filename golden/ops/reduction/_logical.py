"""What Any and All share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, DType, Ints, Shape, Tensor, TensorSpec, dtypes, fills, shapes, torch

from . import _places, _plain

_MOST_MIXED = 128  # terms of a result that random data decides


def _true_values(dtype: DType) -> list[float]:
    """Among them those that a narrower type takes for 0."""
    if not isinstance(dtype, declare.Integer):
        return [1, -0.25, 2.0**-14]
    return [1] if dtype == dtypes.BOOL else [1, 2 ** (dtype.bits - 2), dtype.bounds[0] or 255]


def truth(name: str, api: str, kernel_dtypes: Sequence[DType], rules: Sequence[declare.Rule]) -> declare.Declaration:
    @_plain.operator(
        declare.on_socs(_plain.COMPARABLE),
        _plain.reduced(dtypes.BOOL),
        name=name,
        aclnn=f"{api}(aclTensor *self, aclIntArray *dim, bool keepdim, aclTensor *out)",
        graph=_plain.kernel(f"reduce_{name}", kernel_dtypes, dtypes.BOOL),
        rules=[declare.dtype_in("out", [dtypes.BOOL, dtypes.UINT8]), declare.rank_at_most(["self"]), *rules],
        accuracy="exact",
        no_factors=["range"],
        notes=(
            _plain.EVERY_AXIS,
            f"NaN is true, and -0 is false. If there are no elements, the result is {str(name == 'all').lower()}.",
            _places.PLACE_NOTE,
        ),
    )
    def reference(self: Tensor, dim: Ints, out: TensorSpec) -> Array:
        found = getattr(np, name)(self.wide() != 0, shapes.axes_of(self.shape, dim))
        return np.asarray(found, out.dtype.storage).reshape(out.shape)

    @reference.in_torch
    def _in_torch(self: "torch.Tensor", dim: Ints, out: TensorSpec) -> Any:
        return torch_truth(name, self, dim, out)

    @reference.factors
    def _factors(
        dtype: DType,
        shape: Shape,
        dim: Ints,
        place: _places.Place = "spread",
        out_dtype: declare.DTypeName = dtypes.BOOL,
    ) -> Arguments:
        """
        Every second result has a deciding element. With `spread`, short reductions also get some deciding elements at
        random.
        """
        if dtype not in _plain.COMPARABLE:
            return {"self": TensorSpec(dtype, shape)}
        usual, deciding = ([0], _true_values(dtype)) if name == "any" else (_true_values(dtype), [0])
        count = shapes.count_of(shape, dim)
        is_mixed = place == "spread" and 0 < count <= _MOST_MIXED and np.prod(shape, dtype=float) > 16 * count
        choices = [*usual * (2 * count * len(deciding) // len(usual) + 1), *deciding] if is_mixed else usual
        fill = fills.among(dtype, choices) if len(choices) > 1 else fills.values(dtype, choices)
        marks = _places.marks(dtype, _places.positions(shape, dim, place, every=2), deciding)
        return {"self": TensorSpec(dtype, shape, fill, marks=marks), "out": {"dtype": out_dtype}}

    return reference


def torch_truth(name: str, self: "torch.Tensor", dim: Ints, out: TensorSpec) -> "torch.Tensor":
    """One axis at a time, as torch 2.1 takes no more."""
    found = self
    for axis in shapes.axes_of(tuple(self.shape), dim) or [0]:
        found = getattr(found, name)(axis, keepdim=True)
    return found.reshape(out.shape).to(declare.torch_dtype(out.dtype))
