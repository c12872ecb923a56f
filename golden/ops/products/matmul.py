"""The product of vectors or matrices, whose batch axes are broadcast."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal

from opgold.golden.numerics import cube
from opgold.golden.numerics.sums import BoundedResult
from opgold.golden.ops.products import _products, _products_cases, _products_kernels
from opgold.golden.ops.products._products import Plan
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
from opgold.golden.spec.rules import INNER_ERROR, INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType, Float
from opgold.golden.tensor.shapes import broadcast_shape, with_rank
from opgold.golden.tensor.tensors import Tensor, TensorSpec

if TYPE_CHECKING:
    import torch

Form = Literal[
    "alike", "by_matrix", "by_vector", "matrix_by", "vector_by", "dot", "self_ones", "mat2_ones", "crossed", "shorter"
]


@rule("self and mat2 have rank 1 to 6", INVALID)
def rank(self: TensorSpec, mat2: TensorSpec) -> bool:
    return 1 <= self.rank <= 6 and 1 <= mat2.rank <= 6


@rule("self has as many columns as mat2 has rows", INVALID, needs=[rank])
def inner_lengths(self: TensorSpec, mat2: TensorSpec) -> bool:
    return self.shape[-1] == mat2.shape[-2:][0]


@rule("the batch axes broadcast", INVALID, needs=[rank])
def batches_broadcast(self: TensorSpec, mat2: TensorSpec) -> bool:
    return broadcast_shape(self.shape[:-2], mat2.shape[:-2]) is not None


def infer(self: TensorSpec, mat2: TensorSpec) -> TensorSpec:
    batch = broadcast_shape(self.shape[:-2], mat2.shape[:-2]) or ()
    columns = mat2.shape[-1:] if mat2.rank > 1 else ()
    return TensorSpec(cube.promoted(self.dtype, mat2.dtype), (*batch, *self.shape[-2:-1], *columns))


def _by_size(self: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> ErrorStatus:
    """The product is reshaped to out, which fails with 561103 only if their sizes differ and nothing is empty."""
    return INNER_ERROR if self.size and mat2.size and out.size not in (0, infer(self, mat2).size) else UNCHECKED


def _plan(left: DType, right: DType, out: TensorSpec, cube_math_type: int, soc: str, hf32: bool | None) -> Plan:
    if out.rank:
        return _products.plan_of(left, right, out.dtype, cube_math_type, soc, hf32)
    dtype = cube.promoted(left, right)  # two vectors go to the Dot kernel, which has no modes
    assert isinstance(dtype, Float)
    return Plan(cube.CubeMath(dtype, bool(hf32) and dtype == FLOAT32), dtype)


def reference(
    self: Tensor, mat2: Tensor, cube_math_type: int, out: TensorSpec, soc: str, hf32: bool | None
) -> BoundedResult:
    return _products.multiplied(self, mat2, _plan(self.dtype, mat2.dtype, out, cube_math_type, soc, hf32), out)


def in_torch(
    self: "torch.Tensor",
    mat2: "torch.Tensor",
    cube_math_type: int,
    out: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    plan = _plan(dtypes["self"], dtypes["mat2"], out, cube_math_type, soc, hf32)
    return _products.torch_product(self, mat2, plan, soc)


def build(
    dtype: DTypeName,
    shape: Shape,
    columns: Count,
    rank: Rank | None = None,
    form: Form = "alike",
    self_storage: Storage = "plain",
    mat2_storage: Storage = "plain",
    mat2_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    cube_math_type: Int8 = cube.KEEP_DTYPE,
    range: Range | None = None,
) -> Arguments:
    """
    `shape` is the batch, M and K, and `columns` is N.

    `form` takes axes away: `by_matrix` and `by_vector` from mat2, `matrix_by` and `vector_by` from self, `dot` from
    both, and `shorter` the first of mat2's batch. `self_ones`, `mat2_ones` and `crossed` set batch axes to 1: all of
    one operand, or of each in turn. A storage makes an operand a view: `batch_inside` has a batch between its axes.
    """
    left = with_rank(shape, rank)
    batch, matrix = left[:-2], (*left[-1:], columns)
    ones = (1,) * len(batch)
    even, odd = (tuple(1 if at % 2 == turn else length for at, length in enumerate(batch)) for turn in (0, 1))
    left, right = {
        "alike": (left, batch + matrix),
        "by_matrix": (left, matrix),
        "by_vector": (left, matrix[:1]),
        "matrix_by": (left[-2:], batch + matrix),
        "vector_by": (left[-1:], batch + matrix),
        "dot": (left[-1:], matrix[:1]),
        "self_ones": (ones + left[-2:], batch + matrix),
        "mat2_ones": (left, ones + matrix),
        "crossed": (even + left[-2:], odd + matrix),
        "shorter": (left, batch[1:] + matrix),
    }[form]
    return {
        "self": operand(dtype, left, self_storage, range),
        "mat2": operand(mat2_dtype or dtype, right, mat2_storage, range),
        "out": {"dtype": out_dtype} if out_dtype else {},
        "cube_math_type": cube_math_type,
    }


OPERATOR = Operator(
    name="matmul",
    inputs=(Input("self"), Input("mat2")),
    attributes=(CUBE_MATH_TYPE,),
    outputs=(Output("out", infer, "sum", needs=(batches_broadcast,), wrong_shape=_by_size, free_dtype=True),),
    dtypes=DTYPES,
    rules=(
        operand_dtype("mat2"),
        *cube_math_rules("self", checks_upper_end=False),
        plain_formats(["self", "mat2", "out"], checked=["self", "out"]),
        rank,
        inner_lengths,
        batches_broadcast,
    ),
    apis=(api_of_two("aclnnMatmul"),),
    reference=reference,
    in_torch=in_torch,
    build=build,
    quantities=_products_cases.QUANTITIES,
    work=_products_cases.work,
    well_defined=(_products_cases.lower_precision_on_plain_data,),
    kernels=(_products_kernels.BATCHED,),
    summary=__doc__,
    notes=(
        "Unlike in torch, the rank is 6 at most, and dtypes may differ. With K = 0 the result is 0.",
        *_products.NOTES,
        "Two vectors take another kernel: `cube_math_type` has no effect, and the sum is rounded to their dtype.",
        "Rows of `mat_mul_v3` are cases of addmm. Those of `batch_mat_mul_v3` with a bias are not covered.",
    ),
)
