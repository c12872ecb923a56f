"""The integers within the factors of a case, each of which can be turned on its own."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, get_args

from opgold.golden.spec.fields import Count, Number, Rank

Factors = Mapping[str, Any]


class Variable(NamedTuple):
    factor: str
    path: tuple[int, ...]
    is_length: bool  # declared as a `Count`, and so never negative

    def __repr__(self) -> str:
        """It seeds random choices, so the ids of nightly cases depend on this very text."""
        return f"Slot(factor={self.factor!r}, path={self.path!r}, is_length={self.is_length})"

    def __str__(self) -> str:
        return self.factor + "".join(f"[{index}]" for index in self.path)

    @property
    def label(self) -> str:
        return "_".join(map(str, (self.factor, *self.path)))

    def of(self, factors: Factors) -> int:
        value = factors[self.factor]
        for index in self.path:
            value = value[index]
        return int(value)


def variable_factors(annotations: Mapping[str, Any]) -> dict[str, bool]:
    """With whether they hold lengths. Data, such as a range, has no slots; nor has a rank, which moves the others."""
    return {
        name: _mentions(annotation, Count)
        for name, annotation in annotations.items()
        if not (_mentions(annotation, Number) or _mentions(annotation, Rank))
    }


def variables_of(factors: Factors, holders: Mapping[str, bool]) -> list[Variable]:
    return [
        Variable(name, path, holds) for name, holds in holders.items() for path in _integer_paths(factors.get(name))
    ]


def with_values(factors: Factors, values: Mapping[Variable, int]) -> dict[str, Any]:
    changed = dict(factors)
    for variable, value in values.items():
        changed[variable.factor] = _replaced(changed[variable.factor], variable.path, value)
    return changed


def _replaced(tree: Any, path: tuple[int, ...], value: int) -> Any:
    if not path:
        return value
    return (*tree[: path[0]], _replaced(tree[path[0]], path[1:], value), *tree[path[0] + 1 :])


def _integer_paths(tree: Any) -> Iterator[tuple[int, ...]]:
    if type(tree) is int:
        yield ()
    elif isinstance(tree, tuple):
        yield from ((index, *path) for index, branch in enumerate(tree) for path in _integer_paths(branch))


def _mentions(annotation: Any, wanted: Any) -> bool:
    return annotation is wanted or any(_mentions(part, wanted) for part in get_args(annotation))
