"""Valid calls to set beside a case, such as a control for a negative one."""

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
    found = _working_cases(own_file(case), case.op, case.chip, case.source.folders) if case.source.has_contract else []
    return [each for each in found if each.api.name == case.api.name]


@cache
def _working_cases(file: Path, op: str, chip: Chip, folders: tuple[Path, ...]) -> list[Case]:
    cases = load_file(file, Selection(Catalogue(folders), ops=[op], soc=chip.follows, chosen_chip=chip))
    valid = (case for case in cases if case.tier == TIERS[0] and case.expect == "ok" and not case.validation.api_limits)
    return [case for case in valid if all(spec.size for spec in (case.inputs | case.outputs).values())]
