"""Find the triggers, and a case that meets each."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain

from benchmarks.fixes.trigger import Call, Trigger
from opgold.cases.generate.strategies import NAMES
from opgold.cases.loader.documents import parts_of
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import suite_files
from opgold.golden.spec.case import TIERS, Case, Tier
from opgold.system.errors import TooLargeToReadError

PARTS = ("read", "unread", "wider")
# Asked first, which only saves time.
_LIKELIEST = ("around", "triple", "balanced", "relative", "far", "long", "mode", "cross")


def triggers_of(part: str) -> dict[str, Trigger]:
    package = importlib.import_module(f"{__package__}.{part}")
    names = (f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__))
    return {
        f"{part}/{name}": value
        for module in map(importlib.import_module, names)
        for name, value in vars(module).items()
        if isinstance(value, Trigger) and value.holds.__module__ == module.__name__
    }


def hits_of_a_night(triggers: Mapping[str, Trigger], tier: Tier, seed: int) -> Iterator[tuple[str, Case]]:
    """Each trigger that is met, with a case of the lowest tier that meets it."""
    unmet = dict(triggers)
    for each in TIERS[: TIERS.index(tier) + 1]:
        for op, soc in sorted({(op, trigger.soc) for trigger in unmet.values() for op in trigger.ops}):
            own = {name: trigger for name, trigger in unmet.items() if op in trigger.ops and trigger.soc == soc}
            for name, case in first_hits(own, _only_of_tier(Selection(ops=[op], tier=each, soc=soc, seed=seed))):
                del unmet[name]
                yield name, case


def first_hits(triggers: Mapping[str, Trigger], cases: Iterable[Case]) -> Iterator[tuple[str, Case]]:
    unmet = dict(triggers)
    for case in cases if unmet else ():
        for name in list(met_by(case, unmet)):
            del unmet[name]
            yield name, case
        if not unmet:
            return


def met_by(case: Case, triggers: Mapping[str, Trigger]) -> Iterator[str]:
    """A trigger that needs the data of a very large case is not met by it."""
    own = {name: each for name, each in triggers.items() if each.is_for(case)}
    call = Call(case, as_run=False) if own else None
    for name, each in own.items():
        with suppress(TooLargeToReadError):
            if call and each.holds(call) and (not call.has_read_data or each.holds(Call(case))):
                yield name


def _only_of_tier(selection: Selection) -> Iterator[Case]:
    """Generated as they are asked for, since most triggers are met early. A call may come twice."""
    parts = [part for file in suite_files([], selection) for part in parts_of(file, selection)]
    yield from (case for part in parts for case in part.written if case.tier == selection.tier)
    for strategy in dict.fromkeys([*_LIKELIEST, *NAMES]):
        for base in (part.base for part in parts if part.base and strategy in part.base.strategies):
            if base.tier_of(strategy) == selection.tier:
                yield from (base.case(strategy, draft) for draft in chain.from_iterable(base.tasks(strategy)))
