"""Hold an actual output against the expected one, under a policy."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from opgold.golden.expected import Expected
from opgold.golden.number_types import Array, DType
from opgold.golden.policies.choice import rule_for
from opgold.golden.policies.figures import Figures
from opgold.golden.policies.names import CANN, DEFAULT
from opgold.golden.policies.pairs import Measures, Pairs, Rule
from opgold.golden.tensor import Tensor
from opgold.golden.tolerances import Budget
from opgold.golden.verdict import BIT_EXACT, ERROR_FIGURES, Errors, Verdict, Worst

_STRETCH = 2**16  # elements at a time, which keeps the arrays in the cache
_WORST_KEPT = 6


@dataclass(frozen=True, eq=False)
class Inspection:
    bad: Array  # a mask in the output's shape
    worst: list[Worst]  # the worst first


def judge(
    actual: Tensor, expected: Expected, budget: Budget | None, policy: str = DEFAULT, peer: Tensor | None = None
) -> Verdict:
    """Without a budget, the comparison is bit for bit. `peer` is for the dual benchmark."""
    golden, rule = expected.golden, rule_for(policy, expected, budget)
    if actual.spec != golden.spec:
        return _malformed(golden.data.size, rule, f"is {actual.spec}, not {golden.spec}")
    cann = None if budget is None or policy == CANN else rule_for(CANN, expected, budget)
    figures, bad, unjudged = Figures(exact=budget is None), 0, 0
    ranked: list[tuple[float, Worst]] = []
    with np.errstate(all="ignore"):
        for pairs in _stretches(actual, expected, peer):
            if rule.comparison == BIT_EXACT and expected.undefined is None and not pairs.bits_differ.any():
                figures.add_identical(pairs.bits_differ.size // pairs.parts)
                continue
            measures = _measured(rule, pairs)
            ranked = heapq.nlargest(1, [*ranked, *_worst(pairs, measures, 1, with_bits=budget is None)], key=_rank)
            bad += int(np.count_nonzero(measures.bad))
            unjudged += int(np.count_nonzero(pairs.unjudged)) // pairs.parts
            figures.add(pairs)
            if cann:
                cann.measure(pairs)
        gates = rule.gates()
    passed = all(gate.holds for gate in gates) and (rule.allows_bad_elements or not bad)
    shares = [gate.used for gate in gates] + [used for used, _ in ranked if not rule.allows_bad_elements]
    return Verdict(
        elements=golden.data.size,
        comparison=rule.comparison,
        passed=passed,
        bad=bad,
        unjudged=unjudged,
        tolerance_used=max(shares, default=0),
        worst=ranked[0][1] if ranked else None,
        gates=gates,
        errors=figures.errors(),
        passes_cann=all(gate.holds for gate in cann.gates()) if cann else passed,
    )


def inspect(
    actual: Tensor, expected: Expected, budget: Budget | None, policy: str = DEFAULT, peer: Tensor | None = None
) -> Inspection:
    """Of an output that has failed with the right dtype and shape."""
    rule, bad = rule_for(policy, expected, budget), np.zeros(actual.data.size, np.bool_)
    ranked: list[tuple[float, Worst]] = []
    with np.errstate(all="ignore"):
        for pairs in _stretches(actual, expected, peer):
            measures = _measured(rule, pairs)
            bad[pairs.stretch] = measures.bad
            found = _worst(pairs, measures, _WORST_KEPT, with_bits=budget is None)
            ranked = heapq.nlargest(_WORST_KEPT, [*ranked, *found], key=_rank)
    # Where a gate on the whole output fails, no single element need be bad.
    shown = [worst for _, worst in ranked if (bad.reshape(actual.shape)[worst.index] if bad.any() else worst.error)]
    return Inspection(bad.reshape(actual.shape), shown)


def allowed_errors(expected: Expected, budget: Budget) -> Array:
    """Under `default`; flat, for a judge other than this one. Infinite where an element is unjudged."""
    rule, found = rule_for(DEFAULT, expected, budget), [np.zeros(0)]
    with np.errstate(all="ignore"):
        for pairs in _stretches(expected.golden, expected, None):
            allowed = rule.measure(pairs).allowed
            assert allowed is not None
            found.append(np.where(pairs.unjudged, np.inf, allowed))
    return np.concatenate(found)


def _malformed(elements: int, rule: Rule, problem: str) -> Verdict:
    errors = Errors(**dict.fromkeys(ERROR_FIGURES, np.inf), ulps_needed=np.inf, ulp_histogram=())
    return Verdict(
        elements, rule.comparison, False, elements, 0, np.inf, errors=errors, passes_cann=False, malformed=problem
    )


def _stretches(actual: Tensor, expected: Expected, peer: Tensor | None) -> Iterator[Pairs]:
    actual = Tensor(actual.dtype, actual.data.reshape(-1))
    flat, peer = expected.flat(), peer and Tensor(peer.dtype, peer.data.reshape(-1))
    for start in range(0, actual.data.size, _STRETCH):
        yield Pairs(actual, flat, peer, slice(start, start + _STRETCH), expected.golden.shape)


def _measured(rule: Rule, pairs: Pairs) -> Measures:
    """For each element; of a complex one, those of its worse part."""
    measures = rule.measure(pairs)
    if pairs.parts == 1:
        return measures
    (real_used, imaginary_used), (real, imaginary) = (
        each.reshape(-1, 2).T for each in (_tolerance_used(measures), measures.error)
    )
    takes_imaginary = (imaginary_used > real_used) | ((imaginary_used == real_used) & (imaginary > real))
    worse = 2 * np.arange(real.size) + takes_imaginary
    bad, error, allowed = measures
    return Measures(bad[0::2] | bad[1::2], error[worse], None if allowed is None else allowed[worse])


def _tolerance_used(measures: Measures) -> Array:
    """Above 1 for a bad element, and only for those."""
    bad, error, allowed = measures
    share = np.zeros(error.size) if allowed is None else np.where(allowed > 0, error / allowed, 0)
    return np.where(bad & ~(share >= 1), np.inf, share) if bad.any() else share


def _worst(pairs: Pairs, measures: Measures, count: int, *, with_bits: bool) -> Iterator[tuple[float, Worst]]:
    """With the share of its tolerance that each used. Where those tie, the largest error is the worst."""
    used, sums = _tolerance_used(measures), pairs.expected.unrounded
    for _ in range(min(count, used.size)):
        at = int(np.argmax(np.where(used == used.max(), measures.error, -1)))
        place = pairs.stretch.start + at
        actual, expected = (
            _shown(each.dtype, each.data[place : place + 1], with_bits=with_bits)
            for each in (pairs.actual, pairs.expected.golden)
        )
        yield (
            float(used[at]),
            Worst(
                index=tuple(map(int, np.unravel_index(place, pairs.shape))),
                actual=actual,
                expected=expected,
                unrounded=float(sums.value[place]) if sums and pairs.parts == 1 else None,
                error=float(measures.error[at]),
                allowed=None if measures.allowed is None else float(measures.allowed[at]),
            ),
        )
        used[at] = -1


def _rank(ranked: tuple[float, Worst]) -> tuple[float, float]:
    return ranked[0], ranked[1].error


def _shown(dtype: DType, element: Array, *, with_bits: bool) -> str:
    """With its bits where equal-looking values can differ: zeros, NaNs and bools."""
    value = dtype.widen(element)[0].item()
    text = str(value) if dtype.bits > 32 or not isinstance(value, float) else f"{value:.9g}"
    if with_bits and type(value) is not int:
        text += f" (0x{np.ascontiguousarray(element).view(np.uint8)[::-1].tobytes().hex()})"
    return text
