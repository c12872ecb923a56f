"""The chips that a contract can speak of."""

from opgold.golden.errors import unknown_name

ASCEND310B = "ascend310b"  # Atlas 200I/500 A2
ASCEND310P = "ascend310p"  # Atlas inference series
ASCEND910 = "ascend910"  # first Atlas training series
ASCEND910B = "ascend910b"  # Atlas A2
ASCEND910_93 = "ascend910_93"  # Atlas A3
ASCEND950 = "ascend950"

A2_A3 = (ASCEND910B, ASCEND910_93)
SOCS = (ASCEND310B, ASCEND310P, ASCEND910, *A2_A3, ASCEND950)
DEFAULT_SOC = ASCEND950


def soc_named(name: str) -> str:
    if name.lower() not in SOCS:
        raise unknown_name("SoC", name, SOCS)
    return name.lower()
