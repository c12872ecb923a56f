"""A sparse tensor that torch saved, written out. Its parts are read like any tensor, so torch never sees the file."""

from collections.abc import Sequence

import torch

from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.traced.tensors import from_torch, to_torch


def dense(layout: str, parts: Sequence[Tensor], shape: tuple[int, ...]) -> Array:
    """`parts` are the indices and then the values. Values at one place add up."""
    *indices, values = map(to_torch, parts)
    if layout == "torch.sparse_coo":
        tensor = torch.sparse_coo_tensor(indices[0], values, shape, check_invariants=True)
    else:
        kind = getattr(torch, layout.removeprefix("torch."))
        starts, places = indices
        tensor = torch.sparse_compressed_tensor(starts, places, values, shape, layout=kind, check_invariants=True)
    return from_torch(tensor.to_dense()).data
