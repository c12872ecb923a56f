"""The processes that a command has started, wherever they have moved in the tree, as Linux shows them in /proc."""

import os
import signal
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MARK = "OPGOLD_WRAPPED"  # a variable, which all that a wrapper starts inherits
_ROUNDS_OF_KILLING = 3  # one may start another meanwhile


@dataclass(frozen=True)
class Process:
    """Each fact is empty if the process has ended, or is another user's."""

    pid: int

    @property
    def words(self) -> list[str]:
        return [word for word in self._read("cmdline").split("\0") if word]

    @property
    def environment(self) -> dict[str, str]:
        """As it was at the start."""
        entries = (entry.partition("=") for entry in self._read("environ").split("\0"))
        return {name: value for name, _, value in entries}

    @property
    def files(self) -> set[str]:
        """Those that it has mapped, such as its libraries, or has open."""
        found = {line[line.index("/") :] for line in self._read("maps").splitlines() if "/" in line}
        with suppress(OSError):
            found |= {self.link(f"fd/{name}") for name in os.listdir(f"/proc/{self.pid}/fd")}  # noqa: PTH208
        return found

    def link(self, name: str) -> str:
        """Such as cwd or fd/1."""
        with suppress(OSError):
            return str(Path(f"/proc/{self.pid}/{name}").readlink())
        return ""

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.kill(self.pid, signal.SIGKILL)

    def kin(self) -> tuple[int, int] | None:
        """Its parent and its session. None if it has ended."""
        fields = self._read("stat").rpartition(")")[2].split()
        return (int(fields[1]), int(fields[3])) if fields and fields[0] not in "ZX" else None

    def _read(self, name: str) -> str:
        with suppress(OSError):
            return os.fsdecode(Path(f"/proc/{self.pid}/{name}").read_bytes())
        return ""


def family(mark: str, session: int | None = None) -> list[Process]:
    """Those with this value of `MARK` or in this session, and their descendants. Never the caller."""
    everyone = (Process(int(each.name)) for each in Path("/proc").iterdir() if each.name.isdigit())
    kin = {each: found for each in everyone if (found := each.kin())}
    members = {each.pid for each, (_, own) in kin.items() if own == session or each.environment.get(MARK) == mark}
    while children := {each.pid for each, (parent, _) in kin.items() if parent in members} - members:
        members |= children
    return [Process(pid) for pid in sorted(members - {os.getpid()})]


def kill_family(mark: str, session: int | None = None) -> None:
    for _ in range(_ROUNDS_OF_KILLING):
        if not (members := family(mark, session)):
            return
        for member in members:
            member.kill()
