"""The product of matrices plus a bias, and in the same kernel a sum, a product, an activation or a cast."""

from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    FLOATS,
    NULL_POINTER,
    UNCHECKED,
    Arguments,
    BoundedResult,
    DTypeName,
    Tensor,
    TensorSpec,
    cube,
    dtypes,
    torch,
)

from . import _arithmetic, _declaration
from ._gelu import GELUS, gelu, torch_gelu

_WITH_X3, _WIDENING = ("add", "mul"), "16cast32"
_OPS = ("", "relu", *_WITH_X3, *GELUS, _WIDENING)
_TENSORS = ("x1", "x2", "bias", "x3", "y")
_KNOWN = ["fused_op_type_range"]
_HF32_ERROR = 2.0**-10


@declare.rule("add and mul have x3, and gelu has no bias", NULL_POINTER, needs=_KNOWN)
def pointers(bias: TensorSpec | None, x3: TensorSpec | None, fused_op_type: str) -> bool:
    return bool(x3) if fused_op_type in _WITH_X3 else not (bias and fused_op_type in GELUS)


@declare.rule("only add and mul have x3", UNCHECKED, needs=_KNOWN)
def no_spare_x3(x3: TensorSpec | None, fused_op_type: str) -> bool:
    return not x3 or fused_op_type in _WITH_X3


@declare.rule(
    "x1 and x2 have the same rank and batch; the rank is 2 for gelu, up to 6 for relu or no fused operation, and "
    "otherwise up to 3",
    needs=_KNOWN,
)
def batches(x1: TensorSpec, x2: TensorSpec, fused_op_type: str) -> bool:
    most = 6 if fused_op_type in ("", "relu") else 2 if fused_op_type in GELUS else 3
    return 2 <= x1.rank == x2.rank <= most and x1.shape[:-2] == x2.shape[:-2]


@declare.rule("x1 has as many columns as x2 has rows", UNCHECKED, needs=[batches])
def inner_lengths(x1: TensorSpec, x2: TensorSpec) -> bool:
    return x1.shape[-1] == x2.shape[-2]


@declare.rule(
    "bias has the shape (N,) or (1, N), and K is not 0 if there is a bias",
    declare.unchecked_if(
        "for the lengths of a bias of rank 1 or 2", lambda x1, bias: bias.rank in (1, 2) and x1.shape[-1]
    ),
    needs=[batches],
)
def bias_shape(x1: TensorSpec, x2: TensorSpec, bias: TensorSpec) -> bool:
    return bias.shape in (x2.shape[-1:], (1, x2.shape[-1])) and x1.shape[-1] > 0


@declare.rule("x3 has the shape of y; in a batch it may also be one matrix", needs=[batches, "y_shape"])
def x3_shape(x3: TensorSpec, y: TensorSpec) -> bool:
    return x3.shape == y.shape or (y.rank == 3 and x3.shape in (y.shape[1:], (1, *y.shape[1:])))


@declare.rule("bias has the dtype of x1, or float32", needs=["dtype"])
def bias_dtype(x1: TensorSpec, bias: TensorSpec) -> bool:
    return bias.dtype in (x1.dtype, dtypes.FLOAT32)


@declare.rule("float32 has cube_math_type 3, and neither gelu nor 16cast32", needs=[*_KNOWN, "cube_math_type_range"])
def float32_in_hf32(x1: TensorSpec, fused_op_type: str, cube_math_type: int) -> bool:
    return x1.dtype != dtypes.FLOAT32 or (cube_math_type == cube.USE_HF32 and fused_op_type not in (*GELUS, _WIDENING))


@declare.rule("16cast32 has no empty operand", UNCHECKED)
def not_empty(x1: TensorSpec, x2: TensorSpec, fused_op_type: str) -> bool:
    return fused_op_type != _WIDENING or bool(x1.size and x2.size)


def x3_is_not_empty(x3: TensorSpec) -> bool:
    """An empty x3, which aclnn_fused_matmul.cpp first accepts, and then rejects on one of its two paths."""
    return x3.size > 0


def _infer(x1: TensorSpec, x2: TensorSpec, fused_op_type: str) -> TensorSpec:
    return TensorSpec(dtypes.FLOAT32 if fused_op_type == _WIDENING else x1.dtype, (*x1.shape[:-1], x2.shape[-1]))


def _read(y: TensorSpec, fused_op_type: str = "", enable_hf32: bool = False, inner_precise: int = 1) -> Arguments:
    math_type = cube.USE_HF32 if enable_hf32 else cube.KEEP_DTYPE if inner_precise else cube.USE_FP32_ADD
    return {"fused_op_type": fused_op_type, "cube_math_type": math_type}


def _write(x1: TensorSpec, fused_op_type: str, cube_math_type: int) -> Arguments:
    if fused_op_type == _WIDENING:
        raise declare.NotCoveredError("a graph gives the result the dtype of its operands")
    return {
        "transpose_x1": False,
        "transpose_x2": False,
        "enable_hf32": x1.dtype == dtypes.FLOAT32,
        "fused_op_type": fused_op_type,
        "inner_precise": int(not (cube_math_type == cube.USE_FP32_ADD and fused_op_type in _WITH_X3)),
    }


@declare.operator(
    aclnn="aclnnFusedMatmul(aclTensor *x1, aclTensor *x2, aclTensor *bias, aclTensor *x3, char *fusedOpType, "
    "int8_t cubeMathType, aclTensor *y)",
    graph=declare.Kernel(
        "fused_mat_mul",
        {name: name for name in _TENSORS[:-1]},
        _read,
        _write,
        transposed_by={"x1": "transpose_x1", "x2": "transpose_x2"},
        node=declare.Node(checks={"inner_lengths": True}),
    ),
    inputs={
        "x1": declare.tensor(dtypes=declare.on_950(*FLOATS)),
        "x2": declare.tensor(like="x1"),
        "bias": declare.tensor(optional=True),
        "x3": declare.tensor(like="x1", optional=True),
    },
    outputs={
        "y": declare.tensor(
            _infer,
            needs=[batches],
            wrong_shape=declare.unchecked_if(
                "for M and N", lambda x1, y: y.rank == x1.rank and y.shape[:-2] == x1.shape[:-2]
            ),
        )
    },
    rules=[
        declare.one_of("fused_op_type", _OPS).but(text=f"fused_op_type is empty, or one of {', '.join(_OPS[1:])}"),
        declare.between(
            "cube_math_type", 0, 4, declare.unchecked_if("for -1", lambda cube_math_type: cube_math_type == -1)
        ),
        *(pointers, no_spare_x3, batches, inner_lengths, bias_shape, x3_shape, bias_dtype, float32_in_hf32, not_empty),
        declare.no_private_format(_TENSORS, _declaration.refused_in_nz(_TENSORS)),
    ],
    accuracy="sum",
    skips_empty=True,
    work=_declaration.work_of("x1", "x2", "y"),
    well_defined=[_declaration.narrowing_of("x1", "x2"), x3_is_not_empty],
    notes=(
        "Products and the bias are added in float32. float32 operands are multiplied in HF32, and `x3` may then be "
        "truncated to HF32 too, as upstream's golden does.",
        "Before add and mul, the product may be rounded to its dtype, unless `cube_math_type` is 4. Upstream's golden "
        "does not read the kernel's `inner_precise`, and rounds the product in that case too.",
        "The kernel's modes that quantise the result have no aclnn function, and are not covered.",
        "Some kernel rows of upstream have float32 without HF32, which both the API and a graph reject.",
    ),
)
def fused_matmul(
    x1: Tensor,
    x2: Tensor,
    bias: Tensor | None,
    x3: Tensor | None,
    y: TensorSpec,
    fused_op_type: str = "",
    cube_math_type: int = cube.KEEP_DTYPE,
) -> BoundedResult:
    is_hf32 = x1.dtype == dtypes.FLOAT32
    sums = declare.matmul(x1, x2, bias, hf32=is_hf32)
    if x3:
        other = declare.bounded(x3, np.abs(x3.wide()) * _HF32_ERROR if is_hf32 else 0)
        sums = sums if cube_math_type == cube.USE_FP32_ADD else sums.cast(y.dtype)
        sums = (sums + other if fused_op_type == "add" else sums * other).unspecified(np.isinf(sums.error))
    elif fused_op_type == "relu":
        sums = sums.clip(0)
    elif fused_op_type in GELUS:
        sums = gelu(sums, fused_op_type)
    return _arithmetic.delivered(sums, dtypes.FLOAT32, y)


@fused_matmul.in_torch
def _(
    x1: "torch.Tensor",
    x2: "torch.Tensor",
    bias: "torch.Tensor | None",
    x3: "torch.Tensor | None",
    fused_op_type: str,
    cube_math_type: int,
    dtypes: Arguments,
    soc: str,
) -> "torch.Tensor":
    unit = cube.CubeMath(dtypes["x1"], hf32=x1.dtype == torch.float32)
    total = cube.torch_operand(x1, unit, soc) @ cube.torch_operand(x2, unit, soc)
    total = total if bias is None else total + bias.float()
    if x3 is not None:
        total = total if cube_math_type == cube.USE_FP32_ADD else cube.torch_result(total, unit)
        return total + x3.float() if fused_op_type == "add" else total * x3.float()
    if fused_op_type in GELUS:
        return torch_gelu(total, fused_op_type)
    return total.relu() if fused_op_type == "relu" else total


@fused_matmul.factors
def _(
    dtype: DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    fused_op_type: str,
    cube_math_type: declare.Int8 | None = None,
    columns: declare.Count = 4,
    bias: Literal["none", "vector", "row"] = "none",
    bias_dtype: DTypeName | None = None,
    x3_form: Literal["whole", "matrix", "batch_of_one"] = "whole",
    x1_storage: Literal["plain", "transposed"] = "plain",
    x2_storage: Literal["plain", "transposed"] = "plain",
) -> Arguments:
    """
    `shape` is the batch, M and K, and `columns` is N. cube_math_type is by default 3 for float32, and otherwise 0.
    """
    whole = (*shape[:-1], columns)
    of_x3 = {"whole": whole, "matrix": whole[-2:], "batch_of_one": (1, *whole[-2:])}[x3_form]
    usual = cube.USE_HF32 if dtype == dtypes.FLOAT32 else cube.KEEP_DTYPE
    return {
        "x1": _declaration.operand(dtype, shape, x1_storage, range),
        "x2": _declaration.operand(dtype, (*shape[:-2], *shape[-1:], columns), x2_storage, range),
        "bias": None
        if bias == "none"
        else TensorSpec(bias_dtype or dtype, (1, columns) if bias == "row" else (columns,)),
        "x3": TensorSpec(dtype, of_x3) if fused_op_type in _WITH_X3 else None,
        "cube_math_type": usual if cube_math_type is None else cube_math_type,
    }


@declare.rule("neither x1 nor x2 is empty", declare.INNER_ERROR)
def operands_not_empty(x1: TensorSpec, x2: TensorSpec) -> bool:
    return bool(x1.size and x2.size)


HISTORY = [
    declare.added_check("9.2.0-beta.2", "bias_shape", "x3_shape"),
    declare.rewritten_checks("9.1.0"),
    declare.dropped_check("9.1.0", operands_not_empty),
]
