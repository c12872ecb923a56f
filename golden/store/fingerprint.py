"""A fingerprint is `<case>-<code>`: a hash of what was asked for, and one of the code that answered."""

import json
from dataclasses import fields

import xxhash

from opgold.golden.spec.case import Case
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec


def fingerprint(case: Case) -> str:
    return f"{case_hash(case)}-{case.source.code_hash}"


def case_hash(case: Case) -> str:
    """Stored goldens stay usable only while this gives the same hash for the same case."""
    case = case.newest
    budget = case.tolerance and case.tolerance.model_dump(exclude_defaults=True)
    asked = [case.id, case.soc, case.seed, case.expect, case.factor, case.level, budget, case.source.call_of(case)]
    asked += [case.chip.name] if case.chip.is_borrowing else []
    asked += [case.drawn_as] if case.drawn_as else []
    asked += [arithmetic] if (arithmetic := case.arithmetic.model_dump(exclude_defaults=True)) else []
    if case.expect == "ok" and any(spec.is_blocked for spec in (case.inputs | case.outputs).values()):
        asked += ["blocked"]  # release 0.1.0 stored such a tensor in row-major order
    return _hash(asked)


def identity(case: Case) -> str:
    """Of what the case asks, whatever its name and seed. Stored results are matched by it, so it must not change."""
    return _hash(case.source.identity_of(case.newest))


def _hash(asked: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(asked, sort_keys=True, default=_plain).encode())


def _plain(value: TensorSpec | bytes | DType | complex) -> object:
    if isinstance(value, bytes):
        return xxhash.xxh3_64_hexdigest(value)
    if not isinstance(value, TensorSpec):
        return str(value)
    view = [list(vars(value.layout).values())] if value.is_view else []
    marks = [value.marks] if value.marks else []
    packing = [[value.c0, value.padding, value.packed_in]] if value.c0 or value.padding or value.packed_in else []
    fill = value.fill and [getattr(value.fill, each.name) for each in fields(value.fill) if each.compare]
    return [value.dtype.name, value.shape, value.format, fill, *view, *marks, *packing]
