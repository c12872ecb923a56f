"""A valid call to set beside a negative case, to show that the library does not refuse everything."""

from functools import cache
from pathlib import Path

from opgold.cases.suite import BUNDLED, Selection, load_file
from opgold.golden.case import Case


def control_for(negative: Case) -> Case | None:
    """The smallest case that computes something through the same API; of the same dtype, if there is one."""
    bundled = BUNDLED / f"{negative.op}.yaml"
    cases = _working_cases(bundled if bundled.exists() else negative.file, negative.op, negative.soc)
    main = negative.operator.inputs[0].name
    dtype = negative.inputs[main].dtype if main in negative.inputs else None
    candidates = (case for case in cases if case.api.name == negative.api.name)
    return min(candidates, key=lambda case: (case.inputs[main].dtype != dtype, _size(case)), default=None)


@cache
def _working_cases(file: Path, op: str, soc: str) -> list[Case]:
    cases = load_file(file, Selection(ops=[op], soc=soc))
    valid = (case for case in cases if case.expect == "ok" and not case.ruling.api_limits)
    return [case for case in valid if all(spec.size for spec in (case.inputs | case.outputs).values())]


def _size(case: Case) -> int:
    return sum(spec.nbytes for spec in (case.inputs | case.outputs).values())
