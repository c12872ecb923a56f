"""The published constants for an output."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import yaml

from opgold.golden.expected import Expected


@dataclass(frozen=True)
class Constants:
    threshold: float
    rtol: float
    atol: float
    cap: float
    small: float
    small_error: float
    close: float
    close_misses: float
    close_atol: float = 1e-8
    misses: float = 0.01  # of the mixed tolerance
    cap_ulps: float = 32
    cosine: float = 0.01
    quant_misses: float = 0


def constants_for(expected: Expected) -> Constants:
    published = _table().get("hifloat32" if expected.hf32 else expected.golden.dtype.name) or _table()["float32"]
    return replace(published, **expected.standard.constants) if expected.standard else published


@cache
def _table() -> dict[str, Constants]:
    rows = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return {
        name: Constants(
            **{key: 2.0**value if isinstance(value, int) else value for key, value in row.items()},
            close_misses=row["close"],
        )
        for name, row in rows.items()
    }
