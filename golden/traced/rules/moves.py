"""Operations that only select or rearrange. torch's own is run on the positions of the elements."""

from typing import Any

import numpy as np
import torch
from torch.utils._pytree import tree_map_only

from opgold.golden.numerics.bounded import functions
from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.traced.call import Call, Rule, tensors_in
from opgold.golden.traced.shadows import in_doubt
from opgold.golden.traced.tensors import values_of

_DATA = ("self", "tensors", "src", "source", "weight")
_NAMES = (
    *("cat", "stack", "flip", "roll", "repeat", "tril", "triu", "diag_embed", "constant_pad_nd", "im2col"),
    *("index", "_unsafe_index", "index_select", "gather", "take", "embedding", "masked_select", "masked_scatter"),
    *("slice_scatter", "select_scatter", "diagonal_scatter", "pixel_shuffle", "pixel_unshuffle", "channel_shuffle"),
    *(f"{kind}{rank}d" for kind in ("reflection_pad", "replication_pad", "upsample_nearest") for rank in (1, 2, 3)),
)


def moved(call: Call, part: int | None = None) -> BoundedArray:
    """`part` picks one of a complex number."""
    sources: list[BoundedArray] = []

    def positions(tensor: torch.Tensor) -> torch.Tensor:
        start = 1 + sum(each.size for each in sources)
        sources.append(call.bounded(tensor) if part is None else call.bounded(tensor)[..., part])
        return torch.arange(start, start + tensor.numel(), dtype=torch.float64).reshape(tensor.shape)

    data = {
        name: tree_map_only(torch.Tensor, positions, each) for name, each in call.arguments.items() if name in _DATA
    }
    data |= {"value": 0} if "value" in call.arguments else {}
    places = call.again(**data).numpy().astype(np.intp) - 1
    if len(sources) > 1:
        pool = functions.joined(np.concatenate, [each.ravel() for each in sources])
    else:
        pool = sources[0].ravel()
    found = pool.moved(lambda each: each[places])
    if places.min() < 0:  # zeros, or the value of a pad
        constants = values_of(call.result)
        found = functions.where(places < 0, constants if part is None else constants[..., part], found)
    indices = {name: each for name, each in call.arguments.items() if name not in _DATA}
    if not any(map(call.shadow_of, tensors_in(indices))):
        return found
    others = tree_map_only(torch.Tensor, lambda index: _elsewhere(call, index), indices)
    return found.unspecified(call.again(**others | data).numpy() != places + 1)


def _elsewhere(call: Call, index: torch.Tensor) -> Any:
    """With another position wherever a kernel could have one."""
    if not (bounds := call.shadow_of(index)):
        return index
    if index.dtype == torch.bool:
        raise call.unbounded("by a mask that a rounding could change")
    return torch.where(torch.tensor(in_doubt(bounds)), (index == 0).to(index.dtype), index)


RULES: dict[str, Rule] = dict.fromkeys(_NAMES, lambda call: None if call.is_certain else moved(call))
