"""Find the libraries of a CANN install, without loading any."""

import os
import platform
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from opgold.golden.spec.cann_versions import CannVersion, contract_version, version_in
from opgold.runners.cann.runtime.camodel import simulator_folders
from opgold.system.errors import InputError

HOME, OPP, CUSTOM_OPP = VARIABLES = ("ASCEND_HOME_PATH", "ASCEND_OPP_PATH", "ASCEND_CUSTOM_OPP_PATH")
REMEDY = "source CANN's set_env.sh, usually /usr/local/Ascend/cann/set_env.sh or .../ascend-toolkit/set_env.sh"

_RUNTIMES = ("libacl_rt.so", "libascendcl.so")
_SPLIT = tuple(f"libopapi_{family}.so" for family in ("math", "nn", "cv", "transformer", "oam", "legacy"))
_LAST_RESORT = tuple(f"libaclnn_{family}.so" for family in ("ops_infer", "ops_train", "math", "sparse", "fft", "rand"))
VENDOR_LIBRARY = "op_api/lib/libcust_opapi.so"
SIMULATED = "simulated"  # the version of the sim backend, which has no install
_KERNEL_LISTS = (
    "op_impl/ai_core/tbe/config/*/*.json",
    "op_impl/ai_core/tbe/kernel/config/*/binary_info_config.json",
    "op_impl/cpu/config/*.json",
)
_ARCH = platform.machine()
_PACKAGE_VERSION_FILES = "share/info/ops_*/version.info"
_VERSION_FILES = (
    "share/info/runtime/version.info",
    f"{_ARCH}-linux/ascend_toolkit_install.info",
    "runtime/version.info",  # before 8.5 it has a number of its own, such as 7.6.0.1.220
    "opp/version.info",
    "version.info",
)


@dataclass(frozen=True)
class Install:
    home: Path
    version: str  # empty if no file gives it
    runtime: Path
    descriptors: Path  # libnnopbase.so
    vendors: tuple[Path, ...]  # operator libraries, in the order of search
    built_in: tuple[Path, ...]
    environment: Mapping[str, str]  # changes for the worker
    folder: Path  # the worker's: CANN leaves its dumps there, and the user's relative paths start there
    operator_folders: tuple[Path, ...] = ()  # of --ops, whose operators the simulated device has too
    vendor_kernels: tuple[str, ...] = ()  # types; CANN's own functions launch a vendor's kernel in place of their own

    def header_folders(self, library: Path) -> list[Path]:
        """Where the headers of an operator library would be."""
        if library in self.vendors:
            return _existing([library.parent.parent / "include"])
        return _existing(folder / "include/aclnnop" for folder in roots_of(self.home))[:1]


def find_install() -> Install:
    home = find_home()
    folders = [root / "lib64" for root in roots_of(home)]

    def in_folders(*names: str) -> list[Path]:
        return [found for name in names for found in _existing(folder / name for folder in folders)[:1]]

    def required(*names: str) -> Path:
        if found := in_folders(*names):
            return found[0]
        places = " or ".join(map(str, folders))
        raise InputError(f"CANN was not found: there is no {' or '.join(names)} in {places} ({HOME}); {REMEDY}")

    opp = Path(os.environ.get(OPP) or home / "opp").absolute()
    in_opp = (tree / f"built-in/op_impl/ai_core/tbe/op_api/lib/linux/{_ARCH}" for tree in (home / "opp_latest", opp))
    unsplit = in_folders("libopapi.so") or _existing(folder / "libopapi.so" for folder in in_opp)[:1]
    return Install(
        home=home,
        version=version_of(home),
        runtime=required(*_RUNTIMES),
        descriptors=required("libnnopbase.so"),
        vendors=tuple(_existing(folder / VENDOR_LIBRARY for folder in vendor_folders())),
        built_in=(*in_folders(*_SPLIT), *unsplit, *in_folders(*_LAST_RESORT)),
        environment=searching(folders),
        folder=Path.cwd(),
        vendor_kernels=_vendor_kernels(),
    )


def find_home() -> Path:
    if not os.environ.get(HOME):
        raise InputError(f"CANN was not found: {HOME} is not set, and its lib64 is where opgold looks; {REMEDY}")
    return Path(os.environ[HOME]).absolute()


def searching(folders: Iterable[Path]) -> dict[str, str]:
    """
    They come first, so that a dependency is not met by another install, or by the link-time stubs in devlib.

    Only a simulator that the user has put before CANN stays before them.
    """
    given = os.environ.get("LD_LIBRARY_PATH", "")
    search_path = [*simulator_folders(given), *map(str, _existing(folders)), *filter(None, [given])]
    return {"LD_LIBRARY_PATH": ":".join(search_path)}


def vendor_folders() -> list[Path]:
    folders = [Path(entry).absolute() for entry in os.environ.get(CUSTOM_OPP, "").split(":") if entry]
    if os.environ.get(OPP):
        vendors = Path(os.environ[OPP], "vendors").absolute()
        names = _setting(vendors / "config.ini", "load_priority").split(",")
        folders += [vendors / name.strip() for name in names if name.strip()]
    return list(dict.fromkeys(folders))


def _vendor_kernels() -> tuple[str, ...]:
    """A package lists them as the keys of its JSON files, which are searched as text so that no flaw hides one."""
    files = (file for folder in vendor_folders() for pattern in _KERNEL_LISTS for file in folder.glob(pattern))
    texts = (file.read_text(encoding="utf-8", errors="replace") for file in files if file.is_file())
    return tuple(sorted({name for text in texts for name in re.findall(r'"([A-Z]\w*)"\s*:\s*\{', text)}))


def roots_of(home: Path) -> tuple[Path, Path]:
    return home, home / f"{_ARCH}-linux"


def _existing(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.exists()]


def version_of(home: Path) -> str:
    """From 8.5 on, the operator packages are installed apart from the runtime, and they have the contracts."""
    packages = (version_in(_setting(file, "version")) for file in sorted(home.glob(_PACKAGE_VERSION_FILES)))
    if oldest := min(filter(None, packages), default=None):
        return str(oldest)
    return next(filter(None, (_setting(home / name, "version") for name in _VERSION_FILES)), "")


def installed_cann() -> CannVersion | None:
    return version_in(version_of(find_home())) if os.environ.get(HOME) else None


def chosen_cann(asked: str | None) -> CannVersion | None:
    """For a command that needs no device. It follows the install, as it follows the device's SoC."""
    if asked is not None:
        return contract_version(asked)
    if version := installed_cann():
        print(f"opgold: the contracts are those of CANN {version}, the install's", file=sys.stderr)
    return version


def _setting(file: Path, key: str) -> str:
    """From a file of key=value lines, which has no section and so is no INI file."""
    text = file.read_text(encoding="utf-8-sig", errors="surrogateescape") if file.is_file() else ""
    found = re.search(rf"^[ \t]*{key}[ \t]*=(.*)$", text, re.MULTILINE | re.IGNORECASE)
    return found[1].strip() if found else ""
