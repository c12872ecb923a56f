"""A fingerprint is `<case>-<code>`: a hash of what was asked for, and one of the code that answered."""

import inspect
import json
from dataclasses import astuple
from functools import cache
from pathlib import Path

import xxhash

from opgold.golden.case import Case
from opgold.golden.operator import Operator
from opgold.golden.tensor import TensorSpec

_GOLDEN_PACKAGE = Path(__file__).parent.parent


def fingerprint(case: Case) -> str:
    return f"{case_hash(case)}-{code_hash(case.operator)}"


def case_hash(case: Case) -> str:
    """Stored goldens stay usable only while this gives the same hash for the same case."""
    budget = case.tolerance and case.tolerance.model_dump(exclude_defaults=True)
    asked = [case.id, case.soc, case.seed, case.expect, case.factor, case.level, budget, case.arguments]
    asked += [case.drawn_as] if case.drawn_as else []
    return xxhash.xxh3_64_hexdigest(json.dumps(asked, sort_keys=True, default=_plain).encode())


def _plain(value: TensorSpec | bytes) -> object:
    if isinstance(value, bytes):
        return xxhash.xxh3_64_hexdigest(value)
    view = [astuple(value.layout)] if value.is_view else []
    marks = [value.marks] if value.marks else []
    return [value.dtype.name, value.shape, value.format, value.fill and astuple(value.fill), *view, *marks]


@cache
def code_hash(operator: Operator) -> str:
    shared = sorted([*_GOLDEN_PACKAGE.glob("*.py"), *_GOLDEN_PACKAGE.glob("ops/_*.py")])
    sources = [*shared, Path(inspect.getfile(operator.reference))]
    return xxhash.xxh3_64_hexdigest(b"".join(source.read_bytes() for source in sources))
