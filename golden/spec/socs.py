"""The chips that a contract can speak of."""

import re
from collections.abc import Sequence

from opgold.golden.tensor.dtypes import BFLOAT16
from opgold.golden.tensor.number_types import DType
from opgold.system.errors import unknown_name

ASCEND310B = "ascend310b"  # Atlas 200I/500 A2
ASCEND310P = "ascend310p"  # Atlas inference series
ASCEND910 = "ascend910"  # first Atlas training series
ASCEND910B = "ascend910b"  # Atlas A2
ASCEND910_93 = "ascend910_93"  # Atlas A3
ASCEND950 = "ascend950"

BEFORE_A2 = (ASCEND310B, ASCEND310P, ASCEND910)
A2_A3 = (ASCEND910B, ASCEND910_93)
SOCS = (*BEFORE_A2, *A2_A3, ASCEND950)
FROM_A2 = (*A2_A3, ASCEND950)
DEFAULT_SOC = ASCEND950

# What aclrtGetSocName starts with. Ascend910B without a digit is of the first series, not an Atlas A2.
_CHIP_NAMES = {
    ASCEND950: r"950|910_95",
    ASCEND910_93: r"910_93",
    ASCEND910B: r"910B\d",
    ASCEND910: r"910(Pro|Premium)?[AB]?\b",
    ASCEND310P: r"310P",
    ASCEND310B: r"310B",
}


def soc_of_chip(chip: str) -> str | None:
    return next((soc for soc, pattern in _CHIP_NAMES.items() if re.match(f"Ascend({pattern})", chip, re.I)), None)


def soc_named(name: str) -> str:
    if name.lower() not in SOCS:
        raise unknown_name("SoC", name, SOCS)
    return name.lower()


def with_bfloat16(
    dtypes: Sequence[DType], socs: Sequence[str] = FROM_A2, *, on_950: Sequence[DType] = ()
) -> dict[str, tuple[DType, ...]]:
    """A table of dtypes for every SoC, to which `socs` add bfloat16."""
    return _adding({soc: (*dtypes, BFLOAT16) if soc in socs else tuple(dtypes) for soc in SOCS}, on_950)


def on_socs(
    dtypes: Sequence[DType], *, without: Sequence[str] = (), on_950: Sequence[DType] = ()
) -> dict[str, tuple[DType, ...]]:
    """A table of dtypes for every SoC but those of `without`. The older ones have no bfloat16."""
    older = tuple(dtype for dtype in dtypes if dtype != BFLOAT16)
    return _adding({soc: tuple(dtypes) if soc in FROM_A2 else older for soc in SOCS if soc not in without}, on_950)


def _adding(table: dict[str, tuple[DType, ...]], on_950: Sequence[DType]) -> dict[str, tuple[DType, ...]]:
    return {soc: (*dtypes, *on_950) if soc == ASCEND950 else dtypes for soc, dtypes in table.items()}
