"""What extra calls at the end of a run have shown of its failures, as it is stored with the run."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter, ValidationError

from opgold.golden.spec.conditions import Condition
from opgold.reports.analysis.symptoms import Symptom
from opgold.system.errors import InputError

TRIGGERS, SHRUNK = "triggers.json", "shrunk"


@dataclass(frozen=True, kw_only=True)
class Shrunk:
    """A small case that fails alike. It has failed again when it was read from its file."""

    file: str  # within the run's folder
    data_files: tuple[str, ...] = ()  # that lie beside it
    call: str  # its inputs, in words
    command: str = ""

    @property
    def names(self) -> list[str]:
        """Of its files, without any folder, since a record may come from anywhere."""
        return [PurePosixPath(each).name for each in (self.file, *self.data_files)]


@dataclass(frozen=True, kw_only=True)
class Trigger:
    op: str
    expect: str
    symptom: Symptom
    case: str  # the failure that the calls started from
    calls: int
    is_reproduced: bool = True  # that case failed again when it ran alone
    is_tested: bool = False  # the calls got as far as to test conditions
    conditions: tuple[Condition, ...] = ()
    are_needed: bool = False  # each has been flipped alone, and the failure went away
    is_confirmed: bool = False  # and each call that met them all has failed
    passing: int = 0  # extra calls that met them all, and passed
    wider: tuple[Condition, ...] = ()  # how far some bounds could move before they meet a call that passed
    shrunk: Shrunk | None = None


_ADAPTER = TypeAdapter(tuple[Trigger, ...])


def as_json(triggers: Sequence[Trigger]) -> bytes:
    """A command may have a folder's name that is no text in this locale."""
    text = json.dumps(_ADAPTER.dump_python(tuple(triggers)), indent=1, ensure_ascii=False)
    return text.encode(errors="replace") + b"\n"


def from_json(content: bytes) -> tuple[Trigger, ...]:
    return _ADAPTER.validate_json(content)


def read_triggers(folder: Path) -> tuple[Trigger, ...]:
    if not (path := folder / TRIGGERS).exists():
        return ()
    try:
        return from_json(path.read_bytes())
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise InputError(f"{path} is damaged ({problem}); without it, each trigger is only correlated") from None


def remove_triggers(folder: Path) -> None:
    """With the shrunk cases that they name. Whatever else a user has put there stays."""
    with suppress(InputError):
        for name in (name for each in read_triggers(folder) if each.shrunk for name in each.shrunk.names):
            with suppress(OSError):
                (folder / SHRUNK / name).unlink()
    (folder / TRIGGERS).unlink(missing_ok=True)
    with suppress(OSError):
        (folder / SHRUNK).rmdir()


def write_shrunk(folder: Path, files: Mapping[str, bytes]) -> None:
    (folder / SHRUNK).mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / SHRUNK / PurePosixPath(name).name).write_bytes(content)


def copied(triggers: Iterable[Trigger], source: Path, target: Path, rerun_out: Path) -> list[Trigger]:
    """With their shrunk cases in the folder of another run."""
    return [replace(each, shrunk=each.shrunk and _copied(each.shrunk, source, target, rerun_out)) for each in triggers]


def _copied(shrunk: Shrunk, source: Path, target: Path, rerun_out: Path) -> Shrunk | None:
    paths = [source / SHRUNK / name for name in shrunk.names]
    if not all(path.is_file() for path in paths):
        return None
    write_shrunk(target, {path.name: path.read_bytes() for path in paths})
    moved = str(target.resolve() / shrunk.file)
    words = [moved if word.endswith(f"/{shrunk.file}") else word for word in shlex.split(shrunk.command)]
    if words[-2:-1] == ["--out"]:
        words[-1] = str(rerun_out)
    return replace(shrunk, command=shlex.join(words))
