"""CANN's simulators are libraries that stand in for the runtime and the driver, once they are found first."""

from contextlib import suppress
from pathlib import Path

CAMODEL = "camodel"  # in the names of their files
_OF_THE_RUNTIME = ("libruntime.so", "libacl_rt.so", "libascendcl.so")


def simulator_folders(search_path: str) -> list[str]:
    """Those of an LD_LIBRARY_PATH that come before CANN's own runtime."""
    found = []
    for entry in filter(None, search_path.split(":")):
        with suppress(OSError):  # a folder that is closed to this user
            if _has_simulator(folder := Path(entry)):
                found.append(entry)
            elif any((folder / name).exists() for name in _OF_THE_RUNTIME):
                break
    return found


def _has_simulator(folder: Path) -> bool:
    """Upstream's build.sh makes a folder of links to them, under the usual names."""
    is_installed_one = folder.parts[-3:-2] == ("simulator",) and folder.name == "lib" and folder.is_dir()
    if is_installed_one or CAMODEL in (folder / _OF_THE_RUNTIME[0]).resolve().name:
        return True
    return (folder / f"libruntime_{CAMODEL}.so").exists() and not (folder / "libnnopbase.so").exists()
