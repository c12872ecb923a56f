"""The device worker under the command of --wrap, with a log and an output folder of its own."""

import fcntl
import os
import tempfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from opgold.runners.cann.runtime.process import DeviceWorker
from opgold.runners.cann.wrap import command
from opgold.runners.cann.wrap.command import LOG_FILE, NPUSIM, OUTPUT, REPORT, SANITIZER, arguments_of, value_of
from opgold.runners.cann.wrap.sanitizer_log import SanitizerLog
from opgold.runners.cann.wrap.wrapping import Wrapping, is_sanitizer
from opgold.system.wrapped import WrappedProcess

_KEPT_VARIABLES = ("ASCEND_", "OPGOLD_", "LD_LIBRARY_PATH")
_WITHOUT_PAUSES = {"NPUSIM_NO_DELAY": "1", "CANNSIM_NO_DELAY": "1"}
_END_OF_A_LOG = 2**12  # bytes


class WrappedWorker(DeviceWorker, WrappedProcess):
    def __init__(
        self, module: str, folder: Path, environment: Mapping[str, str], wrapping: Wrapping, patience: float
    ) -> None:
        """`patience` is for a tool that analyses or reports at its end."""
        self._wrapping, self._held = wrapping, ExitStack()
        if wrapping.shared_log:
            self._wait_for_turn(wrapping.shared_log)
        inherited = {name: value for name, value in os.environ.items() if name.startswith(_KEPT_VARIABLES)}
        super().__init__(module, folder, {**_WITHOUT_PAUSES, **inherited, **environment})
        has_report = not set(REPORT).isdisjoint(arguments_of(wrapping.words, NPUSIM))
        if wrapping.is_sanitizer or has_report or "msprof" in wrapping.simulator:
            self.patience = patience
        kept_in = value_of(arguments_of(wrapping.words, NPUSIM), OUTPUT) or ("." if has_report else "")
        self._recording = folder / os.path.expanduser(kept_in) / self.private.name if kept_in else self.private  # noqa: PTH111
        self._log_file, self._log_start, self._printed = self.private / "sanitizer.log", 0, ""
        self._end_of_recording = ""
        self.log = SanitizerLog()  # once it has ended

    @property
    def script_log(self) -> str:
        """The sanitizer's log, if a script has chosen it."""
        return "" if self._log_file.is_relative_to(self.private) else str(self._log_file)

    def kill(self) -> str:
        with self._held:
            return super().kill() + self._end_of_recording

    def _command(self, program: Sequence[str]) -> list[str]:
        self._recording.mkdir(parents=True, exist_ok=True)
        return command.command_for(self._wrapping.words, program, self._log_file, self._recording)

    def _connected(self) -> None:
        """Behind a script, only the sanitizer's process tells where the log goes. What is there now is not ours."""
        tools = [each for each in self.family if is_sanitizer(each.words)] if self._may_hide_a_sanitizer else []
        named = [Path(each.link("cwd"), name) for each in tools if (name := value_of(each.words, LOG_FILE))]
        redirected = [path for each in tools if (path := Path(each.link("fd/1"))).is_file()]
        if named:
            self._log_file = named[-1]
            if SanitizerLog(_read(self._log_file).decode(errors="replace")).mentions_kernels:
                os.truncate(self._log_file, 0)  # as the sanitizer does, sooner or later
        elif redirected and not redirected[-1].is_relative_to(self.private.resolve()):
            self._log_file, self._log_start = redirected[-1], redirected[-1].stat().st_size

    @property
    def _may_hide_a_sanitizer(self) -> bool:
        return command.place_of(self._wrapping.words, SANITIZER) is None

    def _pass_on_output(self) -> str:
        """A sanitizer starts for each case, and what it prints is part of that case's log."""
        if not self._wrapping.is_sanitizer:
            return super()._pass_on_output()
        self._printed += (text := self._new_output())
        return text

    def _ended(self) -> None:
        for log in self._recording.glob("*sim_*/*sim.log"):  # npusim sends what the worker prints there
            self._end_of_recording = _read(log, max(log.stat().st_size - _END_OF_A_LOG, 0)).decode(errors="replace")
        if not self._wrapping.is_sanitizer:
            return
        text = _read(self._log_file, self._log_start).decode(errors="replace")
        is_twice = SanitizerLog(text).mentions_kernels and SanitizerLog(self._printed).mentions_kernels
        self.log = SanitizerLog(text if is_twice else f"{text}\n{self._printed}".lstrip("\n"), self.was_cut_off)

    def _wait_for_turn(self, log: str) -> None:
        name = f"opgold-{os.getuid()}-{zlib.crc32(os.fsencode(log)):08x}.lock"
        lock = os.open(Path(tempfile.gettempdir(), name), os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o600)
        self._held.callback(os.close, lock)
        fcntl.flock(lock, fcntl.LOCK_EX)


def _read(file: Path, start: int = 0) -> bytes:
    with suppress(OSError), file.open("rb") as opened:
        opened.seek(start)
        return opened.read()
    return b""
