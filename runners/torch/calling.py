"""Put a case to a function: the arguments that it names, and the outputs that it returns or fills."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import torch

from opgold.golden.spec import lists
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import NULL_PARAMETER
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.traced.tensors import to_torch, torch_dtype_of
from opgold.runners.memory.buffers import Buffer
from opgold.runners.memory.launches import left_alone
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation
from opgold.runners.timing.sampling import Estimate
from opgold.runners.torch import own
from opgold.runners.torch.launches import FunctionLaunches, device_fault, one_line, refusal
from opgold.runners.torch.memory import lack_of_memory, placed
from opgold.runners.torch.timed import timed

NOT_IN_TORCH = "not_in_torch"


def observe(
    function: Callable[..., Any] | None, device: torch.device, case: Case, inputs: Mapping[str, Tensor], repeat: int
) -> Observation:
    """Without a function, torch's own operator is called."""
    case = case if function else _plain(case)
    if why := _lacking_dtype(case):
        return Observation(diagnosis=Diagnosis("skip", NOT_IN_TORCH, why))
    if case.expect == "reject" and (case.inputs.keys() - inputs.keys() or NULL_PARAMETER in case.arguments):
        return Observation(diagnosis=Diagnosis("skip", "aclnn_only", "the call cannot be put to a function"))
    call = _Call(function or own.function_for(case), case)
    buffers = call.buffers(inputs)
    devices = dict.fromkeys((each.name for each in buffers), device)
    repacked = {name: spec for name, spec in case.outputs.items() if spec.is_repacked and case.expect == "ok"}
    seen = FunctionLaunches(
        call, buffers, devices, call.on_error, bool(case.arithmetic.hf32), ignored=call.ignored, repacked=repacked
    ).run(repeat)
    if case.expect == "reject":
        return Observation(diagnosis=seen.diagnosis if not seen.runs.count else _accepted(case), columns=seen.columns)
    return replace(
        seen, runs=replace(seen.runs, distinct=tuple({**run, **left_alone(case)} for run in seen.runs.distinct))
    )


def measure(
    function: Callable[..., Any] | None,
    device: torch.device,
    case: Case,
    inputs: Mapping[str, Tensor],
    cache_state: str,
    most_seconds: float,
) -> Estimate | Diagnosis | None:
    """The arguments are put together once, and nothing that the function allocates is guarded."""
    case = case if function else _plain(case)
    call = _Call(function or own.function_for(case), case)
    try:
        tensors = {
            each.name: placed(each, each.image(at, 0), device)[0] for at, each in enumerate(call.buffers(inputs))
        }
        return timed(call.bound(tensors), device, cache_state, most_seconds, hf32=bool(case.arithmetic.hf32))
    except Exception as error:
        return device_fault(error) or lack_of_memory(error) or refusal(error)


def try_on_the_cpu(case: Case, inputs: Mapping[str, Tensor]) -> Observation:
    """torch's contracts are not aclnn's. Its own operator is held only to the calls that it takes on the CPU."""
    case = _plain(case)
    onednn: Any = torch.backends.mkldnn
    enabled, onednn.enabled = onednn.enabled, False  # a large stride of a convolution can corrupt its heap
    try:
        why = _lacking_dtype(case) or _Call(own.function_for(case), case).why_not_in_torch(inputs)
    finally:
        onednn.enabled = enabled
    return Observation(diagnosis=Diagnosis("skip", NOT_IN_TORCH, why) if why else None)


def _plain(case: Case) -> Case:
    """torch's own operators know no blocks and no packing."""
    specs = {name: spec for name, spec in (case.inputs | case.outputs).items() if spec.is_repacked}
    plain = {name: spec.but(is_blocked=False, packed_in=None) for name, spec in specs.items()}
    return replace(case, arguments={**case.arguments, **plain}, as_stored=True) if plain else case


def _shapes(case: Case) -> dict[str, tuple[int, ...]]:
    """A function may name the logical shape of a tensor, which the padded storage of a blocked one does not tell."""
    return {f"{name}_shape": spec.shape for name, spec in (case.inputs | case.outputs).items()}


def _lacking_dtype(case: Case) -> str:
    named = (
        *(spec.packed_in or spec.dtype for spec in (case.inputs | case.outputs).values()),
        *case.attributes.values(),
    )
    lacking = (each for each in named if isinstance(each, DType) and not torch_dtype_of(each))
    return next((f"torch {torch.__version__} has no {each}" for each in lacking), "")


@dataclass(frozen=True, eq=False)
class _Call:
    function: Callable[..., Any]
    case: Case

    def __call__(self, tensors: Mapping[str, torch.Tensor]) -> Callable[[], Mapping[str, torch.Tensor]]:
        returned = self.bound(tensors)()
        return lambda: self._returned(returned, tensors)

    def buffers(self, inputs: Mapping[str, Tensor]) -> list[Buffer]:
        buffers = [Buffer(name, self.case.inputs[name], "input", tensor) for name, tensor in inputs.items()]
        return buffers + [Buffer(name, self.case.outputs[name], "output") for name in self.filled]

    def bound(self, tensors: Mapping[str, torch.Tensor]) -> Callable[[], Any]:
        operator = self.case.operator
        known = {
            name: torch_dtype_of(each) if isinstance(each, DType) else each
            for name, each in self.case.attributes.items()
        }
        known |= {each.key: _gathered(each, tensors) for each in operator.inputs}
        outputs = {each.key: _gathered(each, tensors) for each in operator.outputs}
        if self._parameters is None:
            return partial(self.function, *(known[each.key] for each in operator.inputs))
        takes_all = any(each.kind is each.VAR_KEYWORD for each in self._parameters.values())
        offered = _shapes(self.case) | known | outputs
        given = (known if takes_all else {}) | {
            name: each for name, each in offered.items() if name in self._parameters
        }
        first = [
            given.pop(name)
            for name, each in self._parameters.items()
            if each.kind is each.POSITIONAL_ONLY and name in given
        ]
        return partial(self.function, *first, **given)

    @cached_property
    def filled(self) -> list[str]:
        outputs = self.case.operator.outputs_in(self.case.arguments)
        return [
            each.name for each in outputs if each.key in (self._parameters or ()) and each.name in self.case.outputs
        ]

    @cached_property
    def ignored(self) -> set[str]:
        """Outputs that have no golden, or that a mask leaves alone."""
        return {*self.case.unjudged, *left_alone(self.case)}

    def on_error(self, error: Exception) -> Diagnosis:
        if isinstance(error, NotImplementedError):
            return Diagnosis(
                "skip", "not_supported", str(error).partition("\n")[0][:300] or "the function lacks this call"
            )
        if self.case.expect == "ok":
            return lack_of_memory(error) or refusal(error)
        return Diagnosis(
            "pass", "", f"the call breaks {', '.join(self.case.validation.broken)}: {one_line(error)}", "status"
        )

    def why_not_in_torch(self, inputs: Mapping[str, Tensor]) -> str:
        try:
            outputs = self({name: to_torch(each) for name, each in inputs.items()})()
        except Exception as error:
            return f"torch {torch.__version__} has no such call: {str(error).partition(chr(10))[0][:200]}"
        open_shapes = {each.name for each in self.case.operator.outputs if each.shape_from_data}
        for name, found in outputs.items():
            spec = self.case.outputs[name]
            if found.dtype != torch_dtype_of(spec.dtype) or (found.shape != spec.shape and name not in open_shapes):
                return f"torch makes {name} {str(found.dtype).removeprefix('torch.')}{list(found.shape)}, not {spec}"
        return ""

    @cached_property
    def _parameters(self) -> Mapping[str, inspect.Parameter] | None:
        """None for a function without a signature, which gets the inputs in order."""
        try:
            return inspect.signature(getattr(self.function, "forward", self.function)).parameters
        except (TypeError, ValueError):
            return None

    def _returned(self, returned: Any, given: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        if self.case.expect == "reject":
            return {}
        declared = self.case.operator.outputs
        open_ones = [each for each in declared if each.key not in (self._parameters or ())]
        if (len(declared) == 1 and declared[0].listed) or not isinstance(returned, list | tuple):
            returned = [returned]
        by_key = dict(
            zip(
                (each.key for each in (declared if len(returned) == len(declared) else open_ones)),
                returned,
                strict=False,
            )
        )
        found: dict[str, Any] = {}
        for output in (
            each
            for each in declared
            if each in open_ones or (each.shape_from_data and by_key.get(each.key) is not None)
        ):
            value = by_key.get(output.key)
            found |= (
                dict(lists.spread(output.listed, value))
                if output.listed and isinstance(value, Sequence)
                else {output.name: value}
            )
        wanted = [name for name in self.case.outputs if name not in self.ignored]
        if missing := [name for name in wanted if name not in given and not isinstance(found.get(name), torch.Tensor)]:
            message = f"the function neither returned a tensor for {' and '.join(missing)}, nor takes one to fill"
            raise DiagnosisError(Diagnosis("fail", "unwritten", message))
        extra = [name for name, each in found.items() if each is not None and name not in self.case.arguments]
        if extra or len(returned) > len(declared):
            raise DiagnosisError(Diagnosis("fail", "mismatch", f"the function returned more than {', '.join(wanted)}"))
        return {name: found[name] for name in wanted if name in found}


def _gathered(declared: Any, tensors: Mapping[str, torch.Tensor]) -> Any:
    if not declared.listed:
        return tensors.get(declared.name)
    return [tensors[name] for name in lists.members(declared.listed, tensors) if name in tensors]


def _accepted(case: Case) -> Diagnosis:
    return Diagnosis(
        "fail", "wrongly_accepted", f"the call breaks {', '.join(case.validation.broken)}, but was accepted", "status"
    )
