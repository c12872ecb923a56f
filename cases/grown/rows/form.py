"""The calls that grow from one row: the ties of its lengths, which the rows propose and the plugin confirms."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np

from opgold.cases.grown.rows.asking import Answer, Asker, DroppedError
from opgold.cases.grown.rows.call import Call
from opgold.cases.grown.rows.habits import Follower, Habits
from opgold.cases.grown.rows.indices import ends_of
from opgold.cases.grown.ties import Counts, Lengths, Slot, Ties, ties_of
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk.messages import MISSING_PACKAGE, TOO_SLOW
from opgold.golden.ttk.standards import agree

_SMALL, _TINY = 2**12, 2**8  # elements of the largest tensor of a base, and of one whose plugin loops over them
_KEPT_FACTORS = (2, 32, 256)  # a plugin may want whole blocks
_MOST_LEADS, _MOST_INTEGERS, _MOST_PROBES = 6, 4, 8
_MOST_DISTINCT = 2**12  # indices that a row lists
_LONG = 256  # from here on, a sum may drift


@dataclass(frozen=True, eq=False)
class Form:
    habits: Habits
    asker: Asker
    small: Lengths  # of all leads
    base: Answer
    ties: Ties

    @classmethod
    def learned(cls, habits: Habits, asker: Asker) -> "Form":
        """Raises `DroppedError` with the cause if nothing grows from the example."""
        if not habits.leads:
            raise DroppedError("the rows or their formats fix each of its lengths")
        small, base = smallest(habits, asker)
        form = cls(habits, asker, small, base, Ties({}))
        leads = form._known_leads()[:_MOST_LEADS]
        start = {slot: habits.lengths(small)[slot] for slot in (*leads, *habits.free_integers[:_MOST_INTEGERS])}

        @cache
        def is_valid(*values: int) -> bool:
            with suppress(DroppedError):
                return bool(form._fitted(form._call_at(dict(zip(start, values, strict=True)))))
            return False

        ties = ties_of(start, lambda lengths: is_valid(*map(lengths.get, start)), lambda _: False, _MOST_PROBES)
        if not ties.ties:
            raise DroppedError("its plugin takes no other lengths that keep what the rows have in common")
        return replace(form, ties=ties)

    def lengths(self, counts: Counts) -> dict[Slot, int]:
        return self.habits.lengths({**self.small, **self.ties.lengths(counts)})

    def call(self, counts: Counts) -> Call:
        """Raises `DroppedError`."""
        return self._call_at(self.ties.lengths(counts))

    def confirmed(self, call: Call, name: str) -> Call:
        """As the case of that name, with the shapes of its goldens. Raises `DroppedError`."""
        is_long = max(call.axes.values(), default=0) >= _LONG
        # Where even the base drifts, the plugin means something by its dtypes, and wider ones tell nothing.
        answer = self._fitted(self._with_distinct(call), name, checks_drift=is_long and self.base.is_steady)
        if not answer.is_steady:
            raise DroppedError("its golden is too inexact at this length")
        return self._with_room(call, answer.call)

    def _call_at(self, given: Lengths) -> Call:
        if not self.habits.allow(lengths := self.habits.lengths({**self.small, **given})):
            raise DroppedError("it breaks what the rows have in common")
        return self.habits.call_at(lengths)

    def _fitted(self, call: Call, name: str = "", *, checks_drift: bool = False) -> Answer:
        answer = self.asker.answer(call, name, checks_drift=checks_drift)
        if answer.judged != self.base.judged:
            raise DroppedError("its plugin gives other outputs than for the example")
        found = answer.call.axes
        if found.keys() != self.base.call.axes.keys() or any(found[it] != call.axes[it] for it in self._foreseen):
            raise DroppedError("its golden has another shape than the rows foretell, so an input does not fit")
        return answer

    @cached_property
    def _foreseen(self) -> list[Slot]:
        """The axes of outputs that equal another length, in the rows and for the plugin."""
        habits, found = self.habits, self.base.call
        lengths, opened = habits.lengths(self.small), habits.example.row.open_outputs
        return [
            slot
            for slot, each in habits.followers.items()
            if slot.name in found.outputs and found.outputs[slot.name].slot.name not in opened
            if each == Follower(each.lead) and found.axes.get(slot) == lengths[slot]
        ]

    def _with_room(self, asked: Call, found: Call) -> Call:
        """An output that the data shapes keeps the size that the rows would give it, which is its largest."""
        opened = (name for name, each in asked.outputs.items() if each.slot.name in asked.row.open_outputs)
        return found.with_tensors(
            {it: asked.outputs[it] for it in opened if asked.outputs[it].size > found.outputs[it].size}
        )

    def _known_leads(self) -> list[Slot]:
        """Where no golden tells the shape of an output, only a length that the rows show in it can change."""
        habits, call, judged = self.habits, self.base.call, self.base.judged
        unknown = [slot for slot, n in call.axes.items() if slot.name in call.outputs and n > 1]
        unknown = [slot for slot in unknown if slot not in habits.followers]
        if not (unknown and judged):
            return habits.leads
        is_told = all(slot.name in judged for slot in unknown)
        try:  # a plugin may take the shape from the row
            misled = self.asker.answer(call.resized(call.lengths | {slot: call.axes[slot] + 1 for slot in unknown}))
        except DroppedError:
            misled = None
        if is_told and misled and misled.call.shapes == call.shapes:
            return habits.leads
        shown = {each.lead for slot, each in habits.followers.items() if slot.name in call.outputs}
        return [lead for lead in habits.leads if lead in shown]

    def _with_distinct(self, call: Call) -> Call:
        """Of two writes to one place, a device may keep either. So such indices are listed, and differ."""
        listed = {}
        for name in self._overwriting:
            tensor = call.tensors[name]
            low, high = map(int, ends_of(tensor))
            values = range(max(low, 0), high + 1)
            if tensor.size > min(len(values), _MOST_DISTINCT):
                raise DroppedError(f"{name} cannot hold so many distinct indices")
            listed[tensor.slot.name] = random.Random(repr(call.shapes)).sample(values, tensor.size)
        return Call(call.case, call.tensors, {**call.attributes, **listed})

    @cached_property
    def _overwriting(self) -> list[str]:
        """The indices at which the order of the updates shows, once they are all the same."""
        call = self.base.call
        if not self.base.judged or (call.row.plugin and call.row.plugin.input):  # that sees to its own indices
            return []
        names = (each.name for each in self.habits.indices if not call.tensors[each.name].slot.is_list)
        return [name for name in names if self._shows_order(name, list(self._updates_beside(name)))]

    def _shows_order(self, indices: str, updates: Sequence[str]) -> bool:
        if not updates:
            return False
        with suppress(DroppedError):
            inputs = dict(self.asker.data(self.base.call).inputs)
            own = inputs[indices]
            inputs[indices] = Tensor(own.dtype, np.full_like(own.data, own.data.max(initial=0)))
            flipped = {name: Tensor(inputs[name].dtype, inputs[name].data[::-1].copy()) for name in updates}
            one, other = (self.asker.data(self.base.call, each).expected for each in (inputs, inputs | flipped))
            return not all(agree(one[name].golden, other[name].golden) for name in one)
        return False

    def _updates_beside(self, indices: str) -> Iterator[str]:
        """Inputs that have an entry for each index, where an output is not made of such entries."""
        call, followers = self.base.call, self.habits.followers
        first = next(iter(call.inputs))
        lead = followers.get(Slot(indices, 0))
        holders = {slot.name for slot, each in followers.items() if each == lead}
        if lead and any(name not in holders or each.shape == call.main.shape for name, each in call.outputs.items()):
            updates = (name for name, each in call.drawn.items() if each.dtype == call.main.dtype)
            yield from (it for it in updates if it not in (first, indices) and followers.get(Slot(it, 0)) == lead)


def smallest(habits: Habits, asker: Asker) -> tuple[Lengths, Answer]:
    """A small call like the example, to ask the plugin about."""
    own = {lead: habits.example.lengths[lead] for lead in habits.leads}
    errors: list[DroppedError] = []
    tried: list[Lengths] = []
    for most in (_SMALL, _TINY):
        for lengths in (*_lowered_ways(habits, own, most), own):
            if lengths not in tried:
                tried.append(lengths)
                try:
                    return lengths, asker.answer(habits.call_at(habits.lengths(lengths)), checks_drift=True)
                except DroppedError as error:
                    errors.append(error)
                if errors[-1].reason == MISSING_PACKAGE:
                    raise errors[-1]
                if errors[-1].reason == TOO_SLOW:
                    break
        if errors[-1].reason != TOO_SLOW:
            break
    raise errors[0]


def _lowered_ways(habits: Habits, own: Lengths, most: int) -> Iterator[Lengths]:
    """The last ones leave a length alone, as it may be tied in a way that the rows do not show."""
    yield from (_lowered(habits, own, list(own), most, factor) for factor in _KEPT_FACTORS)
    for kept in list(own)[:_MOST_LEADS]:
        yield _lowered(habits, own, [lead for lead in own if lead != kept], most, _KEPT_FACTORS[0])


def _lowered(habits: Habits, own: Lengths, leads: Sequence[Slot], most: int, factor: int) -> Lengths:
    """Each stays a multiple of what it shares with the factor."""
    found, stuck = dict(own), set[Slot]()
    while True:
        lengths = habits.lengths(found)
        tensors = habits.example.tensors
        axes = {name: [Slot(name, axis) for axis in range(len(each.shape))] for name, each in tensors.items()}
        large = (slots for slots in axes.values() if math.prod(lengths[slot] for slot in slots) > most)
        holding = {habits.followers[slot].lead for slots in large for slot in slots if slot in habits.followers}
        if not (open_ones := [lead for lead in leads if lead in holding - stuck]):
            return found
        lead = max(open_ones, key=found.__getitem__)
        unit = math.gcd(own[lead], factor)
        count = found[lead] // unit
        lower = (
            {**found, lead: each * unit} for each in (math.isqrt(count), count // 2) if 1 < each * unit < found[lead]
        )
        if fitting := next((each for each in lower if habits.allow(habits.lengths(each))), None):
            found, stuck = fitting, set()
        else:
            stuck.add(lead)
