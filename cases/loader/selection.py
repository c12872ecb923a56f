"""Which cases are wanted, and how their files are to be read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from opgold.golden.catalogue.lookup import Catalogue, plain_name
from opgold.golden.spec.arithmetic import Arithmetic, saturates
from opgold.golden.spec.case import Tier
from opgold.golden.spec.chips import Chip, chip_named
from opgold.golden.spec.socs import DEFAULT_SOC, soc_named
from opgold.golden.tensor.number_types import DType
from opgold.golden.ttk.finding import Plugins
from opgold.system.text import UTF_8


@dataclass(frozen=True)
class Selection:
    catalogue: Catalogue = field(default_factory=Catalogue)
    ops: Sequence[str] = ()
    ids: Sequence[str] = ()
    keyword: str = ""
    tier: Tier = "core"
    soc: str = DEFAULT_SOC
    seed: int = 0
    saturation: bool = False  # asked for; some SoCs have no other mode
    skipped_ops: Sequence[str] = ()
    most_elements: int | None = None
    dtypes: Sequence[DType] = ()  # of the first input
    shard: tuple[int, int] | None = None  # which one, from 1, and of how many
    encoding: str = UTF_8
    # The rest is for the files of TTK and ATK.
    plugins: Plugins = field(default_factory=Plugins)
    prefers_declared: bool = False  # over a plugin that has the row's golden too
    headers: Sequence[Path] = ()  # asked for
    installed_headers: Sequence[Path] = ()
    chosen_chip: Chip | None = None  # that follows `soc`; None stands for the bundled one of that name

    @property
    def chip(self) -> Chip:
        return self.chosen_chip or chip_named(self.soc).with_contracts()

    @cached_property
    def arithmetic(self) -> Arithmetic:
        return Arithmetic(saturation=saturates(soc_named(self.soc), asked=self.saturation))

    @property
    def header_folders(self) -> list[Path]:
        return [*self.headers, *self.installed_headers]

    @cached_property
    def reading_flags(self) -> tuple[str, ...]:
        paths = {"--plugins": self.plugins.paths, "--headers": self.headers}
        flags = [word for flag, given in paths.items() for path in given for word in (flag, str(path.resolve()))]
        flags += ["--promote"] if self.plugins.promote else []
        return (*flags, *(["--encoding", self.encoding] if self.encoding != UTF_8 else []))

    def wants(self, *names: str) -> bool:
        """Whether a case of the operator with these names may be selected."""
        return not self._wanted or not self._wanted.isdisjoint(map(plain_name, names))

    def is_mentioned_in(self, content: bytes) -> bool:
        """For what cannot be read far enough to tell its operator."""
        plain = content.replace(b"\0", b"").replace(b"_", b"").lower()
        return not self._wanted or any(name.encode() in plain for name in self._wanted)

    @cached_property
    def _wanted(self) -> set[str]:
        return set(map(plain_name, self.ops or [each.partition("/")[0] for each in self.ids]))
