"""Which plugin serves an operator. Files are parsed here, and never run."""

import ast
import os
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.ttk.row import Level, Member, Plugin
from opgold.system.errors import InputError
from opgold.system.process import DEFAULT_TIMEOUT

_GOLDEN, _INPUT, _SPEC = _KINDS = ("__golden__", "__input__", "__spec__")
_SPEC_SUFFIX = "TestSpec"
_DECLARES = re.compile("|".join([*_KINDS, _SPEC_SUFFIX]).encode())


@dataclass(frozen=True)
class _Entry:
    kind: str
    op: str  # as written
    level: str  # empty for a spec, which serves any
    member: Member
    parameters: tuple[str, ...]


@dataclass(frozen=True)
class Plugins:
    paths: tuple[Path, ...] = ()
    promote: bool = False
    timeout: float = DEFAULT_TIMEOUT
    stored: Path | None = None  # goldens that `gen` has written; without the plugins, they tell which rows had grown

    def __post_init__(self) -> None:
        for path in self.paths:
            if not path.exists():
                raise InputError(f"--plugins {path}: no such file or folder")

    def find(self, level: Level, op: str, near: Path) -> Plugin | None:
        """Where several files serve the operator, that nearest to the table. Raises `InputError` if none is."""
        if (level, op, near) not in self._found:
            self._found[level, op, near] = self._nearest(level, op, near.resolve())
        return self._found[level, op, near]

    @cached_property
    def _found(self) -> dict[tuple[Level, str, Path], Plugin | None]:
        return {}

    def _nearest(self, level: Level, op: str, near: Path) -> Plugin | None:
        found = self.candidates(level, op)
        nearest = max((_nearness(plugin.home, near) for plugin in found), default=0)
        found = [plugin for plugin in found if _nearness(plugin.home, near) == nearest]
        if found and nearest > max(_nearness(path.resolve(), near) for path in self.paths):  # in the table's own tree
            least = min(len(plugin.home.parts) for plugin in found)
            found = [plugin for plugin in found if len(plugin.home.parts) == least]
        if len(found) > 1:
            files = " and ".join(str(plugin.members[0].file) for plugin in found)
            raise InputError(f"{files} each have a golden for {op}; give --plugins a folder with only one")
        for file, problem in self._index[1] if not found else ():
            if plain_name(op).encode() in file.read_bytes().replace(b"_", b"").lower():
                raise InputError(f"{file} may be the plugin of {op}, but cannot be read: {problem}")
        return found[0] if found else None

    def candidates(self, level: Level, op: str) -> list[Plugin]:
        entries = [entry for entry in self._index[0].get(plain_name(op), ()) if entry.level in ("", level)]
        files = list(dict.fromkeys(entry.member.file for entry in entries if entry.kind != _INPUT))
        # A spec comes before a function of its own folder.
        with_spec = {entry.member.file for entry in entries if entry.kind == _SPEC}
        files = [file for file in files if file in with_spec or all(file.parent != each.parent for each in with_spec)]
        return [self._plugin(file, files, entries) for file in files]

    def written_name(self, level: Level, op: str) -> str:
        """Under which a plugin has the operator's golden. Empty if none has."""
        entries = self._index[0].get(plain_name(op), ())
        return next((each.op for each in entries if each.level in ("", level) and each.kind != _INPUT), "")

    def _plugin(self, file: Path, rivals: Sequence[Path], entries: Sequence[_Entry]) -> Plugin:
        def nearest(kind: str) -> _Entry | None:
            own = [
                entry
                for entry in entries
                if entry.kind == kind
                and _nearness(entry.member.file, file) == max(_nearness(entry.member.file, each) for each in rivals)
            ]
            return max(own, key=lambda entry: _nearness(entry.member.file, file), default=None)

        golden, inputs, spec = found = [nearest(kind) for kind in _KINDS]
        parameters = next((entry.parameters for entry in (spec, golden, inputs) if entry and entry.parameters), ())
        golden_member, input_member, spec_member = (entry.member if entry else None for entry in found)
        return Plugin(golden_member, input_member, spec_member, parameters, self.promote, self.timeout)

    @cached_property
    def _index(self) -> tuple[dict[str, list[_Entry]], list[tuple[Path, str]]]:
        """The entries by operator, and the files that cannot be read."""
        entries, unreadable = defaultdict(list), []
        for file in dict.fromkeys(file.resolve() for path in self.paths for file in _python_files(path)):
            if _DECLARES.search(source := file.read_bytes()):
                try:
                    for op, entry in _entries(file, parsed(source)):
                        entries[plain_name(op)].append(entry)
                except (SyntaxError, ValueError, RecursionError) as error:
                    unreadable.append((file, str(error)))
        return entries, unreadable


def parsed(source: bytes) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(source)


def _nearness(one: Path, other: Path) -> int:
    return len(Path(os.path.commonpath([one, other])).parts)


def _python_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    return [
        file
        for file in sorted(path.rglob("[!_]*.py"))
        if file.is_file() and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]


def _entries(file: Path, module: ast.Module) -> Iterator[tuple[str, _Entry]]:
    names = _bound(module.body)
    for kind in filter(names.__contains__, _KINDS):
        for level, table in [("", names[kind])] if kind == _SPEC else _items(names[kind], names):
            for op, node in _items(table, names):
                name = node.id if isinstance(node, ast.Name) else _text(node, names)
                yield op, _Entry(kind, op, level, Member(file, name), _parameters(names.get(name), names))
    listed = {plain_name(op) for op, _ in _items(names[_SPEC], names)} if _SPEC in names else set()
    for name, node in names.items():
        op = name.removesuffix(_SPEC_SUFFIX)
        if isinstance(node, ast.ClassDef) and op != name and plain_name(op) not in listed:
            yield op, _Entry(_SPEC, op, "", Member(file, name), _parameters(node, names))


def _bound(body: Sequence[ast.stmt]) -> dict[str, ast.AST]:
    names: dict[str, ast.AST] = {}
    for statement in body:
        match statement:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name):
                names[name] = statement
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, ast.expr() as value):
                names[name] = value
    return names


def _items(node: ast.AST, names: dict[str, ast.AST]) -> list[tuple[str, ast.AST]]:
    table = names.get(node.id) if isinstance(node, ast.Name) else node
    if not isinstance(table, ast.Dict):
        raise ValueError(f"{ast.unparse(node)[:60]} is not a plain dict, and declarations are read without running")
    return [(_text(key, names), value) for key, value in zip(table.keys, table.values, strict=True)]


def _text(node: ast.AST | None, names: dict[str, ast.AST]) -> str:
    text = names.get(node.id) if isinstance(node, ast.Name) else node
    if not (isinstance(text, ast.Constant) and isinstance(text.value, str)):
        raise ValueError(f"a declaration has {ast.unparse(node)[:60] if node else '**'} where a name in quotes belongs")
    return text.value


def _parameters(node: ast.AST | None, names: dict[str, ast.AST]) -> tuple[str, ...]:
    match node:
        case ast.FunctionDef(args=arguments):
            return tuple(each.arg for each in (*arguments.posonlyargs, *arguments.args))
        case ast.Name(name) | ast.Call(ast.Name("staticmethod"), [ast.Name(name)]):
            return _parameters(names.get(name), {key: value for key, value in names.items() if key != name})
        case ast.ClassDef(body=body):
            members = _bound(body)
            if "golden" in members:
                return _parameters(members["golden"], names)
            return _parameters(members.get("__call__"), names)[1:]
    return ()
