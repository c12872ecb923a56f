"""The settings of a run, and the command that repeats one of its cases."""

import shlex
import shutil
import sys
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from opgold.cases.suite import BUNDLED
from opgold.cases.tolerance_file import read_tolerances
from opgold.golden.case import TIERS, Case
from opgold.golden.errors import InputError
from opgold.runners.backend import backend_named
from opgold.runners.execute import Setup
from opgold.runners.result import Result


@dataclass(frozen=True)
class Job:
    """How cases are run, and the flags that would run them so again."""

    setup: Setup
    flags: tuple[str, ...]

    @classmethod
    def of(cls, backend: str, data: Path | None, tolerances: Path | None, rerun_out: Path | None = None) -> "Job":
        if data and not data.is_dir():
            raise InputError(f"{data}: no such folder")
        paths = {"--data": data, "--tolerances": tolerances, "--out": rerun_out}
        flags = [word for flag, path in paths.items() if path for word in (flag, str(path.resolve()))]
        setup = Setup(backend_named(backend), data and data.absolute(), read_tolerances(tolerances))
        return cls(setup, ("--backend", backend, *flags))

    def with_rerun(self, case: Case, result: Result) -> Result:
        file = case.file.resolve()
        suite = [] if file.parent == BUNDLED else [str(file)]
        selection = ["--case", case.id, "--soc", case.soc, "--seed", str(case.seed)]
        tier = [] if case.tier == TIERS[0] else ["--tier", case.tier]
        return replace(result, rerun=shlex.join([*_program(), "run", *suite, *selection, *tier, *self.flags]))


@cache
def _program() -> tuple[str, ...]:
    """This opgold, also where its environment is not activated."""
    script = Path(sys.executable).with_name("opgold")
    if shutil.which("opgold") == str(script):
        return ("opgold",)
    return (str(script),) if script.exists() else (sys.executable, "-m", "opgold")
