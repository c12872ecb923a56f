"""beta times self, plus alpha times the product of a matrix and a weight in FRACTAL_NZ."""

from dataclasses import replace
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import FLOATS, UNCHECKED, BoundedResult, DTypeName, Tensor, TensorSpec, cube, dtypes, torch

from . import _arithmetic, _declaration, _kernels, _matrix_addend, _nz_weight
from ._addend import Steps, snapped, specs_of, torch_with_addend, with_addend
from ._nz_weight import HALVES, Storage


@declare.rule("mat1 has as many columns as mat2 has rows", needs=["rank"])
def inner_lengths(mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return mat1.shape[1] == mat2.shape[0]


def result_is_not_cast(self: TensorSpec, mat1: TensorSpec, out: TensorSpec) -> bool:
    """
    An out of the other 16-bit dtype, or with K = 0 an out whose dtype differs from the dtype of self.
    aclnnAddmmWeightNz.md requires the promoted dtype, and aclnn_addmm.cpp omits the cast on some paths.
    """
    return out.dtype in (mat1.dtype, dtypes.FLOAT32) and (bool(mat1.size) or out.dtype == self.dtype)


def _steps_of(
    self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec, soc: str, given: declare.Arguments
) -> Steps:
    alpha, beta, own = snapped(given["alpha"]), snapped(given["beta"]), declare.float_of(self.dtype)
    if not mat1.size:
        return Steps(0, beta, None, own, own, multiplies_by_zero=beta == 0)
    plan = _arithmetic.plan_of(mat1.dtype, mat2.dtype, out, given["cube_math_type"], soc, hf32=False)
    if alpha == beta == 1 and _matrix_addend.is_bias(self, mat1, mat2, out, soc):
        return Steps(1, 1, plan, None, plan.result, as_bias=True)
    alpha = alpha or float(dtypes.FLOAT32.nearest(np.array(given["alpha"])))  # only beta is taken for 0
    if beta == 0:
        return Steps(alpha, 0, plan, None, plan.result)
    adds_wide = out.dtype == dtypes.FLOAT32 or given["cube_math_type"] == cube.USE_FP32_ADD
    plan = replace(plan, result=dtypes.FLOAT32) if adds_wide else plan
    scaled = dtypes.FLOAT32 if adds_wide or own == dtypes.BFLOAT16 else own
    return Steps(alpha, beta, plan, scaled, scaled if scaled == plan.result else dtypes.FLOAT32)


@declare.operator(
    aclnn="aclnnAddmmWeightNz(aclTensor *self, aclTensor *mat1, aclTensor *mat2, aclScalar *beta, aclScalar *alpha, "
    "aclTensor *out, int8_t cubeMathType)",
    graph=replace(_kernels.WITH_BIAS, node=declare.Node("y", declare.on_950(*HALVES), in_tables=False)),
    inputs={
        "mat1": declare.tensor(dtypes=_nz_weight.DTYPES),
        "mat2": declare.tensor(like="mat1", format=_nz_weight.NZ),
        "self": declare.tensor(dtypes=FLOATS),
    },
    outputs={"out": declare.tensor(_matrix_addend.product_shape, like="mat1", needs=["rank"])},
    rules=[
        declare.one_rank(["mat1", "mat2"], [2]),
        inner_lengths,
        *_matrix_addend.RULES,
        *_nz_weight.rules("rank"),
        declare.dtype_in("out", FLOATS),
        declare.format_in(["self", "mat1"], [declare.ND]),
        declare.no_private_format(["out"], UNCHECKED).but(name="out_format"),
        _declaration.math_type_rule(has_addend=True),
    ],
    accuracy="sum",
    skips_empty=True,
    work=_declaration.work_of("mat1", "mat2"),
    quantities=[_declaration.output_fractals],
    well_defined=[result_is_not_cast],
    notes=(
        _nz_weight.NOTE,
        "If both scalars are 1, a `self` of shape (N,) or (1, N) is the product's bias, and the sum is rounded once. "
        "Otherwise the product and a float16 beta * self are each rounded to 16 bits, unless `out` is float32 or "
        "`cube_math_type` is 4.",
        "beta = 0 ignores `self`, unless K is 0. Unlike in addmm, alpha = 0 does not hide NaN in the product.",
        "Upstream's golden for the function reads the blocks of `mat2` as a row-major matrix. It also rounds alpha, "
        "and alpha times the product, to 16 bits, while the function scales and adds in one kernel.",
    ),
)
def addmm_weight_nz(
    mat1: Tensor,
    mat2: Tensor,
    self: Tensor,
    out: TensorSpec,
    soc: str,
    beta: declare.Real = 1.0,
    alpha: declare.Real = 1.0,
    cube_math_type: int = cube.KEEP_DTYPE,
) -> BoundedResult:
    given = {"alpha": alpha, "beta": beta, "cube_math_type": cube_math_type}
    steps = _steps_of(self.spec, mat1.spec, mat2.spec, out, soc, given)
    sums = _arithmetic.product(mat1, mat2, steps.plan.math, self if steps.as_bias else None) if steps.plan else None
    return with_addend(self, sums, steps, out)


@addmm_weight_nz.in_torch
def _in_torch(
    mat1: "torch.Tensor", mat2: "torch.Tensor", self: "torch.Tensor", out: TensorSpec, soc: str, **given: Any
) -> "torch.Tensor":
    addend, left, right = specs_of(given["dtypes"], self=self, mat1=mat1, mat2=mat2)
    steps = _steps_of(addend, left, right, out, soc, given)
    bias = self if steps.as_bias else None
    sums = _arithmetic.torch_product(mat1, mat2, steps.plan, soc, bias) if steps.plan else None
    return torch_with_addend(self, sums, steps, out)


@addmm_weight_nz.factors
def _factors(
    dtype: DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    columns: declare.Count = 4,
    addend: _matrix_addend.Addend = "matrix",
    mat1_storage: Storage = "plain",
    mat2_storage: Storage = "plain",
    self_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
) -> declare.Arguments:
    """`shape` is M and K, and `columns` is N. `addend` is the form of self: `bias` is (N,), and `row` is (1, N)."""
    of_self = _matrix_addend.addend_shape(addend, shape, columns)
    own = self_dtype or (dtype if dtype in FLOATS else dtypes.FLOAT16)
    return {
        "mat1": _declaration.operand(dtype, shape, mat1_storage, range),
        "mat2": _declaration.operand(dtype, (*shape[-1:], columns), mat2_storage, range),
        "self": _declaration.operand(own, of_self, "transposed" if addend == "transposed" else "plain", range),
        "out": {"dtype": out_dtype or (dtype if dtype in FLOATS else dtypes.FLOAT16)},
    }


HISTORY = [declare.added_check("9.1.0", "cube_math_type_range"), declare.rewritten_checks("9.0.0")]
