"""The share of upstream's fixes that lie in the folders of bundled operators. It only reads the checkouts.

Status 1 if the target is missed, or if the packaged table of upstream's functions is out of date.
"""

import argparse
import re
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path

from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.catalogue.upstream import TABLE, Declared, Folder, bundled, read_table, write_table
from opgold.system.errors import InputError

_TARGET = 0.6
_SINCE, _UNTIL, _ZONE = date(2026, 3, 1), date(2026, 8, 31), "+08:00"
_MOST_FOLDERS = 4  # a commit with more is a sweep
_FOLDERS_NAMED = 20
_FIX = re.compile(r"(?<!pre)(?<!suf)fix(?!p)|(?<!de)bug|修复", re.IGNORECASE)  # Fixpipe is a unit of the chip
_TICKED = re.compile(r"\[\s*x\s*\]\W*bug", re.IGNORECASE)

_FOLDER = r"(?!(?:docs|examples|scripts|tests)/)([^/]+/[^/]+)"
_CODE = re.compile(rf"{_FOLDER}/op_(?:api|host|kernel)\w*/(?!.*\btests/).*\.(?:cpp|cc|h|hpp)")
_DOCUMENT = re.compile(rf"{_FOLDER}/docs/(aclnn[\w&]+)\.md")  # as in aclnnAdd&aclnnInplaceAdd.md
_FIRST_PHASE = re.compile(rf"{_FOLDER}/[^:]*:(aclnn(?!Inner)\w+)GetWorkspaceSize *\(")
_HEADERS = [f":(glob)*/*/{place}/*.h" for place in ("op_api", "op_host", "op_host/op_api")]


class Checkout:
    def __init__(self, root: Path) -> None:
        self.root, self.name = root, root.resolve().name
        if not (root / ".git").exists():
            raise InputError(f"{root} is not the top of a git checkout")
        if self._git("rev-parse", "--is-shallow-repository").strip() == "true":
            raise InputError(f"{root} lacks a part of its history; run `git fetch --unshallow` there")
        self.folders = {path: Folder(self.name, path, names) for path, names in self._functions()}

    def fixes(self, since: date, until: date, with_ticked: bool) -> Iterator[set[Folder]]:
        """The folders whose code each changes."""
        period = f"--since={since}T00:00:00{_ZONE}", f"--until={until}T23:59:59{_ZONE}"
        log = self._git("log", *period, "--no-renames", "--name-only", "--format=%x00%s%x00%b%x00").split("\0")
        for title, description, files in zip(log[1::3], log[2::3], log[3::3], strict=True):
            if _FIX.search(title) or (with_ticked and _TICKED.search(description)):
                paths = {found[1] for found in map(_CODE.fullmatch, files.splitlines()) if found}
                if 0 < len(paths) <= _MOST_FOLDERS:
                    yield {self.folders.get(path, Folder(self.name, path)) for path in paths}

    def _functions(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """A generated function has only a document. Where the two differ in case, the header is right."""
        spellings: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for found in filter(None, map(_DOCUMENT.fullmatch, self._git("ls-files").splitlines())):
            spellings[found[1]] |= {name.lower(): name for name in found[2].split("&")}
        options = "--only-matching", "--no-line-number", "--no-column", "--no-color", "--extended-regexp"
        lines = self._git("grep", *options, "aclnn[A-Za-z0-9_]+GetWorkspaceSize *[(]", "--", *_HEADERS)
        for found in filter(None, map(_FIRST_PHASE.fullmatch, lines.splitlines())):
            spellings[found[1]][found[2].lower()] = found[2]
        return ((path, tuple(sorted(names.values()))) for path, names in spellings.items())

    def _git(self, *arguments: str) -> str:
        command = ["git", "-C", str(self.root), *arguments]
        ended = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        if ended.returncode and ended.stderr:  # grep fails silently where nothing matches
            raise InputError(f"{self.root}: {ended.stderr.strip()}")
        return ended.stdout


def report_reach(fixes: dict[str, list[set[Folder]]], declared: Declared) -> bool:
    """Whether the target is met."""
    everything = [fix for each in fixes.values() for fix in each]
    if not everything:
        raise InputError("these checkouts have no fix in that period")
    for name, each in [*fixes.items(), ("together", everything)]:
        reached = sum(any(map(declared.reaches, fix)) for fix in each)
        print(f"{name}: {reached} of {len(each)} fixes" + (f", {reached / len(each):.1%}" if each else ""))
    wholly = sum(all(map(declared.reaches, fix)) for fix in everything)
    print(f"with every folder that they change: {wholly}, {wholly / len(everything):.1%}")
    missed = [fix for fix in everything if not any(map(declared.reaches, fix))]
    counts = Counter(sorted(folder for fix in missed for folder in fix))
    print("the most fixed folders that are left:" if missed else "no folder is left")
    for folder, count in counts.most_common(_FOLDERS_NAMED):
        print(f"{count:5}  {folder}", *folder.functions)
    return (len(everything) - len(missed)) / len(everything) >= _TARGET


def check_table(checkouts: Sequence[Checkout], table: Path, update: bool) -> bool:
    """Whether it agrees with the checkouts in the end. The rows of other repositories stay."""
    recorded, names = set(read_table(table)), {each.name for each in checkouts}
    current = {folder for each in checkouts for folder in each.folders.values()}
    current |= {folder for folder in recorded if folder.repository not in names}
    if stale := sorted({str(folder) for folder in recorded ^ current}):
        if update:
            write_table(table, current)
            print(f"{table.name} is updated for {len(stale)} folder(s); now run `make docs`")
        else:
            print(f"{table.name} is out of date, which --update mends, for:", *stale, sep="\n  ")
    return update or not stale


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path, nargs="+", help="Each is named after its repository, as ops-nn is.")
    parser.add_argument("--op", action="append", help="Count only what these operators reach.")
    parser.add_argument("--since", type=date.fromisoformat, default=_SINCE)
    parser.add_argument("--until", type=date.fromisoformat, default=_UNTIL)
    parser.add_argument("--ticked", action="store_true", help="Also count commits whose bug-fix box is ticked.")
    parser.add_argument("--update", action="store_true", help="Write the checkouts' functions into the table.")
    arguments = parser.parse_args(argv)
    try:
        checkouts = list(map(Checkout, arguments.checkouts))
        declared = Declared.by(map(Catalogue().operator_named, arguments.op)) if arguments.op else bundled()
        fixes = {each.name: list(each.fixes(arguments.since, arguments.until, arguments.ticked)) for each in checkouts}
        is_current = check_table(checkouts, TABLE, arguments.update)
        return 0 if report_reach(fixes, declared) and is_current else 1
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    sys.exit(main())
