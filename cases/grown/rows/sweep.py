"""The calls that are proposed for one form: those of the nightly generator, in other dtypes and with other data."""

import itertools
import math
import random
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from opgold.cases.generate.solver import Solver
from opgold.cases.generate.table import STRATEGIES
from opgold.cases.grown.rows.asking import DroppedError
from opgold.cases.grown.rows.call import Call
from opgold.cases.grown.rows.data import Dtypes, Palette, dtypes_of
from opgold.cases.grown.rows.form import Form
from opgold.cases.grown.solving import Tied, counts_of
from opgold.cases.grown.ties import Counts, Slot
from opgold.cases.importers.slots import held_as
from opgold.golden.spec.operator import Input
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.tensors import TensorSpec

DTYPE, DATA, RANDOM = "dtype", "data", "random"
# By strategy, how many calls the first form of a table gets, and each further one.
QUOTAS = {"edge": (260, 30), RANDOM: (60, 16), "edges": (24, 4), "empty": (12, 4), DTYPE: (48, 8), DATA: (12, 4)}
_WIDE = (300, 2100)  # past a vector, and past a tile of several


class Proposal(NamedTuple):
    label: str
    level: str  # for people
    call: Call


@dataclass(frozen=True, eq=False)
class Sweep:
    form: Form
    palette: Palette
    is_first: bool

    def proposals(self, strategy: str) -> Iterator[Proposal]:
        """Only those of `random` depend on the seed."""
        own = {DTYPE: self._in_dtypes, DATA: self._with_data}.get(strategy)
        return itertools.islice(own() if own else self._of_nightly(strategy), QUOTAS[strategy][not self.is_first])

    def _of_nightly(self, strategy: str) -> Iterator[Proposal]:
        seed = self.form.asker.selection.seed if strategy == RANDOM else 0
        chance = random.Random(f"{self.form.habits.example.case.name} {strategy} {seed}")
        tasks = list(STRATEGIES[strategy].tasks(self._solver))
        chance.shuffle(tasks)
        for found in itertools.chain.from_iterable(tasks):
            dtypes = chance.choice([None, chance.choice(self._dtypes)]) if self._dtypes and strategy == RANDOM else None
            yield from self._proposal(counts_of(found.candidate), dtypes, f"s{seed}-" if strategy == RANDOM else "")

    def _in_dtypes(self) -> Iterator[Proposal]:
        for counts, dtypes in itertools.product(self._wide, self._dtypes):
            yield from self._proposal(counts, dtypes)

    def _with_data(self) -> Iterator[Proposal]:
        for label, level, call in self._proposal(self._wide[0]):
            found = {repr(other.drawn): (at, other) for at, other in reversed(list(self.palette.with_other_data(call)))}
            found.pop(repr(call.drawn), None)
            for at, other in reversed(found.values()):
                yield Proposal(
                    f"{label}-row{at + 1}", f"{level}, data of {self.palette.table.calls[at].case.name}", other
                )

    def _proposal(self, counts: Counts, dtypes: Dtypes | None = None, start: str = "") -> Iterator[Proposal]:
        """Its label tells the call, whatever proposed it."""
        with suppress(DroppedError):
            call = self.form.call(counts)
            if dtypes and not (call := self.palette.in_dtypes(call, dtypes)):  # type: ignore[assignment]
                return
            leads = [tie.slots[0] for tie in self.form.ties.ties]
            shape = "x".join(str(call.lengths[lead]) for lead in leads)
            names = [each.dtype for each in call.tensors.values()] if dtypes else [call.main.dtype]
            typed = "_".join(name for name, _ in itertools.groupby(names))
            level = ", ".join(f"{lead} = {call.lengths[lead]}" for lead in leads)
            yield Proposal(f"{start}{shape}-{typed}", level, call)

    @cached_property
    def _dtypes(self) -> list[Dtypes]:
        return list(map(dtypes_of, self.palette.retyped(self.form.habits.example)))

    @cached_property
    def _wide(self) -> list[Counts]:
        solver = self._solver
        found = (solver.fitted(solver.base, {each: count}) for count in _WIDE for each in solver.lengths[-1:])
        return [counts_of(each) for each in found if each] or [self.form.ties.counts]

    @cached_property
    def _solver(self) -> Solver:
        form, example = self.form, self.form.habits.example
        dtype, _ = held_as(example.main.dtype, ())
        lengths_at = cache(form.lengths)
        # An output is left out if it has a length that only the golden knows. That of the example may be huge.
        tensors = [[Slot(name, axis) for axis in range(len(each.shape))] for name, each in example.tensors.items()]
        known = {
            slot
            for slot, n in example.axes.items()
            if n < 2 or slot in form.habits.followers or slot.name in example.inputs
        }
        tensors = [slots for slots in tensors if known.issuperset(slots)]
        tied = Tied(
            inputs=[Input("lengths", fill=lambda: Values(b""))],  # so the generator leaves the data alone
            dtype=dtype,
            base=form.ties.counts,
            specs_at=lambda counts: {"lengths": TensorSpec(dtype, counts)},
            work_at=lambda counts: sum(math.prod(map(lengths_at(counts).__getitem__, slots)) for slots in tensors),
            is_wanted=lambda counts, _: form.habits.allow(lengths_at(counts)),
        )
        return tied.solver(form.asker.selection.soc, form.asker.selection.seed, form.asker.selection.chip)
