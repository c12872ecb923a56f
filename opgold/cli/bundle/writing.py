"""Collect the parts of a bundle. The file is whole after each part, whatever becomes of the next."""

import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from opgold.cli.bundle import host
from opgold.cli.bundle.children import opgold_ran
from opgold.cli.bundle.privacy import anonymous
from opgold.cli.bundle.short_run import selecting, short_run
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.socs import DEFAULT_SOC
from opgold.runners.backend import CPU
from opgold.session.chips import ChipChoice
from opgold.system.errors import InputError
from opgold.system.limits import start_of
from opgold.system.process import checked_timeout

DEFAULT_FILE, DEFAULT_SECONDS = "opgold-bundle.txt", 30.0
_TITLE = "opgold bundle for a bug report"
_CONTENTS = """\
The bundle holds versions, the variables of CANN and opgold that it names, the device files, CANN's libraries,
the output of `opgold doctor`, and the outcome of each case of a short run.
It holds no tensor data: messages about values are left out, and # stands for a number in a case's other messages.
The home folder is written as ~. Other paths, and the names of your own operators and cases, are unchanged,
so read the file before you send it."""
_SECONDS_OF_OUR_OWN, _WAITS = 120, 5  # a command may take so long, and wait for the device so often


def write_bundle(
    target: Path | None, catalogue: Catalogue, ops: Sequence[str], device: int, soc: str | None, timeout: float | None
) -> int:
    """`timeout` is the longest wait for one answer of the device."""
    seconds = DEFAULT_SECONDS if timeout is None else checked_timeout(timeout)
    if soc:
        ChipChoice.of(soc)  # a misspelt one is named now, and not in the file
    shared = [word for folder in catalogue.folders for word in ("--ops", str(folder))]
    shared += [*(["--soc", soc] if soc else []), "--timeout", f"{seconds:g}"]
    cases, deadline = selecting(catalogue, ops), _SECONDS_OF_OUR_OWN + _WAITS * seconds
    file = _file(target)
    summaries: list[str] = []

    def doctor() -> Iterator[str]:
        ended = opgold_ran(["doctor", "--device", str(device), *shared], deadline)
        yield from (f"`opgold doctor` {ended.how}.", ended.output)

    def runs() -> Iterator[str]:
        without_a_device = [] if soc else ["--soc", DEFAULT_SOC]  # or it would wait for a hung one again
        for backend, flags in (("aclnn", ["--devices", str(device)]), (CPU, without_a_device)):
            run = short_run(backend, [*cases, *flags, *shared], catalogue, deadline)
            summaries.append(run.summary)
            yield from (run.summary, *run.lines, "")
            if run.results:  # otherwise the CPU shows at least whether opgold itself works here
                return

    parts = {"Versions": host.versions, "Variables": host.variables, "Devices": host.devices}
    parts |= {"Libraries": host.libraries, "Doctor": doctor, "Short run": runs}
    started, texts = datetime.now().astimezone().isoformat(timespec="seconds"), dict.fromkeys(parts, "Not collected.")

    def save() -> None:
        top = [f"{_TITLE}, made at {started}", "\n".join(summaries) or "No case has run.", _CONTENTS]
        text = "\n\n".join([*top, *(f"== {title} ==\n{text}" for title, text in texts.items())])
        file.write_text(anonymous(text) + "\n", encoding="utf-8", errors="replace")

    save()
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the child is stopped too
    try:
        for title, part in parts.items():
            print(f"collecting: {title.lower()}", file=sys.stderr)
            texts[title] = "opgold was stopped while it collected this part."
            save()
            texts[title] = _collected(part)
    except KeyboardInterrupt:
        print(f"opgold: stopped; {file} has what was collected until then", file=sys.stderr)
        raise
    finally:
        signal.signal(signal.SIGTERM, before)
        save()
    print(*summaries, f"\nWritten to {file}", _CONTENTS, sep="\n")
    return 0


def _file(target: Path | None) -> Path:
    file = (target or Path()) / DEFAULT_FILE if target is None or target.is_dir() else target
    if file.exists() and not (file.is_file() and start_of(file)[: len(_TITLE)] in (_TITLE.encode(), b"")):
        raise InputError(f"{file} exists and is not a bundle; name another file")
    file.parent.mkdir(parents=True, exist_ok=True)
    return file


def _collected(part: Callable[[], Iterable[str]]) -> str:
    """A broken host must not cost the other parts."""
    lines = []
    try:
        for line in part():
            lines.append(line)
    except Exception as error:
        lines.append(f"The rest of this part could not be collected: {type(error).__name__}: {error}")
    return "\n".join(lines).rstrip()
