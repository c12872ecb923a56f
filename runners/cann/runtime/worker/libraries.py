"""Load operator libraries, and find the one that has an API."""

import ctypes
import mmap
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from opgold.runners.cann.runtime.install import SIMULATED, Install
from opgold.runners.cann.runtime.worker.prototypes import SERVES_ONLY

SIMULATED_CANN = "OPGOLD_SIM_CANN"  # the earlier version whose checks the simulated device makes


class InstallError(Exception):
    pass


@dataclass(frozen=True)
class Found:
    library: Any  # it gives functions by name
    path: Path
    errors: list[Exception] = field(default_factory=list)  # of a simulated function that is written in Python


class _SymbolPlace(ctypes.Structure):  # Dl_info
    _fields_ = (("file", ctypes.c_char_p), ("rest", ctypes.c_void_p * 3))


def load(path: Path, mode: int = ctypes.RTLD_LOCAL) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(path), mode)
    except OSError as error:
        raise InstallError(f"{path} cannot be loaded: {error}") from None


class OperatorLibraries:
    def __init__(self, install: Install) -> None:
        self._install = install
        self._paths = (*install.vendors, *install.built_in)
        self._found: dict[str, Found | None] = {}

    def find(self, api: str) -> Found | None:
        if api not in self._found:
            found = self._search(api)
            is_whole = found and not hasattr(found.library, api + SERVES_ONLY)
            is_enough = is_whole and SIMULATED_CANN not in self._install.environment
            self._found[api] = found if is_enough else self._simulated(api) or found
        return self._found[api]

    def _simulated(self, api: str) -> Found | None:
        if self._install.version != SIMULATED:
            return None
        from opgold.runners.sim import python_fallback  # only now, since it loads NumPy and the operators

        found = python_fallback.for_api(api, load(self._install.runtime), self._install)
        return Found(found, self._install.runtime, found.errors) if found else None

    def unloadable(self) -> dict[Path, str]:
        problems = {}
        for path in self._paths:
            try:
                self._load(path)
            except InstallError as error:
                problems[path] = str(error)
        return problems

    def _search(self, api: str) -> Found | None:
        phases = (f"{api}GetWorkspaceSize", api)
        through_dependency = None
        for path in self._paths:
            try:
                library = self._load(path)
            except InstallError:
                if _may_define(path, phases[0]):  # going on would test another kernel than the user's
                    raise
                continue
            # dlsym searches a library's dependencies too, and a vendor's depends on the built-in ones.
            first, second = (_definer(library, name) for name in phases)
            own = [place is not None and place.samefile(path) for place in (first, second)]
            if all(own):
                return Found(library, path)
            if any(own):
                raise InstallError(f"{path} has {phases[own.index(True)]}, but not {phases[own.index(False)]}")
            if first and first == second:
                through_dependency = through_dependency or Found(library, first)
        return through_dependency

    def _load(self, path: Path) -> ctypes.CDLL:
        """Locally, since vendors share symbol names. Some count on the built-in libraries without naming them."""
        try:
            return load(path)
        except InstallError as error:
            if "undefined symbol" not in str(error):
                raise
        for built_in in self._install.built_in:
            with suppress(InstallError):
                load(built_in, ctypes.RTLD_GLOBAL)
        return load(path)


def _definer(library: ctypes.CDLL, name: str) -> Path | None:
    place = _SymbolPlace()
    if hasattr(library, name) and ctypes.CDLL(None).dladdr(library[name], ctypes.byref(place)):
        return Path(os.fsdecode(place.file))
    return None


def _may_define(path: Path, symbol: str) -> bool:
    """False only for a shared library in which the name does not occur."""
    with suppress(OSError, ValueError), path.open("rb") as file:
        image = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        return image[:4] != b"\x7fELF" or image.find(symbol.encode()) >= 0
    return True
