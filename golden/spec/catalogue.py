"""Where operators are found: among the bundled ones, in the folders of `--ops`, and through entry points."""

import importlib
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Iterable
from functools import cache
from importlib.machinery import ModuleSpec
from pathlib import Path

import xxhash

from opgold.golden.spec.declaration import operator_in
from opgold.golden.spec.operator import Operator
from opgold.system.errors import InputError, unknown_name

FOLDERS = "OPGOLD_OPS"  # in the environment, so that every worker process has the same operators
ENTRY_POINTS = "opgold.operators"
_BUNDLED = Path(__file__).resolve().parents[1] / "ops"
_BUNDLED_CASES = _BUNDLED.parent.parent / "cases" / "suites"
NAME = re.compile(r"[a-z][a-z0-9_]*")


def plain_name(name: str) -> str:
    """The same in snake case and in camel case."""
    return name.replace("_", "").lower()


def add_folders(folders: Iterable[Path]) -> None:
    for folder in folders:
        if not _operator_files(folder):
            raise InputError(
                f"--ops {folder}: {'no file there has an OPERATOR' if folder.is_dir() else 'no such folder'}"
            )
        os.environ[FOLDERS] = os.pathsep.join(map(str, dict.fromkeys([*own_folders(), folder.resolve()])))


def own_folders() -> list[Path]:
    return [Path(folder).resolve() for folder in os.environ.get(FOLDERS, "").split(os.pathsep) if folder]


def operator_names() -> tuple[str, ...]:
    return tuple(sorted(file.stem for file in _files(os.environ.get(FOLDERS, "")).values()))


def operator_named(name: str) -> Operator:
    """CANN's spelling, in camel case, works too."""
    return _named(name, os.environ.get(FOLDERS, ""))


@cache
def _named(name: str, _setting: str) -> Operator:
    return _loaded(source_of(name))


def source_of(name: str) -> Path:
    if file := _files(os.environ.get(FOLDERS, "")).get(plain_name(name)):
        return file
    raise unknown_name("operator", name, operator_names())


def is_bundled(name: str) -> bool:
    return source_of(name).parents[1] == _BUNDLED


def cases_of(name: str) -> Path:
    """The operator's own YAML file, which need not exist."""
    source = source_of(name)
    return (_BUNDLED_CASES / source.parent.name if is_bundled(name) else source.parent) / f"{source.stem}.yaml"


@cache
def _files(_setting: str) -> dict[str, Path]:
    files = {plain_name(file.stem): file for file in _BUNDLED.glob("*/[!_]*.py")}
    for file in (file for folder in dict.fromkeys([*own_folders(), *_installed()]) for file in _operator_files(folder)):
        if not NAME.fullmatch(file.stem):
            raise InputError(f"{file}: an operator's file is named after it, in lower case with _")
        if (other := files.setdefault(plain_name(file.stem), file)) != file:
            raise InputError(f"{file}: there is an operator of that name already, in {other}; rename yours")
    return files


def _operator_files(folder: Path) -> list[Path]:
    """Other Python files may lie beside them, and are not run."""
    return [
        file
        for file in sorted(folder.glob("[!_.]*.py"))
        if re.search(rb"(?m)^(OPERATOR|@(\w+\.)*operator)\b", file.read_bytes())
    ]


@cache
def _installed() -> list[Path]:
    from importlib import metadata

    folders = []
    for entry in metadata.entry_points(group=ENTRY_POINTS):
        try:
            spec = importlib.util.find_spec(entry.module)
        except ImportError:
            spec = None
        if not (spec and spec.submodule_search_locations):
            raise InputError(f"the entry point {entry.name} of {ENTRY_POINTS} names {entry.value}, which is no package")
        folders += [Path(folder).resolve() for folder in spec.submodule_search_locations]
    return folders


@cache
def _loaded(file: Path) -> Operator:
    if file.parents[1] == _BUNDLED:
        return operator_in(importlib.import_module(f"opgold.golden.ops.{file.parent.name}.{file.stem}"))
    # As a package with a name of its own, so that `from ._shared import ...` works and nothing is shadowed.
    package = f"opgold_operators_{xxhash.xxh32_hexdigest(bytes(file.parent))}"
    if package not in sys.modules:
        sys.modules[package] = importlib.util.module_from_spec(ModuleSpec(package, None, is_package=True))
        sys.modules[package].__path__.append(str(file.parent))
    try:
        found = operator_in(importlib.import_module(f"{package}.{file.stem}"))
    except Exception as error:
        frames = [
            each for each in traceback.extract_tb(error.__traceback__) if Path(each.filename).parent == file.parent
        ]
        place = f"{frames[-1].filename}:{frames[-1].lineno}" if frames else file
        raise InputError(f"{place}: {type(error).__name__}: {error}") from None
    if not isinstance(found, Operator) or found.name != file.stem:
        raise InputError(f"{file}: OPERATOR must be an Operator with the name {file.stem!r}")
    if problem := next(found.problems(), None):
        raise InputError(f"{file}: {problem}")
    return found
