"""The products of two batches of matrices, either of which may be a batch of one."""

from typing import Literal

from opgold import declare
from opgold.declare import Count, Rank, Shape, TensorSpec, cube, with_rank

from . import _history
from ._arithmetic import NOTES
from ._declaration import batch_result, batch_shapes, batches_broadcast, no_empty_batch_beside_one, two_operands
from ._kernels import OF_BMM


def _infer(self: TensorSpec, mat2: TensorSpec) -> TensorSpec:
    return TensorSpec(cube.promoted(self.dtype, mat2.dtype), batch_result(self, mat2))


def _shapes(
    shape: Shape, columns: Count, rank: Rank | None = None, broadcast: Literal["neither", "self", "mat2"] = "neither"
) -> dict[str, Shape]:
    """
    `shape` is the batch, M and K, and `columns` is N. `broadcast` names the operand whose batch is 1.

    A storage makes an operand a view: `batch_inside` has the batch between the rows and the columns.
    """
    left, right = batch_shapes(shape, columns, broadcast)
    return {"self": with_rank(left, rank), "mat2": with_rank(right, rank)}


OPERATOR = two_operands(
    "aclnnBatchMatMul",
    [batches_broadcast],
    name="bmm",
    rank=declare.one_rank(["self", "mat2"], [3]),
    out=declare.tensor(_infer, needs=["batches_broadcast"], free_dtype=True),
    factors=_shapes,
    graph=OF_BMM,
    well_defined=[no_empty_batch_beside_one],
    notes=(
        "Unlike in torch, a batch of 1 is broadcast, and dtypes may differ. The document does not list "
        "`cube_math_type` 4.",
        "With K = 0 the result is 0. A batch of 0 with a batch of 1 is unspecified.",
        *NOTES,
        "Rows of `batch_mat_mul_v3` are read and exported as cases of matmul, which takes every rank.",
    ),
)


HISTORY = [*_history.MATH_TYPES, declare.added_check("9.0.0", "format")]
