"""The SoCs that a contract can speak of. chips.yaml describes them, and the chips that borrow their contracts."""

from collections.abc import Sequence

from opgold.golden.spec.chips import chip_named, chip_reporting
from opgold.golden.tensor.dtypes import BFLOAT16
from opgold.golden.tensor.number_types import DType

ASCEND310B = "ascend310b"
ASCEND310P = "ascend310p"
ASCEND910 = "ascend910"
ASCEND910B = "ascend910b"
ASCEND910_93 = "ascend910_93"
ASCEND950 = "ascend950"

BEFORE_A2 = (ASCEND310B, ASCEND310P, ASCEND910)
A2_A3 = (ASCEND910B, ASCEND910_93)
SOCS = (*BEFORE_A2, *A2_A3, ASCEND950)
FROM_A2 = (*A2_A3, ASCEND950)
DEFAULT_SOC = ASCEND950


def soc_of_chip(chip: str) -> str | None:
    """From what aclrtGetSocName gives."""
    found = chip_reporting(chip)
    return found.follows if found and found.follows else None


def soc_named(name: str) -> str:
    """That whose contracts a bundled chip has."""
    return chip_named(name).with_contracts().follows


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
