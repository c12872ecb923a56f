"""Hold the shapes and dtypes that GE inferred against ours, and give its outputs the form of the case's."""

import math
from collections.abc import Sequence

import numpy as np

from opgold.golden.spec.case import Case
from opgold.golden.spec.graph import GraphCall, Member, Port
from opgold.golden.tensor.codes import DTYPE_CODES
from opgold.golden.tensor.storage import from_carried_bytes
from opgold.golden.tensor.tensors import Tensor, TensorSpec, from_device_bytes
from opgold.runners.cann.graph.messages import Value
from opgold.runners.cann.graph.nodes import is_blocked
from opgold.runners.memory.launches import check_padding, left_alone
from opgold.runners.observation import Diagnosis, DiagnosisError, Outputs

_DTYPE_NAMES = {code: name for name, code in DTYPE_CODES.items()}


def places_of(call: GraphCall) -> list[tuple[Port, Member | None]]:
    """One for each output that GE gives, which it does for an absent one too."""
    return [(port, each) for port in call.outputs for each in port.members or (() if port.is_list else (None,))]


def outputs_of(case: Case, call: GraphCall, values: Sequence[Value]) -> Outputs:
    """Raises `DiagnosisError`."""
    places = places_of(call)
    if len(places) != len(values):
        message = f"the installed {call.type} gave {len(values)} outputs, where opgold knows of {len(places)}"
        raise DiagnosisError(Diagnosis("error", "signature_mismatch", message))
    outputs = left_alone(case)
    for (port, member), value in zip(places, values, strict=True):
        if member and member.name and member.name not in (*outputs, *case.unjudged):
            outputs[member.name] = _output(case, port, member, value)
    if missing := sorted(set(case.outputs) - set(outputs) - set(case.unjudged)):
        raise TypeError(f"no port of {call.type} is declared to give {', '.join(missing)}")
    return outputs


def _output(case: Case, port: Port, member: Member, value: Value) -> Tensor:
    spec, shape, data = member.spec, value.desc.shape, value.data
    assert isinstance(data, bytes)
    dtype = _DTYPE_NAMES.get(value.desc.dtype, f"the dtype {value.desc.dtype} ")
    if dtype == spec.dtype.name and is_blocked(member) and shape == member.origin_shape != spec.shape:
        message = f"{member.name}: GE gave it in its origin format, and the golden is in {spec.format}"
        raise DiagnosisError(Diagnosis("skip", "not_supported", message))
    if dtype != spec.dtype.name or not _fits(case, port, member, shape):
        right = f"{'at most ' if port.shape_from_data else ''}{spec.dtype}{list(spec.shape)}"
        raise _mismatch(f"{member.name}: GE inferred {dtype}{list(shape)}, but it should be {right}")
    size = TensorSpec(spec.dtype, shape).nbytes
    if len(data) < size:  # it may be longer, by the allocator's padding
        raise _mismatch(f"{member.name}: GE gave {len(data)} bytes for {dtype}{list(shape)}, which has {size}")
    raw, ours = np.frombuffer(data, np.uint8, size), case.outputs[member.name]
    if ours.is_repacked:
        check_padding(member.name, ours, raw)
        return from_carried_bytes(ours, raw)
    elements = from_device_bytes(spec.dtype, shape, raw)
    if port.shape_from_data:
        return Tensor(spec.dtype, elements)
    if member.axes is None:
        return Tensor(spec.dtype, elements.reshape(ours.shape))
    axes = [axis % len(ours.shape) for axis in member.axes]
    transposed = elements.reshape([ours.shape[axis] for axis in axes])
    return Tensor(spec.dtype, np.transpose(transposed, np.argsort(axes)).copy())


def _fits(case: Case, port: Port, member: Member, shape: tuple[int, ...]) -> bool:
    spec = member.spec
    if port.shape_from_data:  # the golden has the right shape
        return min(shape, default=0) >= 0 and math.prod(shape) <= spec.size
    if spec.format == "FRACTAL_Z":  # GE reports its lengths in another order
        return sorted(shape) == sorted(spec.shape)
    is_scalar = {shape, spec.shape} == {(), (1,)}  # TTK's rows write one for the other
    return shape == spec.shape or (is_scalar and not case.source.has_contract)


def _mismatch(message: str) -> DiagnosisError:
    return DiagnosisError(Diagnosis("fail", "mismatch", message, "values"))
