"""beta times self, plus alpha times a product: the kernels that a function strings together, and what each rounds."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from opgold import declare
from opgold.declare import BoundedArray, BoundedResult, Float, Shape, Tensor, TensorSpec, cube, dtypes, torch

from ._arithmetic import Plan, delivered

_EPSILON = 2.0**-23  # a scalar this near 0 or 1 counts as that


@dataclass(frozen=True)
class Steps:
    alpha: float
    beta: float
    plan: Plan | None  # of the product; None where there is none
    scaled: Float | None  # the dtype of beta * self; None where self is ignored, or is the product's bias
    total: Float  # what the last kernel writes
    as_bias: bool = False
    multiplies_by_zero: bool = False  # beta is 0, but a kernel gets self


def snapped(number: float) -> float:
    number = float(dtypes.FLOAT32.nearest(np.array(number)))
    return next((each for each in (0.0, 1.0) if abs(number - each) <= _EPSILON), number)


def _added(self: Tensor, sums: BoundedArray | None, steps: Steps, shape: Shape) -> BoundedArray:
    if not (sums is not None and steps.plan):  # alone, the term is the total, and is rounded as that
        term = steps.beta * declare.bounded(self) if steps.scaled else declare.bounded(np.zeros(()))
        return term.moved(lambda each: np.broadcast_to(each, shape))
    terms = [steps.alpha * sums.cast(steps.plan.result)]
    terms += [(steps.beta * declare.bounded(self)).cast(steps.scaled)] if steps.scaled else []
    total = sum(terms[1:], terms[0])
    # Where a term overflows on its way, the total depends on whether that step saturates.
    return total.unspecified(reduce(np.logical_or, (np.isinf(each.error) for each in terms)))


def with_addend(self: Tensor, sums: BoundedArray | None, steps: Steps, out: TensorSpec) -> BoundedResult:
    if sums is None or steps.scaled or steps.alpha != 1:
        sums = _added(self, sums, steps, out.shape)
    if steps.multiplies_by_zero:  # the documented formula makes NaN of these, and torch ignores them
        sums = sums.allowing(np.where(np.isfinite(self.wide()), sums.value, np.nan))
    return delivered(sums, steps.total, out)


def torch_with_addend(
    self: "torch.Tensor", sums: "torch.Tensor | None", steps: Steps, out: TensorSpec
) -> "torch.Tensor":
    total = self.new_zeros(out.shape, dtype=torch.float32)
    if steps.scaled:
        total = total + cube.torch_rounded(self.float() * steps.beta, steps.scaled)
    return cube.torch_rounded(total if sums is None else total + sums * steps.alpha, steps.total)


def specs_of(dtypes: declare.Arguments, **tensors: "torch.Tensor") -> list[TensorSpec]:
    return [TensorSpec(dtypes[name], tuple(each.shape)) for name, each in tensors.items()]
