from contextlib import closing

from opgold.runners.execute import execute
from opgold.runners.registry import options_with
from opgold.session.job import Job, Options
from tests.helpers import bundled


def job_of(backend="sim", **options):
    own = {name: options.pop(name) for name in options_with() if name in options}
    return Job.of(Options(backend=backend, backend_options=own, **options))


def run_all(cases, backend="sim", **options):
    setup = job_of(backend, soc=cases[0].soc, **options).setup
    with closing(setup.backend):
        return [execute(case, setup) for case in cases]


def run_one(case, backend="sim", **options):
    return run_all([case], backend, **options)[0]


def named(*ids, soc="ascend950"):
    by_id = {case.id: case for case in bundled(soc)}
    return [by_id[each] for each in ids]


def verdicts(results):
    return [(result.outcome, result.reason) for result in results]
