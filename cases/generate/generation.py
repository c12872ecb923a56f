"""Name the calls that each strategy proposes, and drop those that a file already has."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from opgold.cases.generate.solver import Solver
from opgold.cases.generate.table import STRATEGIES
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.variants import Variation, named_levels
from opgold.golden.spec.case import TIERS, Case


@dataclass
class Generation:
    """Of one file."""

    _calls: set[object] = field(default_factory=set)
    _operators: set[str] = field(default_factory=set)

    def cases(
        self, scope: Scope, variation: Variation, strategies: Sequence[str], written: Sequence[Case]
    ) -> Iterator[Case]:
        if scope.tier == TIERS[-1]:
            return
        solver = Solver(scope, variation, is_first=scope.operator.name not in self._operators)
        self._operators.add(scope.operator.name)
        self._calls.update((case.op, *sorted(case.arguments.items())) for case in written)
        names = {case.name for case in written}
        for strategy in strategies:
            of_its_tier = replace(scope, tier=STRATEGIES[strategy].tier)
            for proposal in chain.from_iterable(STRATEGIES[strategy].tasks(solver)):
                candidate, name = proposal.candidate, f"{strategy}-{proposal.label}"
                call = (scope.operator.name, *sorted(candidate.arguments.items()))
                is_new = call not in self._calls and scope.prefix + name not in names
                names.add(scope.prefix + name)  # even so, or a name could mean another call when fewer are generated
                if not is_new:
                    continue
                if not STRATEGIES[strategy].is_seeded:  # or the seed would decide which of the others exist
                    self._calls.add(call)
                more = {"factor": strategy, "level": proposal.level, "levels": named_levels(candidate.factors)}
                yield of_its_tier.named(
                    name, candidate.arguments, candidate.validation, variation.place, generated=True, **more
                )
