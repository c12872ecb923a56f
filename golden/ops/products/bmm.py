"""The products of two batches of matrices, either of which may be a batch of one."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from opgold.golden.numerics import cube
from opgold.golden.numerics.sums import BoundedResult
from opgold.golden.ops.products import _products, _products_cases
from opgold.golden.ops.products._products_cases import Storage, operand
from opgold.golden.ops.products._products_contract import (
    CUBE_MATH_TYPE,
    DTYPES,
    api_of_two,
    cube_math_rules,
    operand_dtype,
    plain_formats,
)
from opgold.golden.spec.fields import Count, DTypeName, Int8, Range, Rank, Shape
from opgold.golden.spec.operator import Arguments, Input, Operator, Output
from opgold.golden.spec.rules import INVALID, rule
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch


@rule("self and mat2 have rank 3", INVALID)
def rank(self: TensorSpec, mat2: TensorSpec) -> bool:
    return self.rank == mat2.rank == 3


@rule("self has as many columns as mat2 has rows", INVALID, needs=[rank])
def inner_lengths(self: TensorSpec, mat2: TensorSpec) -> bool:
    return self.shape[2] == mat2.shape[1]


@rule("the batches have the same length, or one has length 1", INVALID, needs=[rank])
def batches_broadcast(self: TensorSpec, mat2: TensorSpec) -> bool:
    return self.shape[0] == mat2.shape[0] or 1 in (self.shape[0], mat2.shape[0])


def no_empty_batch_beside_one(self: TensorSpec, mat2: TensorSpec) -> bool:
    """Broadcasting makes a batch of 0 of these, but the API asks for an out with a batch of 1."""
    return {self.shape[:1], mat2.shape[:1]} != {(0,), (1,)}


def infer(self: TensorSpec, mat2: TensorSpec) -> TensorSpec:
    batch = mat2.shape[0] if self.shape[0] == 1 else self.shape[0]
    return TensorSpec(cube.promoted(self.dtype, mat2.dtype), (batch, self.shape[-2], mat2.shape[-1]))


def reference(
    self: Tensor, mat2: Tensor, cube_math_type: int, out: TensorSpec, soc: str, hf32: bool | None
) -> BoundedResult:
    plan = _products.plan_of(self.dtype, mat2.dtype, out.dtype, cube_math_type, soc, hf32)
    return _products.multiplied(self, mat2, plan, out)


def in_torch(
    self: "torch.Tensor",
    mat2: "torch.Tensor",
    cube_math_type: int,
    out: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    plan = _products.plan_of(dtypes["self"], dtypes["mat2"], out.dtype, cube_math_type, soc, hf32)
    return _products.torch_product(self, mat2, plan, soc)


def build(
    dtype: DTypeName,
    shape: Shape,
    columns: Count,
    rank: Rank | None = None,
    broadcast: Literal["neither", "self", "mat2"] = "neither",
    self_storage: Storage = "plain",
    mat2_storage: Storage = "plain",
    mat2_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    cube_math_type: Int8 = cube.KEEP_DTYPE,
    range: Range | None = None,
) -> Arguments:
    """
    `shape` is the batch, M and K, and `columns` is N. `broadcast` names the operand whose batch is 1.

    A storage makes an operand a view: `batch_inside` has the batch between the rows and the columns.
    """
    left = (1, *shape[1:]) if broadcast == "self" else shape
    right = (*((1,) if broadcast == "mat2" else shape[:1]), *shape[-1:], columns)
    return {
        "self": operand(dtype, with_rank(left, rank), self_storage, range),
        "mat2": operand(mat2_dtype or dtype, with_rank(right, rank), mat2_storage, range),
        "out": {"dtype": out_dtype} if out_dtype else {},
        "cube_math_type": cube_math_type,
    }


OPERATOR = Operator(
    name="bmm",
    inputs=(Input("self"), Input("mat2")),
    attributes=(CUBE_MATH_TYPE,),
    outputs=(Output("out", infer, "sum", needs=(batches_broadcast,), free_dtype=True),),
    dtypes=DTYPES,
    rules=(
        operand_dtype("mat2"),
        *cube_math_rules("self", checks_upper_end=False),
        plain_formats(["self", "mat2", "out"], checked=["self", "out"]),
        rank,
        inner_lengths,
        batches_broadcast,
    ),
    apis=(api_of_two("aclnnBatchMatMul"),),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=_products_cases.QUANTITIES,
    work=_products_cases.work,
    well_defined=(_products_cases.lower_precision_on_plain_data, no_empty_batch_beside_one),
    summary=__doc__,
    notes=(
        "Unlike in torch, a batch of 1 is broadcast, and dtypes may differ. The document lacks `cube_math_type` 4.",
        "With K = 0 the result is 0. The code makes those zeros with the batch of `self`, so a device may fail where "
        "that is broadcast. A batch of 0 beside one of 1 is left open.",
        *_products.NOTES,
        "Rows of `batch_mat_mul_v3` are read and exported as cases of matmul, which takes every rank.",
    ),
)
