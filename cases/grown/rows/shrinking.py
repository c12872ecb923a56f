"""Smaller rows like one that has only a plugin. Its ties say which lengths go together."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from opgold.cases.generate.shrinking import lower_values
from opgold.cases.grown.rows.asking import Asker, DroppedError
from opgold.cases.grown.rows.call import Call
from opgold.cases.grown.rows.examples import Examples
from opgold.cases.grown.rows.form import Form
from opgold.cases.grown.rows.growth import examples_among
from opgold.cases.grown.ties import Counts, Lengths, Ties
from opgold.cases.importers.loading import Loader
from opgold.cases.loader.selection import Selection
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.ttk.plugin_operator import row_of


class Shrinker:
    def __init__(self, case: Case, name: str, selection: Selection) -> None:
        """Smaller cases get that name, which decides their data. Raises `DroppedError` if no length can change."""
        written = Loader(replace(selection, ids=(), tier=TIERS[0]), is_alone=True).cases(case.file)
        calls, call = examples_among([each for each in written if each.op == case.op], selection), Call.of(case)
        if example := next((each for each in calls if each.case.name == row_of(case).example), None):
            # Without the indices that were listed for its shapes.
            kept = {key: value for key, value in call.attributes.items() if key in example.attributes}
            call = Call(example.case, call.tensors, kept)
        self._name = name
        self._form = Form.learned(Examples([*calls, call], selection).habits_of(call), Asker(selection))
        self._counts: dict[object, Counts] = {}
        self._start = _counts_at(self._form.ties, call.lengths)

    def smaller_cases(self, case: Case) -> Iterator[Iterator[Case]]:
        """For each tie, the ways to lower it, the boldest first."""
        counts = self._counts.get(Call.of(case).shapes, self._start)
        for at in sorted(range(len(counts)), key=lambda each: -counts[each]):
            lower = ((*counts[:at], count, *counts[at + 1 :]) for count in lower_values(counts[at], 1))
            yield (found for each in lower if (found := self._case(each, Call.of(case).size)))

    def _case(self, counts: Counts, most: int) -> Case | None:
        with suppress(DroppedError):
            if (call := self._form.confirmed(self._form.call(counts), self._name)).size < most:
                self._counts[call.shapes] = counts
                return self._form.asker.case(call, self._name)
        return None


def _counts_at(ties: Ties, lengths: Lengths) -> Counts:
    """The form was learnt on a smaller call. A slot in two ties grows with both, so the wider tie is settled first."""
    counts = list(ties.counts)
    for at, tie in sorted(enumerate(ties.ties), key=lambda each: -len(each[1].slots)):
        counts[at] = max(counts[at] * lengths[tie.slots[0]] // ties.lengths(tuple(counts))[tie.slots[0]], 1)
    return tuple(counts)
