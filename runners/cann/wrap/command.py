"""The words of --wrap, and the command line that each tool needs in order to start a worker."""

import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from opgold.runners.options import Option
from opgold.system.errors import InputError, describe
from opgold.system.shell import shell_words

NPUSIM, SANITIZER = ("npusim", "cannsim"), ("mssanitizer",)
LOG_FILE, OUTPUT, CHIP, REPORT = ("--log-file",), ("-o", "--output"), ("-s", "--soc-version"), ("-g", "--gen-report")
NPUSIM_CHIP = "Ascend950"
PLACE = "{}"  # of the worker, where that is not at the end
_CHECKS = ("memcheck", "racecheck", "initcheck", "synccheck")
_SANITIZER_OPTION = re.compile(r"-t|--[a-z-]+")  # each takes a value, which may be the next word


def words_of(text: str) -> tuple[str, ...]:
    words = shell_words(text, "--wrap", "give a command such as 'npusim record' or 'mssanitizer -t memcheck'")
    return ("env", *words) if re.match(r"\w+=", words[0]) else tuple(words)  # as a shell would take it


def _anchored(text: str) -> str:
    """Programs and scripts get whole paths, so that a rerun command works from any folder."""
    return shlex.join(map(_whole, words_of(text)))


def _whole(word: str) -> str:
    with suppress(OSError, ValueError, RuntimeError):  # a script that is given as text
        path = Path(word).expanduser()
        is_program = path.is_file() and (os.access(path, os.X_OK) or path.suffix in (".sh", ".py"))
        if is_program and ("/" in word or not shutil.which(word)):
            return str(path.absolute())
    return word


WRAP = Option(
    "wrap",
    "Start the device worker under this command, such as 'npusim record' or 'mssanitizer -t memcheck'.",
    metavar="COMMAND",
    anchored=_anchored,
)


def check_program(words: Sequence[str]) -> None:
    if not shutil.which(program := words[0]):
        problem = "is not an executable file" if os.path.lexists(program) else "was not found"
        remedy = "; it comes with CANN's toolkit, so source set_env.sh" if program in NPUSIM + SANITIZER else ""
        raise InputError(f"--wrap: the program {describe(program)} {problem}{remedy}")


def place_of(words: Sequence[str], names: Sequence[str]) -> int | None:
    """Of the tool itself, also after `env` or `python3`. A script that is only named after it has its own arguments."""
    for at, word in enumerate(words):
        name, rest = Path(word).name, words[at + 1 :]
        if "=" in word or word.startswith("-") or (at and words[at - 1] in LOG_FILE + OUTPUT):
            continue
        has_its_arguments = (
            "record" in rest[:1] and any(each in name for each in names)
            if names == NPUSIM
            else "-t" in rest[:1] and value_of(rest, ("-t",)) in _CHECKS and not name.endswith(".sh")
        )
        if name.removesuffix(".py") in names or has_its_arguments:
            return at
    return None


def arguments_of(words: Sequence[str], names: Sequence[str]) -> Sequence[str]:
    at = place_of(words, names)
    return () if at is None else words[at + 1 :]


def value_of(words: Sequence[str], flags: Sequence[str]) -> str:
    return _without(words, flags)[1]


def command_for(words: Sequence[str], program: Sequence[str], log: Path, output: Path) -> list[str]:
    """`log` is this worker's own for mssanitizer, and `output` for npusim."""
    if (at := place_of(words, NPUSIM)) is not None:
        words, program = words[:at], [words[at], *_for_npusim(words[at + 1 :], program, output)]
    if (at := place_of(words, SANITIZER)) is not None:
        words = [*words[: at + 1], *_for_sanitizer(words[at + 1 :], log)]
    if not any(PLACE in word for word in words):
        return [*words, *program]
    filled = (program if word == PLACE else [word.replace(PLACE, shlex.join(program))] for word in words)
    return [word for each in filled for word in each]


def _for_npusim(arguments: Sequence[str], program: Sequence[str], output: Path) -> list[str]:
    """The worker takes no arguments, so a -u that was left open for them goes."""
    options = [word for word in _without(arguments, OUTPUT)[0] if word not in ("record", "--", PLACE)]
    options = options[:-1] if options[-1:] in (["-u"], ["--user-option"]) else options
    chip = [] if value_of(options, CHIP) else [CHIP[0], NPUSIM_CHIP]
    passed_on = ["-u", shlex.join(program[1:])] if program[1:] else []
    return ["record", program[0], *chip, *options, OUTPUT[0], str(output), *passed_on]


def _for_sanitizer(arguments: Sequence[str], log: Path) -> list[str]:
    """Its options end at `--`, or at another program."""
    end = 0
    while end < len(arguments) and arguments[end].startswith("-") and arguments[end] != "--":
        end += 2 if _SANITIZER_OPTION.fullmatch(arguments[end]) else 1
    rest = arguments[end + 1 :] if "--" in arguments[end : end + 1] else arguments[end:]
    return [*_without(arguments[:end], LOG_FILE)[0], f"{LOG_FILE[0]}={log}", "--", *rest]


def _without(words: Sequence[str], flags: Sequence[str]) -> tuple[list[str], str]:
    """The other words, and the flag's last value."""
    others, value, remaining = [], "", iter(words)
    for word in remaining:
        flag, has_value, given = word.partition("=")
        if flag in flags:
            value = given if has_value else next(remaining, "")
        else:
            others.append(word)
    return others, value
