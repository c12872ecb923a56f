"""Compile the simulated GE into the folders of an install, once for each version of its source."""

import shutil
from dataclasses import replace
from pathlib import Path

from opgold.runners.cann.graph.install import COMPILER, Ge, ge_in
from opgold.runners.cann.runtime.install import SIMULATED
from opgold.runners.sim.build import SOC_VARIABLE

SOURCES = Path(__file__).resolve().parent / "ge"
_RUNNER = "lib64/libge_runner.so"


def simulated_ge(soc: str) -> Ge:
    ge = ge_in(built_home(), SIMULATED)
    return replace(ge, environment={**ge.environment, SOC_VARIABLE: soc})


def built_home() -> Path:
    sources = [*SOURCES.glob("*.cc"), *SOURCES.rglob("*.h")]
    return COMPILER.cached("sim-ge", _RUNNER, sources, _build).parents[1]


def _build(home: Path) -> None:
    shutil.copytree(SOURCES / "include", home / "include", copy_function=shutil.copyfile)
    for folder in (home / "include", *(home / "include").iterdir()):  # the package may be installed read-only
        folder.chmod(0o755)
    (home / "lib64").mkdir()
    shared = ["-shared", f"-I{home / 'include'}"]
    COMPILER.run("the simulated GE", [*shared, "-o", home / "lib64/libgraph.so", SOURCES / "graph.cc"])
    linked = [f"-L{home / 'lib64'}", "-lgraph"]
    COMPILER.run("the simulated GE", [*shared, "-O1", "-o", home / _RUNNER, SOURCES / "session.cc", *linked])
