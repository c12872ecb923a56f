"""What the cases of both kinds of attention share."""

import math
from typing import Literal

from opgold import declare
from opgold.declare import FLOATS, DType, Number, Range, TensorSpec

from ._layouts import Axes

Lengths = Literal["whole", "ragged", "some_empty"]
_SHARES = {"whole": (1,), "ragged": (1, 0.4, 0.85, 0.1, 0.6), "some_empty": (1, 0, 0.45, 0)}
_MOST_LISTED = 2**16


def lengths_of(pattern: Lengths, batch: int, longest: int) -> tuple[int, ...]:
    """The first is the longest. Of two lists, the one with the greater `longest` is nowhere shorter."""
    if batch > _MOST_LISTED:
        raise declare.InputError(f"a case lists the lengths of at most {_MOST_LISTED} sequences")
    shares = [math.ceil(share * longest) for share in _SHARES[pattern]]
    return tuple((shares * batch)[:batch])


def scale_of(scale: Number | None, head_size: int) -> float:
    """With the usual data, the default spreads the scores so far that the largest differs much from tile to tile."""
    return 4 / math.sqrt(max(head_size, 1)) if scale is None else float(scale.real)


def tensor(dtype: DType, axes: Axes, layout: str, bounds: Range | None) -> TensorSpec:
    return declare.random_tensor(dtype, axes.shape(layout), bounds, FLOATS)
