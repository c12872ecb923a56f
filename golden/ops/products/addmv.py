"""beta times self, plus alpha times the product of a matrix and a vector."""

from functools import reduce
from typing import Literal

from opgold import declare
from opgold.declare import FLOATS, BoundedResult, DTypeName, Real, Tensor, TensorSpec, cube, dtypes, torch

from . import _arithmetic, _declaration, _kernels
from ._addend import Steps, snapped, specs_of, torch_with_addend, with_addend

_TENSORS = ("self", "mat", "vec", "out")
_ALSO_TAKEN = (*dtypes.REALS, dtypes.BOOL, dtypes.BFLOAT16)


def _dtypes_status(**given: TensorSpec | None) -> declare.ErrorStatus:
    """161002; not checked for the integers, bool and float64, which are not covered."""
    is_taken = all(each.dtype in _ALSO_TAKEN for each in map(given.get, _TENSORS) if each)
    return declare.UNCHECKED if is_taken else declare.INVALID


@declare.rule("the SoC supports the dtypes of mat, vec and out", _dtypes_status, needs=["dtype"])
def other_dtypes(mat: TensorSpec, vec: TensorSpec, out: TensorSpec, soc: str) -> bool:
    return all(each.dtype in _declaration.DTYPES[soc] for each in (mat, vec, out))


@declare.rule("self has the shape (M,) or (), or (1,) unless alpha is 0", needs=["mat_shape"])
def self_broadcasts(self: TensorSpec, mat: TensorSpec, alpha: float) -> bool:
    return self.shape in (mat.shape[:1], ()) or (self.shape == (1,) and snapped(alpha) != 0)


def self_alone_has_every_row(self: TensorSpec, mat: TensorSpec, alpha: float) -> bool:
    """A self of one element when there is no product: aclnn_addmv.cpp copies it to out without broadcasting it."""
    return self.size > 1 or self.shape == mat.shape[:1] or bool(mat.size and snapped(alpha))


def _infer(self: TensorSpec, mat: TensorSpec, vec: TensorSpec) -> TensorSpec:
    return TensorSpec(reduce(cube.promoted, (self.dtype, mat.dtype, vec.dtype)), mat.shape[:1])


def _steps_of(
    self: TensorSpec,
    mat: TensorSpec,
    vec: TensorSpec,
    alpha: float,
    beta: float,
    math_type: int,
    soc: str,
    hf32: bool | None,
) -> Steps:
    alpha, beta, own = snapped(alpha), snapped(beta), declare.float_of(self.dtype)
    if alpha == 0 or mat.size == 0:
        return Steps(0, beta, None, own, own, multiplies_by_zero=beta == 0)
    like_operands = TensorSpec(cube.promoted(mat.dtype, vec.dtype), mat.shape[:1])
    plan = _arithmetic.plan_of(mat.dtype, vec.dtype, like_operands, math_type, soc, hf32)
    total = declare.float_of(cube.promoted(own, plan.result)) if beta else plan.result
    return Steps(alpha, beta, plan, own if beta else None, total)


@declare.operator(
    aclnn="aclnnAddmv(aclTensor *self, aclTensor *mat, aclTensor *vec, aclScalar *alpha, aclScalar *beta, aclTensor "
    "*out, int8_t cubeMathType)",
    graph=_kernels.product_alone(_kernels.PLAIN, "mat", "vec", _kernels.as_column, has_addend=True),
    inputs={
        "self": declare.tensor(dtypes=_declaration.DTYPES),
        "mat": declare.tensor("m k"),
        "vec": declare.tensor("k"),
    },
    outputs={"out": declare.tensor(_infer, needs=["mat_shape"], checks_dtype=False)},
    dtype_status=_dtypes_status,
    rules=[
        other_dtypes,
        self_broadcasts,
        _declaration.math_type_rule().but(
            status=declare.unchecked_if("for -1 and 4", lambda cube_math_type: cube_math_type in (-1, 4))
        ),
        declare.float32_as_float16(["mat", "vec"], cube.FLOAT16_ONLY),
        declare.no_private_format(_TENSORS, _declaration.refused_in_nz(_TENSORS)),
    ],
    accuracy="sum",
    skips_empty=True,
    well_defined=[_declaration.narrowing_of("mat", "vec"), self_alone_has_every_row],
    notes=(
        "Only float16, bfloat16 and float32 are covered. The function also accepts integers, bool and float64, which "
        "it multiplies and adds up on vector cores.",
        "The product and beta * self may each be rounded to their dtype. beta = 0 ignores `self`, and alpha = 0 "
        "ignores the operands, even if they contain NaN. If both scalars are 0, or K is 0, NaN also passes for a "
        "`self` that is not finite.",
        *_arithmetic.OF_MATH_TYPE,
    ),
)
def addmv(
    self: Tensor,
    mat: Tensor,
    vec: Tensor,
    out: TensorSpec,
    soc: str,
    hf32: bool | None,
    alpha: Real = 1.0,
    beta: Real = 1.0,
    cube_math_type: int = cube.KEEP_DTYPE,
) -> BoundedResult:
    steps = _steps_of(self.spec, mat.spec, vec.spec, alpha, beta, cube_math_type, soc, hf32)
    return with_addend(self, _arithmetic.product(mat, vec, steps.plan.math) if steps.plan else None, steps, out)


@addmv.in_torch
def _(
    self: "torch.Tensor",
    mat: "torch.Tensor",
    vec: "torch.Tensor",
    alpha: float,
    beta: float,
    cube_math_type: int,
    out: TensorSpec,
    dtypes: declare.Arguments,
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    addend, left, right = specs_of(dtypes, self=self, mat=mat, vec=vec)
    steps = _steps_of(addend, left, right, alpha, beta, cube_math_type, soc, hf32)
    sums = _arithmetic.torch_product(mat, vec, steps.plan, soc) if steps.plan else None
    return torch_with_addend(self, sums, steps, out)


@addmv.factors
def _(
    dtype: DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    addend: Literal["vector", "one", "scalar"] = "vector",
    mat_storage: Literal["plain", "transposed"] = "plain",
    vec_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
) -> declare.Arguments:
    """`shape` is M and K, and `addend` the form of self."""
    return {
        "self": declare.random_tensor(dtype, {"vector": shape[:1], "one": (1,), "scalar": ()}[addend], range, FLOATS),
        "mat": _declaration.operand(dtype, shape, mat_storage, range),
        "vec": _declaration.operand(vec_dtype or dtype, shape[-1:], "plain", range),
        "out": {"dtype": out_dtype} if out_dtype else {},
    }


def _has_one_addend(self: TensorSpec) -> bool:
    """A self of the shape (1,)."""
    return self.shape == (1,)


HISTORY = [
    declare.added_check("9.1.0", "format"),
    declare.added_check("9.1.0", "self_broadcasts", when=_has_one_addend),
    declare.added_check("9.1.0", "cube_math_type_range", when=cube.is_high_precision),
    declare.added_dtypes("9.0.0", ["self", "mat", "vec", "out"], dtypes.BFLOAT16),
]
