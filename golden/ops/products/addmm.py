"""beta times self, plus alpha times the product of two matrices."""

from functools import reduce
from typing import Literal

from opgold.golden.numerics import cube
from opgold.golden.ops.elementwise._elementwise_contract import tensor
from opgold.golden.ops.products import _products, _products_addmm, _products_cases, _products_kernels
from opgold.golden.ops.products._products_cases import operand
from opgold.golden.ops.products._products_contract import (
    CUBE_MATH_PARAMETER,
    CUBE_MATH_TYPE,
    DTYPES,
    cube_math_rules,
    operand_dtype,
    plain_formats,
)
from opgold.golden.spec.fields import Count, DTypeName, Flag, Int8, Number, Range, Rank, Real, Shape
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Operator, Output
from opgold.golden.spec.prototypes import with_in_place
from opgold.golden.spec.rules import INVALID, UNCHECKED, ErrorStatus, rule
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.tensor.literals import as_real
from opgold.golden.tensor.shapes import broadcast_shape, with_rank
from opgold.golden.tensor.tensors import TensorSpec

Addend = Literal["matrix", "transposed", "bias", "row", "column", "one", "one_by_one"]
Storage = Literal["plain", "transposed"]


def _product_shape(mat1: TensorSpec, mat2: TensorSpec) -> Shape:
    return mat1.shape[0], mat2.shape[-1]


def _by_storage(self: TensorSpec) -> ErrorStatus:
    """161002, but a self of rank 0 is noticed only if its storage has rank 0 too."""
    return INVALID if self.rank or not self.layout.storage_shape else UNCHECKED


def _unless_mutual(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> ErrorStatus:
    """161002, but the check also lets the product be broadcast to self."""
    return INVALID if broadcast_shape(self.shape, _product_shape(mat1, mat2)) is None else UNCHECKED


def _by_two_axes(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> ErrorStatus:
    """161002, but only the first two axes are compared, and any empty out passes for an empty product."""
    shape = _product_shape(mat1, mat2)
    return INVALID if (out.size > 0 if 0 in shape else out.shape[:2] != shape) else UNCHECKED


@rule("mat1 and mat2 have rank 2", INVALID)
def rank(mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return mat1.rank == mat2.rank == 2


@rule("mat1 has as many columns as mat2 has rows", INVALID, needs=[rank])
def inner_lengths(mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return mat1.shape[1] == mat2.shape[0]


@rule("self has rank 1 or 2", _by_storage)
def self_rank(self: TensorSpec) -> bool:
    return self.rank in (1, 2)


@rule("self broadcasts to the product", _unless_mutual, needs=[rank, self_rank])
def self_broadcasts(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec) -> bool:
    return broadcast_shape(self.shape, _product_shape(mat1, mat2)) == _product_shape(mat1, mat2)


@rule("out has the shape of the product", _by_two_axes, needs=[rank])
def out_shape(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> bool:
    return out.shape == _product_shape(mat1, mat2)


@rule("in place, out has the dtype and shape of self", UNCHECKED)
def out_is_self(self: TensorSpec, out: TensorSpec, in_place: bool) -> bool:
    return not in_place or (out.dtype, out.shape) == (self.dtype, self.shape)


def infer(self: TensorSpec, mat1: TensorSpec, mat2: TensorSpec, in_place: bool) -> TensorSpec:
    if in_place:
        return TensorSpec(self.dtype, self.shape)
    return TensorSpec(reduce(cube.promoted, (self.dtype, mat1.dtype, mat2.dtype)), _product_shape(mat1, mat2))


def build(
    dtype: DTypeName,
    shape: Shape,
    columns: Count,
    rank: Rank | None = None,
    addend: Addend = "matrix",
    alpha: Number = 1,
    beta: Number = 1,
    in_place: Flag = False,
    mat1_storage: Storage = "plain",
    mat2_storage: Storage = "plain",
    self_dtype: DTypeName | None = None,
    mat2_dtype: DTypeName | None = None,
    out_dtype: DTypeName | None = None,
    cube_math_type: Int8 = cube.KEEP_DTYPE,
    range: Range | None = None,
) -> Arguments:
    """`shape` is M and K, and `columns` is N. `addend` is the form of self: `bias` is (N,), and `row` is (1, N)."""
    matrix = (*shape[:1], columns)
    smaller = {"bias": (columns,), "row": (1, columns), "column": (*shape[:1], 1), "one": (1,), "one_by_one": (1, 1)}
    self_storage: Storage = "transposed" if addend == "transposed" else "plain"
    return {
        "self": operand(self_dtype or dtype, smaller.get(addend, matrix), self_storage, range),
        "mat1": operand(dtype, with_rank(shape, rank), mat1_storage, range),
        "mat2": operand(mat2_dtype or dtype, with_rank((*shape[-1:], columns), rank), mat2_storage, range),
        "out": {"dtype": out_dtype} if out_dtype else {},
        "alpha": as_real(alpha),
        "beta": as_real(beta),
        "in_place": in_place,
        "cube_math_type": cube_math_type,
    }


def work(mat1: TensorSpec, mat2: TensorSpec, out: TensorSpec) -> int:
    return _products_cases.work(mat1, mat2, out) + out.size


def lower_precision_on_plain_data(mat1: TensorSpec, mat2: TensorSpec, cube_math_type: int, soc: str) -> bool:
    """Sources disagree on what a narrowing does at the edges of the range."""
    return _products_cases.lower_precision_on_plain_data(mat1, mat2, cube_math_type, soc)


API = Api(
    "aclnnAddmm",
    (
        *map(tensor, ("self", "mat1", "mat2")),
        Parameter("beta", CType.SCALAR, "beta"),
        Parameter("alpha", CType.SCALAR, "alpha"),
        tensor("out"),
        CUBE_MATH_PARAMETER,
    ),
)

OPERATOR = Operator(
    name="addmm",
    inputs=(Input("self"), Input("mat1"), Input("mat2")),
    attributes=(
        Attribute("beta", Real, default=1.0, pointer=True),
        Attribute("alpha", Real, default=1.0, pointer=True),
        CUBE_MATH_TYPE,
        Attribute("in_place", Flag, default=False),
    ),
    outputs=(Output("out", infer, "sum", needs=(rank,), free_dtype=True, checks_shape=False),),
    dtypes=DTYPES,
    rules=(
        operand_dtype("mat1"),
        operand_dtype("mat2"),
        *cube_math_rules("mat1", checks_upper_end=True),
        plain_formats(["self", "mat1", "mat2", "out"], checked=["self"]),
        rank,
        inner_lengths,
        self_rank,
        self_broadcasts,
        out_shape,
        out_is_self,
    ),
    apis=tuple(with_in_place([API], "selfRef")),
    reference=_products_addmm.reference,
    in_torch=_products_addmm.in_torch,
    build=build,
    quantities=(_products_cases.output_fractals,),
    work=work,
    well_defined=(lower_precision_on_plain_data,),
    kernels=(_products_kernels.WITH_BIAS,),
    summary=__doc__,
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
        *_products.NOTES,
    ),
)
