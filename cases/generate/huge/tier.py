"""The huge tier: each tensor in turn past 2^31 and 2^32, as dense data and as a view of little."""

import itertools
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from opgold.cases.generate.balanced import past_the_cache
from opgold.cases.generate.candidates import Candidate, Proposal, Task
from opgold.cases.generate.huge.growth import Growth
from opgold.cases.generate.huge.levels import Dealer
from opgold.cases.generate.huge.limits import (
    IN_BYTES,
    IN_ELEMENTS,
    LIMITS,
    PAST_INT32,
    PAST_UINT32,
    Limit,
    highest_passed,
)
from opgold.cases.generate.huge.views import views
from opgold.cases.generate.huge.wrapping import wrapping
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.triples import triples_past_the_cache
from opgold.cases.generate.variables import Factors, Variable

_FEWEST_DENSE = 44  # of a first base; an operator with few lengths meets more levels with each
_ROWS = (33, 1000, 4000, 12_000, 70_000)  # in a vector, several in a tile, one, and beyond the on-chip buffer
_ATTEMPTS = 5
_SHARED_LIMITS = 2**24  # a contract's limit below this is tried in the first base only


def huge(solver: Solver) -> Iterator[Task]:
    yield from past_32_bits(solver)
    if solver.base_candidate:
        yield from past_the_cache(solver)
        yield from triples_past_the_cache(solver)
        yield from wrapping(solver)


def past_32_bits(solver: Solver) -> Iterator[Task]:
    if solver.base_candidate:
        names = [name for name in solver.device_tensors(solver.base_candidate) if solver.base_candidate.arguments[name]]
        yield _Dense(solver, names).proposals()
        yield views(solver, names)


@dataclass(frozen=True)
class _Form:
    """Where the size comes from: from all lengths alike, if it has no variables."""

    variables: tuple[Variable, ...] = ()
    # "mostly": times the other lengths, which are modest. "only": their axes pass the limit by themselves, and so do
    # the strides before them. "lone": the same, with the other lengths at 1, for which kernels have paths of their own.
    way: Literal["mostly", "only", "lone"] = "mostly"
    given: tuple[tuple[Variable, int], ...] = ()  # for "mostly": in place of the modest values
    below: bool = False  # it stops just short of the limit: the largest call that may take a path in 32 bits

    @property
    def label(self) -> str:
        if not self.variables:
            return "balanced"
        last = f"_to_{self.variables[-1].path[-1]}" if len(self.variables) > 1 else ""
        given = "".join(f"-{each.label}_near_{value}" for each, value in self.given)
        return f"{self.way}_{self.variables[0].label}{last}{given}"

    def __str__(self) -> str:
        names = " and ".join(map(str, self.variables))
        return (
            f"from {names} alone" if self.way != "mostly" else f"mostly from {names}" if names else "from all lengths"
        )


@dataclass
class _Dense:
    solver: Solver
    names: Sequence[str]
    _labels: list[str] = field(default_factory=list)
    _bounded: set[Variable] = field(default_factory=set)  # those whose legal end has been looked for

    def __post_init__(self) -> None:
        assert self.solver.base_candidate
        self._dealer = Dealer(self.solver, self.solver.chance("huge"))
        self._base = Growth(self._dealer, self.solver.base_candidate)
        movers = [each for each in self._base.variables if self._base.effect(each).tensors]
        self._groups = [tuple(group) for _, group in itertools.groupby(movers, key=lambda each: each.factor)]
        self._shape = next((group for group in self._groups if group[0].is_length), ())
        # Of a list of attributes, such as the pads, only the first and the last.
        self._singles = [
            each for group in self._groups for each in group if each.is_length or each in (group[0], group[-1])
        ]

    def proposals(self) -> Task:
        dealer, is_first = self._dealer, self.solver.is_first
        for form, limit, fixed in self._all_forms() if is_first else self._few_forms():
            yield from self._case(form, limit, fixed=fixed)
        for group in (each for each in self._groups if len(each) > 1 and not each[0].is_length):
            # Items that each fit 32 bits, and whose sum does not.
            yield from self._case(_Form(group, "lone"), PAST_INT32, fixed=dealer.narrow_indices)
        for name, limit in itertools.product(self.names, LIMITS if is_first else [PAST_UINT32]):
            if not dealer.has_seen((name, limit), "balanced" if limit in IN_ELEMENTS else None):
                yield from self._case(_Form(), limit, name=name)
        for (api, level), limit in itertools.product(dealer.functions.items(), IN_ELEMENTS):
            if not dealer.has_seen(api, limit):
                yield from self._case(_Form(), limit, fixed=level, api=api)
        if is_first:
            yield from self._further([_Form((each,)) for each in self._singles])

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

    def _all_forms(self) -> Iterator[tuple[_Form, Limit, Factors]]:
        """Past 2^32 the axes are those of the base, so that each length is large in its own role."""
        dealer, own = self._dealer, self._dealer.own_axes
        for variable in self._singles:
            mostly, only, lone = _Form((variable,)), _Form((variable,), "only"), _Form((variable,), "lone")
            halves: list[list[tuple[_Form, Limit, Factors]]] = [
                [(mostly, PAST_INT32, {}), (only, PAST_UINT32, own)],
                [(mostly, PAST_UINT32, own), (lone, PAST_INT32, {})],
            ]
            yield from itertools.chain(*halves) if variable.is_length else dealer.chance.choice(halves)
        for form in self._runs():
            yield from ((form, PAST_INT32, {}), (form, PAST_UINT32, own))
        for variable in self._base.worked_on:
            yield from ((_Form((variable,), "lone", below=True), limit, own) for limit in IN_ELEMENTS)
            yield _Form((variable,), "only"), dealer.rarest(IN_BYTES, [None]), own
        yield from ((form, PAST_UINT32, own) for form in self._rows())
        for limit in IN_ELEMENTS if self._shape else ():
            yield _Form(self._shape[:1], below=True), limit, {}

    def _few_forms(self) -> Iterator[tuple[_Form, Limit, Factors]]:
        """For a further base: its outer and its inner length, the axis that it works on, and some of the rest."""
        dealer = self._dealer
        forms = [_Form((each,)) for each in dict.fromkeys([*self._shape[:1], *self._shape[-1:]])]
        forms += [*self._runs()[-3:], *(_Form((each,), "only") for each in self._base.worked_on)]
        rest = [
            form for each in self._singles for form in (_Form((each,)), _Form((each,), "only")) if form not in forms
        ]
        for form in (*forms, *(dealer.chance.choice(each) for each in (rest, self._rows()) if each)):
            yield form, dealer.rarest(IN_ELEMENTS, [None]), {}

    def _rows(self) -> list[_Form]:
        """Very many rows, of each length that has its own kernel. Also with an attribute that takes much of a row."""
        forms = []
        for row in self._base.worked_on:
            bound = [each for each in self._singles if self._base.effect(each).follower == row][:1]
            for count, length in itertools.product([each for each in self._shape if each != row][:1], _ROWS):
                forms.append(_Form((count,), given=((row, length),)))
                forms += [_Form((count,), given=((row, length), (each, length * 2 // 5))) for each in bound]
        return forms

    def _runs(self) -> list[_Form]:
        """The first and the last few axes, such as batch times channels, and a plane."""
        shape = self._shape
        return [_Form(run, "only") for count in range(2, len(shape)) for run in (shape[:count], shape[-count:])]

    def _case(
        self, form: _Form, limit: Limit, *, name: str = "", fixed: Mapping[str, Any] | None = None, api: str = ""
    ) -> Task:
        """Levels that the contract or the memory forbids give way to plainer ones."""
        solver, dealer = self.solver, self._dealer
        company: list[Hashable] = [limit, form, (limit, form.way)]
        dtypes = dealer.dtypes_for(limit)
        tried = object()
        for attempt in range(_ATTEMPTS):
            narrowest = [min(dtypes, key=lambda each: each.bits)]
            levels = dealer.levels(
                [tried] if attempt else company, narrowest if attempt >= 2 else dtypes, plain=attempt == _ATTEMPTS - 1
            )
            levels = (dealer.without_modes(levels) if form.given else levels) | dict(fixed or {})
            dealer.note(levels.items(), [tried])  # so that the next attempt has others
            small = solver.valid({**solver.base, **levels})
            if not small or api not in ("", small.validation.api):
                continue
            growth = Growth(dealer, small)
            moved = [each for each in ([name] if name else self.names) if self._moves(growth, form, small, each, limit)]
            if not moved:
                continue
            sizes = {each: small.arguments[each].size for each in moved}
            rarest = dealer.rarest([(each, limit) for each in moved], [None, form])[0]
            target = max(sizes, key=sizes.__getitem__) if attempt or form.given else rarest  # the largest is cheapest
            if found := self._grown(growth, form, target, limit):
                if not form.below:
                    self._note(found, form, levels, company)
                mark, word = ("below_", "just below") if form.below else ("", "past")
                label = f"dense-{target}_{mark}{limit.label}-{form.label}"
                yield self._named(found, label, f"{target} {word} {limit}, {form}")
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
        if not form.variables:
            return growth.balanced(name, limit)
        if form.given:
            return growth.rows(form.variables[0], dict(form.given), name, limit)
        if form.way == "mostly":
            found = growth.along(form.variables[0], name, limit)
        else:
            found = growth.alone(form.variables, name, limit, is_lone=form.way == "lone")
        return growth.just_below(found, form.variables[0], name, limit) if found and form.below else found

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
        passed = [(name, highest_passed(spec.size, spec.dtype)) for name, spec in found.tensors.items()]
        seen = [company[0], form, found.validation.api, *levels.items(), *passed]
        self._dealer.note(seen, [*company, form.label, None])

    def _named(self, found: Candidate, label: str, text: str) -> Proposal:
        label = f"{label}-{self.solver.main_dtype(found.factors)}"
        self._labels.append(label)
        count = self._labels.count(label)
        return Proposal(label if count == 1 else f"{label}-{count}", text, found)
