"""The text of a user's file, in the encoding that --encoding names."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path

from opgold.system import limits
from opgold.system.errors import InputError, describe

UTF_8 = "utf-8"
_OTHER_ENCODING = "save it as UTF-8, or name its encoding, as in --encoding gbk or --encoding utf-16"
_HAS_NULS = "it has NUL characters; if it is UTF-16, give --encoding utf-16-le"
# Two bytes of GBK are now and then a character of UTF-8 by chance, but hardly ever one of three bytes.
_LONG_CHARACTER = re.compile("[\u0800-\U0010ffff]")


def checked_encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding takes the name of one, such as gb18030 or utf-16, not {describe(name)}") from None
    return name


def read_text(file: Path, encoding: str) -> str:
    """A file that is plainly UTF-8, such as one that opgold wrote, is read so whatever the encoding of the others."""
    content = limits.read_limited(file)
    with suppress(UnicodeError):
        text = content.decode()
        if "\0" not in text and (text.isascii() or _LONG_CHARACTER.search(text)):
            return text.removeprefix("\ufeff")
    encoding = _marked(content, checked_encoding(encoding))
    try:
        text = content.decode(encoding).removeprefix("\ufeff")
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{file}:{line}: not {encoding.upper()} text; {_OTHER_ENCODING}") from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InputError(f"{file}:{line}: {_HAS_NULS}")
    return text


@contextmanager
def opened_text(file: Path, encoding: str) -> Iterator[Iterator[str]]:
    """The lines of a file of any size."""
    with file.open("rb") as raw:
        encoding = _marked(raw.read(2), encoding)
    try:
        with file.open(encoding=encoding) as opened:
            if "\0" in (first := opened.readline()):
                raise InputError(f"{file}:1: {_HAS_NULS}")
            yield chain([first.removeprefix("\ufeff")], opened)
    except UnicodeError:
        raise InputError(f"{file}: not {encoding.upper()} text; {_OTHER_ENCODING}") from None


def _marked(start: bytes, encoding: str) -> str:
    """Excel's "Unicode Text" is UTF-16, and says so in its first bytes."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else encoding
