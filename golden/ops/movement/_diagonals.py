"""What both forms of MatrixSetDiag share. A band is the diagonals from `low` to `high`; 0 is the main one."""

import numpy as np

from opgold import declare
from opgold.declare import Array, Shape, dtypes, torch

from ._movement import STANDARD, diagonal_numbers

MATRICES = declare.tensor(dtypes=declare.on_950(*(each for each in STANDARD if each != dtypes.COMPLEX128)), copied=True)
NOTES = (
    "The operator has no aclnn function. Upstream publishes its kernel only for ascend950.",
    "The dtypes are the dtypes of the AI Core kernel. The proto lists more, so a graph need not reject another dtype.",
)


def band_shape(shape: Shape, low: int, high: int) -> Shape:
    *batch, rows, columns = (1, 1, *shape)[-max(len(shape), 2) :]
    longest = max(min(rows + min(high, 0), columns - max(low, 0)), 0)
    return (*batch, longest) if low >= high else (*batch, high - low + 1, longest)


def with_band(matrices: Array, band: Array, low: int, high: int) -> Array:
    """The band has the highest diagonal first, and each starts at the left."""
    numbers = diagonal_numbers(matrices.shape)
    row, column = np.nonzero((numbers >= low) & (numbers <= high))
    result = matrices.copy()
    result[..., row, column] = (band[..., None, :] if low == high else band)[
        ..., high - column + row, np.minimum(row, column)
    ]
    return result


def torch_with_band(matrices: "torch.Tensor", band: "torch.Tensor", low: int, high: int) -> "torch.Tensor":
    result = matrices.clone()
    for at, values in enumerate([band] if low == high else band.unbind(-2)):
        diagonal = result.diagonal(high - at, -2, -1)
        diagonal.copy_(values[..., : diagonal.shape[-1]])
    return result
