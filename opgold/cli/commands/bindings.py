"""The part of `doctor --headers` that holds the graph bindings against REG_OP protos and definitions."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.cann_sources import conformance
from opgold.golden.cann_sources.conformance import Upstream
from opgold.golden.cann_sources.folders import sources_in
from opgold.golden.cann_sources.tokens import UnreadableError
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.graph import GraphCall
from opgold.golden.spec.graph_calls import dtypes_of, output_ports
from opgold.golden.spec.node import Node
from opgold.golden.spec.operator import Kernel, Operator
from opgold.system.errors import InputError, NotCoveredError

_MOST_SHOWN = 4
_Sent = list[tuple[GraphCall, str, list[str]]]  # each with its SoC, and the rules for which it must be refused


def has_protos(folder: Path) -> bool:
    return sources_in(folder).has_protos


def examine_bindings(catalogue: Catalogue, folders: Sequence[Path]) -> Iterator[tuple[str, str]]:
    """A mark and a line for each node. It is judged by its table of dtypes, and by the calls of its core cases."""
    for operator in catalogue.operators():
        sent: _Sent | None = None
        for kernel, node in operator.nodes:
            name = f"{operator.name} as {node.type}"
            try:
                upstream = _upstream(node.type, folders)
            except UnreadableError as error:
                yield "not read", f"{name}: {error}"
                continue
            if upstream is None:
                yield "no proto", f"{name}: not below these folders; it may belong to another repository"
                continue
            sent = _sent(catalogue, operator) if sent is None else sent
            mark, text = _judged(operator, kernel, node, upstream, [each for each in sent if each[0].type == node.type])
            yield mark, f"{name}: {text}"


def _upstream(type: str, folders: Sequence[Path]) -> Upstream | None:
    """A folder that defines the operator comes first, since another may have an old copy of its proto."""
    found = [
        Upstream(proto, sources.definition(proto.type), sources.read_on_host(proto.type))
        for sources in map(sources_in, folders)
        if (proto := sources.proto(type))
    ]
    return min(found, key=lambda each: each.definition is None, default=None)


def _sent(catalogue: Catalogue, operator: Operator) -> _Sent:
    sent: _Sent = []
    for soc in dict.fromkeys(soc for _, node in operator.nodes for soc in dtypes_of(operator, node)):
        try:
            cases = load_suite([], Selection(catalogue, [operator.name], soc=soc))
        except InputError:  # a suite need not fit every SoC; `list` says what is wrong with it
            continue
        for case in cases:
            with suppress(NotCoveredError):
                if case.skip_reason is None:
                    call = case.source.graph_call_of(case)
                    sent.append((call, soc, [each for each in case.validation.broken if each not in call.unchecked]))
    return sent


def _judged(operator: Operator, kernel: Kernel, node: Node, upstream: Upstream, sent: _Sent) -> tuple[str, str]:
    main = next((theirs for theirs, ours in kernel.inputs.items() if ours == operator.inputs[0].key), "")
    inputs = [node.renamed.get(name, name) for name in kernel.inputs]
    found = list(conformance.of_names(upstream.proto, node.type, inputs, list(output_ports(operator, node))))
    found += [each for call in sent for each in conformance.of_call(upstream, *call)]
    found += conformance.of_dtypes(upstream, node.renamed.get(main, main), dtypes_of(operator, node))
    promised = set(map(str, node.documented))
    if wrong := list(dict.fromkeys(each.text for each in found if each.subject not in promised)):
        more = f"; and {len(wrong) - _MOST_SHOWN} more" if len(wrong) > _MOST_SHOWN else ""
        return "MISMATCH", f"{upstream.proto.file}: {'; '.join(wrong[:_MOST_SHOWN])}{more}"
    if not sent:
        return (
            "no case",
            f"only its names and dtypes were checked against {upstream.proto.file}, as no core case uses it",
        )
    ahead = ", ".join(dict.fromkeys(each.subject for each in found))
    note = f"; this source lacks what its documents promise for {ahead}, so a device may refuse that" if ahead else ""
    return "ok", f"{len(sent)} calls fit {upstream.proto.file}{note}"
