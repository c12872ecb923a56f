"""Make cases of the calls that each strategy proposes, and drop those that a file already has."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from opgold.cases.generate.candidates import Proposal
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.table import STRATEGIES
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.variants import Variation, named_levels
from opgold.golden.spec.case import TIERS, Case, Tier
from opgold.golden.spec.contract import Validation
from opgold.golden.spec.operator import Arguments
from opgold.golden.spec.signature import ARRAY_ELEMENTS, INTEGER_RANGES


class Draft(NamedTuple):
    """As much of a generated case as one process must send to another."""

    label: str
    level: str
    levels: tuple[tuple[str, str], ...]
    arguments: Arguments
    validation: Validation


@dataclass(frozen=True, eq=False)
class Base:
    """A document that cases are generated from."""

    scope: Scope
    variation: Variation
    strategies: Sequence[str]
    is_first: bool  # of its operator in its file
    is_sparing: bool = True  # not if ids are asked for, which may be those of near-duplicates

    def tasks(self, strategy: str) -> Iterator[Iterator[Draft]]:
        tasks = STRATEGIES[strategy].tasks(self._solver)
        return (map(_draft, filter(self._can_be_passed, task)) for task in tasks)

    def case(self, strategy: str, draft: Draft) -> Case:
        name, scope = f"{strategy}-{draft.label}", self._scopes[strategy]
        more = {"factor": strategy, "level": draft.level, "levels": draft.levels}
        return scope.named(name, draft.arguments, draft.validation, self.variation.place, generated=True, **more)

    def tier_of(self, strategy: str) -> Tier:
        return max(STRATEGIES[strategy].tier, self.scope.tier, key=TIERS.index)

    def cases(self) -> Iterator[Case]:
        """In the order that decides which of two equal calls stays."""
        for strategy in self.strategies:
            yield from (self.case(strategy, draft) for task in self.tasks(strategy) for draft in task)

    def start_of_ids(self, strategy: str) -> str:
        return f"{self.scope.operator.name}/{self.scope.prefix}{strategy}-"

    def may_give(self, strategy: str, case_id: str) -> bool:
        start = self.start_of_ids(strategy)
        is_seeded = STRATEGIES[strategy].is_seeded
        return case_id.startswith(start) and (not is_seeded or f"-s{self.scope.seed}-" in case_id[len(start) - 1 :])

    def _can_be_passed(self, proposal: Proposal) -> bool:
        """A strategy moves an integer without regard to the C type of its parameter."""
        for parameter in self._solver.api_of(proposal.candidate).parameters:
            allowed = INTEGER_RANGES.get(ARRAY_ELEMENTS.get(parameter.type, parameter.type))
            if allowed is not None and isinstance(parameter.source, str):
                value = proposal.candidate.arguments.get(parameter.source)
                values = value if isinstance(value, tuple) else (value,)
                if any(isinstance(each, int) and each not in allowed for each in values):
                    return False
        return True

    @cached_property
    def _solver(self) -> Solver:
        return Solver(self.scope, self.variation, is_first=self.is_first, is_sparing=self.is_sparing)

    @cached_property
    def _scopes(self) -> dict[str, Scope]:
        """By strategy."""
        of_tier = {tier: replace(self.scope, tier=tier) for tier in TIERS}
        return {strategy: of_tier[self.tier_of(strategy)] for strategy in STRATEGIES}


def _draft(proposal: Proposal) -> Draft:
    candidate = proposal.candidate
    levels = named_levels(candidate.factors)
    return Draft(proposal.label, proposal.level, levels, candidate.arguments, candidate.validation)


@dataclass
class Calls:
    """Those that one file has so far."""

    asked_for: Collection[str]  # ids; a run that generated only a part may have had a call under its second name
    _calls: set[object] = field(default_factory=set)

    def new_among(self, generated: Iterable[Case], written: Sequence[Case]) -> Iterator[Case]:
        """Of one document."""
        self._calls.update(map(_call_of, written))
        names = {case.name for case in written}
        for case in generated:
            call = _call_of(case)
            is_new = case.name not in names and (call not in self._calls or case.id in self.asked_for)
            names.add(case.name)  # even so, or a name could mean another call when fewer are generated
            if is_new:
                if not STRATEGIES[case.factor].is_seeded:  # or the seed would decide which of the others exist
                    self._calls.add(call)
                yield case


def _call_of(case: Case) -> object:
    return case.op, *sorted(case.arguments.items())
