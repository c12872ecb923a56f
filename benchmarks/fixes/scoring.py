"""Find the triggers, and the cases that meet them."""

import importlib
import pkgutil
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress

import opgold
from benchmarks.fixes.trigger import Call, Trigger
from opgold.golden.spec.case import Case
from opgold.system.errors import TooLargeToReadError
from opgold.system.threads import cores

PARTS = ("read", "unread")


def triggers_of(part: str) -> dict[str, Trigger]:
    package = importlib.import_module(f"{__package__}.{part}")
    modules = (
        importlib.import_module(f"{package.__name__}.{each.name}") for each in pkgutil.iter_modules(package.__path__)
    )
    return {
        f"{part}/{name}": value
        for module in modules
        for name, value in vars(module).items()
        if isinstance(value, Trigger) and value.holds.__module__ == module.__name__
    }


def cases_that_meet(triggers: Mapping[str, Trigger], tier: str, seed: int) -> dict[str, list[Case]]:
    suites = sorted({(op, each.soc) for each in triggers.values() for op in each.ops})
    hits: dict[str, list[Case]] = {name: [] for name in triggers}
    with ProcessPoolExecutor(cores()) as pool:
        for task in [pool.submit(_of_one_suite, list(triggers), op, soc, tier, seed) for op, soc in suites]:
            for name, cases in task.result().items():
                hits[name] += cases
    return hits


def met_by(case: Case, triggers: Mapping[str, Trigger]) -> Iterator[str]:
    """A trigger that needs the data of a huge case is not met by it."""
    own = {name: each for name, each in triggers.items() if each.is_for(case)}
    call = Call(case, as_run=False) if own else None
    for name, each in own.items():
        with suppress(TooLargeToReadError):
            if call and each.holds(call) and (not call.has_read_data or each.holds(Call(case))):
                yield name


def _of_one_suite(names: Iterable[str], op: str, soc: str, tier: str, seed: int) -> dict[str, list[Case]]:
    known = {name: each for part in PARTS for name, each in triggers_of(part).items()}
    own = {name: known[name] for name in names if op in known[name].ops and known[name].soc == soc}
    hits: dict[str, list[Case]] = {name: [] for name in own}
    for case in sorted(
        opgold.load_cases(ops=[op], tier=tier, soc=soc, seed=seed), key=lambda each: each.tier == "huge"
    ):
        # The data of a huge case takes minutes, so those are asked only until one meets the trigger.
        for name in met_by(case, {name: own[name] for name in own if case.tier != "huge" or not hits[name]}):
            hits[name].append(case)
    return hits
