"""`base` and `vary`: the base case, and one case per level with that one factor changed."""

import inspect
import re
from collections.abc import Iterator
from typing import Any, get_type_hints

from opgold.cases.cursor import Cursor, choices
from opgold.cases.draft import Scope
from opgold.golden.case import Case
from opgold.golden.dtypes import DTYPES
from opgold.golden.errors import describe
from opgold.golden.fields import DTypeName, Flag

_SPAN = re.compile(r"(-?[0-9]{1,18}) *\.\. *(-?[0-9]{1,18})")
_LONGEST_SPAN = 10_000


def variant_cases(scope: Scope, base: Cursor, vary: Cursor | None) -> Iterator[Case]:
    build = scope.operator.build
    parameters = inspect.signature(build).parameters
    annotations = get_type_hints(build, include_extras=True)
    required = [name for name, parameter in parameters.items() if parameter.default is parameter.empty]
    factors = {name: entry.read(annotations[name]) for name, entry in base.entries(parameters, required).items()}

    def case(name: str, place: Cursor, factor: str = "", level: Any = None) -> Case:
        with place.blamed():
            given = build(**(factors | {factor: level} if factor else factors))
        return scope.case(name, given, place, factor, _written(level) if factor else "")

    cases = [case("base", base)]
    if scope.is_wanted and cases[0].ruling.broken:
        raise base.error(f"the base {scope.explain_broken(cases[0])}")
    for factor, levels in vary.entries(allowed=parameters).items() if vary else ():
        for label, level, place in _levels(levels, annotations[factor]):
            cases.append(case(f"{factor}-{label or _label(level)}", place, factor, level))
    if scope.is_wanted:
        yield from cases


def _levels(levels: Cursor, annotation: Any) -> list[tuple[str, Any, Cursor]]:
    """Each level's own label, if any, its value and its place."""
    if levels.is_mapping:
        found = [(label, entry.read(annotation), entry) for label, entry in levels.entries().items()]
    elif levels.is_list:
        found = [("", item.read(annotation), item) for item in levels.items()]
    else:
        found = [("", level, levels) for level in _implied_levels(levels, annotation)]
    if not found:
        raise levels.error("there is no level")
    return found


def _implied_levels(levels: Cursor, annotation: Any) -> list[Any]:
    if levels.text() == "all":
        every = DTYPES if annotation == DTypeName else (False, True) if annotation == Flag else choices(annotation)
        if not every:
            raise levels.error("`all` is for factors with a fixed set of levels; list the levels of this one")
        return list(every)
    if span := _SPAN.fullmatch(levels.text()):
        numbers = range(int(span[1]), int(span[2]) + 1)
        if len(numbers) > _LONGEST_SPAN:
            raise levels.error(f"the span has {len(numbers)} levels; the limit is {_LONGEST_SPAN}")
        return [levels.validate(number, annotation) for number in numbers]
    raise levels.error(f"expected a list of levels, `all` or a span such as 1..9, not {describe(levels.data())}")


def _written(level: Any) -> str:
    """As YAML would have it."""
    if isinstance(level, tuple):
        return f"[{', '.join(map(_written, level))}]"
    return "null" if level is None else str(level).lower().strip("()")


def _label(level: Any) -> str:
    """Safe in a shell, and in a pytest -k expression."""
    if isinstance(level, tuple):
        return "_".join(map(_label, level)) or "empty"
    return re.sub(r"^-", "neg", _written(level))
