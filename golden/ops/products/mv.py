"""The product of a matrix and a vector."""

from typing import Literal

from opgold import declare
from opgold.declare import BoundedResult, Tensor, TensorSpec, cube, dtypes, torch

from . import _arithmetic, _declaration, _kernels


@declare.operator(
    aclnn="aclnnMv(aclTensor *self, aclTensor *vec, aclTensor *out, int8_t cubeMathType)",
    graph=_kernels.product_alone(_kernels.PLAIN, "self", "vec", _kernels.as_column),
    inputs={"self": declare.tensor("m k", _declaration.DTYPES), "vec": declare.tensor("k")},
    outputs={"out": declare.tensor("m", like="vec")},
    rules=[
        declare.same_dtype("vec", "self", declare.unchecked_if_empty("self")),
        _declaration.math_type_rule(),
        declare.float32_as_float16(["self", "vec"], cube.FLOAT16_ONLY),
        declare.no_private_format(["self", "vec", "out"], declare.UNCHECKED),
    ],
    accuracy="sum",
    well_defined=[_declaration.narrowing_of("self", "vec")],
    notes=("All three tensors have one dtype. With K = 0 the result is 0.", *_arithmetic.OF_MATH_TYPE),
)
def mv(
    self: Tensor, vec: Tensor, out: TensorSpec, soc: str, hf32: bool | None, cube_math_type: int = cube.KEEP_DTYPE
) -> BoundedResult:
    return _arithmetic.reference(self, vec, out, soc, hf32, cube_math_type)


@mv.in_torch
def _(
    self: "torch.Tensor", vec: "torch.Tensor", cube_math_type: int, out: TensorSpec, soc: str, hf32: bool | None
) -> "torch.Tensor":
    return _arithmetic.torch_product(
        self, vec, _arithmetic.plan_of(out.dtype, out.dtype, out, cube_math_type, soc, hf32), soc
    )


@mv.factors
def _(
    dtype: declare.DTypeName,
    shape: declare.Shape,
    range: declare.Range | None,
    self_storage: Literal["plain", "transposed"] = "plain",
) -> declare.Arguments:
    return {
        "self": _declaration.operand(dtype, shape, self_storage, range),
        "vec": _declaration.operand(dtype, shape[-1:], "plain", range),
    }


HISTORY = [declare.added_check("9.1.0", "cube_math_type_range"), declare.added_dtypes("9.0.0", "self", dtypes.BFLOAT16)]
