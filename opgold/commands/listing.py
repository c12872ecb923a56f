from collections.abc import Sequence

from opgold.golden.case import Case


def list_cases(cases: Sequence[Case]) -> int:
    width = max(len(case.id) for case in cases)
    for case in cases:
        expectation = f"reject ({', '.join(case.ruling.broken)})" if case.ruling.broken else "ok"
        variation = f"{case.factor}: {case.level}" if case.factor else ""
        status = expectation if case.available else f"skip ({case.soc} has no {case.op})"
        print(f"{case.id:{width}}  {status:32}  {variation}".rstrip())
    return 0
