"""`unary` and `binary`, which declare an elementwise operator from its formula. `Parts` explains their arguments."""

import functools
import sys
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import ParamSpec

from opgold import declare
from opgold.declare import Complex, Input, Operator, Output, TensorSpec, by_name

from . import _cases, _contract, _values
from ._parts import BinaryParts, Parts

_P = ParamSpec("_P")
_RELEASED = {"counterpart": "in_torch", "refusals": "statuses", "settled": "well_defined"}


def _factory(name: str, parts_class: Callable[_P, Parts]) -> Callable[_P, Operator]:
    """A function with the parameters and the docstring of that class."""
    vars(parts_class)["__init__"].__qualname__ = name  # which Python names for a wrong keyword
    parts_of = declare.also_named(**_RELEASED)(parts_class)

    @functools.wraps(parts_class, assigned=["__doc__"], updated=[])
    def factory(*args: _P.args, **kwargs: _P.kwargs) -> Operator:
        parts = parts_of(*args, **kwargs)
        _check_names(parts, keywords=kwargs)
        return _operator(parts, parts.summary or sys._getframe(1).f_globals.get("__doc__") or "")

    factory.__name__ = factory.__qualname__ = name
    return factory


unary, binary = _factory("unary", Parts), _factory("binary", BinaryParts)


def elements(out: TensorSpec) -> int:
    return out.size


def _operator(parts: Parts, summary: str) -> Operator:
    statuses = parts.statuses or {}
    rules = [rule.but(status=statuses.get(rule.name, rule.status)) for rule in _contract.rules(parts)]
    return Operator(
        name=parts.name,
        inputs=tuple(map(Input, parts.inputs)),
        attributes=parts.all_attributes,
        outputs=(Output("out", lambda **given: _contract.inferred(parts, given), "pointwise", checks_dtype=False),),
        dtypes=parts.dtypes,
        rules=(*rules, *parts.rules),
        apis=_contract.apis(parts),
        reference=lambda **given: _values.expected(parts, given),
        in_torch=lambda **given: _values.computed(parts, given),
        build=_cases.builder(parts),
        quantities=(elements,),
        well_defined=parts.well_defined,
        kernels=tuple(_contract.kernel(parts, each) for each in parts.kernels),
        summary=summary,
        notes=(*parts.notes, *_notes(parts)),
    )


def _notes(parts: Parts) -> Iterator[str]:
    if len(parts.inputs) > 1:
        yield "Inputs are rounded to their common dtype first. Unlike in torch, one of rank 0 counts like any other."
    if parts.casts_out:
        yield "The result is rounded to its own dtype before it is cast, so a wider out gains no digits."
    if parts.casts_out and parts.integer:
        yield "An integer that out cannot hold is not judged."
    if parts.may_flush:
        yield "A result below the normal numbers of float32, or of float64 if it is computed in that, may be 0."
    if any(isinstance(dtype, Complex) for dtype in parts.supported):
        yield "A complex element is not judged where an input or the result is not finite."


def _check_names(parts: Parts, keywords: Collection[str]) -> None:
    """Or a slip would show as a KeyError in some case. The message has the keyword that the caller wrote."""
    written = {current: released for released, current in _RELEASED.items() if released in keywords}

    def check(part: str, verb: str, names: Collection[str], known: Sequence[str]) -> None:
        if unknown := [name for name in names if name not in known]:
            slip = f"{written.get(part, part)} {verb} {unknown[0]!r}"
            raise ValueError(f"{parts.name}: {slip}, which is none of {', '.join(known)}")

    of_dtypes = [*(each.name for each in parts.all_attributes), "soc", "promoted"]
    of_values = [*parts.inputs, *of_dtypes, "dtype", "roundoff"]
    for functions, known in (
        (["result_dtype", "computed_in"], of_dtypes),
        (["value", "integer", "in_torch"], of_values),
        (["error", "undefined"], [*of_values, "result"]),
    ):
        for part in (each for each in functions if callable(getattr(parts, each))):
            check(part, "takes", by_name.names_taken(getattr(parts, part)), known)
    check("statuses", "has", parts.statuses or (), [rule.name for rule in _contract.rules(parts)])
    check("ranges", "has", parts.ranges or (), parts.inputs)
