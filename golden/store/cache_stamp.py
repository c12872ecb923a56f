"""What the last whole `gen` into a folder was asked and left there, so that the same request need not load a case.

It lies in the user's cache, since the bytes of a store must depend on its cases alone. Any write to a file changes its
ctime. A disk that rots changes nothing, so whoever finds a wrong hash withdraws the stamp.
"""

import json
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import platformdirs
import xxhash

from opgold.golden.data.recorded import FileData, status_of
from opgold.system.limits import start_of

_MOST_KEPT = 32


def request_of(files: Iterable[Path], *terms: object) -> str:
    """A hash of the terms, of these files, and of opgold's own."""
    own = Path(__file__).parents[2]
    sources = sorted(file for folder in ("golden", "cases", "system") for file in (own / folder).rglob("*.py"))
    digest = xxhash.xxh3_128(repr(terms).encode(errors="backslashreplace"))
    for file in (*sources, own / "declare.py", *files):
        digest.update(os.fsencode(file) + xxhash.xxh3_128_digest(start_of(file)))
    return digest.hexdigest()


def issue(root: Path, request: str, ids: Sequence[str], report: str, inputs: Sequence[FileData] = ()) -> None:
    """`inputs` are the files that the cases took data from. It holds while they are as they were when hashed."""
    if not all(each.status for each in inputs):
        return
    files = sorted({(str(each.saved.path), each.status) for each in inputs})
    with suppress(OSError):  # without a cache, each gen looks at each case
        path = _path(root)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps([request, _state(root, ids), ids, report, files]), encoding="ascii")
        for old in sorted(path.parent.iterdir(), key=os.path.getmtime)[:-_MOST_KEPT]:
            old.unlink()


def report_if_unchanged(root: Path, request: str) -> str | None:
    with suppress(OSError, ValueError, TypeError):
        asked, state, ids, report, files = json.loads(_path(root).read_bytes())
        has_same_inputs = all(status_of(Path(file)) == tuple(status) for file, status in files)
        if asked == request and has_same_inputs and state == _state(root, ids):
            return str(report)
    return None


def withdraw(root: Path) -> None:
    with suppress(OSError):
        _path(root).unlink()


def _path(root: Path) -> Path:
    return platformdirs.user_cache_path("opgold") / "stamps" / xxhash.xxh3_128_hexdigest(os.fsencode(root.resolve()))


def _state(root: Path, ids: Iterable[str]) -> str:
    digest = xxhash.xxh3_128(repr(sorted(path.name for path in root.glob(".opgold-*"))).encode())
    for case in ids:
        with os.scandir(f"{root}/{case}") as entries:
            stats = [entry.stat() for entry in entries]
        digest.update(repr(sorted((each.st_ino, each.st_size, each.st_ctime_ns) for each in stats)).encode())
    return digest.hexdigest()
