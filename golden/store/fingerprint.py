"""A fingerprint is `<case>-<code>`: a hash of what was asked for, and one of the code that answered."""

import json
from dataclasses import astuple, fields, replace
from functools import cache
from pathlib import Path

import xxhash

from opgold.golden.spec.case import Case
from opgold.golden.spec.catalogue import is_bundled, source_of
from opgold.golden.spec.operator import Operator
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.row import Plugin

_GOLDEN_PACKAGE = Path(__file__).parent.parent


def fingerprint(case: Case) -> str:
    return f"{case_hash(case)}-{plugin_hash(case.row.plugin) if case.row else code_hash(case.operator)}"


def case_hash(case: Case) -> str:
    """Stored goldens stay usable only while this gives the same hash for the same case."""
    budget = case.tolerance and case.tolerance.model_dump(exclude_defaults=True)
    asked = [case.id, case.soc, case.seed, case.expect, case.factor, case.level, budget, _asked(case)]
    asked += [case.drawn_as] if case.drawn_as else []
    asked += [arithmetic] if (arithmetic := case.arithmetic.model_dump(exclude_defaults=True)) else []
    return _hash(asked)


def identity(case: Case) -> str:
    """Of what the case asks, whatever its name and seed. Stored results are matched by it, so it must not change."""
    if case.row:
        return _hash([case.op, _asked(case)])
    arguments = dict(case.arguments)
    for name, spec in case.inputs.items():
        if isinstance(spec.fill, Values) and spec.fill.drawn_from:
            arguments |= dict.fromkeys(case.outputs)  # their shapes may follow from what was drawn
            arguments[name] = replace(spec, fill=spec.fill.drawn_from)
    usual = _at_default(case)
    given = {name: value for name, value in arguments.items() if name not in usual}
    return _hash([case.op, case.expect, given, case.arithmetic.hf32])


def _asked(case: Case) -> object:
    """Of a row, no names of tensors: they depend on the headers and plugins at hand."""
    if case.row is None:
        return case.arguments
    row = case.row
    tensors = [[case.arguments.get(member or "") for member in slot.members] for slot in row.inputs + row.outputs]
    keywords = {name: value for name, value in row.keywords.items() if not name.endswith(("_name", "_version"))}
    return [tensors, repr(sorted(row.attributes.items())), repr(keywords), list(row.closeness.values())]


def _at_default(case: Case) -> set[str]:
    """Left out, so that an operator can gain such an argument."""
    operator, arguments = case.operator, case.arguments
    absent = {each.name for each in operator.inputs if each.optional and arguments[each.name] is None}
    return absent | {each.name for each in operator.attributes if arguments[each.name] == each.default}


def _hash(asked: object) -> str:
    return xxhash.xxh3_64_hexdigest(json.dumps(asked, sort_keys=True, default=_plain).encode())


def _plain(value: TensorSpec | bytes | DType | complex) -> object:
    if isinstance(value, bytes):
        return xxhash.xxh3_64_hexdigest(value)
    if not isinstance(value, TensorSpec):
        return str(value)
    view = [astuple(value.layout)] if value.is_view else []
    marks = [value.marks] if value.marks else []
    fill = value.fill and [getattr(value.fill, each.name) for each in fields(value.fill) if each.compare]
    return [value.dtype.name, value.shape, value.format, fill, *view, *marks]


@cache
def code_hash(operator: Operator) -> str:
    source = source_of(operator.name)
    shared = [*_GOLDEN_PACKAGE.glob("*.py"), *_GOLDEN_PACKAGE.glob("ops/_*.py")]
    return _hash_of_files(
        [*sorted(shared), *([source] if is_bundled(operator.name) else sorted(source.parent.glob("*.py")))]
    )


def plugin_hash(plugin: Plugin | None) -> str:
    """Of the choice of functions. A manifest has the hashes of their files."""
    return _hash([_plugin_code_hash(), plugin and [plugin.promote, *(member.name for member in plugin.members)]])


@cache
def _plugin_code_hash() -> str:
    return _hash_of_files(sorted([*_GOLDEN_PACKAGE.glob("*.py"), *_GOLDEN_PACKAGE.glob("plugins/**/*.py")]))


def _hash_of_files(files: list[Path]) -> str:
    return xxhash.xxh3_64_hexdigest(b"".join(file.read_bytes() for file in files))
