"""From the flags that select cases to the cases."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from opgold.system.errors import InputError, describe, unknown_name

if TYPE_CHECKING:
    from opgold.cases.loader.selection import Selection
    from opgold.golden.spec.case import Case
    from opgold.golden.spec.case import Tier as TierName
    from opgold.golden.ttk.finding import Plugins


@dataclass(frozen=True, kw_only=True)
class Flags:
    """As typed."""

    suites: Sequence[Path] | None
    ops: Sequence[str] | None
    tier: str
    soc: str | None
    seed: int
    ids: Sequence[str] | None = None
    keyword: str = ""
    saturation: bool = False
    skipped_ops: Sequence[str] | None = None
    most_elements: str | None = None
    plugins: Sequence[Path] | None = None
    promote: bool = False
    timeout: float | None = None
    headers: Sequence[Path] | None = None
    encoding: str = "utf-8"


def load(context: typer.Context, **changed: object) -> "list[Case]":
    from opgold.cases.loader.suite import load_suite

    return load_suite(*requested(context, **changed))


def requested(context: typer.Context, **changed: object) -> "tuple[list[Path], Selection]":
    """By those parameters of the command that are fields of `Flags`."""
    from opgold.cases.loader.selection import Selection
    from opgold.runners.cann.runtime.probe import chosen_soc

    given = {**context.params, **changed}
    flags = Flags(**{each.name: given[each.name] for each in fields(Flags) if each.name in given})
    headers = [Path(folder) for folder in flags.headers or ()]
    if missing := [folder for folder in headers if not folder.is_dir()]:
        raise InputError(f"--headers {missing[0]}: no such folder")
    selection = Selection(
        ops=flags.ops or (),
        ids=flags.ids or (),
        keyword=flags.keyword,
        tier=tier_named(flags.tier),
        soc=chosen_soc(flags.soc),
        seed=flags.seed,
        saturation=flags.saturation,
        skipped_ops=flags.skipped_ops or (),
        most_elements=None if flags.most_elements is None else _count(flags.most_elements),
        plugins=plugins_of(flags.plugins, flags.timeout, promote=flags.promote),
        encoding=_encoding(flags.encoding),
        headers=headers,
        installed_headers=_installed_headers(),
    )
    return list(map(Path, flags.suites or ())), selection


def plugins_of(paths: Sequence[Path] | None, timeout: float | None, *, promote: bool = False) -> "Plugins":
    from opgold.golden.ttk.finding import Plugins
    from opgold.system.process import checked_timeout

    return Plugins(tuple(map(Path, paths or ())), promote, checked_timeout(timeout))


def tier_named(name: str) -> "TierName":
    from opgold.golden.spec.case import TIERS

    for known in TIERS:
        if name == known:
            return known
    raise unknown_name("tier", name, TIERS)


def _count(text: str) -> int:
    with suppress(ValueError, OverflowError):
        if (number := float(text.replace(",", "_"))) == int(number) >= 0:
            return int(number)
    raise InputError(f"--max-elements takes a count, such as 1000000 or 1e6, not {describe(text)}")


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        raise InputError(f"--encoding takes the name of one, such as gb18030 or utf-16, not {describe(name)}") from None
    return name


def _installed_headers() -> list[Path]:
    from opgold.runners.cann.runtime.install import find_install

    with suppress(InputError):
        install = find_install()
        return [folder for library in (*install.vendors, install.runtime) for folder in install.header_folders(library)]
    return []
