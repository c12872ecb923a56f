"""The aclnn function of an operator that has no kernel in C. It runs in the simulated device's worker.

Phase 1 reads the descriptors and holds them against the contract; the kernel is the torch implementation. So a call
tests the way through ctypes and back, and no more than the cpu backend does of the contract and the values.
"""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_int32, c_void_p
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.spec import contract, lists
from opgold.golden.spec.arithmetic import Arithmetic
from opgold.golden.spec.calls import given_by, served_by
from opgold.golden.spec.cann_versions import NEWEST, CannVersion, version_in
from opgold.golden.spec.earlier import changes_met, undone
from opgold.golden.spec.operator import Api, Arguments, Input, Operator, Output
from opgold.golden.spec.rules import INVALID
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.runners.cann.runtime.install import Install
from opgold.runners.cann.runtime.worker.libraries import SIMULATED_CANN
from opgold.runners.cann.runtime.worker.prototypes import PHASE_1_TAIL, SERVES_ONLY, typed
from opgold.runners.sim import descriptors
from opgold.runners.sim.build import SOC_VARIABLE
from opgold.runners.torch import cpu
from opgold.system.errors import NotCoveredError

_KERNEL = CFUNCTYPE(c_int32, c_void_p, POINTER(c_void_p), c_void_p)
_CORE_EXCEPTION = 507035
_FLOATS = (CType.FLOAT, CType.DOUBLE, CType.FLOAT_ARRAY)
_catalogue = cache(Catalogue)


def for_api(name: str, device: ctypes.CDLL, install: Install) -> "PythonFallback | None":
    operators = _catalogue(install.operator_folders).with_api(name)
    candidates = [(each, api) for each in operators for api in each.apis if api.name == name]
    version = version_in(install.environment.get(SIMULATED_CANN, "")) or NEWEST
    return PythonFallback(candidates, device, version) if candidates else None


class PythonFallback:
    """In place of a library, it gives the two phases by name."""

    def __init__(self, candidates: Sequence[tuple[Operator, Api]], device: ctypes.CDLL, cann: CannVersion) -> None:
        self._candidates, self._device, self._soc = candidates, device, os.environ[SOC_VARIABLE]
        self._cann = cann
        self._operator, self._api = candidates[0]  # of the call under way
        only = self._api.name + SERVES_ONLY
        self._in_c = (c_char_p.in_dll(device, only).value or b"").decode() if hasattr(device, only) else None
        self._is_all_in_c = self._in_c is None and hasattr(device, self._api.name)
        self._accepted: tuple[object, Arguments] | None = (
            None  # the last valid call: what was passed, and its arguments
        )
        self._kernel: Any = None  # of the call under way, kept alive for C
        self.errors: list[Exception] = []  # C cannot pass one on

    def __getitem__(self, name: str) -> Any:
        if name == self._api.name:
            return self._device["opgoldSimLaunch"]
        prototype = (c_int32, *(descriptors.c_type(each.type) for each in self._api.parameters), *PHASE_1_TAIL)

        def switch(*passed: Any) -> int:
            pairs = zip(self._api.parameters, passed, strict=False)
            values = {parameter.name: descriptors.decoded(parameter.type, argument) for parameter, argument in pairs}
            self._operator, self._api = served_by(self._candidates, values)
            if not (self._is_all_in_c or self._operator.name == self._in_c):
                return self._phase_1(*passed)
            return self._earlier_refusal(values) or int(typed(self._device, name, prototype)(*passed))

        return CFUNCTYPE(*prototype)(self._guarded(switch if self._api.serves or self._is_all_in_c else self._phase_1))

    def _earlier_refusal(self, values: Mapping[str, Any]) -> int:
        """A kernel in C makes the newest checks. This adds those that its version of CANN still had."""
        operator, api = self._operator, self._api
        if not any(self._cann < each.version for each in operator.history):
            return 0
        try:
            given = given_by(operator, api, values)
        except NotCoveredError:
            return 0
        arguments = contract.complete(operator, given, self._soc, lambda name, spec: self._read(spec, None))
        if contract.validate(operator, arguments, self._soc).broken:
            return 0
        earlier = self._validation(arguments)
        return self._refuse(earlier.statuses[0], f"expected {', '.join(earlier.broken)}") if earlier.statuses else 0

    def _validation(self, arguments: Arguments) -> contract.Validation:
        changes = changes_met(self._operator, arguments, self._soc, self._api.name, self._cann)
        return contract.validate(undone(self._operator, changes) if changes else self._operator, arguments, self._soc)

    def _guarded(self, function: Callable[..., int]) -> Callable[..., int]:
        def call(*arguments: Any) -> int:
            try:
                return function(*arguments)
            except Exception as error:
                self.errors.append(error)
                return INVALID.statuses[0]

        return call

    def _phase_1(self, *passed: Any) -> int:
        operator, api, (size, executor) = self._operator, self._api, passed[-2:]
        pairs = list(zip(api.parameters, passed, strict=False))
        values = {parameter.name: self._decoded(parameter, argument) for parameter, argument in pairs}
        handles: dict[str, int] = {}
        for parameter, argument in pairs:
            if argument and parameter.type in (CType.TENSOR, CType.TENSOR_LIST) and isinstance(parameter.source, str):
                is_list = parameter.type is CType.TENSOR_LIST
                handles |= (
                    lists.spread(parameter.source, descriptors.items(argument))
                    if is_list
                    else {parameter.source: argument}
                )
        # The calls of one case are alike. As numbers, 0.0 and -0.0 would be too.
        call = (operator.name, values, [repr(values[each.name]) for each in api.parameters if each.type in _FLOATS])
        if self._accepted and self._accepted[0] == call:
            return self._plan(self._accepted[1], handles, size, executor)
        try:
            if any(parameter.required and argument is None for parameter, argument in pairs):
                raise NotCoveredError("a pointer is null")
            given = given_by(operator, api, values)
        except NotCoveredError as error:
            return self._refuse((operator.null_status if None in passed else INVALID).statuses[0], str(error))
        arguments = contract.complete(
            operator, given, self._soc, lambda name, spec: self._read(spec, handles.get(name))
        )
        validation = self._validation(arguments)
        if validation.broken:
            return self._refuse(
                (validation.statuses or INVALID.statuses)[0], f"expected {', '.join(validation.broken)}"
            )
        if validation.api != api.name:
            raise TypeError(f"the arguments of {api.name}, read back, are those of a call of {validation.api}")
        has_read = any(each.read_by_contract and handles.get(each.name) for each in operator.inputs_in(arguments))
        self._accepted = None if has_read else (call, arguments)
        return self._plan(arguments, handles, size, executor)

    def _decoded(self, parameter: Parameter, argument: Any) -> Any:
        tensors: tuple[Input | Output, ...] = (*self._operator.inputs, *self._operator.outputs)
        packs = next((each.packs for each in tensors if each.key == parameter.source), None)
        if not (packs and argument):
            return descriptors.decoded(parameter.type, argument)

        def unpacked(handle: int | None) -> TensorSpec | None:
            packed_in = descriptors.unpack(handle, packs) if handle else None
            spec: TensorSpec | None = descriptors.decoded(CType.TENSOR, handle)
            return spec and spec.but(packed_in=packed_in)

        is_list = parameter.type is CType.TENSOR_LIST
        return tuple(map(unpacked, descriptors.items(argument))) if is_list else unpacked(argument)

    def _refuse(self, status: int, text: str) -> int:
        return int(typed(self._device, "opgoldSimRefuse", (c_int32, c_int32, c_char_p))(status, text.encode()))

    def _read(self, spec: TensorSpec, handle: int | None) -> TensorSpec:
        """With its values, for a contract that depends on them."""
        if not handle:
            return replace(spec, fill=Values(generate_tensor(spec, 0, "", "").data.tobytes()))
        elements = np.empty(spec.size, spec.dtype.storage)
        if not typed(self._device, "opgoldSimRead", (c_bool, c_void_p, c_void_p))(handle, elements.ctypes.data):
            raise ValueError(f"a tensor {spec} is not in device memory")
        return replace(spec, fill=Values(elements.tobytes()))

    def _plan(self, arguments: Arguments, handles: Mapping[str, int], size: Any, executor: Any) -> int:
        operator, overwritten = self._operator, self._api.overwritten_in(arguments)
        outputs = _present_outputs(operator, arguments)
        held_in = {output.name: output.name for output in outputs} | {
            output: name for name, output in overwritten.items()
        }
        order = [name for name, handle in handles.items() if handle and name not in held_in.values()] + list(
            held_in.values()
        )

        def kernel(_plan: int, data: Sequence[int], _workspace: int) -> int:
            rows = {name: _row(arguments[name], data[at]) for at, name in enumerate(order)}
            try:
                self._check_read(arguments, rows)
                results = self._computed(arguments, rows)
            except Exception:
                if typed(self._device, "opgoldSimCutsAddresses", (c_bool,))():  # it has read a wild index from a gap
                    return self._refuse(_CORE_EXCEPTION, "the kernel could not use the data that it read")
                raise
            for name, result in results.items():
                rows[held_in[name]][: result.data.size] = result.data.reshape(-1)
                if result.shape != arguments[name].shape:
                    descriptors.reshape(handles[held_in[name]], result.shape)
            return 0

        self._kernel = _KERNEL(self._guarded(kernel))
        plan = typed(self._device, "opgoldSimPlan", (c_int32, _KERNEL, c_void_p, c_int, c_int, c_bool, *PHASE_1_TAIL))
        tensors, reshapes = (
            (c_void_p * len(order))(*map(handles.__getitem__, order)),
            any(each.shape_from_data for each in outputs),
        )
        return int(plan(self._kernel, tensors, len(order) - len(outputs), len(outputs), reshapes, size, executor))

    def _check_read(self, arguments: Arguments, rows: Mapping[str, Array]) -> None:
        """With other counts than those that gave the shapes, torch could take all memory."""
        for name in (each.name for each in self._operator.inputs_in(arguments) if each.read_by_contract):
            if name in rows and rows[name].tobytes() != arguments[name].elements().tobytes():
                raise ValueError(f"the kernel has read other values of {name} than phase 1")

    def _computed(self, arguments: Arguments, rows: Mapping[str, Array]) -> Mapping[str, Tensor]:
        operator = self._operator
        inputs = {
            name: Tensor(spec.dtype, rows[name].reshape(spec.shape))
            if name in rows
            else generate_tensor(spec, 0, "", "")
            for name in (each.name for each in operator.inputs_in(arguments))
            if (spec := arguments[name])
        }
        attributes = {each.name: arguments[each.name] for each in operator.attributes}
        outputs = {each.name: arguments[each.name] for each in _present_outputs(operator, arguments)}
        formats = {name: arguments[name].format for name in inputs}
        arithmetic = Arithmetic(saturation=typed(self._device, "opgoldSimSaturates", (c_bool,))())
        results = cpu.compute(operator, inputs, attributes, outputs, self._soc, arithmetic, formats)
        if wrong := [name for name, result in results.items() if result.dtype != outputs[name].dtype]:
            raise TypeError(
                f"the torch implementation gave {results[wrong[0]].spec} for {wrong[0]}, which is {outputs[wrong[0]]}"
            )
        return results


def _present_outputs(operator: Operator, arguments: Arguments) -> list[Output]:
    return [each for each in operator.outputs_in(arguments) if not each.is_absent(arguments[each.name])]


def _row(spec: TensorSpec, address: int) -> Array:
    """Over the kernel's own copy of the elements."""
    memory = (ctypes.c_char * (spec.size * spec.dtype.storage.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), spec.dtype.storage)
