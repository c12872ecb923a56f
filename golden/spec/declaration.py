"""The short form of an operator: a decorator on its reference, from which the whole `Operator` follows."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from types import ModuleType
from typing import Any, TypeVar

from opgold.golden.spec import by_name, prototypes
from opgold.golden.spec.attributes import attributes_of, named_by
from opgold.golden.spec.factors import Factors
from opgold.golden.spec.history import Change
from opgold.golden.spec.name_maps import NameMap
from opgold.golden.spec.node import Node
from opgold.golden.spec.operands import Operand, Operands
from opgold.golden.spec.operator import Accuracy, Api, Arguments, Attribute, Kernel, Operator, actual_key
from opgold.golden.spec.prototypes import Prototype, snake_case
from opgold.golden.spec.quantities import Quantity, around_axis
from opgold.golden.spec.rules import INVALID, NULL_POINTER, ErrorStatus, Rule, Status

Function = Callable[..., Any]
_F = TypeVar("_F", bound=Function)
_Binding = str | Prototype | Api
_Graph = str | Node | NameMap | Kernel


class Declaration:
    """What `operator` makes of a reference. Its decorators add the other functions."""

    def __init__(self, reference: Function, finish: Callable[..., Operator]) -> None:
        self._reference, self._finish = reference, finish
        self._functions: dict[str, Function] = {}
        self.operator = finish()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._reference(*args, **kwargs)

    def in_torch(self, function: _F) -> _F:
        """The second implementation, which the cpu and sim backends run. It shares no arithmetic with the reference."""
        return self._with("torch_function", function)

    def nearest_answer(self, function: _F) -> _F:
        """For an operator with several right answers; see `Operator`."""
        return self._with("nearest", function)

    def built_in_reference(self, function: _F) -> _F:
        """The reference with the bound of CANN's own kernel, to which no other is held; see `Operator`."""
        return self._with("built_in", function)

    def factors(self, function: _F) -> _F:
        """
        Its parameters are further factors of `base` and `vary`, and it returns the arguments that they decide.

        It may name a usual factor too: `dtype`, `shape` (with `rank` applied), `range` or an attribute. With a default,
        that gives the factor this default and annotation.
        """
        return self._with("own_factors", function)

    def _with(self, role: str, function: _F) -> _F:
        self._functions[role] = function
        self.operator = self._finish(**self._functions)
        return function


def operator(
    *,
    inputs: Mapping[str, Operand],
    outputs: Mapping[str, Operand],
    aclnn: _Binding | Sequence[_Binding] = (),
    graph: _Graph | Sequence[_Graph] = (),
    attributes: Sequence[Attribute] = (),
    rules: Sequence[Rule] = (),
    statuses: Mapping[str, Status] | None = None,
    accuracy: Accuracy | None = None,
    in_torch: Function | None = None,
    several_answers: bool = False,
    skips_empty: bool = False,
    factors: Function | None = None,
    defaults: Arguments | None = None,
    no_factors: Collection[str] = (),
    axis: str = "",
    build: Callable[..., Arguments] | None = None,
    quantities: Sequence[Quantity] | None = None,
    work: Callable[..., int] | None = None,
    working_bytes: int | None = None,
    in_chunks: bool = False,
    well_defined: Sequence[Callable[..., bool]] = (),
    null_status: ErrorStatus = NULL_POINTER,
    dtype_status: Status = INVALID,
    name: str = "",
    summary: str = "",
    notes: Sequence[str] = (),
) -> Callable[[Function], Declaration]:
    """
    Declare the operator that the decorated function is the reference of.

    The function takes the inputs as `Tensor`, and may name outputs (as `TensorSpec`), `soc` and `hf32`. Its other
    parameters are attributes, with their defaults. An attribute's type comes from its annotation or its prototype.
    If it names `actual_<output>`, it is also the `nearest_answer`, and gets None there for the stored golden.

    Args:
        inputs, outputs: By name; see `tensor` and `like`. The first input is the main one.
        aclnn: The C prototype, or what `aclnn` makes of it. Of several, a call goes to the first that fits.
        graph: The type of CANN's kernel, or its `Node`, if its arguments have our names; or a `NameMap` or `Kernel`.
        attributes: Those that neither the function nor a prototype describes in full.
        rules: Besides those of nulls, dtypes and symbolic shapes. One with the name of such a rule takes its place.
        statuses: Other error statuses for some of `rules`, by name, as for those that a family shares.
        accuracy: "exact" for an operator that only copies or selects, which is the default if the main input is
            `copied`; "sum" for one that adds up many terms; otherwise "pointwise".
        in_torch, factors: For a function that several operators share, in place of the decorator of that name.
        several_answers: Whether the reference is the `nearest_answer` too, and takes the actual outputs through `**`.
        defaults: For factors, where those of the attributes do not suit.
        no_factors: The usual factors that cases may not set, such as `range`.
        axis: The attribute that names an axis of the main input, if its shape has no @. `rank` keeps it on its length.
        build: In place of all the usual factors; see `Operator`.
        quantities: By default, the sizes around the axis that the main shape marks with @.
        skips_empty, work, working_bytes, in_chunks, well_defined, null_status, dtype_status, notes: As in `Operator`.
        name, summary: By default, the name of the function and the docstring of its file.
    """

    def declared(reference: Function) -> Declaration:
        tensors = (*inputs, *outputs)
        named = [*named_by(reference, tensors), *(each.name for each in attributes)]
        apis = tuple(api for each in _several(aclnn) for api in _apis(each, list(inputs), list(outputs), named))
        all_attributes = attributes_of(reference, tensors, apis, attributes)
        operands = Operands(inputs, outputs, [each.name for each in all_attributes])
        kernels = [_kernel(each, list(inputs), all_attributes) for each in _several(graph)]
        own_rules = {rule.name for rule in rules}
        is_copy = inputs[operands.main].options.get("copied")
        usual_quantities = around_axis(operands.main, operands.axis) if operands.axis else ()
        sees_actual = several_answers or any(by_name.takes(reference, actual_key(each)) for each in outputs)

        def finish(
            torch_function: Function | None = in_torch,
            nearest: Function | None = reference if sees_actual else None,
            own_factors: Function | None = factors,
            built_in: Function | None = None,
        ) -> Operator:
            usual = Factors(operands, all_attributes, own_factors, axis or operands.axis)
            return Operator(
                name=name or reference.__name__,
                built_in_reference=built_in,
                inputs=operands.declared_inputs(),
                attributes=all_attributes,
                outputs=operands.declared_outputs(accuracy or ("exact" if is_copy else "pointwise"), rules),
                dtypes=operands.dtype_table,
                rules=(
                    *(rule for rule in operands.rules() if rule.name not in own_rules),
                    *_with(rules, statuses or {}),
                ),
                apis=apis,
                reference=reference,
                in_torch=torch_function,
                build=build or usual.build(defaults or {}, no_factors, _choosers(apis)),
                null_status=null_status,
                dtype_status=dtype_status,
                nearest_answer=nearest,
                quantities=tuple(usual_quantities if quantities is None else quantities),
                work=work,
                working_bytes=working_bytes,
                in_chunks=in_chunks,
                well_defined=tuple(well_defined),
                kernels=tuple(each for each in kernels if not each.node or each.node.in_tables),
                graph_only=tuple(each for each in kernels if each.node and not each.node.in_tables),
                summary=summary,
                skips_empty=skips_empty,
                notes=tuple(notes),
            )

        return Declaration(reference, finish)

    return declared


def operator_in(module: ModuleType) -> Operator:
    """That of an operator's file: its `OPERATOR`, or else the function that it declares with its own name."""
    name = module.__name__.rpartition(".")[2]
    declared = [each for each in vars(module).values() if isinstance(each, Declaration) and each.operator.name == name]
    found = getattr(module, "OPERATOR", declared[0] if declared else None)
    found = found.operator if isinstance(found, Declaration) else found
    if not isinstance(found, Operator) or found.name != name:
        raise ValueError(f"the file must declare an operator with the name {name!r}")
    if not found.summary and module.__doc__:
        found = vars(module)["OPERATOR"] = replace(found, summary=module.__doc__.strip().split("\n\n")[0])
    history = getattr(module, "HISTORY", ())
    # A file from before there were histories may have something else under that name.
    if not found.history and any(isinstance(each, Change) for each in _several(history)):
        if not all(isinstance(each, Change) for each in _several(history)):
            raise ValueError("each item of HISTORY must be a change, such as declare.added_check(...)")
        found = vars(module)["OPERATOR"] = replace(found, history=tuple(_several(history)))
    return found


def _with(rules: Sequence[Rule], statuses: Mapping[str, Status]) -> list[Rule]:
    if unknown := statuses.keys() - {rule.name for rule in rules}:
        raise ValueError(f"statuses has {unknown.pop()!r}, which is none of {', '.join(rule.name for rule in rules)}")
    return [rule.but(status=statuses[rule.name]) if rule.name in statuses else rule for rule in rules]


def _choosers(apis: Sequence[Api]) -> set[str]:
    """The attributes that choose among the functions."""
    return {name for api in apis for name in api.given}


def _several(given: Any) -> Sequence[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _apis(binding: _Binding, inputs: Sequence[str], outputs: Sequence[str], attributes: Sequence[str]) -> Sequence[Api]:
    binding = prototypes.aclnn(binding) if isinstance(binding, str) else binding
    return [binding] if isinstance(binding, Api) else binding.apis(inputs, outputs, attributes)


def _kernel(graph: _Graph, inputs: Sequence[str], attributes: Sequence[Attribute]) -> Kernel:
    if isinstance(graph, str):  # a table's name for it will do too
        graph = NameMap(snake_case(graph), node=Node(type="" if graph.islower() else graph))
    if isinstance(graph, Node):
        if not graph.type:
            raise ValueError("a Node without a NameMap or a Kernel needs its `type`")
        graph = NameMap(snake_case(graph.type), node=graph)
    return graph if isinstance(graph, Kernel) else graph.kernel(inputs, attributes)
