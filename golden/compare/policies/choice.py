"""Which rule a policy applies to an output."""

from opgold.golden.compare.policies import names, own, published
from opgold.golden.compare.policies.constants import constants_for
from opgold.golden.compare.policies.dual import Dual
from opgold.golden.compare.policies.pairs import Criterion
from opgold.golden.expected import Expected
from opgold.golden.spec.tolerances import Budget
from opgold.golden.tensor.dtypes import HIFLOAT8
from opgold.golden.tensor.number_types import Complex, Integer


def criterion_for(policy: str, expected: Expected, budget: Budget | None) -> Criterion:
    """An output without a budget is exact, whatever the policy, unless its plugin says that it is quantised."""
    if policy == names.DEFAULT and expected.standard:
        policy = expected.standard.policy or policy
    if policy == names.QUANT:
        return published.Quant(constants_for(expected).quant_misses)
    if (sums := expected.unrounded) and isinstance(expected.golden.dtype, Integer):
        is_open = budget or sums.alternative is not None or sums.scale.any()
        return own.EitherNeighbour(budget) if is_open else own.BitExact()
    if budget is None:
        return own.BitExact()
    dtype, constants = expected.golden.dtype, constants_for(expected)
    match policy:
        case names.DEFAULT:
            return own.WithinBudget(budget)
        case names.STRICT:
            return own.Strict()
        case names.BINARY:
            return published.Binary()
        # The test kit has one rule each for hifloat8 and for complex numbers, whichever is asked for.
        case _ if policy == names.REQUANT or dtype == HIFLOAT8:
            return published.Requant()
        case _ if policy == names.CLOSE or isinstance(dtype, Complex):
            return published.Close(constants)
        case names.CANN:
            return published.Mixed(constants)
        case names.MERE_MARE:
            return published.MereMare(constants)
        case names.COSINE:
            return published.Cosine(constants)
    return Dual(policy, constants)
