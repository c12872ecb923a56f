"""The data files of failed cases, in a run's folder."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from opgold.golden.store.manifest import MANIFEST
from opgold.system.limits import LOG

FAILURES = "failures"


class KeptFailures:
    """It takes cases for as long as they fit, so that a night on which all fails does not fill the disk."""

    def __init__(self, run_folder: Path, most_bytes: int, still_wanted: Collection[str] = ()) -> None:
        """Removes the files of an earlier run, but for the folders that are `still_wanted`."""
        self._run_folder, self.bytes_left = run_folder.absolute(), most_bytes
        for manifest in list((run_folder / FAILURES).glob(f"*/*/{MANIFEST}")):
            if manifest.parent.relative_to(run_folder).as_posix() in still_wanted:
                self.bytes_left -= sum(file.stat().st_size for file in _files_in(manifest.parent))
            else:
                _clear(manifest.parent)

    def put(self, case: str, files: Mapping[str, bytes]) -> str:
        """Returns their folder within the run's, or nothing if they were not kept."""
        if not 0 < (size := sum(map(len, files.values()))) <= self.bytes_left:
            return ""
        folder = self._run_folder / FAILURES / case
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / Path(name).name).write_bytes(content)
        self.bytes_left -= size
        return f"{FAILURES}/{case}"


def kept_files(run_folder: Path, case: str) -> dict[str, bytes]:
    return {file.name: file.read_bytes() for file in _files_in(run_folder / FAILURES / case)}


def _files_in(folder: Path) -> Iterator[Path]:
    """The manifest first: it marks the folder as ours."""
    yield from folder.glob(MANIFEST)
    yield from sorted(folder.glob("*.bin"))
    yield from folder.glob(LOG)


def _clear(folder: Path) -> None:
    for file in reversed(list(_files_in(folder))):
        file.unlink()
    with suppress(OSError):  # whatever else a user has put there stays
        for emptied in (folder, folder.parent, folder.parent.parent):
            emptied.rmdir()
