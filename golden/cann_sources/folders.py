"""Find protos and definitions: in an operator's folder, in a tree of such folders, or in a CANN install."""

import os
import re
from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TypeVar

from opgold.golden.cann_sources.definitions import read_definitions
from opgold.golden.cann_sources.host_reads import read_on_host
from opgold.golden.cann_sources.protos import read_protos
from opgold.golden.cann_sources.records import Definition, Proto
from opgold.golden.cann_sources.tokens import UnreadableError, text_of

_MARKS = ("op_host", "op_api", "op_kernel", "op_graph")
_DEEPEST = 5  # as in <op>/tests/st/arch35/
# Copies, stubs and other people's versions, and the parts of an install that are large and have no proto.
_PASSED_OVER = ("examples", "tests", "docs", "stub", "experimental", "op_kernel", "op_api", "op_impl", "third_party")
_PROTO_FOLDERS = {"op_graph", "op_proto", "graph"}
_PROTO = re.compile(r"^[ \t]*REG_OP\s*\(\s*(\w+)", re.MULTILINE)
_DEFINITION = re.compile(r"\bOP_ADD\s*\(\s*(\w+)|\bclass\s+(\w+)\s*:\s*public\s+(?:ops::)?OpDef\b")

_Read = TypeVar("_Read", Proto, Definition)


def operator_folder(path: Path) -> Path | None:
    """The one that is, or holds, this path."""
    path = path.resolve()
    return next((each for each in (path, *path.parents[:_DEEPEST]) if any((each / m).is_dir() for m in _MARKS)), None)


class Sources:
    """
    What is under a folder. A file is parsed when it is first asked for.

    `op` is a type, such as AvgPool3D, or its name in a table, such as avg_pool3_d. A method gives None if no file has
    it, and raises `UnreadableError`, which names the file and the cause, if that file cannot be read.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def types(self) -> list[str]:
        """Those with a proto or a definition."""
        return list(dict.fromkeys(name for index in self._indexes for found in index.values() for _, name in found))

    @property
    def has_protos(self) -> bool:
        return bool(self._indexes[0])

    def proto(self, op: str) -> Proto | None:
        return self._first(self._indexes[0], op, _protos)

    def definition(self, op: str) -> Definition | None:
        """That of the AI Core kernel."""
        return self._first(self._indexes[1], op, _definitions)

    def ai_cpu_definition(self, op: str) -> Definition | None:
        return self._first(self._indexes[2], op, _definitions)

    def read_on_host(self, op: str) -> frozenset[int]:
        """The places of the inputs whose values its shape inference or tiling reads."""
        for file, name in (*self._indexes[1].get(_key(op), []), *self._indexes[0].get(_key(op), [])):
            if file.parent.name in _MARKS:
                return read_on_host(name, sorted(file.parent.parent.glob("op_host/**/*.cpp")))
        return frozenset()

    def _first(
        self,
        index: dict[str, list[tuple[Path, str]]],
        op: str,
        read: Callable[[Path, str], list[_Read | UnreadableError]],
    ) -> _Read | None:
        for file, name in sorted(index.get(_key(op), []), key=lambda found: found[1] != op):
            for each in read(file, name):
                if isinstance(each, UnreadableError):
                    raise each
                if each.type == name:
                    return each
        return None

    @cached_property
    def _indexes(self) -> list[dict[str, list[tuple[Path, str]]]]:
        """Protos, definitions and the AI CPU's definitions. An operator's own proto comes before a shared header's."""
        indexes: list[dict[str, list[tuple[Path, str]]]] = [{}, {}, {}]
        for file in sorted(self._files(), key=lambda file: not file.name.endswith(("_proto.h", "_def.cpp"))):
            kind = 0 if file.suffix == ".h" else 2 if "aicpu" in file.parent.name else 1
            found = (_DEFINITION if kind else _PROTO).finditer(text_of(file))
            for name in dict.fromkeys(each[each.lastindex or 0] for each in found):
                aliases = [file.name.removesuffix("_def.cpp")] if kind == 1 else []
                for key in dict.fromkeys(map(_key, (name, *aliases))):
                    indexes[kind].setdefault(key, []).append((file, name))
        return indexes

    def _files(self) -> Iterator[Path]:
        visited = set()
        for parent, folders, names in os.walk(self.folder, followlinks=True):  # an install is full of links
            real = Path(parent).resolve()
            folders[:] = [] if real in visited else sorted(f for f in folders if f not in _PASSED_OVER and f[0] != ".")
            if real in visited:
                continue
            visited.add(real)
            holds_protos = not _PROTO_FOLDERS.isdisjoint(real.parts[-3:])
            for name in sorted(names):
                wanted = name.endswith(("_def.cpp", "_proto.h")) or (holds_protos and name.endswith(".h"))
                if wanted and Path(parent, name).is_file():
                    yield Path(parent, name)


@lru_cache(maxsize=64)
def sources_in(folder: Path) -> Sources:
    return Sources(folder)


@lru_cache(maxsize=64)
def _protos(file: Path, name: str) -> list[Proto | UnreadableError]:
    return list(read_protos(file, name))


@lru_cache(maxsize=64)
def _definitions(file: Path, _: str) -> list[Definition | UnreadableError]:
    return list(read_definitions(file))


def _key(name: str) -> str:
    return name.replace("_", "").lower()
