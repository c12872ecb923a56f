"""From the flags that select cases to the cases."""

from pathlib import Path
from typing import TYPE_CHECKING

from opgold.golden.errors import unknown_name

if TYPE_CHECKING:
    from opgold.golden.case import Case
    from opgold.golden.case import Tier as TierName


def load(
    suites: list[Path] | None,
    ops: list[str] | None,
    ids: list[str] | None,
    keyword: str,
    tier: str,
    soc: str | None,
    seed: int,
    saturation: bool = False,
) -> "list[Case]":
    from opgold.cases.suite import Selection, load_suite
    from opgold.devices import chosen_soc

    selection = Selection(ops or (), ids or (), keyword, tier_named(tier), chosen_soc(soc), seed, saturation)
    return load_suite(suites or [], selection)


def tier_named(name: str) -> "TierName":
    from opgold.golden.case import TIERS

    for known in TIERS:
        if name == known:
            return known
    raise unknown_name("tier", name, TIERS)
