"""One file per operator, named after it and holding its `OPERATOR`. Files that start with _ are shared."""

import importlib
import pkgutil
from functools import cache

from opgold.golden.errors import unknown_name
from opgold.golden.operator import Operator


def plain_name(name: str) -> str:
    """The same in snake case and in camel case."""
    return name.replace("_", "").lower()


@cache
def operator_names() -> tuple[str, ...]:
    return tuple(sorted(module.name for module in pkgutil.iter_modules(__path__) if not module.name.startswith("_")))


@cache
def operator_named(name: str) -> Operator:
    """CANN's spelling, in camel case, works too."""
    for known in operator_names():
        if plain_name(known) == plain_name(name):
            operator: Operator = importlib.import_module(f"{__name__}.{known}").OPERATOR
            return operator
    raise unknown_name("operator", name, operator_names())
