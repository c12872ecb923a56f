"""The product of two matrices."""

from opgold import declare
from opgold.declare import Count, Rank, Shape, TensorSpec, cube, with_rank

from . import _history
from ._arithmetic import NOTES
from ._declaration import two_operands
from ._kernels import PLAIN


def _infer(self: TensorSpec, mat2: TensorSpec) -> TensorSpec:
    return TensorSpec(cube.promoted(self.dtype, mat2.dtype), (self.shape[0], mat2.shape[-1]))


def _shapes(shape: Shape, columns: Count, rank: Rank | None = None) -> dict[str, Shape]:
    """`shape` is M and K, and `columns` is N."""
    return {"self": with_rank(shape, rank), "mat2": with_rank((*shape[-1:], columns), rank)}


OPERATOR = two_operands(
    "aclnnMm",
    [],
    name="mm",
    rank=declare.one_rank(["self", "mat2"], [2]),
    out=declare.tensor(_infer, needs=["rank"], free_dtype=True),
    statuses={"format": declare.UNCHECKED},
    factors=_shapes,
    graph=PLAIN,
    notes=("Unlike in torch, dtypes may differ. With K = 0 the result is 0.", *NOTES),
)


HISTORY = [*_history.MATH_TYPES]
