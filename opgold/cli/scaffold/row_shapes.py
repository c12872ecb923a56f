"""The symbolic shapes that all the rows of a table have in common."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, count, islice
from typing import NamedTuple

from opgold.golden.tensor.shapes import Shape, has_axis

Column = Sequence[Shape | None]  # one tensor's shape in each row; None where it is absent
_MOST_TRAILING = 3
_FACTORS = (2, 3, 4)


class _Term(NamedTuple):
    """One axis of a tensor, or a run of them, in each row."""

    lengths: tuple[Shape | None, ...]
    is_run: bool = False
    axis: str = ""  # as in "@dim"

    def fits(self, known: "_Term", factor: int = 1) -> bool:
        """Only a term that is there whenever this one is can name it."""
        pairs = [(own, other) for own, other in zip(self.lengths, known.lengths, strict=True) if own is not None]
        is_same = all(other is not None and own == tuple(factor * n for n in other) for own, other in pairs)
        return is_same and self.is_run == known.is_run

    @property
    def factors(self) -> tuple[int, ...]:
        return (1,) if self.is_run else (1, *_FACTORS)

    @property
    def is_one(self) -> bool:
        return set(self.lengths) <= {(1,), None} and not (self.is_run or self.axis)


_Cut = Callable[[Column], list[_Term]]


def is_same(column: Column, known: Column) -> bool:
    """Rows often have [1] for rank 0."""
    own, other = (_Term(tuple((1,) if shape == () else shape for shape in each)) for each in (column, known))
    return any(each is not None for each in column) and own.fits(other)


def patterns_of(
    inputs: Mapping[str, Column], outputs: Mapping[str, Column], axes: Mapping[str, Sequence[int]], taken: Sequence[str]
) -> dict[str, str]:
    """
    For the outputs whose every length an input tells, and the inputs that share a length with another tensor.

    `axes` has the value in each row of the attributes that may name an axis of the first input.
    """
    main = next(iter(inputs.values()), [])
    from_end = [partial(_from_end, trailing) for trailing in range(_MOST_TRAILING + 1)]
    around = [
        partial(_around, name, values, main)
        for name, values in axes.items()
        if main and all(shape and has_axis(len(shape), axis) for shape, axis in zip(main, values, strict=True))
    ]
    tries = [_patterns(inputs, outputs, cut, from_end, taken) for cut in from_end]
    tries += [_patterns(inputs, outputs, cut, [cut], taken) for cut in around]
    return max(tries, key=lambda found: (len(found.keys() & outputs.keys()), len(found)))


def _patterns(
    inputs: Mapping[str, Column], outputs: Mapping[str, Column], cut: _Cut, others: Sequence[_Cut], taken: Sequence[str]
) -> dict[str, str]:
    """`cut` makes the terms of an input. An output gets the first of `others` whose terms are all known."""
    known: list[_Term] = []
    splits = {name: cut(column) for name, column in inputs.items()}
    for term in chain.from_iterable(splits.values()):
        if not term.is_one and not any(term.fits(each, n) for each in known for n in term.factors):
            known.append(term)
    # A length that is a multiple of an output's is named after that: "2*n" beside "n".
    of_outputs = [term for column in outputs.values() for term in cut(column) if not term.is_one]
    for at, term in enumerate(known):
        parts = (each for each in of_outputs if not any(map(each.fits, known)) and not term.is_run)
        known[at] = next((each for each in parts if any(term.fits(each, n) for n in _FACTORS)), term)
    names = list(islice((name for name in _symbols() if name not in taken), len(known)))

    def spelled(term: _Term) -> tuple[str, str] | None:
        """Its symbol, and its text."""
        for factor in term.factors:
            if found := next((name for name, each in zip(names, known, strict=True) if term.fits(each, factor)), ""):
                return found, f"{'*' if term.is_run else f'{factor}*' * (factor > 1)}{found}{term.axis}"
        return ("", "1") if term.is_one else None

    texts = {name: list(filter(None, map(spelled, terms))) for name, terms in splits.items()}
    for name, column in outputs.items():
        ways = ([spelled(term._replace(axis="")) for term in each(column)] for each in others)
        texts[name] = list(filter(None, next((way for way in ways if way and all(way)), [])))
    uses = Counter(symbol for spelling in texts.values() for symbol in {symbol for symbol, _ in spelling} if symbol)
    return {
        name: " ".join(text for _, text in spelling)
        for name, spelling in texts.items()
        if spelling and all(uses[symbol] > 1 for symbol, _ in spelling if symbol and name in outputs)
        if any(uses[symbol] > 1 for symbol, _ in spelling) or not any(symbol for symbol, _ in spelling)
    }


def _from_end(trailing: int, column: Column) -> list[_Term]:
    """Where the rank varies, a run and so many last axes."""
    ranks = {len(shape) for shape in column if shape is not None}
    last = min(ranks, default=0) if len(ranks) <= 1 else min(trailing, *ranks)

    def part(start: int, stop: int) -> tuple[Shape | None, ...]:
        """Counted from the end."""
        return tuple(shape and shape[max(len(shape) - start, 0) : len(shape) - stop] for shape in column)

    run = [_Term(part(max(ranks), last), is_run=True)] if len(ranks) > 1 else []
    return run + [_Term(part(at, at - 1)) for at in range(last, 0, -1)]


def _around(attribute: str, axes: Sequence[int], main: Column, column: Column) -> list[_Term]:
    """The axes before the one that the attribute names, that axis, and those after it. A tensor may lack the axis."""
    rows = [(shape, len(own or ()), axis) for shape, own, axis in zip(column, main, axes, strict=True)]
    missing = {rank - len(shape) for shape, rank, _ in rows if shape is not None}
    if missing not in ({0}, {1}):
        return _from_end(0, column)
    width = 1 - missing.pop()
    places = [(shape, axis % rank) for shape, rank, axis in rows]
    before = tuple(shape and shape[:at] for shape, at in places)
    own = tuple(shape and shape[at : at + 1] for shape, at in places)
    behind = tuple(shape and shape[at + width :] for shape, at in places)
    return [_Term(before, True), *[_Term(own, axis=f"@{attribute}")] * width, _Term(behind, True)]


def _symbols() -> Iterator[str]:
    return chain("abcdefghijkmnpqrstuvw", (f"n{at}" for at in count(1)))
