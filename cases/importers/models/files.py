"""Tell a profile by its content, whatever it is called."""

import re
from collections.abc import Sequence
from pathlib import Path

from opgold.cases.importers.models import profiler
from opgold.cases.importers.models.tally import Tally
from opgold.cases.importers.tables import first_sheet_with
from opgold.cases.loader.selection import Selection

_HEAD = 2**16
_DUMP = re.compile(r'\s*\{.*?("dump_data_dir"|"data"\s*:\s*\{|"task"\s*:)', re.DOTALL)
# The first is made from the second, so a folder that has both would count each kernel twice.
_IN_A_FOLDER = (("kernel_details*.csv", "op_summary*.csv"), ("dump.json",))


def profiles_at(path: Path) -> list[Path]:
    """The file if it is one, or those below a folder."""
    if not path.is_dir():
        return [path] if path.is_file() and (_is_dump(path) or _is_table(path)) else []
    found = (next(filter(None, (sorted(path.rglob(name)) for name in names)), []) for names in _IN_A_FOLDER)
    return [file for files in found for file in files if file.is_file() and profiles_at(file)]


def tally_of(files: Sequence[Path], selection: Selection, *, candidates: bool = False) -> Tally:
    tally = Tally(selection)
    for file in files:
        if _is_dump(file):
            from opgold.cases.importers.models.msprobe import read_dump  # only this needs torch

            read_dump(file, tally)
        else:
            profiler.read_profile(file, tally, candidates=candidates)
    return tally


def _is_dump(file: Path) -> bool:
    return file.suffix.lower() not in (".yaml", ".yml") and bool(_DUMP.match(_head(file)))


def _is_table(file: Path) -> bool:
    if file.suffix.lower() == ".xlsx":
        return bool(first_sheet_with(file, profiler.is_header, profiler.HEADER_LINES))
    return any(map(profiler.separator_of, _head(file).splitlines()[: profiler.HEADER_LINES]))


def _head(file: Path) -> str:
    """Its ASCII, in any usual encoding."""
    with file.open("rb") as opened:
        return opened.read(_HEAD).replace(b"\0", b"").decode("ascii", errors="ignore")
