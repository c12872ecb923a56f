"""`unary` and `binary`, which declare an elementwise operator from its formula. `Parts` explains their arguments."""

import functools
import itertools
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any, ParamSpec

from opgold import declare
from opgold.declare import Api, Arguments, CType, DType, Kernel, Operator, Parameter, Rule, TensorSpec, by_name

from . import _cases, _scalars, _values
from ._parts import BinaryParts, Graph, Parts, TernaryParts

_P = ParamSpec("_P")
_RELEASED = {"counterpart": "in_torch", "refusals": "statuses", "settled": "well_defined"}
_C_TYPES = {
    declare.Int: CType.INT64,
    declare.Int8: CType.INT8,
    declare.Flag: CType.BOOL,
    declare.Real: CType.DOUBLE,
    declare.Text: CType.STRING,
}


def _factory(name: str, parts_class: Callable[_P, Parts]) -> Callable[_P, Operator]:
    """A function with the parameters and the docstring of that class."""
    vars(parts_class)["__init__"].__qualname__ = name  # which Python names for a wrong keyword
    parts_of = declare.also_named(**_RELEASED)(parts_class)

    @functools.wraps(parts_class, assigned=["__doc__"], updated=[])
    def factory(*args: _P.args, **kwargs: _P.kwargs) -> Operator:
        parts = parts_of(*args, **kwargs)
        _check_names(parts, keywords=kwargs)
        return _operator(parts)

    factory.__name__ = factory.__qualname__ = name
    return factory


unary, binary = _factory("unary", Parts), _factory("binary", BinaryParts)
ternary = _factory("ternary", TernaryParts)


def _operator(parts: Parts) -> Operator:
    statuses, built_in = parts.statuses or {}, parts.built_in_reference
    own = {rule.name: rule for rule in parts.rules}
    usual = [rule.but(status=statuses.get(rule.name, rule.status)) for rule in _rules(parts)]
    rules = [own.pop(rule.name, rule) for rule in usual]
    kernels = [_kernel(parts, each) for each in parts.kernels]
    return Operator(
        name=parts.name,
        inputs=tuple(declare.Input(name, optional=name in parts.optional) for name in parts.inputs),
        attributes=parts.all_attributes,
        outputs=(
            declare.Output(
                "out",
                lambda **given: _inferred(parts, given),
                "exact" if parts.predicate else "pointwise",
                checks_dtype=False,
                wrong_shape=statuses.get("out_shape", declare.INVALID),
            ),
        ),
        dtypes=parts.dtypes,
        rules=(*rules, *own.values()),
        null_status=parts.null_status,
        dtype_status=statuses.get("dtype", declare.INVALID),
        apis=_apis(parts),
        reference=lambda **given: _values.expected(parts, given, parts.reference),
        built_in_reference=built_in and (lambda **given: _values.expected(parts, given, built_in)),
        in_torch=lambda **given: _values.computed(parts, given),
        build=_cases.builder(parts),
        quantities=(declare.size_of("elements", "out"),),
        well_defined=(*parts.well_defined, *_scalars.well_defined(parts)),
        kernels=tuple(each for each in kernels if not each.node or each.node.in_tables),
        graph_only=tuple(each for each in kernels if each.node and not each.node.in_tables),
        in_chunks=parts.in_chunks,
        summary=parts.summary,
        notes=(*parts.notes, *_notes(parts)),
    )


def _notes(parts: Parts) -> Iterator[str]:
    is_truth = bool(parts.predicate)
    if parts.scalars and not parts.promotion:
        yield _scalars.NOTE
    if parts.exact:
        yield "A real result must be exact, except for the sign of a zero and the bits of a NaN."
    if len(parts.inputs) > 1 and parts.casts_out and not parts.promotion:
        yield (
            "Inputs are rounded to their common dtype first. Unlike in torch, an input of rank 0 is promoted like "
            "any other tensor."
        )
    if parts.casts_out and not is_truth:
        yield "The result is rounded to its own dtype before it is cast, so a wider out does not get more precision."
    if parts.casts_out and parts.integer:
        yield "An integer that out cannot represent is not judged."
    if parts.may_flush:
        yield "A result below the normal numbers of float32, or of float64 if it is computed in float64, may be 0."
    if not is_truth and any(isinstance(dtype, declare.Complex) for dtype in parts.supported):
        yield "A complex element is not judged where an input or the result is not finite."


def _check_names(parts: Parts, keywords: Collection[str]) -> None:
    """Or a slip would show as a KeyError in some case. The message has the keyword that the caller wrote."""
    written = {current: released for released, current in _RELEASED.items() if released in keywords}

    def check(part: str, verb: str, names: Collection[str], known: Sequence[str]) -> None:
        if unknown := [name for name in names if name not in known]:
            slip = f"{written.get(part, part)} {verb} {unknown[0]!r}"
            raise ValueError(f"{parts.name}: {slip}, which is none of {', '.join(known)}")

    is_only_whole = parts.integer and all(isinstance(dtype, declare.Integer) for dtype in parts.supported)
    formulas = sum(map(bool, (parts.reference, parts.value, parts.predicate)))
    if formulas > 1 or not (formulas or is_only_whole) or (parts.reference and (parts.error or parts.may_flush)):
        raise ValueError(f"{parts.name}: give either `reference`, or `value` with `error` and `may_flush`")
    of_dtypes = [*(each.name for each in parts.all_attributes), "soc", "promoted"]
    of_values = [*parts.inputs, *of_dtypes, "dtype", "roundoff"]
    for functions, known in (
        (["result_dtype"], of_dtypes),
        (["computed_in"], [*of_dtypes, "out"]),
        (["promotion"], [*parts.inputs, *of_dtypes[:-1]]),
        (["reference", "built_in_reference", "value", "predicate", "integer", "in_torch"], of_values),
        (["error", "undefined"], [*of_values, *(["result"] if parts.value or parts.predicate else [])]),
    ):
        for part in (each for each in functions if callable(getattr(parts, each))):
            check(part, "takes", by_name.names_taken(getattr(parts, part)), known)
    check("statuses", "has", parts.statuses or (), [*(rule.name for rule in _rules(parts)), "dtype", "out_shape"])
    check("scalars", "has", parts.scalars, [each.name for each in parts.attributes])
    check("optional", "has", parts.optional, parts.inputs[1:])
    check("ranges", "has", parts.ranges or (), parts.inputs)


def _shape(parts: Parts, given: Arguments) -> declare.Shape | None:
    return declare.shapes.broadcast_shape(*(given[name].shape for name in parts.inputs_in(given)))


def _result(parts: Parts, given: Arguments) -> DType:
    """For an unsupported input, one that breaks no further rule."""
    if (common := _values.promoted_dtype(parts, given)) not in parts.supported:
        if parts.predicate:
            return declare.dtypes.BOOL
        return _cases.supported_one(parts) if parts.casts_out else given[parts.first].dtype
    return _values.result_dtype(parts, {**given, "promoted": common})


def _inferred(parts: Parts, given: Arguments) -> TensorSpec | None:
    if not all(given[name] for name in parts.required):
        return None
    first, shape = given[parts.first], _shape(parts, given)
    if given.get("in_place"):
        return TensorSpec(first.dtype, first.shape, format=first.format)
    label = first.format if len(parts.inputs) == 1 else None
    return None if shape is None else TensorSpec(_result(parts, given), shape, format=label)


def _rules(parts: Parts) -> Iterator[Rule]:
    inputs, both = parts.inputs, " and ".join(parts.inputs).replace(" and", ",", len(parts.inputs) - 2)
    out_dtypes = parts.out_dtypes or parts.dtypes

    def rule(name: str, text: str, holds: Callable[[Arguments], bool], *needs: Rule | str, out: bool = False) -> Rule:
        return Rule(name, text, lambda **given: holds(given), needs=needs, uses=(*parts.required, *["out"] * out))

    def fits(given: Arguments) -> bool:
        return not given["in_place"] or _shape(parts, given) == given[parts.first].shape

    def casts(given: Arguments) -> bool:
        has_result = _values.promoted_dtype(parts, given) is not None
        return not has_result or declare.can_cast(_result(parts, given), given["out"].dtype)

    def out_is_supported(given: Arguments) -> bool:
        return given["out"].dtype in ([given[parts.first].dtype] if given.get("in_place") else out_dtypes[given["soc"]])

    def out_is_same(given: Arguments) -> bool:
        dtype = given["out"].dtype
        return dtype == _result(parts, given) and (not given.get("in_place") or dtype == given[parts.first].dtype)

    for name in inputs[1:]:
        supported = declare.dtype_supported(name, parts.dtypes).but(needs=["dtype"])
        yield supported.if_given(name) if name in parts.optional else supported
    typed = ["dtype", *(f"{name}_dtype" for name in inputs[1:])]
    yield declare.rank_at_most(inputs)
    if len(inputs) > 1:
        yield (broadcast := rule("broadcast", f"{both} broadcast", lambda given: _shape(parts, given) is not None))
        if parts.in_place:
            yield rule("in_place_shape", "in place, the inputs broadcast to the shape of self", fits, broadcast)
    if lacking := [soc for soc, table in parts.dtypes.items() if _may_lack_promotion(parts, table)]:
        names = " and ".join((*inputs, *parts.scalars)).replace(" and", ",", len(inputs) + len(parts.scalars) - 2)
        text = f"{names} have a common dtype" + ", which is supported" * parts.checks_promoted
        promotion = rule("promotion", text, lambda given: bool(_values.promoted_dtype(parts, given)), *typed)
        yield promotion if len(lacking) == len(parts.dtypes) else promotion.but(socs=lacking)
    if parts.predicate:  # bool can be cast to any dtype
        yield rule("out_dtype", "the SoC supports the dtype of out", out_is_supported, *typed, out=True)
    elif parts.casts_out:
        yield (cast := rule("can_cast", "the result can be cast to the dtype of out", casts, *typed, out=True))
        yield rule("out_dtype", "the SoC supports the dtype of out", out_is_supported, cast, out=True)
    else:
        yield rule("out_dtype", "out has the dtype of the result", out_is_same, *typed, out=True)


def _may_lack_promotion(parts: Parts, table: tuple[DType, ...]) -> bool:
    if parts.scalars:
        found: set[DType | None] = {
            declare.scalars.common_dtype(dtype, number) for dtype in table for number in (1, 1.0, 1j)
        }
    else:
        found = _promoted_pairs(table) if len(parts.inputs) > 1 else set(table)
    return not found <= set(parts.supported) if parts.checks_promoted else None in found


@functools.cache
def _promoted_pairs(table: tuple[DType, ...]) -> set[DType | None]:
    return {declare.promoted(*pair) for pair in itertools.combinations(table, 2)}


def _parameter(attribute: declare.Attribute) -> Parameter:
    kind = CType.INT_ARRAY if attribute.type == declare.Ints else CType.SCALAR if attribute.pointer else None
    if not (kind := kind or _C_TYPES.get(attribute.type)):
        raise ValueError(f"the C type of {attribute.name} is not evident; give `api` as a list of Api")
    head, *words = attribute.name.split("_")
    return Parameter(head + "".join(map(str.capitalize, words)), kind, attribute.name)


def _bound(parts: Parts, api: str | declare.Prototype | Api) -> tuple[Api, ...]:
    if isinstance(api, str) and "(" not in api:
        *inputs, out = (Parameter(name, CType.TENSOR, name) for name in (*parts.inputs, "out"))
        api = Api(api, (*inputs, *map(_parameter, parts.attributes), out))
    api = declare.aclnn(api) if isinstance(api, str) else api
    if isinstance(api, Api):
        return (api,)
    if api.in_place:
        raise ValueError(f"{parts.name}: give `in_place` beside `api`, not in the prototype of {api.name}")
    return api.apis(parts.inputs, ["out"], [each.name for each in parts.attributes])


def _apis(parts: Parts) -> tuple[Api, ...]:
    several = [parts.api] if isinstance(parts.api, str | declare.Prototype | Api) else parts.api
    found = [api for each in several for api in _bound(parts, each)]
    first = "selfRef" if parts.in_place is True else parts.in_place
    if not first or any("in_place" in api.given for api in found):
        return tuple(found)
    return tuple(declare.with_in_place(found, first, parts.first))


def _kernel(parts: Parts, graph: Graph) -> Kernel:
    """It is the API that promotes and casts, so only a call in one dtype can be exported."""
    graph, fixed = graph if isinstance(graph, tuple) else (graph, {})
    if isinstance(graph, str | declare.Node):
        name, node = (graph, declare.Node()) if isinstance(graph, str) else (declare.snake_case(graph.type), graph)
        names = ("x",) if len(parts.inputs) == 1 else ("x1", "x2")
        graph = Kernel(name, dict(zip(names, parts.inputs, strict=True)), lambda: fixed, lambda: {}, node=node)
    found = graph if isinstance(graph, Kernel) else graph.kernel(parts.inputs, parts.attributes)

    def write(**given: Any) -> Arguments:
        if absent := [name for name in parts.optional if given[name] is None]:
            raise declare.NotCoveredError(f"the kernel {found.name} needs {absent[0]}")
        dtype = given[parts.first].dtype
        wanted = dict.fromkeys(parts.inputs, dtype) | {"out": declare.dtypes.BOOL if parts.predicate else dtype}
        if any(given[name].dtype != each for name, each in wanted.items()):
            raise declare.NotCoveredError(f"the kernel {found.name} does not cast")
        if other := [key for key, value in fixed.items() if given[key] != value]:
            raise declare.NotCoveredError(f"the kernel {found.name} has no {other[0]} of {given[other[0]]}")
        unchanged = {each.name: given[each.name] for each in parts.attributes}
        return by_name.call(found.write, given) if found.write else unchanged

    return replace(found, write=write, node=found.node and replace(found.node, outputs=found.node.outputs or "y"))
