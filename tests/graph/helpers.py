from tests.aclnn import helpers
from tests.helpers import own_cases


def cases(*ids):
    return [next(case for case in own_cases(each.partition("/")[0]) if case.id == each) for each in ids]


def run_all(cases, backend="sim-graph", **options):
    return helpers.run_all(cases, backend, **options)


def run_one(case, backend="sim-graph", **options):
    return run_all(cases(case) if isinstance(case, str) else [case], backend, **options)[0]
