"""The operator folders of upstream's repositories, and which of their aclnn functions the catalogue lacks."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgold.golden.catalogue import modules
from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec.operator import Operator

TABLE = Path(__file__).with_name("upstream.tsv")
_HEADING = "# Made by `python -m benchmarks.reach --update`: repository, folder, aclnn functions."


@dataclass(frozen=True, order=True)
class Folder:
    repository: str
    path: str  # its last part is the name of its kernel
    functions: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.repository}:{self.path}"

    @property
    def kernel(self) -> str:
        return plain_name(self.path.rpartition("/")[2])


@dataclass(frozen=True)
class Declared:
    """The functions and kernels that some operators name. A function that only stands in is not theirs."""

    functions: frozenset[str]
    kernels: frozenset[str]

    @classmethod
    def by(cls, operators: Iterable[Operator]) -> "Declared":
        functions: set[str] = set()
        kernels: set[str] = set()
        for operator in operators:
            functions |= {api.name for api in operator.apis if not api.stands_in}
            kernels |= {kernel.name for kernel in operator.kernels} | {node.type for _, node in operator.nodes}
        return cls(frozenset(functions), frozenset(map(plain_name, kernels)))

    def reaches(self, folder: Folder) -> bool:
        return folder.kernel in self.kernels or not self.functions.isdisjoint(folder.functions)


@cache
def bundled() -> Declared:
    """Whatever a user's operators add or replace."""
    return Declared.by(map(modules.operator_of, modules.BUNDLED.glob("*/[!_]*.py")))


def functions_left(operator: Operator) -> dict[Folder, list[str]]:
    """By each upstream folder of an operator, the functions there that neither it nor a bundled operator declares."""
    own = Declared.by([operator])
    left = {
        # Its own come first, since `bundled` loads the whole catalogue.
        folder: [name for name in folder.functions if name not in own.functions and name not in bundled().functions]
        for folder in read_table(TABLE)
        if own.reaches(folder)
    }
    return {folder: names for folder, names in left.items() if names}


def read_table(file: Path) -> list[Folder]:
    rows = (line.split("\t") for line in file.read_text(encoding="utf-8").splitlines() if not line.startswith("#"))
    return [Folder(repository, path, tuple(functions.split())) for repository, path, functions in rows]


def write_table(file: Path, folders: Iterable[Folder]) -> None:
    rows = (f"{each.repository}\t{each.path}\t{' '.join(each.functions)}" for each in sorted(folders))
    file.write_text("\n".join([_HEADING, *rows, ""]), encoding="utf-8")
