"""The data of any case: from its operator's reference, or from a plugin."""

from opgold.golden import expected
from opgold.golden.case import Case
from opgold.golden.plugins import goldens


def data_of(case: Case) -> expected.CaseData:
    return goldens.generate(case) if case.row else expected.generate(case)
