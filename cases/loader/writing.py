"""A case as a standalone YAML document."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.data.recorded import file_of
from opgold.golden.spec import contract, lists
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import Arguments
from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor import fills
from opgold.golden.tensor.number_types import Complex, DType
from opgold.golden.tensor.tensors import TensorSpec

_OUTPUT_FIELDS = ("dtype", "shape", "format")


def given_of(case: Case) -> dict[str, Any]:
    """The arguments that a file would give: no derived input, and of an output only what is not inferred."""
    operator, arguments = case.operator, case.arguments
    outputs = {output.name for output in operator.outputs_in(arguments)}
    given = {name: value for name, value in arguments.items() if name not in outputs}

    def completed(some: Arguments) -> Arguments:
        return contract.complete(operator, some, case.soc, lambda name, spec: spec)

    for declared in operator.inputs:
        fewer = {name: value for name, value in given.items() if name != declared.name}
        if (declared.derive or declared.optional) and completed(fewer)[declared.name] == arguments[declared.name]:
            given = fewer
    inferred = completed(given)
    for name in (each.name for each in operator.outputs_in(arguments)):
        if arguments[name] != (usual := inferred.get(name)):
            spec = arguments[name]
            differing = [
                key for key in _OUTPUT_FIELDS if spec and not (usual and getattr(spec, key) == getattr(usual, key))
            ]
            given[name] = spec and {key: getattr(spec, key) for key in differing} | _layout_fields(spec)
    for listed in (each.listed for each in operator.outputs if each.listed):
        if (names := lists.members(listed, arguments)) != lists.members(listed, inferred):
            given[listed] = tuple(given.pop(name, {}) for name in names)
    return given


def _without_computed_defaults(case: Case, given: dict[str, Any]) -> dict[str, Any]:
    """Data that the operator gives an input by default may be far too large to write out."""
    for name in (each.name for each in case.operator.inputs if each.fill):
        if (spec := given.get(name)) and isinstance(spec.fill, fills.Computed):
            bare = given | {name: replace(spec, fill=None)}
            is_default = contract.complete(case.operator, bare, case.soc, lambda _, each: each)[name] == spec
            given = bare if is_default else given
    return given


def as_yaml(case: Case, name: str, folder: Path | None = None) -> str:
    """Files in `folder`, where the document is to lie, are named relative to it."""
    return document_of(case.op, {name: entry_of(case, folder=folder)})


def document_of(op: str, entries: Mapping[str, Any]) -> str:
    document = {"op": op, "cases": dict(entries)}
    return yaml.dump(document, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True, width=116)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def entry_of(case: Case, *, with_its_data: bool = True, folder: Path | None = None) -> dict[str, Any]:
    """`with_its_data` keeps the data under another name or seed."""
    operator, entry = case.operator, {}
    formats = {declared.name: declared.format for declared in operator.inputs_in(case.arguments)}
    for key, value in _without_computed_defaults(case, given_of(case)).items():
        entry[key] = _tensor(value, formats[key], folder) if isinstance(value, TensorSpec) else _plain(value)
    for listed in (each.listed for each in (*operator.inputs, *operator.outputs) if each.listed):
        if not entry.keys().isdisjoint(names := lists.members(listed, case.arguments)):
            entry[listed] = [entry.pop(name, {}) for name in names]
    if with_its_data and not all(isinstance(spec.fill, fills.Values) or file_of(spec) for spec in case.inputs.values()):
        seed, drawn_for = case.drawn_as or (case.seed, case.id)
        entry["drawn_as"] = {"seed": seed, "case": drawn_for}
    if case.validation.broken:
        entry |= {"expect": "reject"} | (
            {"rule": case.validation.broken[0]} if len(case.validation.broken) == 1 else {}
        )
    if case.tolerance:
        entry["tolerance"] = case.tolerance.model_dump(exclude_defaults=True)
    entry |= {} if case.arithmetic.hf32 is None else {"hf32": case.arithmetic.hf32}
    having = [soc for soc in SOCS if soc in operator.dtypes]
    alike = [soc for soc in having if contract.validate(operator, case.arguments, soc).broken == case.validation.broken]
    entry |= {"socs": alike} if alike != having else {}
    return entry


def _layout_fields(spec: TensorSpec) -> dict[str, Any]:
    left_out = ("shape", "offset", "storage_shape") if spec.is_blocked else ("shape",)
    view = {key: value for key, value in asdict(spec.layout).items() if key not in left_out} if spec.is_view else {}
    return view | {key: value for key in ("c0", "packed_in") if (value := getattr(spec, key))}


def _tensor(spec: TensorSpec, usual_format: str, folder: Path | None) -> dict[str, Any]:
    dtype, fill = spec.dtype, spec.fill
    entry: dict[str, Any] = {"dtype": dtype, "shape": spec.shape}
    file = file_of(spec) if isinstance(fill, fills.Computed) else None
    if isinstance(fill, fills.Computed) and not file:
        fill = fills.Values(generate_tensor(spec, 0, "", "").data.tobytes())
    if file:
        path = file.saved.path
        entry |= {"file": path.name if path.parent == folder else str(path)} | ({"key": file.key} if file.key else {})
    elif isinstance(fill, fills.Values):
        numbers = literals_of(dtype, fill.elements)
        entry |= {} if spec.size == 0 else {"values" if len(numbers) == spec.size else "among": numbers}
    elif isinstance(fill, fills.Normal):
        entry["normal"] = [fill.mean, fill.deviation]
    elif isinstance(fill, fills.Uniform | fills.AnyFinite):
        entry["range"] = [fill.low, fill.high] if isinstance(fill, fills.Uniform) else "finite"
        # A file may not ask for more than fit, though the generator just leaves the rest out.
        if planted := literals_of(dtype, fill.include)[: spec.size // 2]:
            entry["include"] = planted
    elif isinstance(fill, fills.Among):
        entry["among"] = literals_of(dtype, b"".join(fill.elements))
    elif spec.size and fill:
        entry["range"] = "bits"
    entry |= {"at": {at: literals_of(dtype, element)[0] for at, element in spec.marks}} if spec.marks else {}
    entry |= {"format": spec.format} if spec.format != usual_format else {}
    entry |= {"padding": literals_of(dtype, spec.padding)[0]} if spec.padding else {}
    plain: dict[str, Any] = _plain(entry | _layout_fields(spec))
    return plain


def literals_of(dtype: DType, elements: bytes) -> list[Any]:
    numbers = dtype.widen(np.frombuffer(elements, dtype.storage)).tolist()
    if isinstance(dtype, Complex):
        return [f"{number.real!r}{number.imag:+}j" for number in numbers]
    return [int(number) if isinstance(number, bool) else number for number in numbers]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return (
        f"{value.real!r}{value.imag:+}j"
        if isinstance(value, complex)
        else value.name
        if isinstance(value, DType)
        else value
    )
