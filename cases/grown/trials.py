"""The calls that grow from a form: those of the nightly generator, and those with other data."""

import itertools
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from opgold.cases.generate.candidates import MOST_WORK, Candidate
from opgold.cases.generate.resizing import resized, viewed_like
from opgold.cases.generate.solver import Solver
from opgold.cases.generate.table import STRATEGIES
from opgold.cases.grown.example import specs_in
from opgold.cases.grown.floats import SLOW, STEPS
from opgold.cases.grown.form import Form
from opgold.cases.grown.solving import Tied, counts_of, focus_of
from opgold.cases.grown.ties import Counts
from opgold.golden.spec.operator import Input
from opgold.golden.tensor import fills
from opgold.golden.tensor.number_types import part_of
from opgold.golden.tensor.tensors import NO_VIEW, TensorSpec

EXAMPLE, CONTENTS = "example", "contents"
# In the order in which they are generated. The others are about a contract, or about a declared output.
_OF_NIGHTLY = ("edge", "empty", "random", "edges", "data", "pair", "view")
_ORDINARY = (1e-7, 1e7)
_TELLING = (
    *("values up to 1e-3", "values up to 300", "values around -200", "rows of zeros", "a spike at the end of each row"),
    *(SLOW, "values growing from row to row", STEPS, "both extremes", "empty parts"),
)
_WIDE = (300, 2100)


@dataclass(frozen=True, eq=False)
class Trial:
    """A call that has no data yet."""

    form: Form
    counts: Counts
    strategy: str
    seed: int = 0
    kinds: Mapping[str, str] = field(default_factory=dict)  # by tensor, one of the kinds of its data
    changed: Mapping[str, TensorSpec] = field(default_factory=dict)  # by tensor, its data or its view in another shape
    focus: int | None = None  # the count that it is about

    @classmethod
    def of_example(cls, form: Form) -> "Trial":
        return cls(form, form.ties.counts, EXAMPLE, changed=form.example.specs)

    @property
    def is_telling(self) -> bool:
        """Of data: whether it goes first, where a slow kernel has no time for all."""
        return any(kind in _TELLING for kind in self.kinds.values())

    @cached_property
    def arguments(self) -> dict[str, TensorSpec | int]:
        found = self.form.arguments(self.form.ties.lengths(self.counts), self.kinds, self.seed)
        for name, spec in specs_in(found).items():
            if (old := self.changed.get(name)) and old.shape == spec.shape:
                found[name] = replace(old, fill=old.fill or spec.fill)
            elif old and old.size and spec.size:
                keeps_data = old.fill and self.form.data[name].is_free
                new = resized(replace(old, **NO_VIEW), spec.shape) if keeps_data else spec
                found[name] = replace(viewed_like(old, replace(new, fill=None)), fill=new.fill) if old.is_view else new
        return self.form.probe.laid_out(found)


@dataclass(frozen=True, eq=False)
class Sweep:
    form: Form
    soc: str
    seed: int
    non_finite: bool
    views: bool

    def batches(self) -> Iterator[Callable[[], list[Trial]]]:
        """Each takes a while to generate."""
        yield self._contents
        for strategy in _OF_NIGHTLY if self.form.ties.ties else ("data", "view"):
            yield from [partial(self._of_nightly, strategy)] if self.views or strategy != "view" else []

    def _of_nightly(self, strategy: str) -> list[Trial]:
        chance, trials = random.Random(f"{self.seed} {strategy}"), []
        for proposal in itertools.chain.from_iterable(STRATEGIES[strategy].tasks(self._solver)):
            trial = self._trial(proposal.candidate, strategy, chance)
            if strategy == "edge":
                trial = replace(trial, focus=focus_of(proposal))
            if strategy == "random" and self._kinds and not trial.changed and chance.random() < 0.3:
                trial = replace(trial, kinds=chance.choice(self._kinds))
            elif chance.random() < 0.3:  # gates that forget fast would hide what becomes of a long sequence
                trial = replace(
                    trial, kinds={name: SLOW for name, data in self.form.data.items() if SLOW in data.kinds}
                )
            trials.append(self._with_equal_twins(trial) if chance.random() < 0.6 else trial)
        # Queries without any keys, say, are no call of a kernel whose example has as many of each.
        twins = self.form.twins
        return [
            each for each in trials if all(bool(each.counts[one]) == bool(each.counts[other]) for one, other in twins)
        ]

    def _with_equal_twins(self, trial: Trial) -> Trial:
        """As in the example, which is the path that a kernel is mostly used on."""
        counts = list(trial.counts)
        for pair in self.form.twins:
            for at in pair:
                counts[at] = (
                    counts[trial.focus]
                    if trial.focus is not None and trial.focus in pair
                    else max(trial.counts[each] for each in pair)
                )
        return replace(trial, counts=tuple(counts)) if self.form.work.at(counts) <= 2 * MOST_WORK else trial

    def _trial(self, candidate: Candidate, strategy: str, chance: random.Random) -> Trial:
        changed = {
            name: replace(spec, fill=None) if spec.fill is _PLAIN else spec
            for name, spec in specs_in(candidate.arguments).items()
            if spec.fill is not _PLAIN or spec.is_view or spec.marks
        }
        return Trial(self.form, counts_of(candidate), strategy, chance.getrandbits(31), changed=changed)

    def _contents(self) -> list[Trial]:
        """Each kind of data in a small call, and with each length past a tile or several."""
        solver, chance = self._solver, random.Random(self.seed)
        wide = (solver.fitted(solver.base, {each: count}) for count in _WIDE for each in solver.lengths)
        shapes = dict.fromkeys([self.form.base, *(counts_of(each) for each in wide if each)])
        return [
            Trial(self.form, counts, CONTENTS, chance.getrandbits(31), kinds, focus=at)
            for (at, counts), kinds in itertools.product(enumerate(shapes), [{}, *self._kinds])
        ]

    @cached_property
    def _kinds(self) -> list[dict[str, str]]:
        """Of each tensor alone, and of all that have the kind."""
        own = [{name: kind} for name, data in self.form.data.items() for kind in data.kinds]
        kinds = dict.fromkeys(kind for each in own for kind in each.values())
        shared = [{name: kind for name, data in self.form.data.items() if kind in data.kinds} for kind in kinds]
        return [*own, *(each for each in shared if len(each) > 1)]

    @cached_property
    def _solver(self) -> Solver:
        form = self.form

        def specs_at(counts: Counts) -> dict[str, TensorSpec]:
            specs = specs_in(form.arguments(form.ties.lengths(counts), {}, 0))
            return {name: replace(spec, fill=_PLAIN) for name, spec in specs.items()}

        tied = Tied(
            inputs=[Input(name, fill=None if data.is_free else lambda: _PLAIN) for name, data in form.data.items()],
            dtype=next(iter(form.data.values())).dtype,
            base=form.base,
            specs_at=specs_at,
            work_at=form.work.at,
            is_wanted=lambda _, specs: all(map(self._is_wanted, specs.values())),
        )
        return tied.solver(self.soc, self.seed)

    def _is_wanted(self, spec: TensorSpec) -> bool:
        if spec.is_view and not self.views:
            return False
        if self.non_finite or (spec.fill is _PLAIN and not spec.marks):
            return True
        given = b"".join(element for _, element in spec.marks) + (
            spec.fill.elements if isinstance(spec.fill, fills.Values) else b""
        )
        sizes = np.abs(part_of(spec.dtype).widen(np.frombuffer(given, part_of(spec.dtype).storage))).tolist()
        sizes += [max(-spec.fill.low, spec.fill.high)] if isinstance(spec.fill, fills.Uniform) else []
        return all(not size or _ORDINARY[0] < size < _ORDINARY[1] for size in sizes)


_PLAIN = fills.Normal(0, 1)  # stands for the data of the example while the generator works
