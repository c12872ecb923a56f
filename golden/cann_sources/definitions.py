"""An operator's *_def.cpp, which gives the legal dtypes and formats on each chip."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from opgold.golden.cann_sources.constants import MOST_ITEMS, Function, Reader, Recorder, Scope, Symbol, statements
from opgold.golden.cann_sources.records import Attribute, Combination, Definition, Kernel, Kind, Parameter
from opgold.golden.cann_sources.spellings import attribute_type, default_of, dtype_name, format_name
from opgold.golden.cann_sources.tokens import Group, Node, UnreadableError, tokens_of, tree
from opgold.golden.spec.chips import current_name
from opgold.golden.spec.graph import AttrType

_KINDS: dict[str, Kind] = {"REQUIRED": "required", "OPTIONAL": "optional", "DYNAMIC": "list"}
_ATTRIBUTE_TYPES = tuple(kind.value for kind in AttrType)
_LISTS = {"DataType": "DataTypeList", "Format": "FormatList"}  # the first is parallel, the second crosses with all
_NOTED = (*_LISTS, *_LISTS.values(), *_ATTRIBUTE_TYPES, "ParamType", "AttrType", "Follow", "To")
_FLAGS = ("ValueDepend", "OutputShapeDependOnCompute", "Scalar", "ScalarList")


@dataclass
class _Notes(Recorder):
    """The methods that were called on a parameter or an attribute, with their arguments."""

    calls: dict[str, list[Any]] = field(default_factory=dict)

    def call(self, method: str, arguments: Callable[[], list[Any]]) -> Any:
        if method in _NOTED or method in _FLAGS:
            self.calls[method] = [] if method in _FLAGS else arguments()
        return self


@dataclass
class _Config(Recorder):
    """An OpDef or an OpAICoreConfig."""

    notes: dict[str, dict[str, _Notes]] = field(default_factory=lambda: {"Input": {}, "Output": {}, "Attr": {}})
    chips: dict[str, "_Config"] = field(default_factory=dict)

    def call(self, method: str, arguments: Callable[[], list[Any]]) -> Any:
        if method in self.notes:
            return self.notes[method].setdefault(_text(arguments()[0]), _Notes())
        if method == "AddConfig":
            soc, config, *_ = [*arguments(), _Config()]
            if not isinstance(config, _Config):
                raise UnreadableError(f"it does not define the configuration of {soc}")
            self.chips[current_name(_text(soc))] = deepcopy(config)
        return self


def read_definitions(file: Path) -> Iterator[Definition | UnreadableError]:
    try:
        reader = Reader({"OpAICoreConfig": lambda given: deepcopy(next(filter(_is_config, given), _Config()))})
        classes = list(_classes(tree(tokens_of(file, includes=True)), reader, Scope()))
        if not classes:
            raise UnreadableError("it has no class that derives from OpDef")
        for name, scope in classes:
            if not isinstance(scope.get(name), Function):
                raise UnreadableError(f"{name} has no constructor")
            reader.call(scope[name], [name])
            yield _definition(name, file, scope["this"])
    except UnreadableError as error:
        yield UnreadableError(f"{file}: the definition cannot be read: {error}")
    except RecursionError:
        yield UnreadableError(f"{file}: the definition cannot be read: its calls or brackets nest too deeply")


def _is_config(value: Any) -> bool:
    return isinstance(value, _Config)


def _classes(nodes: Sequence[Node], reader: Reader, scope: Scope) -> Iterator[tuple[str, Scope]]:
    """Those that derive from OpDef, each with the names that its constructor sees."""
    for statement in statements(nodes):
        match statement:
            case ["namespace", *_, Group("{", body)]:
                yield from _classes(body, reader, scope)
            case ["class" | "struct", str(name), *bases, Group("{", body)] if "OpDef" in bases:
                members = scope.new_child({"this": _Config()})
                for member in statements(body):
                    reader.declare(["explicit", *member] if member[:1] == [name] else member, members)
                yield name, members
            case ["class" | "struct" | "enum" | "using", *_]:
                pass
            case _:
                reader.declare(statement, scope)


def _definition(name: str, file: Path, op: _Config) -> Definition:
    kernels = {soc: _kernel(op, config, soc) for soc, config in op.chips.items()}

    def on_all_chips(role: str) -> tuple[Parameter, ...]:
        found: dict[str, list[Parameter]] = {}
        for kernel in kernels.values() or [_unpaired(op)]:
            for each in kernel.inputs if role == "Input" else kernel.outputs:
                found.setdefault(each.name, []).append(each)
        return tuple(
            replace(
                same[0],
                dtypes=tuple(dict.fromkeys(dtype for each in same for dtype in each.dtypes)),
                value_dependent=any(each.value_dependent for each in same),
            )
            for same in found.values()
        )

    attributes = tuple(_attribute(key, notes.calls) for key, notes in op.notes["Attr"].items())
    return Definition(name, file, on_all_chips("Input"), on_all_chips("Output"), attributes, kernels)


_Calls = dict[str, list[Any]]


def _merged(op: _Config, chip: _Config) -> list[tuple[str, str, _Calls]]:
    """The role, the name and the calls of each parameter."""
    merged = []
    for role in ("Input", "Output"):
        for name in {**op.notes[role], **chip.notes[role]}:
            own, override = (config.notes[role].get(name, _Notes()).calls for config in (op, chip))
            replaced = {each for pair in _LISTS.items() if any(word in override for word in pair) for each in pair}
            merged.append((role, name, {key: own[key] for key in own if key not in replaced} | override))
    return merged


def _unpaired(op: _Config) -> Kernel:
    """The lists of the AI CPU need not be parallel."""
    merged = _merged(op, _Config())
    lists = {name: _listed(calls, "DataType") or _listed(calls, "DataTypeList") for _, name, calls in merged}
    dtypes = [lists.get(_source(calls, "DataType"), lists[name]) for _, name, calls in merged]
    return _with_dtypes(merged, [[dtype_name(each) for each in listed] for listed in dtypes], ())


def _kernel(op: _Config, chip: _Config, soc: str) -> Kernel:
    merged = _merged(op, chip)
    lengths = {len(_listed(calls, word)) for _, _, calls in merged for word in _LISTS if _is_own(calls, word)} - {0}
    if len(lengths) > 1:
        raise UnreadableError(f"its lists for {soc} have {' and '.join(map(str, sorted(lengths)))} entries")
    combinations: dict[Combination, None] = {}
    for at in range(max(lengths, default=1)):
        choices = [_choices(calls, word, at) for word in _LISTS for _, _, calls in merged]
        if len(combinations) + prod(map(len, choices)) > MOST_ITEMS:
            raise UnreadableError(f"it has more than {MOST_ITEMS:,} combinations for {soc}")
        for chosen in product(*choices):
            dtypes = _followed(merged, "DataType", chosen[: len(merged)])
            formats = _followed(merged, "Format", chosen[len(merged) :])
            combinations[Combination(tuple(map(dtype_name, dtypes)), tuple(map(format_name, formats)))] = None
    columns = [[each.dtypes[at] for each in combinations] for at in range(len(merged))]
    return _with_dtypes(merged, columns, tuple(combinations))


def _with_dtypes(
    merged: list[tuple[str, str, _Calls]], columns: list[list[str]], combinations: tuple[Combination, ...]
) -> Kernel:
    found: dict[str, list[Parameter]] = {"Input": [], "Output": []}
    for (role, name, calls), column in zip(merged, columns, strict=True):
        kind = _KINDS.get(str(calls.get("ParamType", [""])[0]), "required")
        depends, computed = "ValueDepend" in calls, "OutputShapeDependOnCompute" in calls
        found[role].append(Parameter(name, kind, tuple(dict.fromkeys(column)), "", depends, computed))
    return Kernel(tuple(found["Input"]), tuple(found["Output"]), combinations)


def _listed(calls: _Calls, word: str) -> list[Any]:
    listed = calls[word][0] if calls.get(word) else []
    if not isinstance(listed, list):
        raise UnreadableError(f"neither it nor a header beside it defines the list {listed}")
    return listed[0] if [type(each) for each in listed] == [list] else listed  # {list} is a copy of the list


def _source(calls: _Calls, word: str) -> str:
    """The input from which a parameter takes its dtype or its format, if any."""
    if word == "DataType" and calls.get("To") and not isinstance(calls["To"][0], Symbol):
        return str(calls["To"][0])
    source, what, *_ = [*calls.get("Follow", [""]), "ALL", "ALL"]
    return str(source) if what in ("ALL", "DTYPE" if word == "DataType" else "FORMAT") else ""


def _is_own(calls: _Calls, word: str) -> bool:
    if word == "Format":
        return not (_source(calls, word) or {"ValueDepend", "Scalar", "ScalarList"} & set(calls))
    return not (_source(calls, word) or "To" in calls)


def _choices(calls: _Calls, word: str, at: int) -> list[Any]:
    if _is_own(calls, word) and (listed := _listed(calls, word)[at : at + 1] or _listed(calls, _LISTS[word])):
        return listed
    return [Symbol("FORMAT_ND")] if word == "Format" else calls.get("To", [Symbol("DT_UNDEFINED")])


def _followed(merged: list[tuple[str, str, _Calls]], word: str, chosen: Sequence[Any]) -> list[Any]:
    inputs: dict[str, Any] = {}
    followed = []
    for (role, name, calls), own in zip(merged, chosen, strict=True):
        followed.append(inputs.get(_source(calls, word), own))
        if role == "Input":
            inputs[name] = followed[-1]
    return followed


def _attribute(name: str, calls: _Calls) -> Attribute:
    word = next((word for word in calls if word in _ATTRIBUTE_TYPES), "unknown")
    kind, required = attribute_type(word), calls.get("AttrType") != ["OPTIONAL"]
    return Attribute(name, kind, required, default_of(kind, calls[word][0]) if calls[word] and not required else None)


def _text(value: Any) -> str:
    if type(value) is not str:
        raise UnreadableError(f"neither it nor a header beside it defines the name {value}")
    return value
