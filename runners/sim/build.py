"""Compile the simulated device, once for each version of its source."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from opgold.golden.spec.chips import Chip
from opgold.runners.cann.runtime.compiler import Compiler
from opgold.runners.cann.runtime.install import SIMULATED, Install

SOURCES = Path(__file__).resolve().parent / "c"
SOC_VARIABLE = "OPGOLD_SIM_SOC"
_CHIP_VARIABLE = "OPGOLD_SIM_CHIP"
_FLAGS = ("-std=gnu11", "-O2", "-shared", "-fPIC", "-ffp-contract=off", "-fno-strict-aliasing", "-fwrapv")
_COMPILER = Compiler("C", "CC", "cc", "gcc", _FLAGS)
_LIBRARY = "libopgold_sim.so"


def simulated_install(chip: Chip) -> Install:
    library, reported = built_library(), next(iter(chip.reports), chip.name).replace("*", "")
    return Install(
        home=library.parent,
        version=SIMULATED,
        runtime=library,
        descriptors=library,
        vendors=(),
        built_in=(library,),
        environment={SOC_VARIABLE: chip.follows, _CHIP_VARIABLE: f"{reported} (simulated)"},
        folder=Path.cwd(),
    )


@cache
def has_kernel(op: str) -> bool:
    """In C. The others are left to torch."""
    return (SOURCES / "kernels" / f"{op}.c").exists()


def built_library() -> Path:
    def build(folder: Path) -> None:
        compile_library(folder / _LIBRARY, ["-fvisibility=hidden", *sorted(SOURCES.rglob("*.c"))])

    return _COMPILER.cached("sim", _LIBRARY, SOURCES.rglob("*.[ch]"), build)


def compile_library(target: Path, arguments: Sequence[str | Path]) -> None:
    _COMPILER.run("the simulated device", ["-o", target, *arguments, "-lm"])
