"""A cell of a TTK table. It is written as Python, but it is parsed and never evaluated."""

import ast
import math
import warnings
from functools import lru_cache
from typing import Any

from opgold.system import limits
from opgold.system.errors import InputError, describe, slip_in

_WORDS = {"true": True, "false": False, "none": None, "inf": math.inf, "nan": math.nan}


@lru_cache(maxsize=256)  # most columns repeat from row to row; no caller may change a value
def parse_cell(text: str, *, bare_words: bool = False) -> Any:
    """An empty cell is None. With `bare_words`, a name stands for itself, as in (float32, int8)."""
    if not text.strip():
        return None
    if len(text) > limits.CELL_TEXT:
        raise InputError(f"the cell is longer than the limit of {limits.CELL_TEXT:,} characters")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(f"({text}\n)", mode="eval")  # in brackets, so that it may span lines
        return _value(tree.body, bare_words)
    except SyntaxError as error:
        problem = f"it has {slip}" if (slip := slip_in(text.replace("\t", " "))) else error.msg
        problem = "it has a semicolon, but the items in a cell are separated by commas" if ";" in text else problem
    except (RecursionError, MemoryError):
        problem = "it is nested too deeply"
    except (ValueError, OverflowError) as error:
        problem = str(error)
    raise InputError(f"cannot read {text[:80]!r}{'...' if text[80:] else ''}: {problem}")


def _value(node: ast.expr | None, bare_words: bool) -> Any:
    match node:
        case ast.Constant(None | bool() | int() | float() | complex() | str() as value):
            return value
        case ast.Tuple(items):
            return tuple(_value(item, bare_words) for item in items)
        case ast.List(items):
            return [_value(item, bare_words) for item in items]
        case ast.Dict(keys, values):
            return _mapping(
                [(_value(key, False), _value(value, False)) for key, value in zip(keys, values, strict=True)]
            )
        case ast.Name(name) if name.lower() in _WORDS or bare_words:
            return _WORDS.get(name.lower(), name)
        case ast.Call(ast.Name("float"), [ast.Constant(str() | int() | float() as number)], []):
            return float(number)
        case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand) if _is_number(number := _value(operand, False)):
            return number if isinstance(sign, ast.UAdd) else -number if number else -(number + 0.0)
        case ast.BinOp(real, ast.Add() | ast.Sub() as sign, ast.Constant(complex() as imaginary)) if _is_number(
            number := _value(real, False)
        ):
            return complex(number.real, number.imag + imaginary.imag * (1 if isinstance(sign, ast.Add) else -1))
    what = ast.unparse(node)[:40] if node else "**"
    hint = "text needs quotes" if isinstance(node, ast.Name) else "cells are not evaluated, so write its value"
    raise ValueError(f"{what} is not a plain value; {hint}")


def _is_number(value: object) -> bool:
    return isinstance(value, int | float | complex)


def _mapping(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping: dict[Any, Any] = {}
    for key, value in pairs:
        if not isinstance(key, str | int):
            raise ValueError(f"{describe(key)} cannot be a key")
        if repr(mapping.setdefault(key, value)) != repr(value):
            raise ValueError(f"the key {key!r} has two values")
    return mapping
