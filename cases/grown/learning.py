"""Learn from the reference how an example can grow: its ties, and what its integers stand for."""

import itertools
import math
import time
from collections.abc import Iterator
from dataclasses import replace

from opgold.cases.grown.example import specs_in
from opgold.cases.grown.form import Data, Form, filled
from opgold.cases.grown.integers import IntegerData
from opgold.cases.grown.probe import Arguments
from opgold.cases.grown.ties import Lengths, Slot, elements_of, ties_of
from opgold.golden.tensor import fills

_PRIMES = (7, 11, 13, 17, 19, 23, 29, 31, 37)
_FAR = 5000


def learned(form: Form, seconds: float = math.inf) -> Form:
    """Lengths whose ties are not found in that time stay as they are."""
    deadline = time.monotonic() + seconds
    if not form.is_valid(form.ties.example):  # the reference wants more of the data than a probe has
        return form
    own: Arguments = {**form.example.specs, **form.example.integers}
    ties = ties_of(
        form.ties.example,
        lambda lengths: time.monotonic() < deadline and form.is_valid(lengths),
        lambda slot: bool(form.probe.agree(own, {**own, slot.name: 1})),
    )
    form = _with_even_halves(replace(form, ties=ties))
    while pair := next((pair for pair, is_shown in form.twins.items() if not is_shown), None):
        form = replace(form, ties=form.ties.joined(*pair))  # as the pages of a key cache and of a value cache
    if not any(isinstance(each, IntegerData) and each.may_be_limited for each in form.data.values()):
        return form
    lengths = _distinct_lengths(form)
    return replace(form, data={name: _with_role(form, name, lengths) for name in form.data})


def _with_even_halves(form: Form) -> Form:
    """`rotate_half` takes an odd length too, but means nothing by it."""
    ties = list(form.ties.ties)
    for at, tie in enumerate(ties):
        if tie.unit % 2 and not form.ties.counts[at] % 2:
            even = (form.base[at] // 2 + 1) * 2
            tried = (form.ties.lengths((*form.base[:at], count, *form.base[at + 1 :])) for count in (even, even + 2))
            if all(_halves(form, lengths, lengths[tie.slots[0]]) for lengths in tried):
                ties[at] = replace(tie, unit=2 * tie.unit)
    return replace(form, ties=replace(form.ties, ties=tuple(ties)))


def _halves(form: Form, lengths: Lengths, length: int) -> bool:
    cuts = (
        step for step in form.probe.steps(form.plain(lengths)) if step.name in ("slice", "split", "split_with_sizes")
    )
    return any((length, length // 2) in zip(step.operands[0], step.result, strict=True) for step in cuts)


def _distinct_lengths(form: Form) -> Lengths:
    """Small ones, of which no two ties have the same by chance."""
    counts = form.base
    for at, prime in enumerate(_PRIMES[: len(counts)]):
        tried = ((*counts[:at], each, *counts[at + 1 :]) for each in (prime, counts[at] + 1 + at))
        fitting = (each for each in tried if elements_of(form.ties.lengths(each)) < 2**20)
        counts = next((each for each in fitting if form.is_valid(form.ties.lengths(each))), counts)
    return form.ties.lengths(counts)


def _with_role(form: Form, name: str, lengths: Lengths) -> Data:
    data, probe, arguments = form.data[name], form.probe, form.arguments(lengths, {}, 0)
    if not (isinstance(data, IntegerData) and data.may_be_limited):
        return data
    for other, spec in specs_in(arguments).items():
        if isinstance(each := form.data[other], IntegerData) and each.role == "data" and each.may_be_limited:
            arguments[other] = replace(spec, fill=fills.uniform(each.dtype, min(each.low, 1), 1))

    def at(value: int) -> Arguments:
        return {**arguments, name: filled(specs_in(arguments)[name], value)}

    # An index is refused from some length on. A length is refused, or makes no difference, beyond one.
    tried = {0, 1, *(lengths[slot] for slot in data.limit)}  # parts may add up to a length by chance
    for limit in _limits(form.ties.example, name, data.high):
        if (length := math.prod(lengths[slot] for slot in limit)) in tried or probe.outputs(at(length - 1)) is None:
            continue
        tried.add(length)
        if (last_is_alike := probe.agree(at(length - 1), at(length))) is None:
            return replace(data, role="indices", limit=limit)
        if not last_is_alike and probe.agree(at(length), at(length + 1)) is not False:
            return replace(data, role="lengths", limit=limit)
    if data.role != "data":
        return data
    steps = probe.steps(at(1))
    compares = any(step.name in ("lt", "le", "gt", "ge") for step in steps)
    masked = {step.result.numel() for step in steps if compares and step.name == "arange"}
    example = form.ties.example
    axes = [slot for slot, n in example.items() if slot.axis is not None and n >= data.high > 1 and slot.name != name]
    if len(fitting := {lengths[slot]: slot for slot in axes if lengths[slot] in masked}) == 1:
        return replace(data, role="lengths", limit=(*fitting.values(),))
    if (
        not masked
        and steps == probe.steps(at(2)) == probe.steps(at(_FAR))
        and probe.agree(at(_FAR), at(_FAR + 1)) is False
    ):
        return replace(data, role="numbers")
    return replace(data, ceilings=tuple(axes))  # it may still be the length of one of them


def _limits(example: Lengths, name: str, high: int) -> Iterator[tuple[Slot, ...]]:
    """Lengths, and products of two, that the values of the example do not exceed."""
    slots = sorted((slot for slot, length in example.items() if length > 1), key=lambda slot: slot.name == name)
    for limit in itertools.chain(zip(slots), itertools.combinations(slots, 2)):
        if math.prod(example[slot] for slot in limit) >= high:
            yield limit
