"""The product of vectors or matrices, whose batch axes are broadcast."""

from typing import Literal

from opgold import declare
from opgold.declare import INNER_ERROR, UNCHECKED, Count, Rank, Shape, TensorSpec, cube, shapes

from . import _history
from ._arithmetic import NOTES
from ._declaration import batches_broadcast, two_operands
from ._kernels import BATCHED, PLAIN

Form = Literal[
    "alike", "by_matrix", "by_vector", "matrix_by", "vector_by", "dot", "self_ones", "mat2_ones", "crossed", "shorter"
]


@declare.rule("self and mat2 have rank 1 to 6")
def rank(self: TensorSpec, mat2: TensorSpec) -> bool:
    return 1 <= self.rank <= 6 and 1 <= mat2.rank <= 6


def _infer(self: TensorSpec, mat2: TensorSpec) -> TensorSpec:
    batch = shapes.broadcast_shape(self.shape[:-2], mat2.shape[:-2]) or ()
    columns = mat2.shape[-1:] if mat2.rank > 1 else ()
    return TensorSpec(cube.promoted(self.dtype, mat2.dtype), (*batch, *self.shape[-2:-1], *columns))


def _by_size(self: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> declare.ErrorStatus:
    """The product is reshaped to out, which fails with 561103 only if their sizes differ and nothing is empty."""
    return INNER_ERROR if self.size and mat2.size and out.size not in (0, _infer(self, mat2).size) else UNCHECKED


def _shapes(shape: Shape, columns: Count, rank: Rank | None = None, form: Form = "alike") -> dict[str, Shape]:
    """
    `shape` is the batch, M and K, and `columns` is N.

    `form` removes axes: `by_matrix` and `by_vector` from mat2, `matrix_by` and `vector_by` from self, and `dot` from
    both. `shorter` removes the first batch axis of mat2. `self_ones` and `mat2_ones` set all batch axes of one operand
    to 1, and `crossed` sets them to 1 in the two operands alternately. A storage makes an operand a view:
    `batch_inside` has a batch axis between the two axes of the matrix.
    """
    left = shapes.with_rank(shape, rank)
    batch, matrix = left[:-2], (*left[-1:], columns)
    ones = (1,) * len(batch)
    even, odd = (tuple(1 if at % 2 == turn else length for at, length in enumerate(batch)) for turn in (0, 1))
    self, mat2 = {
        "alike": (left, batch + matrix),
        "by_matrix": (left, matrix),
        "by_vector": (left, matrix[:1]),
        "matrix_by": (left[-2:], batch + matrix),
        "vector_by": (left[-1:], batch + matrix),
        "dot": (left[-1:], matrix[:1]),
        "self_ones": (ones + left[-2:], batch + matrix),
        "mat2_ones": (left, ones + matrix),
        "crossed": (even + left[-2:], odd + matrix),
        "shorter": (left, batch[1:] + matrix),
    }[form]
    return {"self": self, "mat2": mat2}


OPERATOR = two_operands(
    "aclnnMatmul",
    [batches_broadcast],
    name="matmul",
    rank=rank,
    out=declare.tensor(_infer, needs=["batches_broadcast"], wrong_shape=_by_size, free_dtype=True),
    factors=_shapes,
    graph=[BATCHED, PLAIN],
    notes=(
        "Unlike in torch, the rank is 6 at most, and dtypes may differ. With K = 0 the result is 0.",
        *NOTES,
        "Two vectors use another kernel: `cube_math_type` has no effect, and the sum is rounded to their dtype.",
        "Rows of `mat_mul_v3` are cases of addmm. Rows of `batch_mat_mul_v3` with a bias are not covered.",
    ),
)


HISTORY = [*_history.MATH_TYPES, declare.added_check("9.0.0", "format")]
