"""From what a user has typed, or passed to `load_cases`, to a checked selection of cases."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from opgold.cases.loader.keywords import check_keyword
from opgold.cases.loader.selection import Selection
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.case import TIERS, Tier
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.ttk.finding import Plugins
from opgold.runners.cann.runtime.install import find_install
from opgold.session.chips import Soc, chosen_chip
from opgold.system.errors import InputError, describe, unknown_name
from opgold.system.process import checked_timeout
from opgold.system.text import UTF_8, checked_encoding


def selection_of(
    *,
    own: Sequence[Path] | None = None,
    ops: Sequence[str] | None = None,
    ids: Sequence[str] | None = None,
    keyword: str = "",
    tier: str = TIERS[0],
    soc: Soc | None = None,
    seed: int = 0,
    saturation: bool = False,
    skipped_ops: Sequence[str] | None = None,
    most_elements: str | None = None,
    dtypes: Sequence[str] | None = None,
    plugins: Sequence[Path] | None = None,
    promote: bool = False,
    timeout: float | None = None,
    headers: Sequence[Path] | None = None,
    encoding: str = UTF_8,
) -> Selection:
    """`own` has the folders of --ops."""
    if missing := [folder for folder in headers or () if not folder.is_dir()]:
        raise InputError(f"--headers {missing[0]}: no such folder")
    if not (isinstance(seed, int | np.integer) and 0 <= seed < 2**63):
        raise InputError(f"the seed is a whole number from 0 to 2**63 - 1, not {describe(seed)}")
    chip = chosen_chip(soc, checked_encoding(encoding))
    return Selection(
        catalogue=Catalogue.of(own or ()),
        ops=ops or (),
        ids=ids or (),
        keyword=check_keyword(keyword),
        tier=tier_named(tier),
        soc=chip.follows,
        chosen_chip=chip,
        seed=int(seed),
        saturation=saturation,
        skipped_ops=skipped_ops or (),
        most_elements=None if most_elements is None else _count(most_elements),
        dtypes=tuple(dtype_named(name.strip()) for given in dtypes or () for name in given.split(",")),
        plugins=plugins_of(plugins, timeout, promote=promote),
        encoding=encoding,
        headers=headers or (),
        installed_headers=_installed_headers(),
    )


def plugins_of(paths: Sequence[Path] | None, timeout: float | None, *, promote: bool = False) -> Plugins:
    return Plugins(tuple(paths or ()), promote, checked_timeout(timeout))


def tier_named(name: str) -> Tier:
    for known in TIERS:
        if name == known:
            return known
    raise unknown_name("tier", name, TIERS)


def shard_named(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    form = re.fullmatch(r" *([0-9]{1,6}) */ *([0-9]{1,6}) *", text)
    if not form or not 1 <= int(form[1]) <= int(form[2]):
        raise InputError(f"--shard takes I/N with I from 1 to N, such as 2/4, not {describe(text)}")
    return int(form[1]), int(form[2])


def _count(text: str) -> int:
    with suppress(ValueError, OverflowError):
        if (number := float(text.replace(",", "_"))) == int(number) >= 0:
            return int(number)
    raise InputError(f"--max-elements takes a count, such as 1000000 or 1e6, not {describe(text)}")


def _installed_headers() -> list[Path]:
    with suppress(InputError):
        install = find_install()
        return [folder for library in (*install.vendors, install.runtime) for folder in install.header_folders(library)]
    return []
