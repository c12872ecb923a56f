"""The data of any case: from its operator's reference, or from a plugin."""

from opgold.golden import expected
from opgold.golden.spec.case import Case


def data_of(case: Case) -> expected.CaseData:
    if not case.row:
        return expected.generate(case)
    from opgold.golden.ttk import goldens

    return goldens.generate(case)
