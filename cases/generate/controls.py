"""Valid calls to set beside a case: a small one as a control, and a large one to leave its data on the cores."""

from functools import cache
from pathlib import Path

from opgold.cases.loader.documents import load_file
from opgold.cases.loader.selection import Selection
from opgold.golden.spec.case import TIERS, Case
from opgold.golden.spec.catalogue import cases_of
from opgold.golden.tensor.number_types import Ieee


def control_for(negative: Case) -> Case | None:
    """Of the same dtype, if there is one. It shows that the library does not refuse everything."""
    main = negative.operator.inputs[0].name
    dtype = negative.inputs[main].dtype if main in negative.inputs else None
    return min(_alike(negative), key=lambda case: (case.inputs[main].dtype != dtype, _size(case)), default=None)


def primer_for(case: Case) -> Case | None:
    if case.row:
        return None
    main = case.operator.inputs[0].name
    return max((each for each in _alike(case) if isinstance(each.inputs[main].dtype, Ieee)), key=_size, default=None)


def own_file(case: Case) -> Path:
    """With the operator's own cases, whichever suite this one is from."""
    own = cases_of(case.op)
    return own if own.exists() else case.file


def _alike(case: Case) -> list[Case]:
    """The core cases that compute something through the same API."""
    return [each for each in _working_cases(own_file(case), case.op, case.soc) if each.api.name == case.api.name]


@cache
def _working_cases(file: Path, op: str, soc: str) -> list[Case]:
    cases = load_file(file, Selection(ops=[op], soc=soc))
    valid = (case for case in cases if case.tier == TIERS[0] and case.expect == "ok" and not case.validation.api_limits)
    return [case for case in valid if all(spec.size for spec in (case.inputs | case.outputs).values())]


def _size(case: Case) -> int:
    return sum(spec.nbytes for spec in (case.inputs | case.outputs).values())
