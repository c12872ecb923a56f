"""The product of a matrix and a weight in FRACTAL_NZ."""

from dataclasses import replace

from opgold import declare
from opgold.declare import FLOATS, UNCHECKED, DTypeName, TensorSpec, cube, dtypes, socs

from . import _arithmetic, _declaration, _kernels, _nz_weight
from ._nz_weight import NZ, Storage

_DTYPES = {**dict.fromkeys(socs.A2_A3, FLOATS), socs.ASCEND950: _nz_weight.HALVES}


def _mixture_status(self: TensorSpec, mat2: TensorSpec, soc: str) -> declare.ErrorStatus:
    """161002; not checked for float32 mixed with a 16-bit dtype before ascend950, which is not covered."""
    pair = {self.dtype, mat2.dtype}
    return UNCHECKED if soc in socs.A2_A3 and dtypes.FLOAT32 in pair and pair <= set(FLOATS) else declare.INVALID


@declare.rule("out is a float; with float32 operands that keep their dtype, it is not float16", needs=["dtype"])
def out_dtype(self: TensorSpec, out: TensorSpec, cube_math_type: int) -> bool:
    narrows = (self.dtype, out.dtype, cube_math_type) == (dtypes.FLOAT32, dtypes.FLOAT16, cube.KEEP_DTYPE)
    return out.dtype in FLOATS and not narrows


def _by_size(self: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> declare.ErrorStatus:
    """161002 if the sizes of out and the product differ and nothing is empty; otherwise not checked."""
    differs = self.size and mat2.size and out.size not in (0, self.shape[0] * mat2.shape[1])
    return declare.INVALID if differs else UNCHECKED


def weight_keeps_its_dtype(mat2: TensorSpec, cube_math_type: int) -> bool:
    """A float32 weight that must be narrowed: aclnn_matmul.cpp casts the weight without changing its blocks."""
    return mat2.dtype != dtypes.FLOAT32 or cube_math_type != cube.USE_FP16


def _factors(
    dtype: DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    columns: declare.Count = 4,
    self_storage: Storage = "plain",
    mat2_storage: Storage = "plain",
    out_dtype: DTypeName | None = None,
) -> declare.Arguments:
    """`shape` is M and K, and `columns` is N."""
    return {
        "self": _declaration.operand(dtype, shape, self_storage, range),
        "mat2": _declaration.operand(dtype, (*shape[-1:], columns), mat2_storage, range),
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


OPERATOR = declare.operator(
    name="matmul_weight_nz",
    aclnn="aclnnMatmulWeightNz(aclTensor *self, aclTensor *mat2, aclTensor *out, int8_t cubeMathType)",
    graph=replace(_kernels.PLAIN, node=declare.Node("y", declare.on_950(*FLOATS), in_tables=False)),
    inputs={
        "self": declare.tensor("m k", _DTYPES),
        "mat2": declare.tensor("k n", like="self", wrong_dtype=_mixture_status, format=NZ),
    },
    outputs={"out": declare.tensor("m n", like="self", wrong_shape=_by_size)},
    rules=[
        out_dtype,
        *_nz_weight.rules("mat2_shape"),
        declare.no_private_format(["self", "out"], UNCHECKED),
        _declaration.math_type_rule(),
    ],
    accuracy="sum",
    in_torch=_arithmetic.in_torch,
    factors=_factors,
    work=_declaration.work_of("self", "mat2"),
    quantities=[_declaration.output_fractals],
    well_defined=[_declaration.narrowing_of("self", "mat2"), weight_keeps_its_dtype],
    notes=(
        _nz_weight.NOTE,
        "ascend310p is not covered.",
        *_arithmetic.OF_MATH_TYPE,
    ),
)(_arithmetic.reference)


HISTORY = [declare.rewritten_checks("9.1.0")]
