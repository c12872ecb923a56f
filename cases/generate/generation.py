"""Name the calls that each strategy proposes, and drop those that a file already has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from opgold.cases.generate import arguments, contents, edges, empties, limits, pairs, randoms
from opgold.cases.generate.candidates import Proposal
from opgold.cases.generate.solver import Solver
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.variants import Variation, named_levels
from opgold.golden.spec.case import TIERS, Case

STRATEGIES: dict[str, Callable[[Solver], Iterator[Proposal]]] = {
    "limit": limits.limits,
    "argument": arguments.arguments,
    "empty": empties.empties,
    "view": contents.views,
    "data": contents.data,
    "edge": edges.boundaries,
    "edges": edges.boundary_pairs,
    "derived": edges.derived,
    "large": edges.large,
    "pair": pairs.pairs,
    "random": randoms.randoms,
}
_SEEDED = "random"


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
        nightly, names = replace(scope, tier=TIERS[1]), {case.name for case in written}
        for strategy in strategies:
            for proposal in STRATEGIES[strategy](solver):
                candidate, name = proposal.candidate, f"{strategy}-{proposal.label}"
                call = (scope.operator.name, *sorted(candidate.arguments.items()))
                is_new = call not in self._calls and scope.prefix + name not in names
                names.add(scope.prefix + name)  # even so, or a name could mean another call when fewer are generated
                if not is_new:
                    continue
                if strategy != _SEEDED:  # or the seed would decide which of the others exist
                    self._calls.add(call)
                more = {"factor": strategy, "level": proposal.level, "levels": named_levels(candidate.factors)}
                yield nightly.named(
                    name, candidate.arguments, candidate.validation, variation.place, generated=True, **more
                )
