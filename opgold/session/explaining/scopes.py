"""Divide the failures of invalid calls by how those calls are invalid. An edit never changes that."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from opgold.golden.spec.conditions import Condition
from opgold.golden.spec.traits import BROKEN_RULE, EXPECTED_STATUS, NULL, Traits
from opgold.session.explaining.calls import broken_by

Scope = tuple[Condition, ...]


def scopes_of(failing: Mapping[str, Traits], passing: Sequence[Traits]) -> Iterator[tuple[Scope, set[str]]]:
    """
    Each with its cases, the largest first.

    Each rule has a check of its own, and so has each pointer. But if several rules fail, and no call that should get
    their status passes, then the status is what they have in common.
    """
    left, right = dict(failing), {flag for each in passing for flag in each.flags}
    while left:
        counts = Counter(_starting(each, BROKEN_RULE) + _starting(each, NULL) for each in left.values())
        counts.update(
            (it,) for each in left.values() for it in _starting(each, EXPECTED_STATUS) if it.name not in right
        )
        scope = max(counts, key=counts.__getitem__)  # a rule, if a status has no more
        own = {case for case, traits in left.items() if not broken_by(traits, scope)}
        left = {case: traits for case, traits in left.items() if case not in own}
        yield scope, own


def _starting(traits: Traits, words: str) -> Scope:
    return tuple(Condition(flag) for flag in sorted(traits.flags) if flag.startswith(words))
