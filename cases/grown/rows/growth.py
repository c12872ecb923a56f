"""The cases that grow from those of one file."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from opgold.cases.grown.rows.asking import Asker, DroppedError, read_row
from opgold.cases.grown.rows.call import Call
from opgold.cases.grown.rows.examples import Examples
from opgold.cases.grown.rows.form import smallest
from opgold.cases.grown.rows.sweep import QUOTAS, RANDOM, Sweep
from opgold.cases.importers.atk import NO_OPERATOR
from opgold.cases.importers.atk_rows import rows_of_atk
from opgold.cases.importers.context import WRONG_KIND, Context, within_limit
from opgold.cases.loader.cursor import Place
from opgold.cases.loader.files import JSON
from opgold.cases.loader.keywords import matcher_of
from opgold.cases.loader.selection import Selection
from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec.case import NO_GOLDEN, TIERS, Case
from opgold.golden.store.manifest import MANIFEST, StoreError, read_manifest
from opgold.golden.ttk.messages import TOO_SLOW
from opgold.system.tracebacks import explained

NOT_GROWN = "not_grown"
_MOST_FROM_ATK, _MOST_AS_WRITTEN = 24, 2**18  # cases, and the elements of one
_TOO_COSTLY = (TOO_SLOW, "plugin_crash", "plugin_timeout")


def grown_cases(written: Sequence[Case], selection: Selection) -> Iterator[Case]:
    """Each takes a call of its plugin. A little of everything comes first."""
    by_op: dict[tuple[str, str], list[Case]] = {}
    for case in written:
        by_op.setdefault((case.op, case.written_op), []).append(case)
    for cases in by_op.values():
        try:
            yield from _of_one_operator(cases, selection) if _is_asked_for(cases, selection) else ()
        except DroppedError as error:
            yield _not_grown(cases[0], selection, "skip", str(error))
        except (StoreError, *WRONG_KIND) as error:  # one odd table must not cost the others
            yield _not_grown(cases[0], selection, "error", explained(error))


def examples_among(cases: Sequence[Case], selection: Selection) -> list[Call]:
    """The rows with a golden; of ATK's cases, those that a plugin can make rows of. Raises `DroppedError`."""
    if cases[0].file.suffix.lower() != JSON:
        return [Call.of(case) for case in cases if not case.skip_reason]
    found, errors = [], []
    rows = [each for each in rows_of_atk(cases, selection) if not _is_left_out(each, selection)]
    guessed, asker = Examples([Call.of(case) for case in rows], selection), Asker(selection)
    for call in guessed.in_order(set()):
        try:  # ATK stores no outputs
            is_small = call.input_size <= _MOST_AS_WRITTEN
            found.append((asker.answer(call) if is_small else smallest(guessed.habits_of(call), asker)[1]).call)
        except DroppedError as error:
            errors.append(DroppedError(f"{call.case.name}: {error}", error.reason))
        if len(found) + len(errors) == _MOST_FROM_ATK:
            break
    if errors and not found:
        raise errors[0]
    return found


def _is_asked_for(cases: Sequence[Case], selection: Selection) -> bool:
    if _is_left_out(cases[0], selection):
        return False
    starts = (f"{cases[0].op}/{case.name}"[:100] for case in cases)
    others = set(selection.ids) - {case.id for case in cases}
    return (
        any(it.startswith(start) for start in starts for it in others) if selection.ids else selection.tier != TIERS[0]
    )


def _is_left_out(case: Case, selection: Selection) -> bool:
    """Its plugin must not run then."""
    return not {plain_name(case.op), plain_name(case.written_op)}.isdisjoint(map(plain_name, selection.skipped_ops))


def _of_one_operator(cases: Sequence[Case], selection: Selection) -> Iterator[Case]:
    if not (calls := examples_among(cases, selection)):
        yield from _stored(cases, selection)
        return
    examples = Examples(calls, selection)
    sweeps = [Sweep(form, examples.palette, is_first=not at) for at, form in enumerate(examples.forms())]
    growth = _Growth(selection, {case.name for case in cases})
    streams = [growth.cases(sweep, strategy) for sweep in sweeps for strategy in QUOTAS]
    yield from filter(None, itertools.chain.from_iterable(itertools.zip_longest(*streams)))


@dataclass
class _Growth:
    selection: Selection
    names: set[str]  # that are taken
    calls: set[str] = field(default_factory=set)

    def cases(self, sweep: Sweep, strategy: str) -> Iterator[Case | None]:
        """One or None for each proposal, so that which of two equal calls stays does not depend on the selection."""
        form, most = sweep.form, math.inf
        for label, level, call in sweep.proposals(strategy):
            name, key = within_limit(f"{call.case.name}.{strategy}-{label}"), repr((call.tensors, call.attributes))
            is_new = name not in self.names and key not in self.calls
            self.names.add(name)
            self.calls.update([] if strategy == RANDOM else [key])  # or the seed would decide which others exist
            try:
                is_wanted = is_new and call.input_size <= most and self._is_selected(call, name)
                case = form.asker.case(form.confirmed(call, name), name) if is_wanted else None
            except DroppedError as error:
                case = None
                most = call.input_size / 2 if error.reason in _TOO_COSTLY else most
            yield case and _as_generated(case, strategy, level)

    def _is_selected(self, call: Call, name: str) -> bool:
        """As far as that is known without the plugin."""
        selection, case_id = self.selection, f"{call.case.op}/{name}"
        return (
            (not selection.ids or case_id in selection.ids)
            and matcher_of(selection.keyword, [case_id])(case_id)
            and (selection.most_elements is None or call.input_size <= selection.most_elements)
        )


def _as_generated(case: Case, strategy: str, level: str) -> Case:
    """The data of a plugin's case is that of its row, so only a declared operator may get better data."""
    return replace(case, tier=TIERS[1], factor=strategy, level=level, generated=case.source.has_contract)


def _stored(cases: Sequence[Case], selection: Selection) -> Iterator[Case]:
    """Without the plugin, the manifests have the rows that it had confirmed."""
    root, examples = selection.plugins.stored, {case.name: case for case in cases}
    if not root or not any(case.left_out and case.left_out.reason in (NO_GOLDEN, NO_OPERATOR) for case in cases):
        return
    found = []
    for folder in (file.parent for file in sorted((root / cases[0].op).glob(f"*/{MANIFEST}"))):
        origin = (manifest := read_manifest(folder)).plugin if folder.name not in examples else None
        if origin and origin.example in examples and (manifest.factor != RANDOM or manifest.seed == selection.seed):
            case = read_row(selection, examples[origin.example], origin.cells, folder.name)
            found.append(_as_generated(case, manifest.factor, manifest.level))
    if not found and any((root / case.id).exists() for case in cases):
        raise DroppedError(f"{root} has no generated case; give --plugins")
    yield from found


def _not_grown(first: Case, selection: Selection, outcome: Literal["skip", "error"], cause: str) -> Case:
    """So that a night without grown cases does not look like a whole one."""
    context = Context(selection, Place(first.file, first.line), first.op, within_limit(f"{first.name}.grown"), ())
    case = context.left_out(outcome, NOT_GROWN, f"no case can be generated from {first.file.name}: {cause}")
    return replace(case, tier=TIERS[1], written_op=first.written_op, loaded_by=first.loaded_by)
