"""MatrixSetDiagV2: a copy of a batch of matrices with other values on the diagonals from `k[0]` to `k[-1]`."""

from opgold import declare
from opgold.declare import TILING, Array, DType, Int32, Shape, Tensor, TensorSpec, dtypes, fills, torch

from . import _diagonals as family

_WRONG_K = declare.unchecked_if("at rank 1", lambda k: k.rank == 1, TILING)


@declare.rule("k is one number or a list of one or two", _WRONG_K, needs=["k_dtype"])
def k_shape(k: TensorSpec) -> bool:
    return k.shape in ((), (1,), (2,))


@declare.rule("k does not decrease, and names diagonals that the matrices have", TILING, needs=[k_shape, "min_rank"])
def k_range(input: TensorSpec, k: TensorSpec) -> bool:
    return -input.shape[-2] < k.integers()[0] <= k.integers()[-1] < input.shape[-1]


@declare.rule(
    "diagonal has the batch axes of input, the number of diagonals if there are several, and the length of the longest",
    TILING,
    needs=[k_range],
)
def diagonal_shape(input: TensorSpec, diagonal: TensorSpec, k: TensorSpec) -> bool:
    return diagonal.shape == family.band_shape(input.shape, k.integers()[0], k.integers()[-1])


@declare.operator(
    graph=declare.Node(type="MatrixSetDiagV2", checks={"dtype": False}),
    inputs={
        "input": family.MATRICES,
        "diagonal": declare.tensor(like="input", copied=True),
        "k": declare.tensor(dtypes=dtypes.INT32, read_by_contract=True),
    },
    outputs={"output": declare.like("input")},
    rules=[
        declare.rank_at_least(["input"], 2, TILING),
        declare.rank_at_most(["input"], status=TILING),
        k_shape,
        k_range,
        diagonal_shape,
    ],
    skips_empty=True,
    quantities=[declare.size_of("batch_size", "input", stop=-2), declare.size_of("matrix_size", "input", -2)],
    notes=(*family.NOTES, "`diagonal` has the highest diagonal first. A shorter diagonal is at the start of its row."),
)
def matrix_set_diag_v2(input: Tensor, diagonal: Tensor, k: Tensor) -> Array:
    return family.with_band(input.data, diagonal.data, int(k.data.min()), int(k.data.max()))


@matrix_set_diag_v2.in_torch
def _in_torch(input: "torch.Tensor", diagonal: "torch.Tensor", k: "torch.Tensor") -> "torch.Tensor":
    return family.torch_with_band(input, diagonal, int(k.min()), int(k.max()))


@matrix_set_diag_v2.factors
def _factors(dtype: DType, shape: Shape, low: Int32 = -1, high: Int32 | None = None) -> declare.Arguments:
    """k is `low` and `high`, or without `high` the single number `low`."""
    ends = [low] if high is None else [low, high]
    k = TensorSpec(dtypes.INT32, () if high is None else (2,), fills.values(dtypes.INT32, ends))
    return {"diagonal": TensorSpec(dtype, family.band_shape(shape, low, ends[-1])), "k": k}
