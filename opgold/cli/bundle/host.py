"""What the host has, as far as that can be told without loading CANN."""

import os
import platform
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from importlib import metadata
from pathlib import Path

from opgold import __version__
from opgold.cli.bundle.children import ran
from opgold.golden.catalogue.lookup import FOLDERS
from opgold.runners.cann.runtime import install
from opgold.session.chips import CHIPS_FILE
from opgold.system.errors import InputError

# By their whole names, since a site may keep a credential in a variable that starts with ASCEND_.
_VARIABLES = (
    *install.VARIABLES,
    *("ASCEND_TOOLKIT_HOME", "ASCEND_AICPU_PATH", "ASCEND_RT_VISIBLE_DEVICES", "ASCEND_VISIBLE_DEVICES"),
    *("ASCEND_GLOBAL_LOG_LEVEL", "ASCEND_SLOG_PRINT_TO_STDOUT", "ASCEND_LAUNCH_BLOCKING", "ACLNN_CACHE_LIMIT"),
    *("LD_LIBRARY_PATH", "LD_PRELOAD", FOLDERS, CHIPS_FILE),
)
_PACKAGES = ("numpy", "ml_dtypes", "torch", "torch_npu", "pydantic", "pandas", "PyYAML", "pytest", "pytest-xdist")
_USUAL_ROOTS = ("/usr/local/Ascend", "~/Ascend")
_DRIVER_FILES = ("/usr/local/Ascend/driver/version.info", "/usr/local/Ascend/firmware/version.info")
_VERSION_FILES = ("version.info", "*/version.info", "share/info/*/version.info", "*/ascend_*_install.info")
_DEVICE_FILES = ("davinci*", "devmm_svm", "hisi_hdc")
_LIBRARIES = ("libacl_rt.so", "libascendcl.so", "libnnopbase.so", "libopapi*.so", "libge_runner.so", "libgraph.so")
_VERSION_LINE = re.compile(r"(?im)^[ \t]*((?:package_|inner)?version|timestamp)[ \t]*=[ \t]*([\w.+-]+)")
_TELLING_DEPENDENCY = re.compile(r"not found|libascend_hal|/(devlib|stub)/")
_SECONDS = 10


def versions() -> Iterator[str]:
    yield f"opgold {__version__}, in {Path(__file__).parents[2]}"
    yield f"Python {platform.python_version()}, on {platform.platform()}, with {os.cpu_count()} CPUs"
    for name in _PACKAGES:
        try:
            yield f"{name} {metadata.version(name)}"
        except metadata.PackageNotFoundError:
            yield f"{name} is not installed"
    for compiler in ("cc", "g++"):
        ended = ran([compiler, "--version"], _SECONDS)
        yield ended.output.partition("\n")[0] if ended.status == 0 else f"{compiler} {ended.how}"
    files = list(map(Path, _DRIVER_FILES))
    with suppress(InputError):
        files += [file for pattern in _VERSION_FILES for file in sorted(install.find_home().glob(pattern))]
    told = [f"{file}: {text}" for file in files if (text := _versions_in(file))]
    yield from told or ["No version file of CANN or of the driver was found."]


def variables() -> Iterator[str]:
    yield from (f"{name}={os.environ[name]}" for name in _VARIABLES if name in os.environ)
    if unset := [name for name in _VARIABLES if name not in os.environ]:
        yield f"Not set: {', '.join(unset)}"


def devices() -> Iterator[str]:
    files = sorted(file for pattern in _DEVICE_FILES for file in Path("/dev").glob(pattern))
    for file in files:
        yield f"{file}: this user {'can' if os.access(file, os.R_OK | os.W_OK) else 'CANNOT'} read and write it"
    if not files:
        yield "/dev has no file of an Ascend device."
    if not shutil.which("npu-smi"):
        yield "npu-smi is not on PATH."
        return
    ended = ran(["npu-smi", "info"], _SECONDS)
    yield f"`npu-smi info` {ended.how}. Its table of processes is left out."
    yield re.split(r"(?im)^.*\bprocess\b", ended.output)[0].rstrip()


def libraries() -> Iterator[str]:
    try:
        home = install.find_home()
    except InputError as error:
        yield str(error)
        roots = (Path(os.path.expanduser(root)) for root in _USUAL_ROOTS)  # noqa: PTH111
        yield from (f"There is a {script}" for root in roots for script in sorted(root.glob("*/set_env.sh")))
        return
    folders = [root / "lib64" for root in install.roots_of(home)]
    files = [file for folder in folders for pattern in _LIBRARIES for file in sorted(folder.glob(pattern))]
    files += [folder / install.VENDOR_LIBRARY for folder in install.vendor_folders()]
    try:
        files += install.find_install().built_in
    except InputError as error:
        yield str(error)
    for file in {os.path.realpath(file): file for file in files}.values():
        yield from _library(file, install.searching(folders))


def _library(file: Path, environment: dict[str, str]) -> Iterator[str]:
    try:
        status = file.stat()
    except OSError as error:
        yield f"{file}: {error.strerror}"
        return
    target = f" -> {real}" if (real := file.resolve()) != file else ""
    yield f"{file}{target}: {status.st_size:,} bytes, of {datetime.fromtimestamp(status.st_mtime):%Y-%m-%d}"
    ended = ran(["ldd", str(file)], _SECONDS, environment)
    lines = [line.strip() for line in ended.output.splitlines()]
    if ended.status == 0:
        yield from (
            f"    {line.partition(' (0x')[0]}" for line in dict.fromkeys(lines) if _TELLING_DEPENDENCY.search(line)
        )
    else:
        yield f"    ldd {ended.how}. {' '.join(lines[:2])}".rstrip()


def _versions_in(file: Path) -> str:
    """An install's file also has the user who installed it."""
    with suppress(OSError):
        text = file.read_text(encoding="utf-8-sig", errors="replace") if file.is_file() else ""
        return ", ".join(f"{key}={value}" for key, value in _VERSION_LINE.findall(text))
    return "it cannot be read"
