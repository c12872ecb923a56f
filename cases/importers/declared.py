"""From a row of TTK or ATK to a case of an operator that opgold declares."""

import inspect
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from opgold.cases.importers.columns import SAME_NAMES
from opgold.cases.importers.context import WRONG_KIND, Context
from opgold.cases.importers.repacked import unblocked, unpacked
from opgold.golden.catalogue.lookup import Catalogue, plain_name
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.defects.lookup import defects_of
from opgold.golden.spec import by_name, lists
from opgold.golden.spec.calls import changes_of, checked, given_by, read_with, served_by
from opgold.golden.spec.case import Case, DeclaredCall, Twin
from opgold.golden.spec.name_maps import as_parameter
from opgold.golden.spec.operator import Api, Arguments, Kernel, Operator
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.plugin_operator import row_of
from opgold.golden.ttk.row import COMPLEX32, KERNEL, UINT1, Level, Row, Slot
from opgold.system.errors import InputError, NotCoveredError, describe

NOT_COVERED = "not_covered"


def declared_as(
    catalogue: Catalogue, level: Level, name: str, read: Callable[[Operator], Arguments] | None = None
) -> Operator | None:
    """Where operators share a function or a kernel, `read` gives the row's values to choose by."""
    operators = catalogue.with_kernel(name) if level == KERNEL else catalogue.with_api(name)
    if read and len(operators) > 1:
        with suppress(InputError, NotCoveredError, NotImplementedError, *WRONG_KIND):  # reading the case will say why
            values = read(operators[0])
            if level != KERNEL:
                return served_by([(each, api_of(each, name)) for each in operators], values)[0]
            return next((each for each in operators if _serves(kernel_of(each, name), values)), operators[0])
    return operators[0] if operators else None


def _serves(kernel: Kernel, values: Arguments) -> bool:
    if not kernel.serves:
        return True
    named = {name if name in kernel.inputs else as_parameter(name): value for name, value in values.items()}
    return by_name.call(kernel.serves, dict.fromkeys((*kernel.inputs, *by_name.names_taken(kernel.serves))) | named)


def api_of(operator: Operator, name: str) -> Api:
    return next(api for api in operator.apis if plain_name(api.name) == plain_name(name))


def kernel_of(operator: Operator, name: str) -> Kernel:
    return next(kernel for kernel in operator.kernels if plain_name(kernel.name) == plain_name(name))


def case_of_row(context: Context, operator: Operator, as_written: Case, *, infers_outputs: bool = False) -> Case:
    """Raises `NotCoveredError`. The row as it is written stays beside the case. Its output shapes may be guesses."""
    values = values_of(as_written)
    try:
        return _case_of_values(context, operator, as_written, values, infers_outputs=infers_outputs)
    except NotCoveredError:
        # An elementwise kernel does not mind the blocks, so its row stays the call on the storage that it is.
        if not (logical := unblocked(row_of(as_written), values)):
            raise
    return _case_of_values(context, operator, as_written, {**values, **logical}, infers_outputs=infers_outputs)


def with_declared_call(context: Context, as_written: Case) -> Case:
    """For an aclnn row that stays its plugin's, so that upstream's known defects cover it too."""
    catalogue = context.selection.catalogue
    if as_written.left_out or (row := row_of(as_written)).level == KERNEL:
        return as_written
    with suppress(InputError, NotCoveredError, NotImplementedError, *WRONG_KIND):
        operator = declared_as(catalogue, row.level, row.op, lambda _: values_of(as_written))
        if operator and defects_of(catalogue.source_of(operator.name)):
            case = case_of_row(context, operator, as_written)
            assert case.twin
            parameters = (each for each in api_of(operator, row.op).parameters if isinstance(each.source, str))
            names = {each.name: str(each.source) for each in parameters if each.name in as_written.outputs}
            return replace(as_written, declared=DeclaredCall(replace(case, twin=None), {**names, **case.twin.inputs}))
    return as_written


def _case_of_values(
    context: Context, operator: Operator, as_written: Case, written: Arguments, *, infers_outputs: bool
) -> Case:
    row, values = row_of(as_written), dict(written)
    if odd := {COMPLEX32, UINT1} & set(row.dtypes.values()):
        raise NotCoveredError(f"it has no {odd.pop()}")
    if row.level == KERNEL:
        kernel = kernel_of(operator, row.op)
        outputs = {slot.name: output.key for slot, output in zip(row.outputs, operator.outputs, strict=False)}
        values |= unpacked(operator, {**kernel.inputs, **outputs}, values)
        flags = kernel.transposed_by
        transposed = tuple(name for name, flag in flags.items() if values.pop(flag, False))
        values |= {name: transposed_view(name, values.get(name)) for name in transposed}
        case, shared = _of_kernel(context, operator, row, values, infers_outputs=infers_outputs)
    else:
        transposed = ()
        api = api_of(operator, row.op)
        guessed = [slot.name for slot in row.outputs if infers_outputs and any(slot.members)]
        case = case_of_call(context, operator, api, {name: it for name, it in values.items() if name not in guessed})
        shared = {each.name: each.source for each in api.parameters if isinstance(each.source, str)}
    pairs = (
        (theirs, lists.member(shared[slot.name], at) if slot.is_list else shared[slot.name])
        for slot in row.inputs
        for at, theirs in enumerate(slot.members)
        if slot.name in shared
    )
    inputs = {theirs: ours for theirs, ours in pairs if theirs and ours in case.inputs}
    return replace(case, twin=Twin(as_written, inputs, transposed))


def values_of(as_written: Case) -> Arguments:
    """The attributes and tensors of a row, by its own names."""
    row = row_of(as_written)
    values = {name: value for name, value in row.attributes.items() if not name.startswith(("#", "!", "@"))}
    return values | {slot.name: _specs(as_written, slot) for slot in (*row.outputs, *row.inputs)}


def case_of_call(context: Context, operator: Operator, api: Api, values: Arguments, *, valid: bool = True) -> Case:
    """`values` has the parameters of the API by name. An output that it lacks, or that is only a dtype, is inferred."""
    sources = {each.name: each.source for each in api.parameters if isinstance(each.source, str)}
    outputs = [name for name, source in sources.items() if any(source == each.key for each in operator.outputs)]
    dtypes = {name: values[name] for name in outputs if isinstance(values.get(name), DType)}
    values = {name: value for name, value in values.items() if name not in dtypes} | unpacked(operator, sources, values)
    given = given_by(operator, api, values) | {sources[name]: {"dtype": dtype} for name, dtype in dtypes.items()}
    case = _case(context, operator, given, valid=valid)
    if case.validation.api != api.name:
        raise NotCoveredError(f"it would make this call through {case.validation.api}")
    for parameter in () if api.read else api.parameters:
        if callable(parameter.source) and parameter.name in values:
            ours, theirs = by_name.call(parameter.source, operator.with_lists(case.arguments)), values[parameter.name]
            if ours != (tuple(theirs) if isinstance(theirs, list) else theirs):
                raise NotCoveredError(f"it passes {describe(ours)} for {parameter.name}, not {describe(theirs)}")
    return case


def _of_kernel(
    context: Context, operator: Operator, row: Row, values: Arguments, *, infers_outputs: bool
) -> tuple[Case, dict[str, str]]:
    kernel = kernel_of(operator, row.op)
    if len(row.inputs) > len(kernel.inputs) or len(row.outputs) != len(operator.outputs):
        raise NotCoveredError(f"it has the inputs {', '.join(kernel.inputs)}, and {len(operator.outputs)} output(s)")
    outputs = {slot.name for slot in row.outputs}
    named = {name if name in kernel.inputs else as_parameter(name): value for name, value in values.items()}
    rest = dict.fromkeys(kernel.inputs) | {name: value for name, value in named.items() if name not in outputs}
    shared = {theirs: ours for theirs, ours in kernel.inputs.items() if ours}
    given = {ours: rest[theirs] for theirs, ours in shared.items()}
    known = inspect.signature(kernel.read).parameters if kernel.read else [each.name for each in operator.attributes]
    if context.selection.prefers_declared or not row.plugin:  # a plugin gets each attribute, and may read it
        rest = _as_the_kernel_gets(row, rest, [*known, *kernel.inputs])
    attributes = {name: value for name, value in rest.items() if name not in shared}
    if unknown := [name for name in attributes if name not in known]:
        raise NotCoveredError(f"it has no attribute {unknown[0]!r}")
    written = {output.key: values[slot.name] for output, slot in zip(operator.outputs, row.outputs, strict=True)}
    given |= read_with(kernel.read, written | rest, given.values()) if kernel.read else attributes
    is_inferred = infers_outputs or not row.cells.get("output_shapes", "").startswith(("(", "["))
    for name, spec in written.items():
        given.setdefault(name, _dtypes_alone(spec) if is_inferred else changes_of(spec))
    return _case(context, operator, checked(operator, given)), shared


def _as_the_kernel_gets(row: Row, values: Arguments, known: Sequence[str]) -> dict[str, Any]:
    """TTK gives it only the attributes of its proto. One that looks like a slip is kept, and so refused."""
    if not row.node.proto:
        return dict(values)
    own = [as_parameter(each.name) for each in row.node.proto.attributes]
    names = {name: name if name in (*known, *own) else SAME_NAMES.get(name, name) for name in values}
    return {
        name: values[written]
        for written, name in names.items()
        if (name == written or name not in values)
        and (name in (*known, *own) or get_close_matches(name, own, cutoff=0.8))
    }


def _dtypes_alone(spec: Any) -> Any:
    return tuple(map(_dtypes_alone, spec)) if isinstance(spec, tuple) else spec and {"dtype": spec.dtype}


def transposed_view(name: str, spec: Any) -> TensorSpec:
    if not isinstance(spec, TensorSpec) or spec.rank < 2:
        raise NotCoveredError(f"{name} is to be transposed, but is not a matrix")
    view = spec.permuted((-1, -2))
    if isinstance(spec.fill, Values):
        return replace(view, fill=Values(generate_tensor(spec, 0, "", "").data.swapaxes(-1, -2).tobytes()))
    return view


def _specs(case: Case, slot: Slot) -> Any:
    specs = tuple(case.arguments.get(member or "") for member in slot.members)
    return specs if slot.is_list else specs[0]


def _case(context: Context, operator: Operator, given: Arguments, *, valid: bool = True) -> Case:
    for declared in (*operator.inputs, *operator.outputs):
        if given.get(declared.key) and isinstance(given[declared.key], tuple) != bool(declared.listed):
            raise NotCoveredError(f"{declared.key} is {'a' if declared.listed else 'no'} list")
    scope = replace(context.scope(operator), as_stored=True)
    case = scope.case(context.name, given, context.place)
    if valid and case.validation.broken:
        first = replace(case, validation=replace(case.validation, broken=case.validation.broken[:1]))
        raise NotCoveredError(f"the call {scope.explain_broken(first)}")
    if not (valid or case.validation.broken):
        raise NotCoveredError("the call is meant to be refused, but breaks none of its rules")
    return case
