"""The huge tier: each tensor in turn past 2^31 and 2^32, as dense data and as a view of little."""

import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.huge_growth import Growth
from opgold.cases.generate.huge_levels import Dealer, tensors_of
from opgold.cases.generate.huge_limits import IN_ELEMENTS, LIMITS, Limit, highest_passed
from opgold.cases.generate.huge_views import views
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.variables import Variable

_FEWEST_DENSE = 44  # of a first base; an operator with few lengths meets more levels with each
_ATTEMPTS = 5
_SHARED_LIMITS = 2**24  # a contract's limit below this is tried in the first base only


def huge(solver: Solver) -> Iterator[Task]:
    if solver.base_candidate:
        names = [name for name in solver.device_tensors(solver.base_candidate) if solver.base_candidate.arguments[name]]
        yield _Dense(solver, names).proposals()
        yield views(solver, names)


@dataclass(frozen=True)
class _Form:
    """Where the size comes from: from all lengths alike, if it has no variables."""

    variables: tuple[Variable, ...] = ()
    alone: bool = False  # their axes pass the limit by themselves; otherwise times the other, modest, lengths

    @property
    def label(self) -> str:
        if not self.variables:
            return "balanced"
        last = f"_to_{self.variables[-1].path[-1]}" if len(self.variables) > 1 else ""
        return f"{'only' if self.alone else 'mostly'}_{self.variables[0].label}{last}"

    def __str__(self) -> str:
        names = " * ".join(map(str, self.variables))
        return f"from {names} alone" if self.alone else f"mostly from {names}" if names else "from modest lengths"


@dataclass
class _Dense:
    solver: Solver
    names: Sequence[str]
    _labels: list[str] = field(default_factory=list)
    _bounded: set[Variable] = field(default_factory=set)  # those whose legal end has been looked for

    def __post_init__(self) -> None:
        self._dealer = Dealer(self.solver, self.solver.chance("huge"))

    def proposals(self) -> Task:
        dealer, is_first = self._dealer, self.solver.is_first
        mostly, alone = self._forms()
        for form in (*mostly, *alone) if is_first else self._few(mostly, alone):
            is_length = all(each.is_length for each in form.variables)
            for limit in IN_ELEMENTS if is_first and is_length else [dealer.rarest(IN_ELEMENTS, [None])]:
                yield from self._case(form, limit)
        for name, limit in itertools.product(self.names, LIMITS if is_first else IN_ELEMENTS[1:]):
            if not dealer.has_seen((name, limit), "balanced" if limit in IN_ELEMENTS else None):
                yield from self._case(_Form(), limit, name=name)
        for (api, level), limit in itertools.product(dealer.functions.items(), IN_ELEMENTS):
            if not dealer.has_seen(api, limit):
                yield from self._case(_Form(), limit, fixed=level, api=api)
        if is_first:
            yield from self._further(mostly)

    def _further(self, mostly: Sequence[_Form]) -> Task:
        dealer = self._dealer
        for level, limit in itertools.product(dealer.ranks, IN_ELEMENTS):
            yield from self._case(_Form(), limit, fixed=level)
        for dtype, limit in itertools.product(dealer.dtypes, LIMITS):
            level = dealer.with_dtype(dtype)
            if dtype in dealer.dtypes_for(limit) and not all(dealer.has_seen(each, limit) for each in level.items()):
                yield from self._case(dealer.rarest([_Form(), *mostly], [limit]), limit, fixed=level)
        for limit, form in itertools.product(3 * IN_ELEMENTS[::-1], mostly):
            if len(self._labels) < _FEWEST_DENSE:
                yield from self._case(form, limit)

    def _forms(self) -> tuple[list[_Form], list[_Form]]:
        """Of a list of attributes, such as the pads, only the first and the last that can make a tensor large."""
        assert self.solver.base_candidate
        growth = Growth(self.solver, self.solver.base_candidate, self._dealer.chance, self._dealer.axes)
        movers = [each for each in growth.variables if growth.effect(each).tensors]
        by_factor = [list(group) for _, group in itertools.groupby(movers, key=lambda each: each.factor)]
        singles = [
            each for group in by_factor for each in group if each.is_length or each is group[0] or each is group[-1]
        ]
        shape = next((group for group in by_factor if group[0].is_length), [])
        runs = [run for count in range(2, len(shape)) for run in (shape[:count], shape[-count:])]
        alone = [*([each] for each in singles), *runs]
        return [_Form((each,)) for each in singles], [_Form(tuple(each), alone=True) for each in alone]

    def _few(self, mostly: Sequence[_Form], alone: Sequence[_Form]) -> list[_Form]:
        """For a further base: its outer and its inner length, and some of the rest."""
        shape = [each for each in mostly if each.variables[0].factor == mostly[0].variables[0].factor]
        runs = [each for each in alone if len(each.variables) > 1]
        rest = [each for each in (*mostly, *alone) if each not in (*shape[:1], *shape[-1:], *runs[-3:])]
        return [*shape[:1], *shape[1:][-1:], *runs[-3:], *self._dealer.chance.sample(rest, min(len(rest), 2))]

    def _case(
        self, form: _Form, limit: Limit, *, name: str = "", fixed: Mapping[str, Any] | None = None, api: str = ""
    ) -> Task:
        """Levels that the contract or the memory forbids give way to plainer ones."""
        solver, dealer = self.solver, self._dealer
        company: list[Hashable] = [limit, form, (limit, form.alone)]
        dtypes = dealer.dtypes_for(limit)
        tried = object()
        for attempt in range(_ATTEMPTS):
            narrowest = [min(dtypes, key=lambda each: each.bits)]
            levels = dealer.levels(
                [tried] if attempt else company, narrowest if attempt >= 2 else dtypes, plain=attempt == _ATTEMPTS - 1
            )
            levels |= fixed or {}
            dealer.note(levels.items(), [tried])  # so that the next attempt has others
            small = solver.valid({**solver.base, **levels})
            if not small or api not in ("", small.validation.api):
                continue
            growth = Growth(solver, small, dealer.chance, dealer.axes)
            moved = [each for each in ([name] if name else self.names) if self._moves(growth, form, small, each, limit)]
            if not moved:
                continue
            target = dealer.rarest([(each, limit) for each in moved], [None, form])[0] if attempt < 2 else moved[0]
            if found := self._grown(growth, form, target, limit):
                self._note(found, form, levels, company)
                yield self._named(found, f"dense-{target}_{limit.label}-{form.label}", f"{target} past {limit}, {form}")
                return
            yield from self._legal_end(growth)

    @staticmethod
    def _moves(growth: Growth, form: _Form, small: Candidate, name: str, limit: Limit) -> bool:
        if not ((spec := small.arguments.get(name)) and limit.suits(spec.dtype)):
            return False
        if not form.variables:
            return any(name in growth.effect(each).tensors for each in growth.variables)
        return all(each in growth.variables and name in growth.effect(each).tensors for each in form.variables)

    @staticmethod
    def _grown(growth: Growth, form: _Form, name: str, limit: Limit) -> Candidate | None:
        if form.alone:
            return growth.alone(form.variables, name, limit)
        return growth.along(form.variables[0], name, limit) if form.variables else growth.balanced(name, limit)

    def _legal_end(self, growth: Growth) -> Task:
        if growth.refused and growth.refused[1] not in self._bounded and (sides := growth.sides()):
            variable, last, beyond = sides
            self._bounded.add(variable)
            is_wanted = self.solver.is_first or variable.of(last.factors) > _SHARED_LIMITS
            for candidate in (last if growth.is_fit(last) else None, beyond) if is_wanted else ():
                if candidate:
                    value = variable.of(candidate.factors)
                    yield self._named(candidate, f"limit-{variable.label}_{value}", f"{variable} = {value}")

    def _note(self, found: Candidate, form: _Form, levels: Mapping[str, Any], company: Sequence[Hashable]) -> None:
        passed = [(name, highest_passed(spec.size, spec.dtype)) for name, spec in tensors_of(found).items()]
        seen = [company[0], form, found.validation.api, *levels.items(), *passed]
        self._dealer.note(seen, [*company, form.label, None])

    def _named(self, found: Candidate, label: str, text: str) -> Proposal:
        label = f"{label}-{self.solver.main_dtype(found.factors)}"
        self._labels.append(label)
        count = self._labels.count(label)
        return Proposal(label if count == 1 else f"{label}-{count}", text, found)
