"""Input data as a pure function of the seed, the case id and the tensor name.

Only the bit generator's raw words are used, which NumPy keeps stable, and only integer and correctly rounded
arithmetic on them. Any change to the bytes drawn needs a new GENERATOR_VERSION.
"""

import json
from functools import cache, partial

import numpy as np
import xxhash

from opgold.golden.data.uniform_floats import UniformFloats
from opgold.golden.tensor.dtypes import BOOL
from opgold.golden.tensor.fills import Among, AnyFinite, Computed, Normal, Random, Uniform, Values, is_independent
from opgold.golden.tensor.number_types import Array, Complex, DType, Float, Ieee, Integer, part_of
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system.threads import shared_out

GENERATOR_VERSION = 1
CHUNK = 2**16  # elements with a seed of their own
_CHUNKS_AT_ONCE = 8  # with shorter steps, threads spend their time handing over the interpreter's lock
_PLANTED_ONE_IN = 64


def generate_tensor(spec: TensorSpec, seed: int, case_id: str, name: str) -> Tensor:
    dtype, fill = spec.dtype, spec.fill
    assert fill is not None
    data = np.empty(spec.size, dtype.storage)
    if isinstance(fill, Values):
        data[:] = np.frombuffer(fill.elements, dtype.storage)
    elif isinstance(fill, Computed):  # a negative case may have another shape than the recipe
        data[:] = np.resize(fill.recipe(), spec.size)
    else:
        key = xxhash.xxh3_128_intdigest(json.dumps([seed, case_id, name]).encode())
        shared_out(partial(_fill_chunks, key, dtype, fill, data), -(-spec.size // CHUNK))
    for position, element in spec.marks:
        data[[position]] = np.frombuffer(element, dtype.storage)
    if spec.is_view and spec.layout.may_overlap:  # elements in one place have one value
        data = data[spec.layout.first_aliases()]
    return Tensor(dtype, data.reshape(spec.shape), has_independent_elements(spec))


def has_independent_elements(spec: TensorSpec) -> bool:
    return bool(spec.fill and is_independent(spec.fill)) and not (spec.is_view and spec.layout.may_overlap)


def _fill_chunks(key: int, dtype: DType, fill: Random, data: Array, numbers: range) -> None:
    part, floats = part_of(dtype), None
    parts = dtype.bits // part.bits
    if isinstance(fill, Uniform) and isinstance(part, Float):
        floats = UniformFloats(part, fill, min(data.size, CHUNK * _CHUNKS_AT_ONCE) * parts)
    for first in numbers[::_CHUNKS_AT_ONCE]:
        group = range(first, min(first + _CHUNKS_AT_ONCE, numbers.stop))
        chunks = [
            (np.random.SFC64(np.random.SeedSequence(key, spawn_key=(at,))), data[at * CHUNK : (at + 1) * CHUNK])
            for at in group
        ]
        if floats:
            words = (_words(source, chunk.size * parts, floats.word_bytes) for source, chunk in chunks)
            floats.fill(words, data[group.start * CHUNK : group.stop * CHUNK].view(part.storage))
        for source, chunk in chunks:
            if not floats:
                _fill_chunk(source, dtype, fill, chunk)
            if isinstance(fill, Uniform | AnyFinite) and fill.include:
                _plant(source, chunk, np.frombuffer(fill.include, dtype.storage))


def _fill_chunk(source: np.random.SFC64, dtype: DType, fill: Random, chunk: Array) -> None:
    if isinstance(fill, Uniform):
        assert isinstance(dtype, Integer)
        offsets = _below(source, int(fill.high) - int(fill.low) + 1, chunk.size)
        chunk[:] = dtype.wrapped(offsets + np.uint64(int(fill.low) % 2**64))
    elif isinstance(fill, Among):
        chunk[:] = np.frombuffer(b"".join(fill.elements), dtype.storage)[_below(source, len(fill.elements), chunk.size)]
    elif isinstance(fill, AnyFinite):
        chunk[:] = _any_bits(source, dtype, chunk.size)
        chunk[~np.isfinite(dtype.widen(chunk))] = 0
    elif isinstance(fill, Normal):
        chunk[:] = _normal(source, dtype, fill, chunk.size)
    else:
        chunk[:] = _any_bits(source, dtype, chunk.size)
        _plant(source, chunk, _edge_patterns(dtype))


def _words(source: np.random.SFC64, count: int, width: int) -> Array:
    """`count` unsigned integers of `width` bytes."""
    return source.random_raw(-(-count * width // 8)).view(f"u{width}")[:count]


def _any_bits(source: np.random.SFC64, dtype: DType, count: int) -> Array:
    raw = _words(source, count * dtype.storage.itemsize, 1)
    if dtype == BOOL:
        raw &= 1
    elif dtype.bits == 4:
        raw &= 0x0F
    return raw.view(dtype.storage)


def _normal(source: np.random.SFC64, dtype: DType, fill: Normal, count: int) -> Array:
    """A sum of twelve uniform terms, which needs no logarithm that could differ between machines."""
    if isinstance(dtype, Complex):
        return _normal(source, dtype.part, fill, 2 * count).view(dtype.storage)
    total = _words(source, 12 * count, 4).reshape(count, 12).sum(axis=1, dtype=np.uint64)
    generated = (total * 2.0**-32 - 6) * fill.deviation + fill.mean
    assert isinstance(dtype, Integer | Float)
    low, high = dtype.bounds
    if isinstance(dtype, Float):
        return dtype.round(np.clip(generated, low, high))
    return dtype.wrapped(np.clip(np.rint(generated), max(low, -(2**62)), min(high, 2**62)).astype(np.int64))


def _below(source: np.random.SFC64, span: int, count: int) -> Array:
    words = _words(source, count, 8)
    if span == 2**64:
        return words
    last_unbiased = np.uint64(2**64 - 2**64 % span - 1)
    while (biased := np.flatnonzero(words > last_unbiased)).size:
        words[biased] = _words(source, biased.size, 8)
    return words % np.uint64(span)


def _plant(source: np.random.SFC64, chunk: Array, elements: Array) -> None:
    """Spread the elements over the chunk, as many as fit in half of it; chance alone would hardly draw them."""
    count = max(min(elements.size, chunk.size // 2), chunk.size // _PLANTED_ONE_IN)
    if elements.size and count:
        step = chunk.size // count
        chunk[np.arange(count) * step + _below(source, step, count).astype(np.int64)] = np.resize(elements, count)


@cache
def _edge_patterns(dtype: DType) -> Array:
    """The most telling come first, since a small tensor takes only those."""
    if isinstance(dtype, Complex):
        parts = _edge_patterns(dtype.part)
        return np.stack([parts, np.roll(parts, 1)], axis=-1).reshape(-1).view(dtype.storage)
    if dtype == BOOL:
        return np.empty(0, dtype.storage)
    sign = 1 << (dtype.bits - 1)
    # As integers: the extremes. As floats: -0, two NaNs, 0 and a subnormal.
    patterns = [sign, sign - 1, 2 * sign - 1, 0, 1]
    if isinstance(dtype, Ieee):
        infinity = int(dtype.round(np.array([np.inf])).view(f"u{dtype.bits // 8}")[0])
        patterns += [infinity + 1, infinity, sign | infinity, infinity - 1]  # a signalling NaN, ±Inf, the largest
    if dtype.bits <= 8:
        patterns += [code for code in range(2**dtype.bits) if code not in patterns]
    return np.array(patterns, f"u{dtype.storage.itemsize}").view(dtype.storage)
