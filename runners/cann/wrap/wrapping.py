"""What a worker runs under: by the words of --wrap, and by what its processes show."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from opgold.runners.cann.runtime.camodel import CAMODEL, simulator_folders
from opgold.runners.cann.wrap.command import NPUSIM, SANITIZER, place_of
from opgold.system.process_table import Process

_MSPROF = "msprof op simulator"
# They run a program as it is.
_TRANSPARENT = re.compile(
    r"env|nice|nohup|setsid|stdbuf|taskset|numactl|time|timeout|gdb|lldb|valgrind|strace|ltrace|perf|msprof|msdebug"
)
_NPU = re.compile(r"/dev/davinci(\d+|_manager)")
_LARGEST_SCRIPT = 2**16


@dataclass(frozen=True, kw_only=True)
class Wrapping:
    words: tuple[str, ...] = ()  # none without --wrap
    simulator: str = ""  # its name
    is_sanitizer: bool = False
    may_be_simulator: bool = False  # an unknown program, under which the worker has no NPU open
    shared_log: str = ""  # a script gives each sanitizer this same file, so one runs at a time

    @classmethod
    def of(cls, words: Sequence[str]) -> "Wrapping":
        return cls(words=tuple(words), simulator=_simulator_in(words), is_sanitizer=is_sanitizer(words))

    @property
    def is_off_device(self) -> bool:
        return bool(self.simulator) or self.may_be_simulator

    @property
    def name(self) -> str:
        tools = [SANITIZER[0]] * self.is_sanitizer + [f"the simulator {self.simulator}"] * bool(self.simulator)
        return " and ".join(tools) or (Path(self.words[0]).name if self.words else "")

    def as_seen(self, worker: Process | None, family: Sequence[Process]) -> "Wrapping":
        """With a worker that has opened the device. A script can start any tool, and a variable can load one."""
        files, environment = (worker.files, worker.environment) if worker else (set(), {})
        commands = [each.words for each in family]
        simulator = self.simulator or next(filter(None, map(_simulator_in, commands)), "")
        is_injected = bool(self.words) and "MSSANITIZER_PID" in environment
        has_sanitizer = self.is_sanitizer or is_injected or any(map(is_sanitizer, commands))
        if not (simulator or has_sanitizer):  # a tool that has replaced itself by the worker leaves no process
            script = _words_in_scripts(self.words)
            simulator, has_sanitizer = _simulator_in(script), SANITIZER[0] in _names(script)
        has_libraries = any(CAMODEL in Path(file).name for file in files)
        if not simulator and (has_libraries or simulator_folders(environment.get("LD_LIBRARY_PATH", ""))):
            simulator = CAMODEL
        is_known = simulator or has_sanitizer or all(map(_TRANSPARENT.fullmatch, _names(_programs(self.words))))
        may_be_simulator = not (is_known or any(map(_NPU.fullmatch, files)))
        return replace(self, simulator=simulator, is_sanitizer=has_sanitizer, may_be_simulator=may_be_simulator)


UNWRAPPED = Wrapping()


def is_sanitizer(words: Sequence[str]) -> bool:
    return place_of(words, SANITIZER) is not None or any(SANITIZER[0] in name for name in _names(_programs(words)))


def _simulator_in(words: Sequence[str]) -> str:
    if "simulator" in words and any(name.startswith(("msprof", "msopprof")) for name in _names(words)):
        return _MSPROF
    at = place_of(words, NPUSIM)
    names = _names(_programs(words) if at is None else [words[at]])
    return next((tool for name in names for tool in NPUSIM if tool in name), "")


def _names(words: Sequence[str]) -> list[str]:
    return [Path(word).name for word in words]


def _programs(words: Sequence[str]) -> list[str]:
    return [word for word in words if shutil.which(word) or (word.endswith((".sh", ".py")) and os.path.isfile(word))]  # noqa: PTH113


def _words_in_scripts(words: Sequence[str]) -> list[str]:
    """Also of one that is given as text, as to `sh -c`. Comments are left out."""
    texts = [word for word in words if " " in word]
    for program in _programs(words):
        with suppress(OSError), Path(shutil.which(program) or program).open("rb") as file:
            content = file.read(_LARGEST_SCRIPT)
            texts += [] if b"\0" in content else [content.decode(errors="replace")]
    return re.findall(r"[\w./-]+", re.sub(r"(?m)(^|\s)#.*", "", "\n".join(texts)))
