"""`unary` and `binary`, which declare an elementwise operator from its formula."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from opgold.golden.ops.elementwise._elementwise_cases import Ranges, builder
from opgold.golden.ops.elementwise._elementwise_contract import Contract, fixed_kernel, plain_api, without_casts
from opgold.golden.ops.elementwise._elementwise_values import EXTRAS, Formula, Function, floating
from opgold.golden.spec import by_name
from opgold.golden.spec.fields import Flag
from opgold.golden.spec.operator import Api, Arguments, Attribute, Input, Kernel, Operator, Output
from opgold.golden.spec.prototypes import with_in_place
from opgold.golden.spec.rules import ErrorStatus, Rule
from opgold.golden.tensor.dtypes import (
    BOOL,
    COMPLEX64,
    COMPLEX128,
    FLOAT64,
    FLOATS,
    INTEGERS,
    UINT8,
)
from opgold.golden.tensor.number_types import Complex, DType
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.renamed import also_named

WHOLE = (BOOL, UINT8, *INTEGERS[:4])
NUMBERS = (*FLOATS, FLOAT64, *WHOLE, COMPLEX64, COMPLEX128)

Statuses = Mapping[str, ErrorStatus | Callable[..., ErrorStatus]]


@also_named(counterpart="in_torch", refusals="statuses", settled="well_defined")
def unary(
    name: str,
    *,
    api: str | Sequence[Api],
    dtypes: Mapping[str, tuple[DType, ...]],
    value: Function,
    in_torch: Function,
    error: float | Function = 0,
    integer: Function | None = None,
    undefined: Function | None = None,
    may_flush: bool = False,
    attributes: Sequence[Attribute] = (),
    in_place: bool | str = False,
    casts_out: bool = True,
    result_dtype: Function | None = None,
    computed_in: Function | None = None,
    rules: Sequence[Rule] = (),
    statuses: Statuses | None = None,
    ranges: Ranges | None = None,
    kernels: Sequence[str | tuple[str, Arguments] | Kernel] = (),
    well_defined: tuple[Callable[..., bool], ...] = (),
    summary: str = "",
    notes: tuple[str, ...] = (),
) -> Operator:
    """
    Declare `out = f(self)`, where out has the shape of self.

        OPERATOR = unary("sinh", api="aclnnSinh", dtypes=on_socs(FLOATS), error=4,
                         value=lambda self: np.sinh(self), in_torch=lambda self: self.sinh())

    Each function names what it needs: inputs, attributes, `soc`, `promoted` (the inputs' common dtype), `dtype`
    (that of the computation) and `roundoff` (2**-24, unless that is in float64). Inputs come cast to `dtype`.

    Args:
        api: The aclnn function, if its parameters are the inputs, the attributes in camelCase, and out. Otherwise
            a list of `Api`; a call goes to the first that fits.
        dtypes: Per SoC, those of the inputs and of out. See `on_socs`.
        value: The exact result, from NumPy arrays of float64 or complex128.
        counterpart: The result from torch tensors. 16-bit floats come as float32.
        error: What a correct kernel loses before its last rounding; a policy adds its own budget. A number counts
            roundoffs relative to the result. A function gives the absolute error, and may also take `result`.
        integer: The result from integer arrays. Without it, integers and bool are computed in float32.
        undefined: True where any value passes. It takes what `error` takes, so floats even for integers.
        may_flush: Whether a result below the normal numbers of float32, or float64, may become 0.
        attributes: Each is also a factor of `base` and `vary`. One with `pointer` is an aclScalar.
        in_place: Whether each API has an aclnnInplace form, which the attribute `in_place` then chooses. A string
            names the first parameter of that form, where it is not selfRef.
        casts_out: Whether out may have any dtype that the result can be cast to, or only the result's.
        result_dtype: What out is by default, from `promoted`, `soc` and attributes. Without it, see `integer`.
        computed_in: Likewise `dtype`, where it is not that of the result.
        rules: Besides not_null, dtype, max_rank, can_cast, out_dtype and out_shape.
        refusals: By name, for those from max_rank to out_dtype that a device does not answer with 161002.
        ranges: By input, the data of a case that names none. The default is [-1, 1], and half the bits of an integer.
        kernels: Each a `Kernel`, or the name of one without attributes, or that name with the values that the
            operator's attributes have in it.
        settled, summary, notes: As in `Operator`.
    """
    inputs = ("self",)
    result_dtype = result_dtype or _result_dtype(integer)
    formula = Formula(inputs, value, in_torch, error, integer, undefined, may_flush, computed_in or result_dtype)
    contract = Contract(inputs, dtypes, result_dtype, casts_out, bool(in_place))
    interface = _Interface(api, attributes, in_place, rules, statuses or {}, kernels)
    notes = (*notes, *_notes(formula, contract))
    return _declared(
        name, formula, contract, interface, ranges or {}, well_defined=well_defined, summary=summary, notes=notes
    )


@also_named(counterpart="in_torch", refusals="statuses", settled="well_defined")
def binary(
    name: str,
    *,
    second: str = "other",
    api: str | Sequence[Api],
    dtypes: Mapping[str, tuple[DType, ...]],
    value: Function,
    in_torch: Function,
    error: float | Function = 0,
    integer: Function | None = None,
    undefined: Function | None = None,
    may_flush: bool = False,
    attributes: Sequence[Attribute] = (),
    in_place: bool | str = False,
    casts_out: bool = True,
    result_dtype: Function | None = None,
    computed_in: Function | None = None,
    rules: Sequence[Rule] = (),
    statuses: Statuses | None = None,
    ranges: Ranges | None = None,
    kernels: Sequence[str | tuple[str, Arguments] | Kernel] = (),
    well_defined: tuple[Callable[..., bool], ...] = (),
    summary: str = "",
    notes: tuple[str, ...] = (),
) -> Operator:
    """
    Declare `out = f(self, other)`. The inputs are broadcast, and promoted to a common dtype as CANN does it.

        OPERATOR = binary("hypot", api="aclnnHypot", dtypes=on_socs(FLOATS), error=3,
                          value=lambda self, other: np.hypot(self, other),
                          in_torch=lambda self, other: self.hypot(other))

    `second` names the second input, and the other arguments are those of `unary`. The further rules are
    <second>_dtype, broadcast, in_place_shape and, if some of the dtypes have no common one, promotion.
    Functions get the inputs in their own shapes.
    """
    inputs = ("self", second)
    result_dtype = result_dtype or _result_dtype(integer)
    formula = Formula(inputs, value, in_torch, error, integer, undefined, may_flush, computed_in or result_dtype)
    contract = Contract(inputs, dtypes, result_dtype, casts_out, bool(in_place))
    interface = _Interface(api, attributes, in_place, rules, statuses or {}, kernels)
    notes = (*notes, *_notes(formula, contract))
    return _declared(
        name, formula, contract, interface, ranges or {}, well_defined=well_defined, summary=summary, notes=notes
    )


def elements(out: TensorSpec) -> int:
    return out.size


def _result_dtype(integer: Function | None) -> Function:
    return (lambda promoted: promoted) if integer else floating


def _notes(formula: Formula, contract: Contract) -> Iterator[str]:
    if len(formula.inputs) > 1:
        yield "Inputs are rounded to their common dtype first. Unlike in torch, one of rank 0 counts like any other."
    if contract.casts_out:
        yield "The result is rounded to its own dtype before it is cast, so a wider out gains no digits."
    if contract.casts_out and formula.integer:
        yield "An integer that out cannot hold is not judged."
    if formula.may_flush:
        yield "A result below the normal numbers of float32, or of float64 if it is computed in that, may be 0."
    if any(isinstance(dtype, Complex) for dtype in contract.supported):
        yield "A complex element is not judged where an input or the result is not finite."


@dataclass(frozen=True)
class _Interface:
    api: str | Sequence[Api]
    attributes: Sequence[Attribute]
    in_place: bool | str
    rules: Sequence[Rule]
    statuses: Statuses
    kernels: Sequence[str | tuple[str, Arguments] | Kernel]


def _declared(
    name: str, formula: Formula, contract: Contract, interface: _Interface, ranges: Ranges, **more: Any
) -> Operator:
    inputs, api, attributes = formula.inputs, interface.api, tuple(interface.attributes)
    apis = (plain_api(api, inputs, attributes),) if isinstance(api, str) else tuple(api)
    if interface.in_place:
        apis = tuple(with_in_place(apis, "selfRef" if interface.in_place is True else interface.in_place))
        attributes += (Attribute("in_place", Flag, default=False),)
    rules = {rule.name: rule for rule in contract.rules()}
    _check_names(name, formula, contract, attributes)
    for argument, keys, known in (("statuses", interface.statuses, rules), ("ranges", ranges, inputs)):
        if unknown := [key for key in keys if key not in known]:
            raise ValueError(f"{name}: {argument} has {unknown[0]!r}, which is none of {', '.join(known)}")
    rules |= {key: replace(rules[key], status=status) for key, status in interface.statuses.items()}

    def kernel(each: str | tuple[str, Arguments] | Kernel) -> Kernel:
        each = (each, {}) if isinstance(each, str) else each
        made = each if isinstance(each, Kernel) else fixed_kernel(each[0], inputs, each[1])
        return without_casts(made, contract, interface.attributes)

    # Plain functions: a method could not be given an argument named self.
    return Operator(
        name=name,
        inputs=tuple(map(Input, inputs)),
        attributes=attributes,
        outputs=(Output("out", lambda **given: contract.inferred(given), "pointwise", checks_dtype=False),),
        dtypes=contract.dtypes,
        rules=(*rules.values(), *interface.rules),
        apis=apis,
        reference=lambda **given: formula.expected(given),
        in_torch=lambda **given: formula.computed(given),
        build=builder(inputs, attributes, contract.supported, ranges),
        quantities=(elements,),
        kernels=tuple(map(kernel, interface.kernels)),
        **more,
    )


def _check_names(name: str, formula: Formula, contract: Contract, attributes: Sequence[Attribute]) -> None:
    """Or a slip would show as a KeyError in some case."""
    of_dtypes = (*(each.name for each in attributes), *EXTRAS[:2])
    of_values = (*formula.inputs, *of_dtypes, *EXTRAS[2:-1])
    for known, functions in (
        (of_dtypes, {"result_dtype": contract.result_dtype, "computed_in": formula.computed_in}),
        (of_values, {"value": formula.value, "integer": formula.integer, "in_torch": formula.in_torch}),
        ((*of_values, "result"), {"error": formula.error, "undefined": formula.undefined}),
    ):
        for role, function in functions.items():
            if callable(function) and (unknown := [key for key in by_name.names_taken(function) if key not in known]):
                raise ValueError(f"{name}: {role} takes {unknown[0]!r}, which is none of {', '.join(known)}")
