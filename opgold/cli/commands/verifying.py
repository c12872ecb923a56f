"""`verify`."""

from pathlib import Path

from opgold.cli.commands.progress import progress_bar
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.store import reading
from opgold.golden.store.manifest import StoreError
from opgold.system.errors import InputError


def verify(root: Path) -> int:
    folders = list(reading.case_folders(root, Catalogue.of().names))
    if not folders:
        raise InputError(f"{root}: no stored case was found")
    problems = []
    with progress_bar("verify", len(folders)) as step:
        for folder in folders:
            try:
                reading.verify(folder)
            except (StoreError, OSError) as error:
                problems.append(f"BAD {error}")
            step()
    print(*problems, f"{len(folders) - len(problems)} of {len(folders)} stored cases match their manifests", sep="\n")
    return 1 if problems else 0
