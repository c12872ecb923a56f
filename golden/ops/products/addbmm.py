"""beta times self, plus alpha times the sum of the products of two batches of matrices."""

from opgold import declare
from opgold.declare import BoundedResult, Real, Shape, Tensor, TensorSpec, cube, dtypes, torch

from . import _arithmetic, _declaration, _history, _kernels
from ._addend import Steps, specs_of, torch_with_addend, with_addend
from ._batched import with_batches


@declare.rule("the batches broadcast", needs=["rank"])
def batches(batch1: TensorSpec, batch2: TensorSpec) -> bool:
    return declare.shapes.broadcast_shape(batch1.shape[:1], batch2.shape[:1]) is not None


def has_a_batch(batch1: TensorSpec, batch2: TensorSpec) -> bool:
    """A batch of 0, which aclnn_addbmm.cpp does not treat as empty, and passes to its kernels."""
    return (0,) not in (batch1.shape[:1], batch2.shape[:1])


def bias_is_added_once(self: TensorSpec, batch1: TensorSpec, batch2: TensorSpec, alpha: float, beta: float) -> bool:
    """
    A bias when one batch is 1 and the other is longer. aclnn_addbmm.cpp adds the bias to each product, unlike
    aclnnAddbmm.md.
    """
    return not (batch1.rank == batch2.rank == 3 and _is_bias(self, batch1, batch2, alpha, beta) and batch2.shape[0] > 1)


def _is_bias(self: TensorSpec, batch1: TensorSpec, batch2: TensorSpec, alpha: float, beta: float) -> bool:
    return alpha == beta == batch1.shape[0] == 1 and self.shape in (batch2.shape[2:], (1, batch2.shape[2]))


def _result_shape(batch1: TensorSpec, batch2: TensorSpec) -> Shape:
    return batch1.shape[-2], batch2.shape[-1]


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
    alpha, beta = scalars
    own = dtypes.FLOAT32 if self.dtype == dtypes.BFLOAT16 else declare.float_of(self.dtype)
    if alpha == 0:
        return Steps(0, beta, None, own if beta else None, own)
    plan = _arithmetic.plan_of(batch1.dtype, batch2.dtype, out, cube_math_type, soc, hf32)
    if _is_bias(self, batch1, batch2, alpha, beta):
        return Steps(1, 1, plan, own, plan.math.dtype)
    return Steps(
        alpha, beta, plan, own if beta else None, plan.result if not beta or own == plan.result else dtypes.FLOAT32
    )


@with_batches(
    "aclnnAddbmm",
    _result_shape,
    graph=_kernels.product_alone(_kernels.BATCHED, "batch1", "batch2", lambda shape: (1, *shape)[-3:], has_addend=True),
    rules=[batches, _declaration.math_type_rule()],
    well_defined=[has_a_batch, bias_is_added_once],
    notes=(
        "Unlike in torch, a batch of 1 is broadcast, and dtypes may differ. The scalars are converted to float32.",
        "Each product of the batch is rounded to its dtype before the products are added. That sum and beta * self "
        "are rounded too. Those roundings are allowed. beta = 0 ignores `self`, and alpha = 0 ignores the matrices, "
        "even if they contain NaN.",
    ),
)
def addbmm(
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
    if not steps.plan:
        return with_addend(self, None, steps, out)
    products = _arithmetic.product(batch1, batch2, steps.plan.math).cast(steps.plan.result)
    return with_addend(self, products.sum(0), steps, out)


@addbmm.in_torch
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
    if not steps.plan:
        return torch_with_addend(self, None, steps, out)
    sums = cube.torch_rounded(_arithmetic.torch_product(batch1, batch2, steps.plan, soc).sum(0), steps.plan.result)
    return torch_with_addend(self, sums, steps, out)


HISTORY = [*_history.MATH_TYPES, declare.added_check("9.0.0", "self_broadcasts")]
