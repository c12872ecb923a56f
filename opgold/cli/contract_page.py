"""An operator's declaration as Markdown, for the terminal and for the manual."""

import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from opgold.cases.loader.variants import written
from opgold.cli.defect_text import section_of
from opgold.golden.catalogue.lookup import OperatorFile
from opgold.golden.catalogue.upstream import functions_left
from opgold.golden.defects.lookup import defects_of
from opgold.golden.spec.graph_calls import dtypes_of, has_own_contract, output_ports
from opgold.golden.spec.history import Change
from opgold.golden.spec.node import Node
from opgold.golden.spec.operator import Operator, Output
from opgold.golden.spec.rules import ErrorStatus, Rule
from opgold.golden.spec.socs import SOCS
from opgold.golden.tensor.number_types import DType

GENERATED = "<!-- Made by `opgold ops --pages`, from the declaration. -->"
GENERATED_END = "<!-- The rest is made by `opgold ops --pages`. -->"
_COMPARISONS = {"exact": "bit for bit", "pointwise": "tolerance", "sum": "tolerance of a sum"}


def _comparison(output: Output) -> str:
    return "distribution" if output.seeded_by else _COMPARISONS[output.accuracy]


def index_page(operators: Sequence[Operator]) -> str:
    rows = (
        (
            f"[{each.name}]({each.name}.md)",
            each.summary,
            ", ".join(sorted(api.name for api in each.apis)),
            ", ".join(dict.fromkeys(_comparison(output) for output in each.outputs)),
        )
        for each in operators
    )
    note = "Integers are always compared exactly. See [how to read these pages](README.md)."
    return f"# Catalogue\n\n{_table(('`op`', 'Computes', 'aclnn functions', 'Comparison'), rows)}\n\n{note}\n"


def page_of(source: OperatorFile) -> str:
    operator = source.operator
    limits = [limit for api in operator.apis for limit in api.limits]
    left_out = [" ".join(text.split()) for each in operator.well_defined if (text := inspect.getdoc(each))]
    parts = [
        f"# {operator.name}",
        operator.summary,
        _table(("Argument", "Description"), _arguments(operator)),
        _table(("SoC", f"dtypes of `{operator.inputs[0].key}`"), _by_soc(operator.dtypes)),
        operator.apis and "\n".join(["```c", *_prototypes(operator), "```"]),
        "## Rules",
        _table(
            ("Rule", "Satisfied when", "Status"),
            ((f"`{each.name}`", each.text, _status(each)) for each in operator.contract),
        ),
        limits and _table(("Limit of the API", "Satisfied when"), ((f"`{each.name}`", each.text) for each in limits)),
        _history(operator),
        operator.nodes and "## In a graph",
        operator.nodes and _table(("Node", "SoC", f"dtypes of `{operator.inputs[0].key}`"), _nodes(operator)),
        *dict.fromkeys(remark for _, node in operator.nodes for remark in _remarks(operator, node)),
        "## Factors",
        ", ".join(map(_factor, inspect.signature(operator.build).parameters.values())),
        inspect.getdoc(operator.build),
        left_out and "## Calls that the nightly tier omits\n\n" + "\n".join(f"- {text}" for text in left_out),
        operator.notes and "## Notes\n\n" + "\n".join(f"- {note}" for note in operator.notes),
        section_of(defects_of(source)),
        source.is_bundled and _undeclared(operator),
    ]
    return "\n\n".join(str(part) for part in parts if part) + "\n"


def with_generated_end(page: str, source: OperatorFile) -> str:
    """A page that someone has written may ask for the history, the known defects and the functions that are left."""
    written, mark, _ = page.partition(GENERATED_END)
    parts = [_history(source.operator), section_of(defects_of(source)), _undeclared(source.operator)]
    end = "\n\n".join(filter(None, parts))
    return f"{written}{mark}\n\n{end}".rstrip() + "\n" if mark else page


def _history(operator: Operator) -> str:
    changes = sorted(operator.history, key=lambda change: change.version, reverse=True)
    rows = [(str(each.version), each.before, _where(each)) for each in changes]
    table = _table(("Before CANN", "What was different", "Where"), rows)
    return f"## Earlier versions of CANN\n\n{table}" if rows else ""


def _where(change: Change) -> str:
    parts = [] if change.lacks_api else list(change.apis)
    parts += [] if set(change.socs) == set(SOCS) else change.socs
    parts += [(inspect.getdoc(change.when) or "some calls").rstrip(".")] if change.when else []
    return ", ".join(parts) or "every call"


def _undeclared(operator: Operator) -> str:
    rows = [(f"`{folder}`", ", ".join(names)) for folder, names in functions_left(operator).items()]
    table = _table(("Upstream folder", "Its functions that no bundled operator declares"), rows)
    return f"## Functions that are left\n\n{table}" if rows else ""


def _by_soc(table: Mapping[str, Iterable[DType]]) -> list[tuple[str, str]]:
    by_dtypes: dict[str, list[str]] = {}
    for soc in (soc for soc in SOCS if soc in table):
        by_dtypes.setdefault(", ".join(map(str, table[soc])), []).append(soc)
    return [(", ".join(socs), text) for text, socs in by_dtypes.items()]


def _nodes(operator: Operator) -> Iterator[tuple[str, str, str]]:
    for kernel, node in operator.nodes:
        inputs = ", ".join(node.renamed.get(name, name) for name in kernel.inputs)
        signature = f"`{node.type}({inputs}) -> {', '.join(output_ports(operator, node))}`"
        for socs, text in _by_soc(dtypes_of(operator, node)):
            yield signature, socs, "as above" if node.dtypes is None else text


def _remarks(operator: Operator, node: Node) -> Iterator[str]:
    if has_own_contract(operator):
        yield "A graph must reject the same calls as aclnn, except for null pointers, formats and wrong outputs."
    for which, at_times in (("each call that violates", False), ("some of the calls that violate", True)):
        if names := [f"`{name}`" for name, check in node.checks.items() if check and callable(check) == at_times]:
            yield f"A graph must reject {which} {'one of ' * bool(names[1:])}{', '.join(names)}."
    if node.documented:
        listed = ", ".join(
            str(each) if isinstance(each, DType) else f"a call without {each}" for each in node.documented
        )
        yield f"Only the documents of {node.type} promise these, so a device may reject them: {listed}."


def _arguments(operator: Operator) -> Iterator[tuple[str, str]]:
    for each in operator.inputs:
        remark = (
            ", optional"
            if each.optional
            else ", derived from the other arguments if it is not given"
            if each.derive
            else ""
        )
        yield f"`{each.key}`", ("a list of input tensors" if each.listed else "an input tensor") + remark
    for attribute in operator.attributes:
        default = "derived" if attribute.derive else written(attribute.default)
        yield f"`{attribute.name}`", "an attribute" + ("" if attribute.is_required else f", by default {default}")
    for output in operator.outputs:
        shaped = "; its shape depends on the data" if output.shape_from_data else ""
        shaped += "; optional" if output.optional else ""
        shaped += "; every correct answer passes" if operator.nearest_answer else ""
        yield (
            f"`{output.key}`",
            f"{'a list of outputs' if output.listed else 'an output'}: {_comparison(output)}{shaped}",
        )


def _prototypes(operator: Operator) -> Iterator[str]:
    for api in sorted(operator.apis, key=lambda api: api.name):
        given = ", ".join(f"{name}: {written(value)}" for name, value in api.given.items())
        parameters = ", ".join(f"{each.type.value} {each.name}" for each in api.parameters)
        yield f"{api.name}({parameters})" + (f"  // {given}" if given else "")


def _status(rule: Rule) -> str:
    if isinstance(rule.status, ErrorStatus):
        status = " or ".join(map(str, rule.status.statuses)) or "unchecked"
    else:
        status = (inspect.getdoc(rule.status) or "depends on the call").rstrip(".")
    return status if set(rule.socs) == set(SOCS) else f"{status}; only on {', '.join(rule.socs)}"


def _factor(parameter: inspect.Parameter) -> str:
    default: Any = parameter.default
    return f"`{parameter.name}`" + (
        " (required)" if default is parameter.empty else "" if default is None else f" ({written(default)})"
    )


def _table(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(heading), "|" + "---|" * len(heading), *map(line, rows)])
