"""The declaration of an operator: all that the rest of opgold knows of one.

Every function in a declaration takes arguments of the operator, and `soc`, by name.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeVar, get_args

from opgold.golden.spec import by_name, lists
from opgold.golden.spec.evaluation import Plan
from opgold.golden.spec.graph import AttrType
from opgold.golden.spec.history import Change
from opgold.golden.spec.node import Node
from opgold.golden.spec.rules import INVALID, NULL_POINTER, ErrorStatus, Needs, Rule, Status
from opgold.golden.spec.signature import NULL, Parameter
from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor.fills import Fill
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import ND, TensorSpec
from opgold.system.renamed import also_named

# "exact" only copies or selects. The others compute: floats with a tolerance, and integers exactly.
Accuracy = Literal["exact", "pointwise", "sum"]
Padding = Literal["zero", "free"]
Arguments = Mapping[str, Any]  # by name: a TensorSpec, an attribute's value, or None for a null pointer
NULL_PARAMETER = "null_parameter"  # an argument only of a call that passes null for that `required` parameter
RESULT_POINTERS = ("workspaceSize", "executor")  # the last parameters of each first phase, which it may name too
EXTRA_ARGUMENTS = ("soc", "hf32", "dtypes", "formats")  # what a function may name besides those of the operator


@dataclass(frozen=True)
class _Tensor:
    name: str  # of a list: that of its first member
    listed: str = field(default="", kw_only=True)  # the name of the list; see `as_list`
    # By a dtype that a device may be told of, the 4-bit one whose elements it then holds; see `TensorSpec.packed_in`.
    packs: Mapping[DType, DType] | None = field(default=None, kw_only=True, hash=False)

    @cached_property
    def key(self) -> str:
        """As functions, parameters and case files name it."""
        return self.listed or self.name

    @cached_property
    def _members(self) -> list[Any]:
        """Of a list, those that `_expanded` has made."""
        return []


_T = TypeVar("_T", bound=_Tensor)


def as_list(declared: _T) -> _T:
    """Any number of tensors. Functions get them as a tuple, and `infer` and `reference` give one."""
    return replace(declared, name=lists.member(declared.name, 0), listed=declared.name)


def _expanded(declared: Sequence[_T], arguments: Arguments) -> Sequence[_T]:
    found: list[_T] = []
    for each in declared:
        if not each.listed:
            found.append(each)
            continue
        names, made = lists.members(each.listed, arguments), each._members
        if (count := len(made)) < len(names):
            made[count : len(names)] = [replace(each, name=name) for name in names[count:]]
        found += made[: len(names)]
    return found


@dataclass(frozen=True)
class Input(_Tensor):
    optional: bool = False
    copied: bool = False  # its elements are only moved, so any bit pattern is fair data
    read_by_contract: bool = False  # rules and shapes depend on its values
    shape_only: bool = False  # the result does not depend on its values
    format: str = ND
    fill: Callable[..., Fill] | None = None  # for a case that names no data
    derive: Callable[..., TensorSpec] | None = None  # for a case that leaves the tensor out
    needs: Needs = ()  # `fill` and `derive` are called only if these hold
    padding: Padding = "zero"  # of a blocked format; "free" if the result must not depend on it


@dataclass(frozen=True)
class Attribute:
    name: str
    type: Any  # one of golden.fields
    default: Any = None  # None: a case must give it
    pointer: bool = False  # passed as an array or a scalar, so it can be null
    optional: bool = False  # and that is valid
    derive: Callable[..., Any] | None = None  # its default, where that depends on the inputs

    @property
    def is_required(self) -> bool:
        return self.default is None and not (self.optional or self.derive)


@dataclass(frozen=True)
class Output(_Tensor):
    infer: Callable[..., Any]  # gives its TensorSpec
    accuracy: Accuracy
    needs: Needs = ()  # `infer` is called only if these hold
    format: str = ND
    wrong_shape: ErrorStatus | Callable[..., ErrorStatus] = INVALID
    free_dtype: bool = False  # a case may ask for any supported dtype
    # False where the operator has its own rule for these, or none. Rules find the inferred one as `inferred_<name>`.
    checks_dtype: bool = True
    checks_shape: bool = True
    shape_from_data: bool = False  # `infer` gives the largest shape, and the call reports the real one
    is_copy: Callable[..., bool] | None = None  # of a computed one: the calls that only copy, and so never saturate
    optional: bool = False  # it may be null, as it is where `infer` gives None; results for it are then ignored
    written: Callable[..., bool] | None = None  # false where a mask leaves it alone; its reference is then undefined
    padding: Padding = "free"  # of a blocked format; "zero" if the kernel must write zeros there
    seeded_by: Sequence[str] = ()  # of a random one: the integer attributes or inputs that choose its numbers
    absent_if_empty: bool = False  # of an optional one: a tensor of shape [0] may stand for null. Rules see that tensor
    wide_seed: Callable[..., bool] | None = None  # the calls in which all 64 bits of the first of `seeded_by` count

    def is_absent(self, spec: TensorSpec | None) -> bool:
        return spec is None or (self.absent_if_empty and spec.shape == (0,))


@dataclass(frozen=True)
class Api:
    """The aclnn function that reaches the operator. The statuses of the rules are this function's."""

    name: str
    parameters: tuple[Parameter, ...]  # of the first phase, without the workspace size and the executor
    when: Callable[..., bool] = lambda: True
    limits: tuple[Rule, ...] = ()  # calls that the operator takes but this function refuses
    generated: bool = False  # made from the operator's definition at build time, so a source tree has no header
    vendor_only: bool = False  # CANN has none; a custom package may
    stands_in: str = ""  # where it is not the operator's own function: what a pass through it leaves untested
    # For a row of TTK or ATK: from the parameters that a function fills, by name, to arguments of the operator.
    # It may take the others too. Without it, a row must give those parameters the values that they would get.
    read: Callable[..., Arguments] | None = None
    given: Mapping[str, Any] = field(default_factory=dict)  # attributes that it has no parameter for, with their values
    worked_out: tuple[str, ...] = ()  # parameters that follow from the rest, and that an ATK executor may fill in
    # Where several operators have this function: whether a call, valid or not, is this one's. It takes parameters by
    # name, each of which may be None. Without it, every call is.
    serves: Callable[..., bool] | None = None
    # In place of `parameters`: it makes them from the names and C types in the installed header.
    from_header: Callable[[Sequence[tuple[str, str]]], Sequence[Parameter]] | None = None

    @cached_property
    def overwritten(self) -> dict[str, str]:
        """In place: by input, the output that it holds after the call."""
        pairs = ((each.source, each.becomes) for each in self.parameters if each.becomes and not callable(each.source))
        return {
            source: output
            for sources, outputs in pairs
            for source, output in zip((sources,) if isinstance(sources, str) else sources, outputs, strict=True)
        }

    def overwritten_in(self, arguments: Arguments) -> dict[str, str]:
        """The same for one call: with each member of a list, and without the inputs that are null."""
        found: dict[str, str] = {}
        for source, output in self.overwritten.items():
            if members := lists.members(source, arguments):
                found |= {name: lists.member(output, at) for at, name in enumerate(members) if arguments[name]}
            elif arguments[source]:
                found[source] = output
        return found


NO_API = Api("", ())  # of an operator without an aclnn function


@dataclass(frozen=True)
class Kernel:
    """
    The operator as CANN defines it, which is what a kernel row of TTK describes.

    `read` takes the kernel's inputs and attributes by name, and the operator's outputs as the row has them. It gives
    the arguments that `inputs` does not.
    `write` is its inverse. Either may raise `NotCoveredError`. Without them, attributes keep their names.
    """

    name: str
    inputs: Mapping[str, str | None]  # in order, each with the operator's input that holds the same data
    read: Callable[..., Arguments] | None = None
    write: Callable[..., Arguments] | None = None
    # By input, the flag which says that its last two axes are swapped. The operator then gets a transposed view.
    transposed_by: Mapping[str, str] = field(default_factory=dict)
    node: Node | None = field(default_factory=Node)  # None if it has no proto, and so cannot be in a graph
    # Where several operators have this kernel: whether a row is this one's. It takes the kernel's inputs and attributes
    # by name, with None for one that the row lacks. Without it, every row is.
    serves: Callable[..., bool] | None = None


@also_named(counterpart="in_torch", null_refusal="null_status", settled="well_defined")
@dataclass(frozen=True, eq=False)
class Operator:
    """
    `declaration.operator` fills this in from a shorter form.

    The first input is the main one: `dtypes` is its table, and lists the SoCs that have the operator.

    `reference` takes inputs as `Tensor`, and returns per output a `BoundedArray` for what is computed in floats, and
    otherwise an array in the dtype's storage, or a `MaskedResult`.
    `in_torch` takes and returns torch tensors (see runners.torch.cpu); it may also name `dtypes`, each input's dtype.
    Both may name `formats`, each input's format, and `hf32`,
    which is what the case declares of its products: true, false or None.
    `nearest_answer` is for an operator with several right answers. It takes what `reference` takes, and each actual
    output as `actual_<name>`. It returns a right answer, as `reference` does: the actual one, if that is right.
    The parameters of `build` are the factors of `base` and `vary`; it returns the arguments of one case.
    """

    name: str
    inputs: tuple[Input, ...]
    attributes: tuple[Attribute, ...]
    outputs: tuple[Output, ...]
    dtypes: Mapping[str, tuple[DType, ...]]
    rules: tuple[Rule, ...]
    apis: tuple[Api, ...]
    reference: Callable[..., Any]
    in_torch: Callable[..., Any] | None
    build: Callable[..., Arguments]
    null_status: ErrorStatus = NULL_POINTER
    nearest_answer: Callable[..., Any] | None = None
    quantities: tuple[Callable[..., int], ...] = ()  # that a kernel would compute, under the names of the functions
    work: Callable[..., int] | None = None  # of a call, in elements, if it is far more than those of its tensors
    working_bytes: int | None = None  # per element, that `reference` and `in_torch` hold beside the tensors
    # False where sources are silent or disagree, so nightly keeps off such calls. The docstring names the evidence.
    well_defined: tuple[Callable[..., bool], ...] = ()
    kernels: tuple[Kernel, ...] = ()  # `export` takes the first that covers a case
    summary: str = ""  # one sentence, for the catalogue; by default the docstring of its file
    notes: tuple[str, ...] = ()  # for its page: where it differs from torch, and what was chosen where no source says
    skips_empty: bool = False  # neither function is called if no output has an element
    # Like `reference`, with a tighter bound that rests on the source of CANN's own kernel. Only that is held to it.
    built_in_reference: Callable[..., Any] | None = None
    graph_only: tuple[Kernel, ...] = ()  # kernels for a graph, which rows of TTK do not come to
    dtype_status: Status = INVALID  # of the rule `dtype`, which a function that promotes its inputs may not check
    # Each output element depends only on the input elements that broadcast to its place. A large call is then cut up.
    in_chunks: bool = False
    history: tuple[Change, ...] = ()  # the `HISTORY` of its file: how earlier versions of CANN differ
    earlier_statuses: Mapping[str, Status] = field(default_factory=dict)  # by rule, once some of that is undone

    @cached_property
    def nodes(self) -> tuple[tuple[Kernel, Node], ...]:
        """The kernels that a graph can have, each with its type."""
        nodes = ((kernel, kernel.node) for kernel in (*self.kernels, *self.graph_only) if kernel.node)
        return tuple((kernel, replace(node, type=node.type or _pascal_case(kernel.name))) for kernel, node in nodes)

    def inputs_in(self, arguments: Arguments) -> Sequence[Input]:
        """With each member of a list."""
        return _expanded(self.inputs, arguments) if self._lists else self.inputs

    def outputs_in(self, arguments: Arguments) -> Sequence[Output]:
        return _expanded(self.outputs, arguments) if self._lists else self.outputs

    def with_lists(self, values: Arguments) -> Arguments:
        """What the functions of the declaration can ask for."""
        return {**values, **{name: lists.gathered(name, values) for name in self._lists}} if self._lists else values

    @cached_property
    def _lists(self) -> tuple[str, ...]:
        return tuple(each.listed for each in (*self.inputs, *self.outputs) if each.listed)

    @cached_property
    def is_random(self) -> bool:
        return any(each.seeded_by for each in self.outputs)

    @property
    def has_several_answers(self) -> bool:
        """So a stored golden does not suffice for a verdict."""
        return bool(self.nearest_answer) or self.is_random

    def is_idle(self, outputs: Mapping[str, TensorSpec]) -> bool:
        return self.skips_empty and not any(spec.size for spec in outputs.values())

    def problems(self) -> Iterator[str]:
        """Slips in the declaration that would otherwise show as a KeyError in some case."""
        if not (self.inputs and self.outputs and self.dtypes):
            yield "an operator needs an input, an output and the dtypes of a SoC"
            return
        yield from (f"dtypes has the unknown SoC {soc!r}" for soc in self.dtypes if soc not in SOCS)
        tensors: tuple[Input | Output, ...] = (*self.inputs, *self.outputs)
        wrong = (each for each in tensors if each.padding not in get_args(Padding))
        yield from (f"the padding of {each.key} is {each.padding!r}, and not 'zero' or 'free'" for each in wrong)
        known = {
            *(each.key for each in tensors),
            *(each.name for each in tensors),
            *(each.name for each in self.attributes),
        }
        functions = [self.reference, *(each.infer for each in self.outputs), *self.quantities]
        functions += filter(None, (self.in_torch, self.nearest_answer))
        extras = {*EXTRA_ARGUMENTS, *map(inferred_key, self.outputs)}
        extras |= {actual_key(each.name) for each in self.outputs}
        for function in (*functions, *(each.holds for each in self.rules)):
            for name in set(by_name.names_taken(function)) - known - extras:
                yield f"{function.__name__} takes {name!r}, which is none of {', '.join(sorted(known))}"
        for seed in {name for each in self.outputs for name in each.seeded_by} - known:
            yield f"seeded_by has {seed!r}, which is not an argument"
        needy: Sequence[Rule | Input | Output] = (*self.rules, *self.inputs, *self.outputs)
        for user in needy:
            for need in (each for each in user.needs if isinstance(each, str) and each not in self.rules_by_name):
                yield f"{user.name} needs the rule {need!r}, which is none of {', '.join(self.rules_by_name)}"
        for parameter in (each for api in self.apis for each in api.parameters):
            if isinstance(parameter.source, str) and parameter.source not in {*known, NULL}:
                yield f"the parameter {parameter.name} is filled by {parameter.source!r}, which is not an argument"
        for kernel, node in self.nodes:
            yield from (f"the node {node.type} {slip}" for slip in self._slips_of(kernel, node, {*known, *extras}))
        yield from (f"HISTORY {slip}" for each in self.history for slip in self._slips_in(each, {*known, *extras}))

    def _slips_in(self, change: Change, arguments: Collection[str]) -> Iterator[str]:
        own = (*change.rules, *change.limits)
        dropped = [rule.name for each in self.history for rule in (*each.rules, *each.limits)]
        present = [*self.rules_by_name, *(limit.name for api in self.apis for limit in api.limits)]
        functions = [*(rule.holds for rule in own), *filter(None, [change.when])]
        yield from (f"drops {rule.name!r}, which the operator still has" for rule in own if rule.name in present)
        needs = [need for rule in own for need in rule.needs if isinstance(need, str)]
        yield from _unknown(
            ("rule", change.statuses, [*present, *dropped]),
            ("rule", needs, self.rules_by_name),
            ("function", change.apis, [api.name for api in self.apis]),
            ("SoC", change.socs, SOCS),
            ("argument", (name for each in functions for name in by_name.names_read(each) or ()), sorted(arguments)),
        )

    def _slips_of(self, kernel: Kernel, node: Node, arguments: Collection[str]) -> Iterator[str]:
        ours, ports = [each.key for each in self.outputs], [node.renamed.get(name, name) for name in kernel.inputs]
        outputs = [node.outputs] if isinstance(node.outputs, str) else node.outputs
        sources = list(outputs.values()) if isinstance(outputs, Mapping) else []
        if outputs and not sources and len(outputs) != len(ours):
            yield f"has {len(outputs)} output(s), and the operator {len(ours)}"
        functions = filter(callable, (node.write, *node.not_sent.values(), *node.checks.values(), *sources))
        yield from _unknown(
            ("output", (each for each in sources if isinstance(each, str)), ours),
            ("SoC", node.dtypes or (), SOCS),
            ("input", node.renamed, kernel.inputs),
            ("constant", node.constants or (), ports),
            ("attribute type", node.attribute_types.values(), [kind.value for kind in AttrType]),
            ("rule", node.checks, self.rules_by_name),
            ("argument", (name for each in functions for name in by_name.names_taken(each)), sorted(arguments)),
        )

    @cached_property
    def free_inputs(self) -> tuple[Input, ...]:
        """Those for which any data is valid."""
        return tuple(each for each in self.inputs if not (each.read_by_contract or each.fill))

    @cached_property
    def contract(self) -> tuple[Rule, ...]:
        """The declared rules, with those that follow from the arguments and the dtype table."""
        main = self.inputs[0].name
        required = [
            *(declared.key for declared in self.inputs if not declared.optional),
            *(declared.name for declared in self.attributes if declared.pointer and not declared.optional),
            *(declared.key for declared in self.outputs if not declared.optional),
        ]

        def has_no_null(given: Arguments) -> bool:
            for name in required:
                if given[name] is None:
                    return False
            return NULL_PARAMETER not in given

        not_null = Rule(
            "not_null",
            f"none of {', '.join(required)} is null",
            by_name.reading([*required, NULL_PARAMETER], has_no_null),
            self.null_status,
        )
        dtype = Rule(
            "dtype",
            f"the SoC supports the dtype of {main}",
            by_name.reading([main, "soc"], lambda given: given[main].dtype in self.dtypes[given["soc"]]),
            self.dtype_status,
            uses=(main,),
        )
        of_outputs = (rule for output in self.outputs for rule in self._output_rules(output, dtype))
        rules, earlier = (not_null, dtype, *self.rules, *of_outputs), self.earlier_statuses
        return tuple(rule.but(status=earlier[rule.name]) if rule.name in earlier else rule for rule in rules)

    @cached_property
    def rules_by_name(self) -> Mapping[str, Rule]:
        return {rule.name: rule for rule in self.contract}

    @cached_property
    def plan(self) -> Plan:
        """Its queries are named by their purpose, with the key of a tensor or the place of an API."""
        apis = self.apis or (NO_API,)
        functions: dict[tuple[str, object], tuple[Callable[..., Any], Needs]] = {
            **{("derive", each.key): (each.derive, each.needs) for each in self.inputs if each.derive},
            **{("fill", each.key): (each.fill, each.needs) for each in self.inputs if each.fill},
            **{("infer", each.key): (each.infer, each.needs) for each in self.outputs},
            **{("guess", each.key): (each.infer, ()) for each in self.outputs},
            **{("when", at): (api.when, ()) for at, api in enumerate(apis)},
        }
        return Plan(self.contract, [api.limits for api in apis], functions)

    def api_named(self, name: str) -> Api:
        return self._apis_by_name[name] if self.apis else NO_API

    @cached_property
    def _apis_by_name(self) -> Mapping[str, Api]:
        return {api.name: api for api in reversed(self.apis)}

    def _output_rules(self, output: Output, main_dtype: Rule) -> Iterator[Rule]:
        name, inferred = output.key, inferred_key(output)

        def has_dtype(given: Arguments) -> bool:
            if not output.listed:
                dtype = given[name].dtype
                return dtype in self.dtypes[given["soc"]] if output.free_dtype else bool(dtype == given[inferred].dtype)
            allowed = self.dtypes[given["soc"]] if output.free_dtype else {each.dtype for each in given[inferred]}
            return all(each.dtype in allowed for each in given[name])

        def has_shape(given: Arguments) -> bool:
            if not output.listed:
                return bool(given[name].shape == given[inferred].shape) or output.is_absent(given[name])
            return [each.shape for each in given[name]] == [each.shape for each in given[inferred]]

        dtype_text = f"the SoC supports the dtype of {name}" if output.free_dtype else f"{name} has the inferred dtype"
        uses = (name, inferred)
        if output.checks_dtype:
            holds = by_name.reading([*uses, "soc"], has_dtype)
            yield Rule(f"{name}_dtype", dtype_text, holds, INVALID, needs=(main_dtype,), uses=uses)
        if output.checks_shape:
            holds = by_name.reading(uses, has_shape)
            yield Rule(f"{name}_shape", f"{name} has the inferred shape", holds, output.wrong_shape, uses=uses)


def _unknown(*named: tuple[str, Iterable[Any], Collection[str]]) -> Iterator[str]:
    """Each has a kind of thing, the names that are used, and the valid ones."""
    for what, names, valid in named:
        yield from (f"names the {what} {n!r}, which is none of {', '.join(valid)}" for n in names if n not in valid)


def _pascal_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))


def actual_key(name: str) -> str:
    """Under this name, `nearest_answer` finds what a backend gave for the output."""
    return f"actual_{name}"


def inferred_key(output: Output) -> str:
    """Under this name, rules find what the output should be."""
    return f"inferred_{output.key}"
