"""How much an input may hold. Each limit lies far above anything in upstream's suites."""

from pathlib import Path

from opgold.system.errors import InputError

FILE_BYTES = 32 * 2**20
WORKBOOK_BYTES = 4 * FILE_BYTES  # unpacked
NESTING = 64
VALUES = 4_000_000  # of a YAML file, with its aliases expanded; lines of a table
YAML_TEXT, CELL_TEXT = 10_000, 2**20  # characters of one value
CASES = 200_000  # of one file
ELEMENTS = 2**44  # of one tensor of a valid case
KEEP_MIB = 2048  # by default, of the data of a run's failures
EXPLAIN_SECONDS = 30  # by default, for the extra calls that test the findings of a run
SLOWDOWN_PERCENT = 5.0  # by default, from which a slower kernel is a finding


def start_of(file: Path) -> bytes:
    """All of a file that is within the limit."""
    with file.open("rb") as opened:
        return opened.read(min(size, FILE_BYTES) + 1 if (size := file.stat().st_size) else FILE_BYTES + 1)


def read_limited(file: Path) -> bytes:
    if len(content := start_of(file)) > FILE_BYTES:
        raise InputError(f"{file}:1: the file is larger than the limit of {FILE_BYTES // 2**20} MiB; split it")
    return content


def check_cases(count: int, file: Path, line: int) -> None:
    if count > CASES:
        raise InputError(f"{file}:{line}: the file has more than the limit of {CASES:,} cases; split it")


LOG = "program.log"  # among the files of a failure
