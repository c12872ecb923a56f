"""The published constants for an output."""

from dataclasses import dataclass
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


def constants_for(expected: Expected) -> Constants:
    return _table().get("hifloat32" if expected.hf32 else expected.golden.dtype.name) or _table()["float32"]


@cache
def _table() -> dict[str, Constants]:
    rows = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())
    return {
        name: Constants(**{key: 2.0**value if isinstance(value, int) else value for key, value in row.items()})
        for name, row in rows.items()
    }
