"""The command of a program, and the names of its files, with placeholders for what a case has."""

import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from opgold.golden.spec.case import Case
from opgold.golden.store.manifest import MANIFEST
from opgold.golden.tensor.storage import file_spec
from opgold.system.errors import InputError, describe, unknown_name
from opgold.system.shell import shell_words

_PLACEHOLDER = re.compile(r"(?<!\$)\{([A-Za-z_]\w*)(\.\w+)?(?:\[(-?[0-9]+)\])?\}")


def words_of(command: str) -> list[str]:
    return shell_words(command, "--command")


def anchored(command: str) -> str:
    """The program runs in a folder of its case, so it and its script get whole paths. Data files are the case's."""
    program, *rest = words_of(command)
    found = (
        Path(program).expanduser().absolute()
        if "/" in program or (Path(program).is_file() and not shutil.which(program))
        else program
    )
    whole = (str(Path(word).absolute()) if _is_users_file(word) else word for word in rest)
    return shlex.join([str(found), *whole])


def _is_users_file(word: str) -> bool:
    try:
        return not word.endswith((".bin", MANIFEST)) and Path(word).is_file()
    except (OSError, ValueError):  # a script that is given as text
        return False


def paths_of(entries: Sequence[str]) -> dict[str, str]:
    """From the values of --file."""
    found: dict[str, str] = {}
    for entry in entries:
        name, _, path = (part.strip() for part in entry.partition("="))
        if not (name and PurePosixPath(path).name) or path.startswith("/") or ".." in PurePosixPath(path).parts:
            raise InputError(
                f"--file takes TENSOR=PATH, with a path within the folder of the case, not {describe(entry)}"
            )
        if name in found or PurePosixPath(path) in map(PurePosixPath, (*found.values(), MANIFEST)):
            raise InputError(f"--file {entry}: that tensor or that path is taken")
        found[name] = str(PurePosixPath(path))
    return found


def files_of(case: Case, paths: Mapping[str, str]) -> dict[str, str]:
    found = {name: paths.get(name, f"{name}.bin") for name in case.inputs | case.outputs}
    if len(set(found.values())) < len(found):
        raise InputError(f"--file gives two tensors of {case.op} the same path")
    return found


def filled_in(words: Sequence[str], case: Case, paths: Mapping[str, str], folder: Path) -> list[str]:
    """Braces around a name that the case lacks stay as they are."""
    files, operator = files_of(case, paths), case.operator
    values: dict[str, object] = {"dir": folder, "case": case.id, "op": case.op, "manifest": MANIFEST, **case.attributes}
    absent = {each.name for each in (*operator.inputs, *operator.outputs)} - files.keys()
    for name, spec in (case.inputs | case.outputs).items():
        stored = file_spec(spec)
        about = {"shape": spec.shape, "size": spec.size, "rank": spec.rank, "bytes": stored.nbytes, "dtype": spec.dtype}
        about |= {"format": str(spec.format), "storage_shape": stored.shape}
        values |= {name: files[name], **{f"{name}.{key}": each for key, each in about.items()}}

    def text(found: re.Match[str]) -> str:
        key, place = found[1] + (found[2] or ""), found[3]
        if found[1] in absent:
            return ""
        if key not in values:
            if found[1] in values or found[2] in (".shape", ".size", ".rank", ".bytes", ".dtype"):
                raise InputError(f"--command: {unknown_name('placeholder', key, values)}")
            return found[0]
        value = values[key]
        if place is None:
            return _written(value)
        if not (isinstance(value, tuple | list) and -len(value) <= int(place) < len(value)):
            raise IndexError(f"the case has no {found[0]}, as {key} is {_written(value) or 'empty'}")
        return _written(value[int(place)])

    return [words[0], *(_PLACEHOLDER.sub(text, word) for word in words[1:])]


def _written(value: object) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(_written, value))
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)
