"""Hold a graph binding against the operator's proto and definition. GE would refuse a wrong one, or misread it."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from opgold.golden.cann_sources.records import Definition, Kernel, Parameter, Proto
from opgold.golden.spec.graph import GraphCall
from opgold.golden.tensor.number_types import DType


@dataclass(frozen=True)
class Upstream:
    proto: Proto
    definition: Definition | None = None
    read_on_host: Collection[int] = ()  # the inputs whose values shape inference or tiling reads

    def kernel(self, soc: str) -> Kernel | None:
        """None also where its parameters cannot be paired with those of the proto."""
        kernel = self.definition.kernels.get(soc) if self.definition else None
        fits = kernel and (len(kernel.inputs), len(kernel.outputs)) == (len(self.proto.inputs), len(self.proto.outputs))
        return kernel if fits else None


@dataclass(frozen=True)
class Difference:
    text: str
    subject: str = ""  # the dtype that the source lacks, or the input that it requires; documents may promise more


def of_names(proto: Proto, type: str, inputs: list[str], outputs: list[str]) -> Iterator[Difference]:
    if type != proto.type:
        yield Difference(f"its type is {proto.type}, but opgold creates {type}")
    for role, ours, theirs in (("inputs", inputs, proto.inputs), ("outputs", outputs, proto.outputs)):
        if ours != (names := [each.name for each in theirs]):
            yield Difference(f"its {role} are ({', '.join(names)}), but opgold has ({', '.join(ours)})")


def of_dtypes(upstream: Upstream, port: str, table: Mapping[str, Iterable[DType]]) -> Iterator[Difference]:
    """`table` has those that a binding sends to that input, by SoC."""
    at = next((at for at, each in enumerate(upstream.proto.inputs) if each.name == port), None)
    for soc, dtypes in table.items() if at is not None else ():
        kernel = upstream.kernel(soc)
        yield from _lacking(upstream, soc, port, (kernel or upstream.proto).inputs[at or 0], dtypes)


def of_call(upstream: Upstream, call: GraphCall, soc: str, broken: Collection[str] = ()) -> Iterator[Difference]:
    """`broken` has the rules for which the node is expected to refuse it. `of_names` has the rest."""
    yield from _of_attributes(upstream.proto, call)
    inputs, outputs = ([port.name for port in ports] for ports in (call.inputs, call.outputs))
    if not any(of_names(upstream.proto, call.type, inputs, outputs)):
        yield from _of_ports(upstream, call, soc)
        yield from _of_combination(upstream, call, soc, broken)


def _of_attributes(proto: Proto, call: GraphCall) -> Iterator[Difference]:
    theirs = {each.name: each for each in proto.attributes}
    for each in call.attributes:
        if each.name not in theirs:
            yield Difference(f"it has no attribute {each.name}")
        elif (kind := theirs[each.name].type) is not each.type:
            yield Difference(f"its attribute {each.name} is {kind.value}, but opgold passes {each.type.value}")
    passed = {each.name for each in call.attributes}
    for name in (name for name, each in theirs.items() if each.required and name not in passed):
        yield Difference(f"it requires the attribute {name}, which opgold leaves out")


def _of_ports(upstream: Upstream, call: GraphCall, soc: str) -> Iterator[Difference]:
    proto, kernel = upstream.proto, upstream.kernel(soc)
    for port, parameter in zip((*call.inputs, *call.outputs), (*proto.inputs, *proto.outputs), strict=True):
        if port.is_list != (parameter.kind == "list"):
            yield Difference(f"{port.name} is {'no' if port.is_list else 'a'} list, but opgold has it otherwise")
        elif parameter.kind == "required" and not port.members:
            yield Difference(f"it requires {port.name}, which opgold leaves unconnected", port.name)
    for at, port in enumerate(call.inputs):
        is_read = at in upstream.read_on_host or bool(kernel and kernel.inputs[at].value_dependent)
        if is_read and port.members and not port.value_dependent:
            yield Difference(f"the host reads {port.name}, but opgold does not make it a constant")
    for port, parameter in zip(call.outputs, kernel.outputs if kernel else (), strict=False):
        if port.shape_from_data != parameter.shape_from_data:
            depends = "depends" if parameter.shape_from_data else "does not depend"
            yield Difference(f"the shape of {port.name} {depends} on the data, but opgold has it otherwise")


def _of_combination(upstream: Upstream, call: GraphCall, soc: str, broken: Collection[str]) -> Iterator[Difference]:
    kernel, ports = upstream.kernel(soc), (*call.inputs, *call.outputs)
    source = kernel or upstream.proto
    sent = [[member.spec.dtype for member in port.members] for port in ports]
    parameters = zip(ports, (*source.inputs, *source.outputs), sent, strict=True)
    found = [each for port, theirs, dtypes in parameters for each in _lacking(upstream, soc, port.name, theirs, dtypes)]
    described = ", ".join(f"{port.name} {dtypes[0]}" for port, dtypes in zip(ports, sent, strict=True) if dtypes)
    if kernel and not found:
        pairs = (zip(sent, each.dtypes, strict=True) for each in kernel.combinations)
        if not any(all(dtype.name == legal for dtypes, legal in each for dtype in dtypes) for each in pairs):
            found = [Difference(f"its definition for {soc} has no combination of {described}")]
    if not broken:
        yield from found
    elif kernel and not found and all(rule.endswith("dtype") for rule in broken):
        yield Difference(f"its definition for {soc} takes {described}, but opgold expects a refusal")


def _lacking(
    upstream: Upstream, soc: str, port: str, parameter: Parameter, dtypes: Iterable[DType]
) -> Iterator[Difference]:
    source = f"its definition for {soc}" if upstream.kernel(soc) else "its proto"
    for dtype in dtypes:
        if parameter.dtypes and dtype.name not in parameter.dtypes:
            yield Difference(f"{source} has no {dtype} for {port}", dtype.name)
