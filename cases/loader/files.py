"""The case files below a folder, which may be a whole source tree."""

import re
from fnmatch import fnmatchcase
from pathlib import Path

from opgold.system.errors import InputError
from opgold.system.limits import start_of

YAML, TABLES, JSON = (".yaml", ".yml"), (".csv", ".tsv", ".txt", ".xlsx"), ".json"
SUFFIXES = (*YAML, *TABLES, JSON)
_HEAD = 2**14
_HAS_OP = re.compile(rb"""^(\xef\xbb\xbf)?[ {]*["']?op["']?\s*(:|\xef\xbc\x9a)""", re.MULTILINE)


def case_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if not path.is_dir():
        if found := bundled_as(path):
            return found
        raise InputError(f"{path}: no such file or folder")
    files = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in SUFFIXES
        and not any(part.startswith((".", "~$")) for part in file.relative_to(path).parts)
    ]
    imported = {file for file in files if file.suffix.lower() not in YAML and file.is_file() and _is_importable(file)}
    # Among the files of TTK and ATK, YAML may be anything.
    own = {file for file in files if file.suffix.lower() in YAML and (not imported or _HAS_OP.search(start_of(file)))}
    if not (own or imported):
        raise InputError(f"{path}: there is no .yaml file, TTK table or ATK file in this folder")
    return [file for file in files if file in own or file in imported]


def bundled_as(path: Path) -> list[Path]:
    """Scripts may name a bundled file as cases/NAME.yaml, without suites/FAMILY."""
    is_meant = path.absolute().parent.name == "cases" and not path.exists()
    files = sorted(path.parent.glob("suites/*/*.yaml")) if is_meant else []
    return [file for file in files if fnmatchcase(file.name, path.name)]


def _is_importable(file: Path) -> bool:
    from opgold.cases.importers.tables import has_table, is_header

    suffix = file.suffix.lower()
    if file.name.lower().startswith("atk_" if suffix == JSON else "ttk_"):
        return True
    if suffix == ".xlsx":
        try:
            return has_table(file)
        except InputError:
            return True  # so that it is reported
    with file.open("rb") as opened:
        head = opened.read(_HEAD).replace(b"\0", b"").decode("ascii", errors="ignore").lstrip(" ,\t\r\n")
    return head.startswith("[") and '"aclnn_name"' in head if suffix == JSON else is_header(head.splitlines()[:5])
