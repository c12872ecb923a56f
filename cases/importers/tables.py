"""The lines of a TTK table, from CSV or from a workbook."""

import csv
import difflib
import io
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Any

from opgold.cases.importers.cells import parse_cell
from opgold.system import limits
from opgold.system.errors import InputError, slip_in
from opgold.system.text import read_text

NAME, OP, API = "testcase_name", "op_name", "api_name"
_REQUIRED = {OP: ("output_shapes", "output_dtypes"), API: ("tensor_view_shapes", "tensor_dtypes")}
_FREE_TEXT = (NAME, "network_name", "remark", "dump_file_prefix")
# A misspelt one of these would change the case without a word.
_WEIGHTY = {
    OP: ("input_shapes", "input_dtypes", "input_formats", "attributes", "input_data_ranges", "is_enabled"),
    API: ("tensor_view_strides", "tensor_view_offsets", "attributes", "input_data_ranges", "output_tensor_indexes"),
}
_MOST_ROWS_READ = limits.CASES + 2  # with the header, one too many
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs"}  # Excel's, by the locale and the type of file
_SEPARATOR_LINE = re.compile(r'\A"?sep=([^\w "\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_LINES_FOR_HEADER = 10
# The one column where a spreadsheet sees a fraction. Among commas, only what no list of tolerances would be.
_FRACTIONS = "absolute_precision"
_DECIMAL_COMMA, _SURE_DECIMAL_COMMA = re.compile(r"\d+,\d+([eE][+-]?\d+)?"), re.compile(r"\d,\d+E[+-]\d+|0,0\d+")

_Record = tuple[int, list[str] | str]  # the number of a line, and its cells or what is wrong with it


@dataclass(frozen=True)
class Line:
    number: int
    cells: Mapping[str, str]  # those that are not empty
    position: int  # among the rows, from 1
    sheet: str = ""
    problem: str = ""

    def text(self, column: str) -> str:
        return "" if self.cells.get(column) == "None" else self.cells.get(column, "")

    def value(self, column: str, *, bare_words: bool = False) -> Any:
        try:
            return parse_cell(self.cells.get(column, ""), bare_words=bare_words)
        except InputError as error:
            raise InputError(f"{column}: {error}") from None


def first_sheet_with(
    workbook: Path, is_wanted: Callable[[Sequence[str]], bool], most_rows: int = limits.VALUES
) -> list[_Record]:
    """The rows of the first that has such a header near its top."""
    sheets = _sheets(workbook, most_rows).values()
    return next((records for records in sheets if any(is_wanted(cells) for _, cells in records[:10])), [])


def read_lines(file: Path, encoding: str) -> list[Line]:
    """Of a workbook, from each sheet that has a table."""
    if file.suffix.lower() != ".xlsx":
        text = read_text(file, encoding)
        if max(text.count("\n"), text.count("\r")) > limits.VALUES:
            raise InputError(f"{file}:1: the file has more than the limit of {limits.VALUES:,} lines")
        named = _SEPARATOR_LINE.match(text)
        text = text[named.end() :] if named else text
        separator = _separator(text, named[1] if named else ",")
        return _lines(file, "", list(islice(_csv_records(text, separator), _MOST_ROWS_READ)), separator)
    sheets = {name: records for name, records in _sheets(file).items() if records}
    tables = {name: records for name, records in sheets.items() if any(is_header(cells) for _, cells in records[:5])}
    found = tables or dict(islice(sheets.items(), 1)) or {"": []}
    return [line for name, records in found.items() for line in _lines(file, name, records)]


def is_header(cells: Sequence[str]) -> bool:
    text = ",".join(cells).lower()
    return NAME in text or any(column in text and needed[0] in text for column, needed in _REQUIRED.items())


def has_table(workbook: Path) -> bool:
    return any(is_header(cells) for records in _sheets(workbook, 5).values() for _, cells in records)


def _separator(text: str, usual: str) -> str:
    """The one that sets the operator's column apart in the header. Rows are full of commas, whichever it is."""
    for separator in (usual, *_SEPARATORS):
        for _, cells in islice(_csv_records(text[: limits.CELL_TEXT], separator), _LINES_FOR_HEADER):
            if not isinstance(cells, str) and {OP, API} & {cell.lower() for cell in cells}:
                return separator
    return usual


def _lines(file: Path, sheet: str, records: Sequence[_Record], separator: str = ",") -> list[Line]:
    if not records:
        raise InputError(f"{file}:1: the file is empty")
    limits.check_cases(len(records) - 1, file, records[-1][0])
    number, header = records[0]
    try:
        columns = _columns(header)
    except InputError as error:
        later = [at for at, cells in records[1:10] if is_header(cells)]
        hint = f"; remove the lines above the header on line {later[0]}" if later else ""
        raise InputError(f"{file}:{number}: {f'sheet {sheet}: ' if sheet else ''}{error}{hint}") from None
    lines = []
    for position, (number, record) in enumerate(records[1:], 1):
        cells, problem = ([], record) if isinstance(record, str) else (record, "")
        # TTK drops them. That is harmless only where they are the rest of a remark.
        if any(cells[len(columns) :]) and columns[-1] not in _FREE_TEXT:
            inner = _SEPARATORS.get(separator, repr(separator)).removesuffix("s")
            problem = f"it has {len(cells)} cells under {len(columns)} columns; a cell with a {inner} needs quotes"
        named = {column: cell for column, cell in zip(columns, cells, strict=False) if cell}
        if not sheet and cells and (other := _other_separator(cells[0], named, separator)):
            problem = f"its cells are separated by {other}, but those of the header are not"
        if (_SURE_DECIMAL_COMMA if separator == "," else _DECIMAL_COMMA).fullmatch(named.get(_FRACTIONS, "")):
            named[_FRACTIONS] = named[_FRACTIONS].replace(",", ".")
        lines.append(Line(number, named, position, sheet, problem))
    return lines


def _other_separator(first: str, named: Mapping[str, str], separator: str) -> str:
    """Of a row that was pasted in from a table with another."""
    if re.fullmatch(r"[\w.]+", named.get(API) or named.get(OP, "")):
        return ""
    return next((word for each, word in _SEPARATORS.items() if each != separator and first.count(each) > 1), "")


def _columns(header: list[str] | str) -> list[str]:
    if isinstance(header, str):
        raise InputError(header)
    columns = [cell.lower() for cell in header]
    while not columns[-1]:
        columns.pop()
    if any(column.startswith("stc_") for column in columns) and "output_shapes" not in columns:
        raise InputError("this is TTK's legacy format, with stc_* columns; rewrite it with input_shapes and the rest")
    kind = API if API in columns else OP
    if missing := [column for column in (kind, *_REQUIRED[kind]) if column not in columns]:
        inner = (re.search(rf"(\W){name}|{name}(\W)", column) for column in columns for name in (OP, API))
        odd = next((found[1] or found[2] for found in inner if found), "")
        cause = f"; it has {slip_in(odd) or repr(odd)} between its columns" if odd else ""
        cause += " within one cell" if odd in _SEPARATORS else ", and not commas, semicolons or tabs" * bool(odd)
        if not odd and (like := difflib.get_close_matches(missing[0], columns, n=1, cutoff=0.8)):
            cause = f"; is {like[0]!r} meant to be {missing[0]}?"
        raise InputError(f"this is not the header of a TTK table, as it lacks {', '.join(missing)}{cause}")
    if doubled := [column for column, times in Counter(columns).items() if column and times > 1]:
        raise InputError(f"the column {doubled[0]} is there twice")
    for absent in (column for column in _WEIGHTY[kind] if column not in columns):
        if like := difflib.get_close_matches(absent, columns, n=1, cutoff=0.9):
            raise InputError(f"the column {like[0]} would be ignored; did you mean {absent}?")
    return columns


def _csv_records(text: str, separator: str) -> Iterator[_Record]:
    """A quote that is never closed costs its own line, and not those after it."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.FILE_BYTES))
    lines, at = io.StringIO(text, newline="").readlines(), 0
    while at < len(lines):
        balanced = lines[at].count('"') % 2 == 0
        rest = map(lines.__getitem__, range(at, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=not balanced)
        try:
            cells = [cell.strip() for cell in next(reader)]
        except csv.Error:
            yield at + 1, f"a double quote is not closed in {lines[at].strip()[:80]!r}"
            at += 1
            continue
        if any(cells):
            yield at + 1, cells
        at += reader.line_num


def _sheets(file: Path, most_rows: int = _MOST_ROWS_READ) -> dict[str, list[_Record]]:
    import zipfile

    import openpyxl

    sheets: dict[str, list[_Record]] = {}
    content = io.BytesIO(limits.read_limited(file))
    try:
        with zipfile.ZipFile(content) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.WORKBOOK_BYTES:
                raise InputError(
                    f"{file}:1: unpacked, it is larger than the limit of {limits.WORKBOOK_BYTES // 2**20} MiB"
                )
        with (
            warnings.catch_warnings(),
            closing(openpyxl.load_workbook(file, read_only=True, data_only=True)) as computed,
            closing(openpyxl.load_workbook(file, read_only=True)) as typed,
        ):
            warnings.simplefilter("ignore")
            for one, other in zip(computed.worksheets, typed.worksheets, strict=True):
                for sheet in (one, other):
                    sheet.reset_dimensions()  # some writers get them wrong
                rows = zip(count(1), one.iter_rows(values_only=True), other.iter_rows(values_only=True))
                records = ((number, list(map(_cell_text, values, formulas))) for number, values, formulas in rows)
                sheets[one.title] = list(
                    islice(((number, cells) for number, cells in records if any(cells)), most_rows)
                )
    except (OSError, InputError):
        raise
    except Exception as error:  # a damaged workbook can raise nearly anything
        raise InputError(f"{file}:1: not an Excel workbook ({type(error).__name__}: {error})") from None
    return sheets


def _cell_text(value: object, typed: object) -> str:
    """A formula that was never computed stays as it is typed, so that it is refused and not taken as empty."""
    value = typed if value is None else value
    return "" if value is None else str(value).strip()
