"""From a case's graph call and its data to the node that the worker builds."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.spec.case import Case
from opgold.golden.spec.graph import Attr, GraphCall, Member, Port, members_of
from opgold.golden.tensor.codes import DTYPE_CODES, FORMAT_CODES
from opgold.golden.tensor.storage import carried_bytes
from opgold.golden.tensor.tensors import ND, PLAIN_FORMATS, Tensor, TensorSpec
from opgold.runners.backend import NO_BACKEND
from opgold.runners.cann.graph.messages import Desc, Input, InputPort, Node, Options, OutputPort, Value
from opgold.runners.observation import Diagnosis
from opgold.system.errors import NotCoveredError

STATIC, DYNAMIC, ANY_RANK, NO_CONSTANTS = "static", "dynamic", "any_rank", "no_constants"
# What GE is told of the inputs when it compiles, each in the words of a message.
SHAPES = {
    STATIC: "static shapes",
    DYNAMIC: "dynamic shapes",
    ANY_RANK: "an unknown rank",
    NO_CONSTANTS: "dynamic shapes and no constants",
}
USUAL_SHAPES = (STATIC, DYNAMIC)
# GE would otherwise compute float32 in float16 or HF32, and work out on the host what it can.
AS_GIVEN = {
    "ge.exec.precision_mode": "must_keep_origin_dtype",
    "ge.exec.allow_hf32": "false",
    "ge.oo.constantFolding": "false",
}
DYNAMIC_MODE = "ge.compile_dynamic_mode"  # without it, GE replaces unknown lengths with those of the first run
FORMATS = FORMAT_CODES | {"CHWN": 14, "C1HWNCoC0": 25}
_NOT_FOLDED = ("_do_not_constant_folding", "Bool", True)  # also in the releases that lack the option
_GE_DEFAULT_DTYPE = DTYPE_CODES["float32"]
_LARGEST_NEGATIVE = 2**33  # bytes of inputs


def why_no_graph(case: Case) -> Diagnosis | None:
    try:
        call = case.source.graph_call_of(case)
    except NotCoveredError as error:
        return Diagnosis("skip", NO_BACKEND, f"a graph cannot express the case: {error}")
    if (broken := case.validation.broken) and set(broken) <= set(call.unchecked):
        message = f"a graph of {call.type} is not required to check {', '.join(broken)} on {case.soc}"
        return Diagnosis("skip", "unchecked_rule", message)
    why = _why_not_passable(case, call)
    return Diagnosis("skip", "not_supported", why) if why else None


def _why_not_passable(case: Case, call: GraphCall) -> str:
    members = [member for ports in (call.inputs, call.outputs) for _, member in members_of(ports)]
    formats = [name for each in members for name in (each.spec.format, each.origin_format) if name]
    unknown = [f"the format {name}" for name in formats if name not in FORMATS]
    unknown += [f"the dtype {each.spec.dtype}" for each in members if each.spec.dtype.name not in DTYPE_CODES]
    if unknown:
        return f"{call.type} would get {unknown[0]}, which opgold cannot pass"
    if not any(port.members for port in call.inputs):
        return "GE builds a graph from its inputs, and the case has none"
    singles = [at for at, port in enumerate(call.outputs) if not port.is_list]
    if singles and any(port.is_list and port.members for port in call.outputs[singles[0] : singles[-1]]):
        return f"{call.type} has a list between two other outputs, which GE's interface cannot build"
    size = sum(member.spec.nbytes for _, member in members_of(call.inputs))
    if case.expect == "reject" and size > _LARGEST_NEGATIVE:
        return f"GE takes no input without its data, and these have {size / 2**30:,.0f} GiB"
    return ""


def is_blocked(member: Member) -> bool:
    return (member.spec.format or ND) not in (*PLAIN_FORMATS, "CHWN") and member.origin_shape is not None


def node_of(case: Case, call: GraphCall, inputs: Mapping[str, Tensor], shapes: str, options: Options) -> Node:
    ports = tuple(_input_port(port, case.inputs, inputs, shapes) for port in call.inputs)
    free = {each.name for each in case.operator.outputs_in(case.arguments) if each.free_dtype}
    outputs = tuple(
        OutputPort(
            port.name,
            tuple(_told(each, with_dtype=each.name in free or not case.source.has_contract) for each in port.members),
            port.is_list,
        )
        for port in call.outputs
    )
    is_constant = not any(member.declared for port in ports for member in port.members)
    would_fold = is_constant or not any(member.spec.size for _, member in members_of(call.outputs))
    attributes = (*map(_attribute, call.attributes), *([_NOT_FOLDED] if would_fold else []))
    own = {} if shapes == STATIC else {DYNAMIC_MODE: "1"}
    own |= {"ge.exec.allow_hf32": "true"} if case.arithmetic.hf32 else {}
    return Node(call.type, ports, outputs, attributes, {**options, **own}, reads_back=case.expect == "ok")


def _input_port(port: Port, specs: Mapping[str, TensorSpec], inputs: Mapping[str, Tensor], shapes: str) -> InputPort:
    members = []
    for member in port.members:
        is_constant = port.value_dependent and shapes != NO_CONSTANTS
        declared = None if is_constant else _desc(member, STATIC if is_blocked(member) else shapes)
        members.append(Input(Value(_desc(member), _data(member, inputs, specs.get(member.name))), declared))
    return InputPort(port.name, tuple(members), port.is_list)


def _data(member: Member, inputs: Mapping[str, Tensor], spec: TensorSpec | None = None) -> bytes | int:
    if member.name and member.name not in inputs:  # too large for a negative case to generate
        return member.spec.nbytes
    tensor = inputs[member.name] if member.name else generate_tensor(member.spec, 0, "", "")
    if spec and spec.is_repacked:
        return carried_bytes(spec, tensor).tobytes()
    if (tensor.dtype, tensor.data.size) != (member.spec.dtype, member.spec.size):
        raise TypeError(f"the graph binding takes {member.name}, which is {tensor.spec}, for {member.spec}")
    if member.axes is not None:
        tensor = Tensor(tensor.dtype, np.transpose(tensor.data, member.axes))
    return tensor.device_bytes().tobytes()


def _desc(member: Member, shapes: str = STATIC) -> Desc:
    def shown(shape: Sequence[int]) -> tuple[int, ...]:
        return tuple(shape) if shapes == STATIC else (-2,) if shapes == ANY_RANK else (-1,) * len(shape)

    spec = member.spec
    stored, origin = spec.format or ND, spec.shape if member.origin_shape is None else member.origin_shape
    formats = FORMATS[stored], FORMATS[member.origin_format or stored]
    return Desc(DTYPE_CODES[spec.dtype.name], shown(spec.shape), *formats, shown(origin))


def _told(member: Member, *, with_dtype: bool) -> Desc:
    """As little as GE needs of an output. What it were told, and failed to infer, would come back as if inferred."""
    desc = _desc(member)
    if is_blocked(member):
        return desc
    return Desc(desc.dtype if with_dtype else _GE_DEFAULT_DTYPE, (), desc.format, desc.origin_format)


def _attribute(attribute: Attr) -> tuple[str, str, Any]:
    kind = attribute.type.value

    def plain(item: Any) -> Any:
        if isinstance(item, TensorSpec):
            return Value(_desc(Member(item)), _data(Member(item), {}))
        return DTYPE_CODES[item.name] if kind.endswith("Type") else item

    return (
        attribute.name,
        kind,
        tuple(map(plain, attribute.value)) if kind.startswith("List") else plain(attribute.value),
    )
