"""MatrixSetDiag: a copy of a batch of matrices with another main diagonal."""

from opgold import declare
from opgold.declare import TILING, Array, DType, Shape, Tensor, TensorSpec, torch

from . import _diagonals as family


@declare.rule("diagonal has the batch axes of x, and then the shorter of its last two", TILING, needs=["min_rank"])
def diagonal_shape(x: TensorSpec, diagonal: TensorSpec) -> bool:
    return diagonal.shape == family.band_shape(x.shape, 0, 0)


@declare.operator(
    graph=declare.Node(type="MatrixSetDiag", checks={"dtype": False}),
    inputs={"x": family.MATRICES, "diagonal": declare.tensor(like="x", copied=True)},
    outputs={"y": declare.like("x")},
    rules=[declare.rank_at_least(["x"], 2, TILING), declare.rank_at_most(["x"], status=TILING), diagonal_shape],
    skips_empty=True,
    quantities=[declare.size_of("batch_size", "x", stop=-2), declare.size_of("matrix_size", "x", -2)],
    notes=family.NOTES,
)
def matrix_set_diag(x: Tensor, diagonal: Tensor) -> Array:
    return family.with_band(x.data, diagonal.data, 0, 0)


@matrix_set_diag.in_torch
def _in_torch(x: "torch.Tensor", diagonal: "torch.Tensor") -> "torch.Tensor":
    return x.diagonal_scatter(diagonal, 0, -2, -1)


@matrix_set_diag.factors
def _factors(dtype: DType, shape: Shape) -> declare.Arguments:
    return {"diagonal": TensorSpec(dtype, family.band_shape(shape, 0, 0))}
