"""Whether a row of TTK goes to a declared operator or to its plugin."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml

from opgold.cases.importers.declared import declared_as
from opgold.cases.loader.selection import Selection
from opgold.golden.spec.operator import Arguments, Operator
from opgold.golden.store.manifest import MANIFEST, StoreError, read_manifest
from opgold.golden.ttk.row import Level


def operator_for_row(
    selection: Selection, level: Level, name: str, read: Callable[[Operator], Arguments] | None = None
) -> Operator | None:
    """A row that was its plugin's stays so when a release bundles its operator, or its id and data would change."""
    operator = declared_as(selection.catalogue, level, name, read)
    if not operator or selection.prefers_declared or operator.name in _of_the_first_release():
        return operator
    is_bundled = selection.catalogue.source_of(operator.name).is_bundled
    return None if is_bundled and _has_plugin(selection, level, name) else operator


@cache
def _of_the_first_release() -> frozenset[str]:
    return frozenset(yaml.safe_load(Path(__file__).with_name("first_release.yaml").read_text("utf-8")))


def _has_plugin(selection: Selection, level: Level, name: str) -> bool:
    """Or its goldens, which `run --data` takes without the plugin."""
    plugins = selection.plugins
    if plugins.written_name(level, name):
        return True
    for file in (plugins.stored / name).glob(f"*/{MANIFEST}") if plugins.stored else ():
        with suppress(StoreError):  # its own case reports it
            return bool(read_manifest(file.parent).plugin)
    return False
