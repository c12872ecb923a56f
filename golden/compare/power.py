"""How wrong an output could have been and still have passed. It depends on the golden and the rule alone."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from opgold.golden.compare import verdict_loop
from opgold.golden.compare.chunks import Chunks
from opgold.golden.compare.flags import tests_of
from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies import own
from opgold.golden.compare.policies.choice import criterion_for
from opgold.golden.compare.policies.names import DEFAULT
from opgold.golden.compare.policies.pairs import Criterion, Pairs
from opgold.golden.compare.policies.summaries import Limit, Summary
from opgold.golden.expected import Expected
from opgold.golden.numerics.bounded.patterns import sample_places
from opgold.golden.spec.case import Case
from opgold.golden.spec.tolerances import Budget, Tolerances
from opgold.golden.tensor.number_types import Array, Complex, Float, Integer, float_of
from opgold.golden.tensor.tensors import Tensor

INCONCLUSIVE = "inconclusive"

_SAMPLE = 1024  # elements; the whole output lets no larger error pass than they do
_RUN = 16
_BUILT_IN = Tolerances()
_WEAK = 0.01  # from here on, it is worth looking at all elements
_EXPONENTS, _HALVINGS = (-56.0, 8.0), 9  # of the search, which ends within 9%


@dataclass(frozen=True)
class Power:
    undetected: float | None  # the largest uniform relative error that passes; None if there is nothing to scale
    passes_zeros: bool = False  # though they are wrong
    judged: int = 0  # elements at which not every value passes
    elements: int = 0
    passes_a_constant: bool = False  # for a random output, whose `undetected` is a difference of probabilities


def power_of(expected: Expected, budget: Budget | None, policy: str = DEFAULT, peer: Tensor | None = None) -> Power:
    size, criterion = expected.golden.data.size, criterion_for(policy, expected, budget)
    if expected.random and size:
        tests = tests_of(expected.random, expected.golden.spec)
        return Power(tests.undetected, judged=size, elements=size, passes_a_constant=tests.passes_a_constant())
    unspecified = expected.unspecified
    judged = size - (0 if unspecified is None else int(np.count_nonzero(unspecified)))
    if not judged:
        return Power(None, elements=size)
    if type(criterion) is own.BitExact:
        return Power(0.0, judged=judged, elements=size)
    places = _sampled(size) if size > _SAMPLE else slice(None)
    some, of_peer = expected.at(places), peer and Tensor(peer.dtype, peer.data.reshape(-1)[places])
    with np.errstate(all="ignore"):
        if isinstance(criterion, own.WithinBudget | own.Strict | own.EitherNeighbour):
            undetected = _least_share(criterion, some)
            if size > _SAMPLE and (undetected is None or undetected >= _WEAK):
                undetected = _least_share(criterion, expected)
            if undetected and criterion.gates():  # a gate can fail an output in which every element passes
                undetected = min(undetected, _by_search(some, budget, policy, of_peer) or undetected)
            has_alternative = expected.unrounded and expected.unrounded.alternative is not None
            if undetected is not None and undetected < 0.5 and not has_alternative:
                return Power(undetected, judged=judged, elements=size)
        else:
            undetected = _by_search(some, budget, policy, of_peer)
        # A rule on shares can refuse the zeros of a sample and pass those of the whole, but only by a hair.
        passes_zeros = judge(zeros_like(some.golden), some, budget, policy, of_peer).passed and (
            zeros_are_wrong(expected) and judge(zeros_like(expected.golden), expected, budget, policy, peer).passed
        )
    return Power(undetected, passes_zeros, judged, size)


def why_inconclusive(powers: Mapping[str, Power]) -> str:
    """Empty if a pass of these outputs means something. Outputs that are all empty have been checked by their shape."""
    if any(each.elements for each in powers.values()) and not any(each.judged for each in powers.values()):
        return "no element has one right value, so any output would pass"
    if few := [name for name, each in powers.items() if each.passes_a_constant]:
        return f"a constant would pass for {', '.join(few)}: too few or too coarse numbers show no distribution"
    weak = {name: each for name, each in powers.items() if each.passes_zeros}
    return "; ".join(
        f"zeros would pass for {name}, though they are wrong"
        + (f" (its error may be {each.undetected:.3g} times its value)" if (each.undetected or 0) > 1 else "")
        for name, each in weak.items()
    )


def powers_of(case: Case, expected: Mapping[str, Expected]) -> dict[str, Power]:
    """Under `default` and the built-in tolerances."""
    return {name: power_of(each, each.budget(_BUILT_IN, case.op, case.tolerance)) for name, each in expected.items()}


def zeros_like(tensor: Tensor) -> Tensor:
    return Tensor(tensor.dtype, np.zeros(tensor.shape, tensor.data.dtype))


def zeros_are_wrong(expected: Expected) -> bool:
    """Whether 0 is wrong for some element: neither its golden nor its other right value, as after a flush."""
    for pairs in Chunks(zeros_like(expected.golden), expected, None):
        wanted = pairs.wanted if pairs.is_rounded_integer else pairs.rounded
        if ((wanted != pairs.found) & ~pairs.unspecified).any():
            return True
    return False


def _sampled(size: int) -> Array:
    """In runs, so that few pages of a mapped file are read."""
    return np.asarray((sample_places(size - _RUN + 1, _SAMPLE // _RUN)[:, None] + np.arange(_RUN)).ravel())


def _least_share(criterion: Criterion, expected: Expected) -> float | None:
    """Of its value that an element may err by. The first that goes beyond it fails the output."""
    least, chunks, limit = np.inf, Chunks(expected.golden, expected, None), criterion.limit(expected)
    limit.finds_least_share = True
    for pairs in chunks.summarised(limit, Limit()) if limit.kind and verdict_loop.takes(expected) else chunks:
        if isinstance(pairs, Summary):
            criterion.add_use(pairs.own, pairs, float_of(expected.golden.dtype))  # which shows whether it has a gate
            least = min(least, pairs.own.least_share)
            continue
        allowed = criterion.measure(pairs).allowed
        assert allowed is not None
        allowed = allowed + 0.5 if pairs.is_rounded_integer else allowed
        least = min(least, float((allowed / np.abs(pairs.wanted)).min(where=_can_be_scaled(pairs), initial=np.inf)))
    return least if least < np.inf else None


def _can_be_scaled(pairs: Pairs) -> Array:
    return np.asarray(np.isfinite(pairs.rounded) & (pairs.rounded != 0) & ~pairs.unspecified)


def _by_search(expected: Expected, budget: Budget | None, policy: str, peer: Tensor | None) -> float | None:
    """For the rules that judge an output as a whole."""
    if not any(_can_be_scaled(pairs).any() for pairs in Chunks(expected.golden, expected, None)):
        return None
    low, high = _EXPONENTS
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        passes = judge(_scaled(expected.golden, 1 + 2**middle), expected, budget, policy, peer).passed
        low, high = (middle, high) if passes else (low, middle)
    return float(2**high)


def _scaled(tensor: Tensor, factor: float) -> Tensor:
    dtype, values = tensor.dtype, tensor.wide() * factor
    if isinstance(dtype, Float):
        return Tensor(dtype, np.asarray(dtype.round(values)))
    if isinstance(dtype, Complex):
        return Tensor(dtype, values.astype(dtype.storage))
    assert isinstance(dtype, Integer)
    return Tensor(dtype, np.asarray(dtype.wrapped(np.rint(values).clip(*dtype.bounds).astype(np.int64))))
