"""Names, dtypes and values as a draft spells them. Text from a user's file becomes a name or a literal, never code."""

import keyword
import math
import re
from collections.abc import Sequence
from typing import Any

from opgold.cli.scaffold.layout import INDENT, Brackets, Code, after, laid_out, quoted
from opgold.golden.spec.operator import EXTRA_ARGUMENTS, NULL_PARAMETER
from opgold.golden.spec.prototypes import IN_PLACE
from opgold.golden.tensor import dtypes
from opgold.golden.tensor.number_types import DType

_GROUPS = ("BASIC", "REALS", "INTEGERS", "FLOATS", "WIDE", "WIDE_UNSIGNED", "FLOAT8S", "FLOAT4S")
_MODULES = ("dtypes", "socs")
_TAKEN = (
    *("dtype", "shape", "rank", "range", IN_PLACE),  # factors
    *("expect", "rule", "tier", "socs", "tolerance", "drawn_as", NULL_PARAMETER, "null"),  # in a case file
    *("data", *EXTRA_ARGUMENTS, "declare", "np", "torch"),
)


class Names:
    """Those of an operator's arguments. Ask for tensors first, since factors and members of lists get theirs."""

    def __init__(self, *taken: str) -> None:
        self._taken = {*_TAKEN, *taken}

    def free(self, name: str, *, is_list: bool = False) -> str:
        def made(name: str) -> set[str]:
            return {name, f"{name}_dtype", *(f"{name}_{at}" for at in range(10 * is_list))}

        name = re.sub(r"\W", "_", name, flags=re.ASCII)
        name = name if name[:1].isalpha() else f"argument{name}"
        while keyword.iskeyword(name) or self._taken & made(name):
            name += "_"
        self._taken.update(made(name))
        return name


def python_name(operator: str) -> str:
    return operator + "_" * (keyword.iskeyword(operator) or operator in ("declare", *_MODULES))


def modules_in(code: str) -> str:
    """Those that it has to import from `opgold.declare`."""
    return ", ".join(module for module in _MODULES if re.search(rf"(?<![\w.]){module}\.", code))


def option(name: str, code: Code) -> str:
    return laid_out(after(f"{name}=", code), INDENT, ",")


def literal(value: Any) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float) and not math.isfinite(value):
        return f'float("{value}")'
    return quoted(value) if isinstance(value, str) else dtype_code(value) if isinstance(value, DType) else repr(value)


def dtype_code(dtype: DType) -> str:
    return f"dtypes.{dtype.name.upper()}"


def dtypes_code(given: Sequence[DType], *, several: bool = False) -> Code:
    """By the names of groups, where there are such. With `several`, even one dtype is a sequence."""
    left, items = list(given), []
    if {*left} == {*dtypes.FLOATS}:
        return "declare.FLOATS"
    for name in _GROUPS:
        if (group := {*getattr(dtypes, name)}) <= {*left}:
            items.append(f"*dtypes.{name}")
            left = [each for each in left if each not in group]
    items += map(dtype_code, left)
    if len(items) == 1 and not (left and several):
        return items[0].removeprefix("*")
    return Brackets("[", items, "]")
