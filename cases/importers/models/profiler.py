"""kernel_details.csv and op_summary*.csv, the two spellings of the profiler's table of kernels."""

import csv
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from unicodedata import normalize

from opgold.cases.importers.models.calls import LeftOutError, Why
from opgold.cases.importers.models.kernels import Launch, Specs, kernels_of
from opgold.cases.importers.models.search import search
from opgold.cases.importers.models.tally import Spent, Tally, counted
from opgold.cases.importers.tables import first_sheet_with
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.tensors import MAX_RANK, PLAIN_FORMATS, TensorSpec
from opgold.system import limits
from opgold.system.errors import InputError, describe
from opgold.system.text import opened_text

HEADER_LINES = 10  # that may stand above the header
_MOST_CANDIDATES = 16  # of one row
_TYPE, _TIME, _HF32 = "type", "duration", "hf32 eligible"
_SPELLINGS = {"op type": _TYPE, "op name": "name", "task duration": _TIME}
_SIDES = [[f"{side} {part}" for part in ("shapes", "data types", "formats")] for side in ("input", "output")]
_TENSORS = [column for side in _SIDES for column in side]
_UNITS = {"ns": 1e-3, "us": 1.0, "ms": 1e3, "s": 1e6}
_DTYPES = {"DOUBLE": "float64"}
_ABSENT = ("UNDEFINED", "")
_NOT_GIVEN = ("N/A", "NA", "#N/A", "")


def is_header(cells: Iterable[str]) -> bool:
    columns = set(map(_column, cells))
    return _TYPE in columns and (_TENSORS[0] in columns or {"name", _TIME} <= columns)


def separator_of(line: str) -> str | None:
    """If the line is the header."""
    return next((each for each in ",;\t" if is_header(line.replace('"', "").split(each))), None)


def read_profile(file: Path, tally: Tally, *, candidates: bool) -> None:
    groups = _groups(file, tally)
    for (kind, hf32, *cells), (spent, line) in groups.items():
        name = kind
        try:
            if not kernels_of(kind, tally.selection.catalogue):
                raise LeftOutError(Why.NO_OPERATOR)
            launch = Launch(kind, _specs(*cells[:3]), _specs(*cells[3:]), {"YES": True, "NO": False}.get(hf32.upper()))
            name = str(launch)
            _add(launch, spent, tally, candidates=candidates)
        except LeftOutError as error:
            tally.leave_out(name, spent, error)
        except InputError as error:
            tally.leave_out(f"{file}:{line}", spent, LeftOutError(Why.UNREAD, str(error)))


def _add(launch: Launch, spent: Spent, tally: Tally, *, candidates: bool) -> None:
    found = search(launch, tally.selection)
    fits = [fit for fit, _ in found.fits.values()]
    if len(fits) == 1 and not found.open:
        return tally.add(launch.type, spent, fits[0])
    tally.has_candidates |= bool(fits)
    if candidates:
        tally.add_candidates(f"{launch}: {spent}", fits[:_MOST_CANDIDATES])
    choice = "" if found.open else f"; {len(fits)} calls fit"
    raise LeftOutError(Why.UNSETTLED, f"unknown {', '.join(found.unsettled) or 'mode'}{choice}")


def _groups(file: Path, tally: Tally) -> dict[tuple[str, ...], tuple[Spent, int]]:
    """Rows that differ only in their times, with the line of the first. A profile may be larger than memory."""
    records = _records(file, tally.selection.encoding)
    number, header = next((each for each in islice(records, HEADER_LINES) if is_header(each[1])), (1, []))
    columns = list(map(_column, header))
    if missing := [column for column in (_TYPE, *_TENSORS) if column not in columns]:
        raise InputError(
            f"{file}:{number}: the profile has no column {missing[0].title()!r}; "
            "shapes need the profiler at Level1 or above, or msprof with --task-time=l1"
        )
    if doubled := [column for column in (_TYPE, _TIME, *_TENSORS) if columns.count(column) > 1]:
        raise InputError(f"{file}:{number}: the column {doubled[0].title()!r} is there twice")
    unit = re.search(r"\((\w+)\)", header[columns.index(_TIME)]) if _TIME in columns else None
    scale = _UNITS.get(unit[1].lower(), 1.0) if unit else 1.0
    needed = 1 + max(columns.index(column) for column in (_TYPE, *_TENSORS))
    totals: dict[tuple[str, ...], Spent] = defaultdict(Spent)
    first_lines: dict[tuple[str, ...], int] = {}
    rows = 0
    for number, cells in records:
        if not any(map(str.strip, cells)) or cells == header:
            continue
        rows += 1
        row = {column: normalize("NFKC", cell).strip() for column, cell in zip(columns, cells, strict=False)}
        try:
            if len(cells) < needed or any(map(str.strip, cells[len(columns) :])):
                raise InputError(f"it has {counted(len(cells), 'cell')} under {len(columns)} columns")
            if not (row[_TYPE] or row[_TENSORS[1]]):
                raise InputError("it has no type and no tensors, so it is not a kernel; is it a total?")
            spent = Spent(_time(row.get(_TIME, "")) * scale, 1)
        except InputError as error:
            tally.leave_out(f"{file}:{number}", Spent(calls=1), LeftOutError(Why.UNREAD, str(error)))
            continue
        kind = row[_TYPE] if row[_TYPE] not in _NOT_GIVEN else row.get("name") or "N/A"
        key = (kind, row.get(_HF32, ""), *(row[column] for column in _TENSORS))
        totals[key] += spent
        first_lines.setdefault(key, number)
    tally.sources.append(f"{file.name} has {counted(rows, 'row')}, each a call of a kernel.")
    return {key: (spent, first_lines[key]) for key, spent in totals.items()}


def _records(file: Path, encoding: str) -> Iterator[tuple[int, Sequence[str]]]:
    if file.suffix.lower() == ".xlsx":
        yield from first_sheet_with(file, is_header)
        return
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    with opened_text(file, encoding) as lines:
        separator = None
        for number, line in enumerate(lines, 1):  # line by line, so that an open quote costs one row
            if separator := separator or separator_of(line):
                yield number, next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def _column(cell: str) -> str:
    name = " ".join(normalize("NFKC", cell).lower().partition("(")[0].split())
    return _SPELLINGS.get(name, name)


def _time(cell: str) -> float:
    """Only what is reported depends on it. A spreadsheet may have grouped its digits, or put a decimal comma."""
    if cell in _NOT_GIVEN:
        return 0
    digits = re.sub(r"\s", "", cell)
    has_decimal_comma = digits.rfind(",") > digits.rfind(".") and digits.count(",") == 1
    try:
        time = float(digits.replace(".", "").replace(",", ".") if has_decimal_comma else digits.replace(",", ""))
    except ValueError:
        time = math.nan
    if not 0 <= time < math.inf:
        raise InputError(f"the duration {describe(cell)} is not a time")
    return time


def _specs(shapes: str, dtypes: str, formats: str) -> Specs:
    if dtypes in _NOT_GIVEN or shapes in _NOT_GIVEN[:-1]:
        raise LeftOutError(Why.UNSETTLED, "the profile has no shapes for it")
    parts = [[each.strip() for each in cell.strip("\"' ").split(";")] for cell in (shapes, dtypes, formats)]
    if len({len(each) for each in parts}) > 1:
        raise InputError("it has {} shapes, {} data types and {} formats".format(*map(len, parts)))
    return tuple(_spec(*each) for each in zip(*parts, strict=True))


def _spec(shape: str, dtype: str, layout: str) -> TensorSpec | None:
    dtype, layout = dtype.upper().removeprefix("DT_"), layout.upper().removeprefix("FORMAT_")
    if not shape and (dtype in _ABSENT or layout in ("NULL", "RESERVED")):
        return None
    if not re.fullmatch(rf"(-?[0-9]{{1,18}}( *, *-?[0-9]{{1,18}}){{0,{MAX_RANK - 1}}})?", shape):
        raise InputError(f"{describe(shape)} is not a shape")
    if "-" in shape:
        raise LeftOutError(Why.UNSETTLED, f"the shape [{shape}] is dynamic")
    if layout in _NOT_GIVEN:
        raise LeftOutError(Why.UNSETTLED, "the profile has no formats for it")
    if layout not in PLAIN_FORMATS:
        raise LeftOutError(Why.BLOCKED, f"{layout}, whose padded shape hides the tensor's own")
    try:
        known = dtype_named(_DTYPES.get(dtype, dtype))
    except InputError:
        raise LeftOutError(Why.NOT_COVERED, f"opgold has no dtype {dtype}") from None
    return TensorSpec(known, tuple(map(int, shape.split(","))) if shape else (), format=layout)
