"""Rules that many operators have. `Rule.but` gives one another name, or the rules that it needs."""

import math
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter, itemgetter
from typing import Any

from opgold.golden.numerics import cube
from opgold.golden.spec import by_name
from opgold.golden.spec.operator import Arguments
from opgold.golden.spec.rules import INVALID, NULL_POINTER, UNCHECKED, Rule, Status
from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor.dtypes import FLOAT32
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.shapes import has_axis, named_axes
from opgold.golden.tensor.tensors import PRIVATE_FORMATS, TensorSpec
from opgold.system.renamed import also_named

# A generated aclnn function relabels these as ND.
LIKE_ND = ("ND", "NCL", "NCHW", "NHWC", "NCDHW")
_AT_RANK_0 = "; rank 0 counts as 1"
_FORMAT, _SHAPE, _PRIVATE = attrgetter("format"), attrgetter("shape"), frozenset(PRIVATE_FORMATS)
_released = also_named(refusal="status")


def _on(arguments: Sequence[str], name: str, text: str, holds: Callable[..., bool], status: Status) -> Rule:
    """`holds` gets these arguments in order, unless one is null."""
    first, pick = arguments[0], itemgetter(*arguments)
    body = (lambda given: holds(*pick(given))) if len(arguments) > 1 else (lambda given: holds(given[first]))
    return Rule(name, text, by_name.reading(arguments, body), status, uses=tuple(arguments))


def _on_all(
    names: Sequence[str], name: str, text: str, holds: Callable[[list[TensorSpec]], bool], status: Status
) -> Rule:
    """`holds` gets these tensors, with the members of lists, and without nulls."""

    def body(given: Arguments) -> bool:
        specs: list[TensorSpec] = []
        for each in names:
            if value := given[each]:
                specs += filter(None, value) if isinstance(value, tuple) else [value]
        return holds(specs)

    return Rule(name, text, by_name.reading(names, body), status)


def _either(choices: Collection[object]) -> str:
    return _listed(choices, "or")


def _listed(items: Collection[object], last_joint: str = "and") -> str:
    *others, last = [*map(str, items)] or ["none"]
    return f"{', '.join(others)} {last_joint} {last}" if others else last


def _members(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _ranks(specs: Iterable[TensorSpec]) -> Iterator[int]:
    return map(len, map(_SHAPE, specs))


def _dtype_of(value: TensorSpec | DType) -> DType:
    """Of a tensor, or of an attribute that is a dtype."""
    return value.dtype if isinstance(value, TensorSpec) else value


def exactly_one(pointer: str, other: str, *, names: tuple[str, str]) -> tuple[Rule, Rule]:
    """For an operator with one aclnn function for each of two arguments. The rules are for neither, and for both."""

    def count(given: Arguments) -> int:
        return (given[pointer] is not None) + (given[other] is not None)

    neither = Rule(names[0], f"without {other}, {pointer} is not null", lambda **given: count(given) > 0, NULL_POINTER)
    both = Rule(names[1], f"{pointer} and {other} are not both given", lambda **given: count(given) < 2, UNCHECKED)
    return neither, both.but(needs=[neither])


# Dtypes


@_released
def dtype_in(name: str, dtypes: Sequence[DType], status: Status = INVALID) -> Rule:
    def holds(tensors: Any) -> bool:
        return all(spec.dtype in dtypes for spec in tensors) if isinstance(tensors, tuple) else tensors.dtype in dtypes

    return _on([name], f"{name}_dtype", f"{name} is {_either(dtypes)}", holds, status)


@_released
def same_dtype(name: str, other: str, status: Status = INVALID) -> Rule:
    def holds(one: Any, two: Any) -> bool:
        if isinstance(one, tuple) or isinstance(two, tuple):
            return len(set(map(_dtype_of, (*_members(one), *_members(two))))) == 1
        return _dtype_of(one) == _dtype_of(two)

    return _on([name, other], f"{name}_dtype", f"{name} has the dtype of {other}", holds, status)


def dtype_supported(
    name: str, table: Mapping[str, Sequence[DType]], status: Status = INVALID, *, or_like: str = ""
) -> Rule:
    """It also holds for the dtype of the input `or_like`, whose own rule then speaks for both."""

    def holds(value: TensorSpec | DType, soc: str, *like: TensorSpec) -> bool:
        return (dtype := _dtype_of(value)) in table[soc] or dtype in map(_dtype_of, like)

    arguments = [name, "soc", *filter(None, [or_like])]
    return _on(arguments, f"{name}_dtype", f"the SoC supports the dtype of {name}", holds, status)


def float32_as_float16(operands: Sequence[str], socs: Sequence[str], status: Status = INVALID) -> Rule:
    """For a cube unit that multiplies nothing but float16. It needs the rule cube_math_type_range."""

    def holds(cube_math_type: int, *specs: TensorSpec) -> bool:
        return cube_math_type in cube.TO_FLOAT16 or all(spec.dtype != FLOAT32 for spec in specs)

    text = "a float32 operand has a cube_math_type, 1 or 2, that allows float16"
    found = _on(["cube_math_type", *operands], "float32_as_float16", text, holds, status)
    return found.but(needs=["cube_math_type_range"], socs=socs)


# Formats


@_released
def format_in(names: Sequence[str], formats: Sequence[str], status: Status = INVALID) -> Rule:
    text = f"the format of {_listed(names)} is {_either(formats)}"
    allowed = frozenset(formats)
    return _on_all(names, "format", text, lambda specs: allowed.issuperset(map(_FORMAT, specs)), status)


@_released
def no_private_format(names: Sequence[str], status: Status = INVALID, socs: Sequence[str] = SOCS) -> Rule:
    def holds(specs: list[TensorSpec]) -> bool:
        return _PRIVATE.isdisjoint(map(_FORMAT, specs))

    return _on_all(names, "format", f"the format of {_listed(names)} is not a private format", holds, status).but(
        socs=socs
    )


def same_format(names: Sequence[str], status: Status = INVALID, *, unless_null: bool = False) -> Rule:
    """With `unless_null`, it applies only if none of them is null, so that `status` may read them all."""
    text = f"{_listed(names)} have the same format"
    found = _on_all(names, "same_format", text, lambda specs: len(set(map(_FORMAT, specs))) <= 1, status)
    return found.but(uses=tuple(names)) if unless_null else found


# Ranks and shapes


@_released
def rank_at_most(names: Sequence[str], most: int = 8, status: Status = INVALID) -> Rule:
    text = f"the rank of {_listed(names)} is {most} or less"
    return _on_all(names, "max_rank", text, lambda specs: not specs or max(_ranks(specs)) <= most, status)


def rank_at_least(names: Sequence[str], least: int = 1, status: Status = INVALID) -> Rule:
    text = f"the rank of {_listed(names)} is {least} or more"
    return _on_all(names, "min_rank", text, lambda specs: not specs or min(_ranks(specs)) >= least, status)


def rank_in(name: str, ranks: Collection[int], status: Status = INVALID) -> Rule:
    return _on([name], f"{name}_rank", f"{name} has rank {_either(ranks)}", lambda spec: spec.rank in ranks, status)


def same_rank(name: str, other: str, status: Status = INVALID, *, scalar_ok: bool = False) -> Rule:
    def holds(one: TensorSpec, two: TensorSpec) -> bool:
        return max(one.rank, scalar_ok) == max(two.rank, scalar_ok)

    return _on([name, other], "same_rank", f"{name} has the rank of {other}{_AT_RANK_0 * scalar_ok}", holds, status)


def one_rank(names: Sequence[str], ranks: Collection[int], status: Status = INVALID) -> Rule:
    def holds(*specs: TensorSpec) -> bool:
        found = set(_ranks(specs))
        return len(found) == 1 and found.pop() in ranks

    return _on(names, "rank", f"{_listed(names)} have one rank, which is {_either(ranks)}", holds, status)


def same_shape(name: str, other: str, status: Status = INVALID) -> Rule:
    def holds(one: Any, two: Any) -> bool:
        return len(set(map(_SHAPE, (*_members(one), *_members(two))))) == 1

    return _on([name, other], f"{name}_shape", f"{name} has the shape of {other}", holds, status)


def shape_is(name: str, lengths: str, status: Status = INVALID) -> Rule:
    """`lengths` is an attribute."""
    text = f"{name} has the shape {lengths}"
    return _on([name, lengths], f"{name}_shape", text, lambda spec, shape: spec.shape == shape, status)


def alike(one: TensorSpec, other: TensorSpec) -> bool:
    """As the APIs compare shapes: one element matches one element at any rank."""
    return one.shape == other.shape or one.size == other.size == 1


def loose_shape(output: str, status: Status = INVALID) -> Rule:
    text = f"{output} has the inferred shape, or both have one element"
    return _on([output, f"inferred_{output}"], f"{output}_shape", text, alike, status)


def not_empty(name: str, status: Status = INVALID) -> Rule:
    return _on([name], f"{name}_not_empty", f"{name} is not empty", lambda spec: spec.size > 0, status)


def contiguous_outputs(*names: str) -> Callable[..., bool]:
    """For `well_defined`, where the aclnn function is a generated one."""

    def contiguous_outputs(**given: TensorSpec | None) -> bool:
        """An output that is a view. For a generated function, indv_executor_tensor.cpp copies only inputs."""
        return not any((spec := given[name]) and spec.is_view for name in names)

    return contiguous_outputs


# Attributes. Of a list, each item counts.


def axis_in_range(axis: str, of: str, status: Status = INVALID, *, scalar_ok: bool = False) -> Rule:
    def holds(spec: TensorSpec, axes: Any) -> bool:
        rank, named = spec.rank or scalar_ok, named_axes(axes)
        return not named or (has_axis(rank, min(named)) and has_axis(rank, max(named)))

    text = f"{axis} is in [-rank, rank - 1] of {of}{_AT_RANK_0 * scalar_ok}"
    return _on([of, axis], f"{axis}_range", text, holds, status)


def axes_distinct(axes: str, of: str, status: Status = INVALID) -> Rule:
    """It needs the rule of `axis_in_range`."""

    def holds(spec: TensorSpec, given: tuple[int, ...]) -> bool:
        return len({axis % max(spec.rank, 1) for axis in given}) == len(given)

    return _on([of, axes], f"{axes}_distinct", f"{axes} names no axis twice", holds, status).but(
        needs=[f"{axes}_range"]
    )


def between(name: str, least: float, most: float, status: Status = INVALID) -> Rule:
    def holds(value: Any) -> bool:
        return all(least <= each <= most for each in value) if isinstance(value, tuple) else least <= value <= most

    text = f"{name} is {least} or more" if most == math.inf else f"{name} is in [{least}, {most}]"
    return _on([name], f"{name}_range", text, holds, status)


def at_least(name: str, least: float, status: Status = INVALID) -> Rule:
    return between(name, least, math.inf, status)


def each_positive(name: str, status: Status = INVALID) -> Rule:
    """It needs the rule of `count_in`, as does the next."""
    text = f"each value of {name} is positive"
    return at_least(name, 1, status).but(name=f"{name}_positive", text=text, needs=[f"{name}_count"])


def none_negative(name: str, status: Status = INVALID) -> Rule:
    text = f"each value of {name} is 0 or more"
    return at_least(name, 0, status).but(name=f"{name}_not_negative", text=text, needs=[f"{name}_count"])


def one_of(name: str, choices: Collection[object], status: Status = INVALID) -> Rule:
    return _on([name], f"{name}_range", f"{name} is {_either(choices)}", lambda value: value in choices, status)


def count_in(name: str, counts: Collection[int], status: Status = INVALID) -> Rule:
    text = f"the number of items of {name} is {_either(counts)}"
    return _on([name], f"{name}_count", text, lambda items: len(items) in counts, status)
