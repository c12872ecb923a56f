"""Data for a float tensor: like that of its example, and then of other magnitudes and patterns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from opgold.golden.tensor import fills
from opgold.golden.tensor.number_types import Array, Complex, DType, float_of
from opgold.golden.tensor.tensors import Tensor

_Pattern = Callable[[Array, np.random.Generator], Array]  # on the rows of values that are at most about 1
_FEWEST_TO_TELL = 8  # elements
_ORDINARY = 1e30  # beyond it, a value stands for an infinity
STEPS, SLOW = "halves", "values near the largest"


def _spike(place: int | None, size: float) -> _Pattern:
    def pattern(rows: Array, chance: np.random.Generator) -> Array:
        rows[np.arange(len(rows)), chance.integers(rows.shape[1], size=len(rows)) if place is None else place] = size
        return rows

    return pattern


def _ramp(count: int) -> Array:
    return np.linspace(0.1, 12, count)


_SIZES = {
    "values up to 1e-7": 1e-7,
    "values up to 1e-5": 1e-5,
    "values up to 1e-3": 1e-3,
    "values up to 0.03": 0.03,
    "values up to 10": 10.0,
    "values up to 40": 40.0,
}
_SIZES |= {"values up to 300": 300.0, "values up to 3e4": 3e4, "values up to 1e6": 1e6}
_OF_ANY_SIGN: dict[str, _Pattern] = {
    "values around 100": lambda rows, _: rows + 100,
    "values around 3000": lambda rows, _: rows * 4 + 3000,
    "values around -200": lambda rows, _: rows * 4 - 200,
    "values around -3e4": lambda rows, _: rows * 100 - 3e4,
    "rows of zeros": lambda rows, _: rows * (np.arange(len(rows)) % 2)[:, None],
    "constant rows": lambda rows, _: np.broadcast_to(rows[:, :1], rows.shape),
    "rows of many sizes": lambda rows, chance: rows * 10 ** chance.uniform(-4, 2.5, (len(rows), 1)),
    "mostly zeros": lambda rows, chance: rows * (chance.random(rows.shape) < 0.1),
    "a spike at the start of each row": _spike(0, 200),
    "a spike at the end of each row": _spike(-1, 200),
    "a spike per row": _spike(None, 30),
    "a negative spike per row": _spike(None, -200),
    "values rising along each row": lambda rows, _: np.sort(rows) * 60,
    "values falling along each row": lambda rows, _: np.sort(rows)[:, ::-1] * 60,
    "values growing from row to row": lambda rows, _: rows * _ramp(len(rows))[:, None],
    "ties": lambda rows, _: np.rint(rows * 3),
    STEPS: lambda rows, _: np.rint(rows * 300) / 2,  # where a rounding to integers ties
}
_OF_ONE_SIGN: dict[str, _Pattern] = {
    "values of many sizes": lambda rows, chance: rows * 10 ** chance.uniform(-3, 0, rows.shape),
    SLOW: lambda rows, _: 1 - rows / 100,
    STEPS: lambda rows, chance: 2.0 ** -chance.integers(2, size=rows.shape),  # scales that keep such a tie
}


@dataclass(frozen=True)
class FloatData:
    dtype: DType
    low: float
    high: float
    deviation: float = 0  # if it is bell-shaped
    levels: tuple[float, ...] = ()  # all that a mask holds
    planted: tuple[float, ...] = ()  # NaN and infinities among ordinary values
    repeats: str = ""  # "halves" or "pairs" of the last axis are equal, as in the tables of a rotary embedding
    keeps_sign: bool = False  # as a scale or a gate must

    @classmethod
    def like(cls, example: Tensor) -> "FloatData":
        values = np.ascontiguousarray(example.wide()).view(np.float64)
        is_ordinary = np.abs(values) < min(_ORDINARY, float_of(example.dtype).bounds[1])
        distinct, ordinary = np.unique(values), values[is_ordinary]
        low, high = (float(ordinary.min()), float(ordinary.max())) if ordinary.size else (0.0, 0.0)
        if distinct.size == 2 and values.size >= _FEWEST_TO_TELL and 0 in distinct:
            return cls(example.dtype, low, high, levels=tuple(distinct.tolist()))
        if low == high:  # a weight of ones would hide that it is ignored
            low, high = sorted((low / 2, low)) if low else (-1.0, 1.0)
            return cls(example.dtype, low, high)
        deviation = float(ordinary.std())
        is_bell = low < 0 < high and high - low > 4.2 * deviation
        planted = tuple(np.unique(values[~is_ordinary]).tolist())[:4]
        return cls(example.dtype, low, high, deviation * is_bell, (), planted, _repeats(example.wide()))

    @property
    def has_one_sign(self) -> bool:
        return not self.levels and (self.low >= 0 or self.high <= 0)

    @property
    def has_pattern(self) -> bool:
        """That a kernel may count on."""
        return bool(self.levels or self.repeats)

    @property
    def is_free(self) -> bool:
        """Any data will do."""
        return not (self.has_pattern or self.keeps_sign or self.dtype.bits < 16)

    @property
    def kinds(self) -> list[str]:
        if self.has_pattern:
            return []
        largest = 1 if self.keeps_sign and 0 <= self.low <= self.high <= 1 else float_of(self.dtype).bounds[1]
        sizes = [kind for kind, size in _SIZES.items() if float_of(self.dtype).ulp(np.zeros(())) * 8 < size <= largest]
        return [*sizes, *(_OF_ONE_SIGN if self.keeps_sign else _OF_ANY_SIGN)]

    def fill(self, shape: tuple[int, ...], kind: str, seed: int) -> fills.Fill:
        return fills.Computed(_Recipe(self, shape, kind, seed))


@dataclass(frozen=True)
class _Recipe:
    data: FloatData
    shape: tuple[int, ...]
    kind: str
    seed: int

    def __call__(self) -> Array:
        data, part, chance = self.data, float_of(self.data.dtype), np.random.default_rng(self.seed)
        width = (self.shape[-1] if self.shape else 1) * (2 if isinstance(data.dtype, Complex) else 1)
        size = (int(np.prod(self.shape[:-1])), width)
        if data.levels or 0 in size:
            return part.round(chance.choice(data.levels or [0.0], size)).view(data.dtype.storage)
        rows = chance.normal(0, data.deviation, size) if data.deviation else chance.uniform(data.low, data.high, size)
        if self.kind:
            largest, sign = max(-data.low, data.high), -1 if data.keeps_sign and data.high <= 0 else 1
            unit = rows * sign / largest if data.keeps_sign else chance.uniform(-1, 1, size)
            pattern = (_OF_ONE_SIGN if data.keeps_sign else _OF_ANY_SIGN).get(self.kind)
            rows = sign * (pattern(unit, chance) if pattern else unit * _SIZES[self.kind])
            rows = rows * largest if data.keeps_sign and pattern and self.kind != STEPS else rows
        if data.keeps_sign:
            rows = np.copysign(np.maximum(np.abs(rows), 1024 * part.ulp(np.zeros(())) if part.bits > 8 else 0), rows)
        rows = rows.clip(*part.bounds)
        if data.planted:
            rows = np.where(chance.random(size) < 0.1, chance.choice(data.planted, size), rows)
        if data.repeats:
            places = np.arange(width)
            rows = rows[:, places // 2 if data.repeats == "pairs" else places % max(width // 2, 1)]
        return np.ascontiguousarray(part.round(rows)).view(data.dtype.storage)


def _repeats(values: Array) -> str:
    if values.size < _FEWEST_TO_TELL or values.shape[-1] % 2 or values.dtype.kind == "c":
        return ""
    first, second = np.split(values, 2, -1)
    if np.array_equal(first, second):
        return "halves"
    return "pairs" if np.array_equal(values[..., ::2], values[..., 1::2]) else ""
