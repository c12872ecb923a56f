"""Compile the simulated device, once for each version of its source."""

import os
import platform
import shlex
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import platformdirs
import xxhash

from opgold.runners.cann.runtime.install import SIMULATED, Install
from opgold.system.errors import InputError

SOURCES = Path(__file__).resolve().parent / "c"
SOC_VARIABLE = "OPGOLD_SIM_SOC"
_FLAGS = ("-std=gnu11", "-O2", "-shared", "-fPIC", "-ffp-contract=off", "-fno-strict-aliasing", "-fwrapv")


def simulated_install(soc: str) -> Install:
    library = built_library()
    return Install(
        home=library.parent,
        version=SIMULATED,
        runtime=library,
        descriptors=library,
        vendors=(),
        built_in=(library,),
        environment={SOC_VARIABLE: soc},
        folder=Path.cwd(),
    )


def built_library() -> Path:
    recipe = repr((_compiler(), _FLAGS, platform.machine(), platform.libc_ver())).encode()
    key = xxhash.xxh3_64_hexdigest(b"".join([recipe, *map(Path.read_bytes, sorted(SOURCES.rglob("*.[ch]")))]))
    library = platformdirs.user_cache_path("opgold") / f"sim-{key}" / "libopgold_sim.so"
    if not library.exists():
        library.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=library.parent) as folder:  # runs that start together each get it whole
            compile_library(Path(folder, library.name), ["-fvisibility=hidden", *sorted(SOURCES.rglob("*.c"))])
            Path(folder, library.name).replace(library)
    return library


def compile_library(target: Path, arguments: Sequence[str | Path]) -> None:
    command = [*_compiler(), *_FLAGS, "-o", target, *arguments, "-lm"]
    try:
        ended = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        problem = f"{command[0]}: {error.strerror}"
        raise InputError(f"the simulated device needs a C compiler ({problem}); install gcc, or set CC") from None
    if ended.returncode:
        raise InputError(f"{command[0]} could not compile the simulated device: {ended.stderr.strip()[-1000:]}")


def _compiler() -> list[str]:
    return shlex.split(os.environ.get("CC", "")) or ["cc"]
