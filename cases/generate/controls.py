"""Calls to set beside a case, such as a valid control for a negative one."""

from functools import cache
from pathlib import Path

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.selection import Selection
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.chips import Chip


def own_file(case: Case) -> Path:
    """With the operator's own cases, whichever suite this one is from."""
    own = case.source.suite
    return own if own and own.exists() else case.file


def valid_cases_like(case: Case) -> list[Case]:
    """The core cases that compute something through the same API."""
    valid = (each for each in _core_cases_like(case) if each.expect == "ok" and not each.validation.api_limits)
    return [each for each in valid if all(spec.size for spec in (each.inputs | each.outputs).values())]


def invalid_cases_like(case: Case) -> list[Case]:
    """The core cases that the same API refuses for one rule."""
    return [each for each in _core_cases_like(case) if len(each.validation.broken) == 1 and each.validation.statuses]


def _core_cases_like(case: Case) -> list[Case]:
    found = _core_cases(own_file(case), case.op, case.chip, case.source.folders) if case.source.has_contract else []
    return [each for each in found if each.api.name == case.api.name]


@cache
def _core_cases(file: Path, op: str, chip: Chip, folders: tuple[Path, ...]) -> list[Case]:
    cases = load_file(file, Selection(Catalogue(folders), ops=[op], soc=chip.follows, chosen_chip=chip))
    return [case for case in cases if case.tier == TIERS[0]]
