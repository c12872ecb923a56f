"""The products of a batch of matrices and a batch of weights in FRACTAL_NZ. Either batch size may be 1."""

from dataclasses import replace
from typing import Literal

from opgold import declare
from opgold.declare import UNCHECKED, DTypeName, TensorSpec, cube, dtypes, socs

from . import _arithmetic, _declaration, _kernels, _nz_weight
from ._nz_weight import Storage


@declare.rule("self has as many columns as mat2 has rows", needs=["rank"])
def inner_lengths(self: TensorSpec, mat2: TensorSpec) -> bool:
    return self.shape[2] == mat2.shape[1]


@declare.rule("out has the dtype of self, or float32", needs=["dtype"])
def out_dtype(self: TensorSpec, out: TensorSpec) -> bool:
    return out.dtype in (self.dtype, dtypes.FLOAT32)


@declare.rule("cube_math_type is 0 to 4", declare.unchecked_if("for -1", lambda cube_math_type: cube_math_type == -1))
def cube_math_type_range(cube_math_type: int) -> bool:
    return cube.KEEP_DTYPE <= cube_math_type <= cube.USE_FP32_ADD


def widens_on_950(out: TensorSpec, soc: str) -> bool:
    """
    A float32 out before ascend950. The code accepts it, but aclnnBatchMatMulWeightNz.md lists it only for ascend950.
    """
    return out.dtype != dtypes.FLOAT32 or soc == socs.ASCEND950


def _factors(
    dtype: DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    columns: declare.Count = 4,
    broadcast: Literal["neither", "self", "mat2"] = "neither",
    self_storage: Storage = "plain",
    mat2_storage: Storage = "plain",
    out_dtype: DTypeName | None = None,
) -> declare.Arguments:
    """`shape` is the batch, M and K, and `columns` is N. `broadcast` names the operand whose batch is 1."""
    left, right = _declaration.batch_shapes(shape, columns, broadcast)
    return {
        "self": _declaration.operand(dtype, left, self_storage, range),
        "mat2": _declaration.operand(dtype, right, mat2_storage, range),
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


OPERATOR = declare.operator(
    name="bmm_weight_nz",
    aclnn="aclnnBatchMatMulWeightNz(aclTensor *self, aclTensor *mat2, aclTensor *out, int8_t cubeMathType)",
    graph=replace(_kernels.BATCHED, node=declare.Node("y", declare.on_950(*_nz_weight.HALVES), in_tables=False)),
    inputs={
        "self": declare.tensor(dtypes=_nz_weight.DTYPES),
        "mat2": declare.tensor(like="self", format=_nz_weight.NZ),
    },
    outputs={"out": declare.tensor(_declaration.batch_result, like="self", needs=["batches_broadcast"])},
    rules=[
        declare.one_rank(["self", "mat2"], [3]),
        *(inner_lengths, _declaration.batches_broadcast, out_dtype, cube_math_type_range),
        *_nz_weight.rules("rank"),
        declare.no_private_format(["self", "out"], UNCHECKED),
    ],
    accuracy="sum",
    in_torch=_arithmetic.in_torch,
    factors=_factors,
    work=_declaration.work_of("self", "mat2"),
    quantities=[_declaration.output_fractals],
    well_defined=[_declaration.no_empty_batch_beside_one, widens_on_950],
    notes=(
        _nz_weight.NOTE,
        "Products are added in float32, whatever `cube_math_type` is. The document makes an exception for 1 and 3, "
        "but the code does not.",
        "With K = 0 the result is 0.",
    ),
)(_arithmetic.reference)


HISTORY = [declare.rewritten_checks("9.1.0")]
