"""Where a member of a zip file lies, so that it can be mapped."""

import shutil
import struct
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from opgold.system.errors import InputError

_LOCAL_HEADER = struct.Struct("<4s22xHH")  # its mark, and the lengths of the name and of the extra field


def member_of(file: IO[bytes], entry: zipfile.ZipInfo) -> tuple[str, int, int]:
    """Its first byte and its end in the file. A compressed one comes with its name, and they count within it."""
    if entry.compress_type != zipfile.ZIP_STORED:
        return entry.filename, 0, entry.file_size
    file.seek(entry.header_offset)
    mark, *lengths = _LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))
    if mark != b"PK\3\4":
        raise ValueError(f"its member {entry.filename} is damaged")
    start = entry.header_offset + _LOCAL_HEADER.size + sum(lengths)
    return "", start, min(start + entry.file_size, file.seek(0, 2))


@contextmanager
def unpacked(path: Path, member: str) -> Iterator[IO[bytes]]:
    """A compressed one, in a temporary file."""
    with tempfile.TemporaryFile() as file:
        try:
            with zipfile.ZipFile(path) as archive, archive.open(member) as source:
                shutil.copyfileobj(source, file)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError) as error:
            raise InputError(f"{path} is damaged: {error}") from None
        file.flush()
        yield file
