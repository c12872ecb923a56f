"""beta times self, plus alpha times the products of two batches of matrices."""

from dataclasses import replace

from opgold import declare
from opgold.declare import BoundedResult, Real, Shape, Tensor, TensorSpec, cube, dtypes, socs, torch

from . import _arithmetic, _declaration, _history, _kernels
from ._addend import Steps, snapped, specs_of, torch_with_addend, with_addend
from ._batched import with_batches


@declare.rule(
    "batch2 has the batch size of batch1, or a batch size of 1",
    declare.unchecked_if("if the batch size of batch1 is 1", lambda batch1: batch1.shape[0] == 1),
    needs=["rank"],
)
def batches(batch1: TensorSpec, batch2: TensorSpec) -> bool:
    return batch2.shape[0] in (batch1.shape[0], 1)


def _result_shape(batch1: TensorSpec, batch2: TensorSpec) -> Shape:
    return (*batch1.shape[:2], batch2.shape[-1])


def _steps_of(
    self: TensorSpec,
    batch1: TensorSpec,
    batch2: TensorSpec,
    out: TensorSpec,
    scalars: tuple[float, float],
    cube_math_type: int,
    soc: str,
    hf32: bool | None,
) -> Steps:
    alpha, beta = map(snapped, scalars)
    plan, own = (
        _arithmetic.plan_of(batch1.dtype, batch2.dtype, out, cube_math_type, soc, hf32),
        declare.float_of(self.dtype),
    )
    is_pair = _arithmetic.is_16_bit_pair(batch1.dtype, batch2.dtype) and soc not in cube.FLOAT16_ONLY
    if is_pair and soc in socs.A2_A3 and cube_math_type == cube.USE_FP32_ADD and own == batch1.dtype:
        # One kernel, in float32 until it writes.
        total = dtypes.FLOAT32 if beta and out.dtype == dtypes.FLOAT32 else own
        plan, scaled = replace(plan, result=dtypes.FLOAT32), dtypes.FLOAT32 if beta else None
        return Steps(alpha, beta, plan, scaled, total, multiplies_by_zero=not beta)
    if beta == 0:
        return Steps(alpha, 0, plan, None, plan.result)
    own = dtypes.FLOAT32 if is_pair and out.dtype == dtypes.FLOAT32 else own
    return Steps(alpha, beta, plan, own, own if own == plan.result else dtypes.FLOAT32)


@with_batches(
    "aclnnBaddbmm",
    _result_shape,
    graph=_kernels.product_alone(_kernels.BATCHED, "batch1", "batch2", has_addend=True),
    rules=[batches, _declaration.math_type_rule(has_addend=True)],
    notes=(
        "Unlike in torch, `batch2` may have a batch of 1, and dtypes may differ. The scalars are converted to "
        "float32, and a scalar within 2^-23 of 0 or 1 is treated as 0 or 1.",
        "The product and beta * self are each rounded to their dtype, and those two roundings are allowed. With a "
        "16-bit product, both stay in float32 if `out` is float32, or with `cube_math_type` 4 on ascend910b and "
        "ascend910_93.",
        "beta = 0 ignores `self`, even if it contains NaN. But with `cube_math_type` 4 and a 16-bit product on "
        "ascend910b and ascend910_93, NaN passes too. alpha = 0 still multiplies the product.",
        "Upstream's golden scales `self` in its own dtype, and so has a larger error for a float32 `out` from 16 bits.",
    ),
)
def baddbmm(
    self: Tensor,
    batch1: Tensor,
    batch2: Tensor,
    out: TensorSpec,
    soc: str,
    hf32: bool | None,
    beta: Real = 1.0,
    alpha: Real = 1.0,
    cube_math_type: int = cube.KEEP_DTYPE,
) -> BoundedResult:
    steps = _steps_of(self.spec, batch1.spec, batch2.spec, out, (alpha, beta), cube_math_type, soc, hf32)
    assert steps.plan
    return with_addend(self, _arithmetic.product(batch1, batch2, steps.plan.math), steps, out)


@baddbmm.in_torch
def _(
    self: "torch.Tensor",
    batch1: "torch.Tensor",
    batch2: "torch.Tensor",
    alpha: float,
    beta: float,
    cube_math_type: int,
    out: TensorSpec,
    dtypes: declare.Arguments,
    soc: str,
    hf32: bool | None,
) -> "torch.Tensor":
    addend, left, right = specs_of(dtypes, self=self, batch1=batch1, batch2=batch2)
    steps = _steps_of(addend, left, right, out, (alpha, beta), cube_math_type, soc, hf32)
    assert steps.plan
    return torch_with_addend(self, _arithmetic.torch_product(batch1, batch2, steps.plan, soc), steps, out)


HISTORY = [*_history.MATH_TYPES, *_history.FLOAT32_ADD]
