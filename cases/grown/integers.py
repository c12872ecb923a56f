"""Data for an integer tensor, which is seldom free: it holds indices, lengths, or the parts of an axis."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from opgold.cases.grown.ties import Lengths, Slot
from opgold.golden.tensor import fills
from opgold.golden.tensor.number_types import Array, Integer
from opgold.golden.tensor.tensors import Tensor

Role = Literal["data", "numbers", "indices", "lengths", "ends", "counts"]
_SENTINELS = (-1, -100)  # a padded token, and the ignore_index of a loss
_LARGEST = {"values up to 3000": 3000, "values up to 2e5": 200_000}
_KINDS: dict[Role, tuple[str, ...]] = {
    "data": ("both extremes", "the largest value alone", "many zeros", "values of a wide range"),
    "numbers": ("both extremes", "many zeros", *_LARGEST),  # such as positions, from which an angle is computed
    "indices": ("both extremes", "the largest value alone", "the least value alone", "runs of one value"),
    "lengths": ("both extremes", "the largest value alone", "the least value alone", "many zeros"),
    "ends": ("empty parts", "one part for all", "even parts"),
    "counts": ("empty parts", "one part for all", "even parts"),
}


@dataclass(frozen=True)
class IntegerData:
    dtype: Integer
    low: int
    high: int
    role: Role = "data"
    limit: tuple[Slot, ...] = ()  # their product: what indices are below, lengths reach, and parts add up to
    ceilings: tuple[Slot, ...] = ()  # that data stays within
    sentinel: int | None = None
    order: Literal["", "sorted", "permutation"] = ""
    starts_at_zero: bool = False  # of ends, which then have one element more than there are parts

    @classmethod
    def like(cls, name: str, example: Tensor, lengths: Lengths) -> "IntegerData":
        """Indices and lengths are told from data later, by what the reference makes of them."""
        assert isinstance(example.dtype, Integer)
        dtype, values = example.dtype, example.data.ravel()
        low, high = (int(values.min()), int(values.max())) if values.size else (0, 1)
        if dtype.bounds == (0, 1):
            return cls(dtype, 0, 1)
        if dtype.bits < 32:
            return cls(dtype, low, high)
        is_sorted = example.data.ndim == 1 and low < high and bool((values[1:] >= values[:-1]).all())
        is_permutation = low == 0 and values.size > 3 and np.array_equal(np.sort(values), np.arange(values.size))

        def axis_of(total: int) -> tuple[Slot, ...]:
            others = (slot for slot, length in lengths.items() if slot.name != name and slot.axis is not None)
            return tuple(sorted((slot for slot in others if lengths[slot] == total), key=lambda slot: slot.axis or 0))[
                :1
            ]

        if low >= 0 and is_sorted and not is_permutation and (limit := axis_of(high)):
            return cls(dtype, low, high, "ends", limit, starts_at_zero=low == 0)
        if low >= 0 and values.size > 1 and (limit := axis_of(int(values.sum()))):
            return cls(dtype, low, high, "counts", limit)
        sentinel = low if low in _SENTINELS and high > 1 and not ((values < 0) & (values != low)).any() else None
        low = low if sentinel is None else int(values[values >= 0].min())
        is_told = is_sorted and values.size > 3 and not is_permutation
        return cls(
            dtype, low, high, sentinel=sentinel, order="sorted" if is_told else "permutation" if is_permutation else ""
        )

    @property
    def has_pattern(self) -> bool:
        """That a kernel may count on."""
        return bool(self.order or self.sentinel or self.role in ("ends", "counts"))

    @property
    def is_free(self) -> bool:
        """Whether any data will do."""
        return False

    @property
    def may_be_limited(self) -> bool:
        return not self.starts_at_zero and self.low >= 0 and self.dtype.bits >= 32

    @property
    def kinds(self) -> list[str]:
        is_signed = self.low < 0 or (self.dtype.bits == 8 and self.high > 127)
        kinds = [kind for kind in _KINDS[self.role] if kind != "values of a wide range" or is_signed]
        return [] if self.order == "permutation" and self.role != "numbers" else kinds

    def fill(self, shape: tuple[int, ...], kind: str, seed: int, lengths: Lengths) -> fills.Fill:
        high = min([self.high, *(lengths[slot] for slot in self.ceilings)])
        data = replace(self, low=min(self.low, high), high=high)
        return fills.Computed(_Recipe(data, shape, kind, seed, math.prod(lengths[slot] for slot in self.limit)))


@dataclass(frozen=True)
class _Recipe:
    data: IntegerData
    shape: tuple[int, ...]
    kind: str
    seed: int
    limit: int

    def __call__(self) -> Array:
        data, count, chance = self.data, math.prod(self.shape), np.random.default_rng(self.seed)
        if data.role in ("ends", "counts"):
            ends = self._ends(count - data.starts_at_zero, chance)
            values = np.diff(ends, prepend=0) if data.role == "counts" else np.append([0] * data.starts_at_zero, ends)
        else:
            values = self._drawn(count, chance)
            values = np.sort(values) if data.order == "sorted" else values
        return np.asarray(values).astype(data.dtype.storage)

    def _ends(self, parts: int, chance: np.random.Generator) -> Array:
        total = self.limit
        if parts < 1:
            return np.zeros(0, np.int64)
        if self.kind == "even parts":
            cuts = np.arange(1, parts) * total // parts
        elif self.kind == "one part for all":
            cuts = (np.arange(1, parts) > chance.integers(parts)) * total
        elif self.kind or parts > total:
            cuts = chance.choice([0, total, *chance.integers(total + 1, size=parts // 2)], parts - 1)
        else:
            cuts = 1 + chance.choice(total - 1, parts - 1, replace=False)
        return np.append(np.sort(cuts), total)

    def _drawn(self, count: int, chance: np.random.Generator) -> Array:
        data, kind, (low, high) = self.data, self.kind, self._range()
        is_index = data.role == "indices"
        if (is_index and count <= high + 1 and not kind and self.seed % 2) or (
            data.order == "permutation" and count and not kind
        ):
            return np.resize(chance.choice(high + 1, min(count, high + 1), replace=False), count)
        values = chance.integers(low, high, count, np.uint64 if high >= 2**63 else np.int64, endpoint=True)
        if kind in ("both extremes", "the largest value alone", "the least value alone"):
            values = np.where(
                {"the largest value alone": True, "the least value alone": False}.get(kind, chance.random(count) < 0.5),
                high,
                np.full_like(values, low),
            )
        elif kind == "runs of one value":
            values = values[np.arange(count) // 3]
        elif kind == "many zeros":
            values[chance.random(count) < 0.4] = 0
        elif data.limit and count > 1:
            values[chance.choice(count, 2, replace=False)] = low, high
        return values if data.sentinel is None else np.where(chance.random(count) < 0.2, data.sentinel, values)

    def _range(self) -> tuple[int, int]:
        data = self.data
        if data.role == "indices":
            return 0, max(self.limit - 1, 0)
        if data.role == "lengths":
            return min(data.low, 1, self.limit), self.limit
        if self.kind in _LARGEST:
            return data.low, max(_LARGEST[self.kind], data.high)
        if data.order == "permutation":
            return 0, max(math.prod(self.shape) - 1, 0)
        if self.kind != "values of a wide range":
            return data.low, data.high
        if data.dtype.bits > 16:  # past what float32 counts exactly
            return min(data.low, -(2**25)), max(data.high, 2**25)
        return data.dtype.bounds if max(-data.low, data.high) > 16 else (data.low, data.high)  # or it holds 4 bits
