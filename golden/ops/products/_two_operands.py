"""What matmul and bmm share. They differ only in the shapes that they take."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, DType, DTypeName, Rule, Shape, Tensor, TensorSpec, by_name, cube, torch

from . import _arithmetic, _cases, _rules

Shapes = Callable[..., tuple[Shape, Shape]]  # of self and mat2


def product(
    api: str,
    *,
    rank: Rule,
    out: declare.Operand,
    shapes: Shapes,
    well_defined: Sequence[Callable[..., bool]] = (),
    **more: Any,
) -> declare.Declaration:
    """The parameters of `shapes` are factors. `more` is for `declare.operator`."""
    declared = declare.operator(
        aclnn=f"{api}(aclTensor *self, aclTensor *mat2, aclTensor *out, int8_t cubeMathType)",
        inputs={"self": declare.tensor(dtypes=_rules.DTYPES), "mat2": declare.tensor()},
        outputs={"out": out},
        rules=[
            _rules.operand_dtype("mat2"),
            *_rules.cube_math_rules("self", checks_upper_end=False),
            _rules.plain_formats(["self", "mat2", "out"], checked=["self", "out"]),
            rank,
            _rules.inner_lengths("self"),
            batches_broadcast,
        ],
        accuracy="sum",
        build=_builder(shapes),
        quantities=[_cases.output_rows, _cases.output_fractals],
        work=_cases.work,
        well_defined=[_cases.lower_precision_on_plain_data, *well_defined],
        **more,
    )(_reference)
    declared.in_torch(_in_torch)
    return declared


@declare.rule("the batch axes broadcast", needs=["rank"])
def batches_broadcast(self: TensorSpec, mat2: TensorSpec) -> bool:
    return declare.shapes.broadcast_shape(self.shape[:-2], mat2.shape[:-2]) is not None


def _reference(
    self: Tensor, mat2: Tensor, out: TensorSpec, soc: str, hf32: bool | None, cube_math_type: int = cube.KEEP_DTYPE
) -> declare.BoundedResult:
    if not (self.data.size and mat2.data.size):
        return declare.BoundedResult(np.zeros(out.shape), np.zeros(out.shape))
    plan = _arithmetic.plan_of(self.dtype, mat2.dtype, out, cube_math_type, soc, hf32)
    return _arithmetic.delivered(_arithmetic.product(self, mat2, plan.math), plan.result, out)


def _in_torch(
    self: "torch.Tensor",
    mat2: "torch.Tensor",
    cube_math_type: int,
    out: TensorSpec,
    dtypes: Mapping[str, DType],
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    plan = _arithmetic.plan_of(dtypes["self"], dtypes["mat2"], out, cube_math_type, soc, hf32)
    return _arithmetic.torch_product(self, mat2, plan, soc)


def _builder(shapes: Shapes) -> Callable[..., Arguments]:
    def call(factors: Arguments) -> Arguments:
        dtype, bounds, (left, right) = factors["dtype"], factors["range"], by_name.call(shapes, factors)
        return {
            "self": _cases.operand(dtype, left, factors["self_storage"], bounds),
            "mat2": _cases.operand(factors["mat2_dtype"] or dtype, right, factors["mat2_storage"], bounds),
            "out": {"dtype": factors["out_dtype"]} if factors["out_dtype"] else {},
            "cube_math_type": factors["cube_math_type"],
        }

    factor = by_name.parameter
    factors = [factor("dtype", DTypeName), *by_name.parameters_of(shapes)]
    factors += [factor(name, _cases.Storage, "plain") for name in ("self_storage", "mat2_storage")]
    factors += [factor(name, DTypeName | None, None) for name in ("mat2_dtype", "out_dtype")]
    factors += [factor("cube_math_type", declare.Int8, cube.KEEP_DTYPE), factor("range", declare.Range | None, None)]
    build = by_name.function_of("build", factors, call)
    build.__doc__ = shapes.__doc__
    return build
