"""Where operators are found: among the bundled ones, in the folders of `--ops`, and through entry points."""

import importlib.util
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from opgold.golden.catalogue import imports, modules
from opgold.golden.catalogue.source import OtherGoldenError, Source
from opgold.golden.compare.judge import judge
from opgold.golden.expected import CaseData, evaluate
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import Operator
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.tensors import Tensor
from opgold.system.errors import InputError, unknown_name

FOLDERS = "OPGOLD_OPS"  # a user's setting, which saves the flag; opgold never sets it
ENTRY_POINTS = "opgold.operators"
NAME = re.compile(r"[a-z][a-z0-9_]*")
BUNDLED_SUITES = modules.BUNDLED.parents[1] / "cases" / "suites"


def plain_name(name: str) -> str:
    """The same in snake case and in camel case."""
    return name.replace("_", "").lower()


@dataclass(frozen=True)
class Catalogue:
    """Each reads its folders once. A new one sees what has been edited since."""

    folders: tuple[Path, ...] = ()

    @classmethod
    def of(cls, folders: Iterable[str | os.PathLike[str]] = ()) -> "Catalogue":
        """With the folders that the user has named in the environment."""
        given = list(map(Path, folders))
        for folder in (each for each in given if not operator_files(each)):
            problem = "no file there declares an operator" if folder.is_dir() else "no such folder"
            raise InputError(f"--ops {folder}: {problem}")
        settings = filter(None, os.environ.get(FOLDERS, "").split(os.pathsep))
        return cls(tuple(dict.fromkeys(folder.resolve() for folder in (*map(Path, settings), *given))))

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalogue, (self.folders,)  # another host has the bundled files elsewhere

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(sorted(self._sources[key].name for key in self._sources))

    def __contains__(self, name: str) -> bool:
        return plain_name(name) in self._sources

    def source_of(self, name: str) -> "OperatorFile":
        """CANN's spelling, in camel case, works too."""
        if name not in self:
            raise unknown_name("operator", name, self.names)
        return self._sources[plain_name(name)]

    def operator_named(self, name: str) -> Operator:
        return self.source_of(name).operator

    def operators(self) -> list[Operator]:
        return list(map(self.operator_named, self.names))

    def with_api(self, name: str) -> list[Operator]:
        """A user's own operator comes before a bundled one, here and in `with_kernel`."""
        found = self._by_binding.get(("api", plain_name(name)), [])
        # An operator for which a function stands in keeps its rows, and their ids, once another declares it.
        return sorted(
            found, key=lambda each: (self.source_of(each.name).is_bundled, not any(api.stands_in for api in each.apis))
        )

    def with_kernel(self, name: str) -> list[Operator]:
        return self._by_binding.get(("kernel", plain_name(name)), [])

    @cached_property
    def files(self) -> dict[str, Path]:
        """A user's operator replaces a bundled one of its name, so that a new release does not break it."""
        files: dict[str, Path] = {}
        folders = dict.fromkeys([*self.folders, *_installed()])
        for file in (file for folder in folders for file in operator_files(folder)):
            if not NAME.fullmatch(file.stem):
                raise InputError(f"{file}: an operator's file is named after it, in lower case with _")
            if (other := files.setdefault(plain_name(file.stem), file)) != file:
                raise InputError(f"{file}: there is an operator of that name already, in {other}; rename yours")
        return self._bundled_files | files

    def is_replaced(self, name: str) -> bool:
        """Whether a user's operator stands in place of a bundled one."""
        return plain_name(name) in self._bundled_files and not self.source_of(name).is_bundled

    @cached_property
    def _bundled_files(self) -> dict[str, Path]:
        return {plain_name(file.stem): file for file in modules.BUNDLED.glob("*/[!_]*.py")}

    @cached_property
    def _sources(self) -> dict[str, "OperatorFile"]:
        return {key: OperatorFile(self, file.stem) for key, file in self.files.items()}

    @cached_property
    def _by_binding(self) -> dict[tuple[str, str], list[Operator]]:
        found: dict[tuple[str, str], list[Operator]] = {}
        for source in sorted(self._sources.values(), key=lambda source: (source.is_bundled, source.name)):
            keys = {("kernel", plain_name(kernel.name)) for kernel in source.operator.kernels}
            for key in keys | {("api", plain_name(api.name)) for api in source.operator.apis}:
                found.setdefault(key, []).append(source.operator)
        return found


@dataclass(frozen=True)
class OperatorFile(Source):
    catalogue: Catalogue
    name: str

    def __reduce__(self) -> tuple[Any, ...]:
        return Catalogue.source_of, (self.catalogue, self.name)

    @property
    def path(self) -> Path:
        return self.catalogue.files[plain_name(self.name)]

    @property
    def is_bundled(self) -> bool:
        return modules.is_bundled(self.path)

    @cached_property
    def operator(self) -> Operator:
        return modules.operator_of(self.path)

    @cached_property
    def code_files(self) -> frozenset[Path]:
        _ = self.operator  # its file may add to sys.path
        return imports.files_behind(self.path, imports.own_file("golden.expected"))

    @cached_property
    def own_files(self) -> frozenset[Path]:
        return frozenset() if self.is_bundled else imports.of_user(self.code_files)

    @cached_property
    def code_hash(self) -> str:
        return imports.hash_of(self.code_files)

    @property
    def suite(self) -> Path:
        folder = self.path.parent
        return (BUNDLED_SUITES / folder.name if self.is_bundled else folder) / f"{self.name}.yaml"

    @property
    def folders(self) -> tuple[Path, ...]:
        return self.catalogue.folders

    def adopted(self, case: Case, stored: CaseData, code_hash: str) -> CaseData:
        """A golden made by other code, such as an earlier release, stays usable if today's reference agrees with it."""
        if not stored.expected or (code_hash == self.code_hash and not self.operator.is_random):
            return stored
        today = evaluate(case, stored.inputs)  # a distribution is not stored
        for name, expected in stored.expected.items():
            golden, now = expected.golden, today[name]
            if golden.spec == now.golden.spec and (left_open := expected.unspecified) is not None:
                golden = Tensor(golden.dtype, np.where(left_open, now.golden.data, golden.data))
            if now.random or golden.has_bits_of(now.golden):
                continue
            # The last bit of a function such as exp depends on the CPU.
            if not (now.unrounded and judge(golden, now, Tolerances().budget(golden.dtype)).passed):
                raise OtherGoldenError(f"the reference of {self.name} now gives another {name}")
        return CaseData(stored.inputs, today)


def operator_files(folder: Path) -> list[Path]:
    """Other Python files may lie beside them, and are not run."""
    declares = re.compile(rb"(?m)^(OPERATOR|@(\w+\.)*operator)\b")
    return [file for file in sorted(folder.glob("[!_.]*.py")) if declares.search(file.read_bytes())]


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
            raise InputError(
                f"the entry point {entry.name} of {ENTRY_POINTS} names {entry.value}, which is not a package"
            )
        folders += [Path(folder).resolve() for folder in spec.submodule_search_locations]
    return folders
