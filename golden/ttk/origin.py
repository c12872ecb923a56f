"""What a stored case records of the plugin that made it."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import xxhash
from pydantic import ConfigDict

from opgold.golden.spec.fields import Record
from opgold.golden.ttk.row import Level, Plugin, Row, Slot


class Origin(Record):
    model_config = ConfigDict(extra="ignore")

    level: Level
    op: str
    name: str
    inputs: tuple[Slot, ...]
    outputs: tuple[Slot, ...]
    cells: Mapping[str, str]  # only for hooks, which may read them, and of a grown row, which no table has
    example: str = ""  # the case that it has grown from
    sources: Mapping[str, str]  # the hash of each file that ran, by its path from the plugin's folder
    promoted: bool = False
    hooks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def is_of(self, plugin: Plugin) -> bool:
        """Whether the files that ran are still the same, helpers included."""
        files = [*(plugin.home / path for path in self.sources), *(member.file for member in plugin.members)]
        return all(map(Path.is_file, files)) and sources_of(plugin, files) == self.sources

    def row(self, plugin: Plugin | None, attributes: Mapping[str, object]) -> Row:
        """Enough of it for the hooks."""
        return Row(
            level=self.level,
            op=self.op,
            name=self.name,
            inputs=self.inputs,
            outputs=self.outputs,
            attributes=attributes,
            cells=self.cells,
            plugin=plugin,
        )


def sources_of(plugin: Plugin, files: Iterable[Path]) -> dict[str, str]:
    paths = sorted({os.path.relpath(file.resolve(), plugin.home) for file in files})
    return {path: xxhash.xxh3_64_hexdigest((plugin.home / path).read_bytes()) for path in paths}
