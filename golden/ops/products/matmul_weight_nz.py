"""The product of a matrix and a weight in FRACTAL_NZ."""

from dataclasses import replace
from typing import Literal

from opgold import declare
from opgold.declare import FLOATS, INNER_ERROR, UNCHECKED, DTypeName, TensorSpec, cube, dtypes, socs

from . import _arithmetic, _declaration, _kernels

_NZ = "FRACTAL_NZ"
_DTYPES = {**dict.fromkeys(socs.A2_A3, FLOATS), socs.ASCEND950: (dtypes.FLOAT16, dtypes.BFLOAT16)}
Storage = Literal["plain", "transposed"]


def _mixture_status(self: TensorSpec, mat2: TensorSpec, soc: str) -> declare.ErrorStatus:
    """161002; not checked for float32 beside 16 bits before ascend950, which is not covered."""
    pair = {self.dtype, mat2.dtype}
    return UNCHECKED if soc in socs.A2_A3 and dtypes.FLOAT32 in pair and pair <= set(FLOATS) else declare.INVALID


@declare.rule("out is a float; with float32 operands that keep their dtype, it is not float16", needs=["dtype"])
def out_dtype(self: TensorSpec, out: TensorSpec, cube_math_type: int) -> bool:
    narrows = (self.dtype, out.dtype, cube_math_type) == (dtypes.FLOAT32, dtypes.FLOAT16, cube.KEEP_DTYPE)
    return out.dtype in FLOATS and not narrows


@declare.rule("neither K nor N is 1", needs=["mat2_shape"])
def no_lone_axis(mat2: TensorSpec) -> bool:
    return 1 not in mat2.shape


@declare.rule(
    "mat2 has blocks of 32 bytes, and a storage that holds them",
    UNCHECKED,
    needs=["dtype", "mat2_format", "mat2_shape", "mat2_dtype"],
)
def mat2_blocks(mat2: TensorSpec) -> bool:
    return bool(mat2.blocks and mat2.blocks.c0 * mat2.dtype.bits == 256)


def _by_size(self: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> declare.ErrorStatus:
    """The product is reshaped to out, which fails only if their sizes differ and nothing is empty."""
    differs = self.size and mat2.size and out.size not in (0, self.shape[0] * mat2.shape[1])
    return INNER_ERROR if differs else UNCHECKED


def weight_keeps_its_dtype(mat2: TensorSpec, cube_math_type: int) -> bool:
    """A float32 weight that is to be narrowed: aclnn_matmul.cpp casts it without changing its blocks."""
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
        "mat2": declare.tensor("k n", like="self", wrong_dtype=_mixture_status, format=_NZ),
    },
    outputs={"out": declare.tensor("m n", like="self", wrong_shape=_by_size)},
    rules=[
        out_dtype,
        no_lone_axis,
        declare.format_in(["mat2"], [_NZ]).but(name="mat2_format"),
        mat2_blocks,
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
        "A transposed `mat2` has the strides (1, K) and the blocks of a matrix of N by K. Its padding holds zeros.",
        "ascend310p is not covered, nor are aclnnAddmmWeightNz and aclnnBatchMatMulWeightNz.",
        *_arithmetic.OF_MATH_TYPE,
    ),
)(_arithmetic.reference)
