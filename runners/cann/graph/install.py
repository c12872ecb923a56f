"""Find GE in an install of CANN or in source trees, and compile the bridge against it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opgold.runners.cann.runtime.compiler import Compiler
from opgold.runners.cann.runtime.install import HOME, REMEDY, find_home, roots_of, searching, version_of
from opgold.system.errors import InputError

SOURCE = Path(__file__).resolve().with_name("bridge.cc")
# CANN is built with the old ABI of std::string.
COMPILER = Compiler("C++", "CXX", "g++", "g++", ("-std=c++17", "-D_GLIBCXX_USE_CXX11_ABI=0", "-fPIC"))
HEADERS = ("ge/ge_api.h", "graph/operator_factory.h", "graph/tensor.h")
_NEEDED, _ALSO_LINKED = ("libge_runner.so", "libgraph.so"), ("libgraph_base.so", "libge_compiler.so")
_BRIDGE, _WHAT = "libopgold_bridge.so", "the bridge to GE"
_NOT_SEARCHED = ("tests", "test", "stub", "third_party", "build")


@dataclass(frozen=True)
class Ge:
    home: Path
    version: str
    libraries: tuple[Path, ...]  # the first has the session
    bridge: Path
    environment: Mapping[str, str]  # changes for the worker
    folder: Path  # the worker's, where GE leaves what it compiles


def find_ge() -> Ge:
    """Raises `InputError` with what is missing."""
    home = find_home()
    return ge_in(home, version_of(home))


def ge_in(home: Path, version: str) -> Ge:
    roots = (*roots_of(home), home / "compiler")  # older releases have the last
    remedy = f"GE comes with the CANN toolkit; install that, and {REMEDY}"

    def first(names: Sequence[str], below: str, *, needed: bool = True) -> Iterator[Path]:
        for name in names:
            if found := [root / below / name for root in roots if (root / below / name).is_file()]:
                yield found[0]
            elif needed:
                places = " or ".join(str(root / below) for root in roots)
                raise InputError(f"GE was not found: there is no {name} in {places} ({HOME}); {remedy}")

    libraries = (*first(_NEEDED, "lib64"), *first(_ALSO_LINKED, "lib64", needed=False))
    trees = list(dict.fromkeys(header.parents[1] for header in first(HEADERS, "include")))
    # Upstream's headers name one another from any of these.
    includes = [tree / below for tree in trees for below in ("", "external", "graph", "ge")]

    def build(folder: Path) -> None:
        linked = [word for library in libraries for word in (f"-L{library.parent}", f"-l:{library.name}")]
        output: list[str | Path] = ["-shared", "-o", folder / _BRIDGE, SOURCE]
        COMPILER.run(_WHAT, [*_flags(includes), *output, "-Wl,--no-as-needed", *linked])

    sources = [SOURCE, SOURCE.with_suffix(".h"), *(file for each in includes[2:] for file in each.glob("*.h"))]
    bridge = COMPILER.cached("bridge", _BRIDGE, sources, build, version, [library.name for library in libraries])
    return Ge(home, version, libraries, bridge, searching(root / "lib64" for root in roots), Path.cwd())


def header_trees(folders: Sequence[Path]) -> dict[str, Path]:
    """Of `HEADERS`, those that lie below the folders, each with the folder to include it from."""
    found: dict[str, Path] = {}
    for folder in folders:
        for place, below, _ in os.walk(folder.absolute()):
            below[:] = sorted(name for name in below if name not in _NOT_SEARCHED and not name.startswith("."))
            if {"ge", "graph"} & set(below):
                found = {name: Path(place) for name in HEADERS if Path(place, name).is_file()} | found
    return found


def check_against(trees: Mapping[str, Path]) -> None:
    """Raises `InputError` unless the bridge compiles against those of `header_trees`."""
    folders = [trees[name] for name in HEADERS]
    includes = [*folders, *(tree.parent for tree in folders), *(tree / "external" for tree in folders)]
    COMPILER.run(_WHAT, [*_flags(includes), "-fsyntax-only", SOURCE])


def _flags(includes: Sequence[Path]) -> list[str]:
    return [f"-I{folder}" for folder in dict.fromkeys(includes) if folder.is_dir()]
