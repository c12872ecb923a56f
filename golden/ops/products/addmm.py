"""beta times self, plus alpha times the product of two matrices."""

from collections.abc import Mapping
from functools import reduce
from typing import Literal

import numpy as np

from opgold import declare
from opgold.declare import BoundedResult, DType, DTypeName, Number, Shape, Tensor, TensorSpec, cube, shapes, torch

from . import _arithmetic, _cases, _kernels, _rules
from ._addmm_steps import added, steps_of
from ._cases import operand

Addend = Literal["matrix", "transposed", "bias", "row", "column", "one", "one_by_one"]
Storage = Literal["plain", "transposed"]


def _product_shape(mat1: TensorSpec, mat2: TensorSpec) -> Shape:
    return mat1.shape[0], mat2.shape[-1]


def _broadcasts_either_way(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return shapes.broadcast_shape(self.shape, _product_shape(mat1, mat2)) is not None


def _fits_by_two_axes(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> bool:
    shape = _product_shape(mat1, mat2)
    return out.size == 0 if 0 in shape else out.shape[:2] == shape


_WRONG_RANK = declare.unchecked_if(
    "if self has rank 0 and its storage has not", lambda self: not self.rank and self.layout.storage_shape
)
_WRONG_SELF = declare.unchecked_if("if self and the product broadcast to a larger shape", _broadcasts_either_way)
_WRONG_OUT = declare.unchecked_if("beyond the first two axes, or if out and the product are empty", _fits_by_two_axes)


@declare.rule("self broadcasts to the product", _WRONG_SELF, needs=["rank", "self_rank"])
def self_broadcasts(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return shapes.broadcast_shape(self.shape, _product_shape(mat1, mat2)) == _product_shape(mat1, mat2)


@declare.rule("out has the shape of the product", _WRONG_OUT, needs=["rank"])
def out_shape(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> bool:
    return out.shape == _product_shape(mat1, mat2)


@declare.rule("in place, out has the dtype and shape of self", declare.UNCHECKED)
def out_is_self(self: TensorSpec, out: TensorSpec, in_place: bool) -> bool:
    return not in_place or (out.dtype, out.shape) == (self.dtype, self.shape)


def _infer(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, in_place: bool) -> TensorSpec:
    if in_place:
        return TensorSpec(self.dtype, self.shape)
    return TensorSpec(reduce(cube.promoted, (self.dtype, mat1.dtype, mat2.dtype)), _product_shape(mat1, mat2))


def _build(
    dtype: DTypeName,
    shape: Shape,
    columns: declare.Count,
    rank: declare.Rank | None = None,
    addend: Addend = "matrix",
    alpha: Number = 1,
    beta: Number = 1,
    in_place: declare.Flag = False,
    mat1_storage: Storage = "plain",
    mat2_storage: Storage = "plain",
    self_dtype: DTypeName | None = None,
    mat2_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    cube_math_type: declare.Int8 = cube.KEEP_DTYPE,
    range: declare.Range | None = None,
) -> declare.Arguments:
    """`shape` is M and K, and `columns` is N. `addend` is the form of self: `bias` is (N,), and `row` is (1, N)."""
    matrix = (*shape[:1], columns)
    smaller = {"bias": (columns,), "row": (1, columns), "column": (*shape[:1], 1), "one": (1,), "one_by_one": (1, 1)}
    self_storage: Storage = "transposed" if addend == "transposed" else "plain"
    return {
        "self": operand(self_dtype or dtype, smaller.get(addend, matrix), self_storage, range),
        "mat1": operand(dtype, shapes.with_rank(shape, rank), mat1_storage, range),
        "mat2": operand(mat2_dtype or dtype, shapes.with_rank((*shape[-1:], columns), rank), mat2_storage, range),
        "out": {"dtype": out_dtype} if out_dtype else {},
        "alpha": declare.as_real(alpha),
        "beta": declare.as_real(beta),
        "in_place": in_place,
        "cube_math_type": cube_math_type,
    }


def _work(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> int:
    return _cases.work(mat1, mat2, out) + out.size


def lower_precision_on_plain_data(mat1: TensorSpec, mat2: TensorSpec, cube_math_type: int, soc: str) -> bool:
    """Sources disagree on what a narrowing does at the edges of the range."""
    return _cases.lower_precision_on_plain_data(mat1, mat2, cube_math_type, soc)


@declare.operator(
    aclnn=declare.aclnn(
        "aclnnAddmm(aclTensor *self, aclTensor *mat1, aclTensor *mat2, aclScalar *beta, aclScalar *alpha, "
        "aclTensor *out, int8_t cubeMathType)",
        in_place=True,
    ),
    graph=_kernels.WITH_BIAS,
    inputs={"self": declare.tensor(dtypes=_rules.DTYPES), "mat1": declare.tensor(), "mat2": declare.tensor()},
    outputs={"out": declare.tensor(_infer, needs=["rank"], free_dtype=True)},
    rules=[
        _rules.operand_dtype("mat1"),
        _rules.operand_dtype("mat2"),
        *_rules.cube_math_rules("mat1", checks_upper_end=True),
        _rules.plain_formats(["self", "mat1", "mat2", "out"], checked=["self"]),
        declare.Rule("rank", "mat1 and mat2 have rank 2", lambda mat1, mat2: mat1.rank == mat2.rank == 2),
        _rules.inner_lengths("mat1"),
        declare.rank_in("self", (1, 2), _WRONG_RANK),
        self_broadcasts,
        out_shape,
        out_is_self,
    ],
    accuracy="sum",
    build=_build,
    quantities=[_cases.output_fractals],
    work=_work,
    well_defined=[lower_precision_on_plain_data],
    notes=(
        "Unlike in torch, dtypes may differ, and `self` cannot have rank 0. The scalars are taken as float32, and one "
        "within 2^-23 of 0 or 1 as that.",
        "With both scalars at 1, a `self` of shape (N,) or (1, N) is the product's bias, and the sum is rounded once. "
        "Otherwise the product and beta * self are each written in their dtype, and those two roundings are allowed.",
        "Beside a 16-bit product, both stay in float32 if `out` is float32 or `cube_math_type` is 4. On ascend910b and "
        "ascend910_93, the product alone also does with 0 and 3, unless beta is 0. The document for ascend950 excepts "
        "a broadcast `self` from 4; the code does not.",
        "beta = 0 ignores `self`, and alpha = 0 the matrices, NaN included. But a kernel multiplies `self` by that 0 "
        "if alpha or K is 0 too, or with `cube_math_type` 4 in 16 bits on ascend910b and ascend910_93. Elements whose "
        "`self` is not finite are then undefined, as are those of which one term overflows its dtype.",
        *_arithmetic.NOTES,
    ),
)
def addmm(
    self: Tensor,
    mat1: Tensor,
    mat2: Tensor,
    out: TensorSpec,
    soc: str,
    hf32: bool | None,
    beta: declare.Real = 1.0,
    alpha: declare.Real = 1.0,
    cube_math_type: int = cube.KEEP_DTYPE,
) -> BoundedResult:
    if out.size == 0:
        return BoundedResult(np.zeros(out.shape), np.zeros(out.shape))
    steps = steps_of(self.spec, mat1.spec, mat2.spec, out, (alpha, beta), cube_math_type, soc, hf32)
    sums = _arithmetic.product(mat1, mat2, steps.plan.math, self if steps.as_bias else None) if steps.plan else None
    if sums is None or steps.scaled or steps.alpha != 1:
        sums = added(self, sums, steps, out.shape)
    if steps.multiplies_by_zero:  # the code makes NaN of these, and torch ignores them
        sums = sums.flagged(np.broadcast_to(~np.isfinite(self.wide()), out.shape), declare.sums.UNDEFINED)
    return _arithmetic.delivered(sums, steps.total, out)


@addmm.in_torch
def _in_torch(
    self: "torch.Tensor",
    mat1: "torch.Tensor",
    mat2: "torch.Tensor",
    alpha: float,
    beta: float,
    cube_math_type: int,
    out: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    given = {"self": self, "mat1": mat1, "mat2": mat2}
    addend, left, right = (TensorSpec(dtypes[name], tuple(each.shape)) for name, each in given.items())
    steps = steps_of(addend, left, right, out, (alpha, beta), cube_math_type, soc, hf32)
    total = torch.zeros(out.shape)
    if steps.scaled:
        total = total + _arithmetic.torch_rounded(self.float() * steps.beta, steps.scaled)
    if steps.plan:
        product = _arithmetic.torch_product(mat1, mat2, steps.plan, soc, self if steps.as_bias else None)
        total = total + product * steps.alpha
    return _arithmetic.torch_rounded(total, steps.total)
