"""From a case to the arguments of its aclnn function, by the operator's declaration alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opgold.golden.expected import LARGEST_NEGATIVE_TENSOR
from opgold.golden.spec import by_name, lists
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import NULL_PARAMETER, RESULT_POINTERS, Api
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.tensor.codes import DTYPE_CODES, FORMAT_CODES
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.literals import Number
from opgold.golden.tensor.number_types import Array, DType
from opgold.golden.tensor.storage import descriptor_of
from opgold.golden.tensor.tensors import ND, Tensor
from opgold.runners.cann.runtime.messages import Call, ScalarValue, TensorValue
from opgold.runners.memory.buffers import Buffer, poison_of, storage_bytes, written_guards
from opgold.runners.memory.images import Image


@dataclass(frozen=True, eq=False)
class Binding:
    api: str
    arguments: tuple[tuple[CType, Any], ...]
    buffers: tuple[Buffer, ...]
    scalars: tuple[Tensor, ...]
    null_results: tuple[bool, bool] = (False, False)  # see `Call`
    _of_inputs: dict[int, Image] = field(default_factory=dict)  # by buffer; each launch has the same

    @property
    def is_oversized(self) -> bool:
        return any(buffer.described_only for buffer in self.buffers)

    @property
    def can_launch(self) -> bool:
        return not (self.is_oversized or any(self.null_results))

    def call(
        self, number: int, faults: tuple[str, ...], *, launch: bool, expected: Mapping[int, Array] | None = None
    ) -> Call:
        """`number` counts the launches of the case, from 0. `expected` has, by buffer, what an earlier one wrote."""
        images = tuple(self._image(index, number, expected or {}) for index in range(len(self.buffers)))
        spans, guards = tuple(buffer.spans for buffer in self.buffers), written_guards(len(images), number)
        return Call(
            self.api, self.arguments, images, spans, poison_of(number), guards, launch, faults, self.null_results
        )

    def _image(self, index: int, number: int, expected: Mapping[int, Array]) -> Image:
        buffer = self.buffers[index]
        image = self._of_inputs.get(index) or buffer.image(index, number)
        if buffer.role == "input" and buffer.content:
            self._of_inputs[index] = image
        return Image(image.guards, image.storage, expected[index]) if index in expected else image


def bind(case: Case, inputs: Mapping[str, Tensor], parameters: Sequence[Parameter] = ()) -> Binding:
    """`parameters` are for a function that no operator declares."""
    binder = _Binder(case, inputs)
    arguments = tuple((each.type, binder.value(each)) for each in parameters or case.api.parameters)
    written = {buffer.name for buffer in binder.buffers if buffer.role != "input"}
    if case.expect == "ok" and (missing := set(case.outputs) - written):
        raise TypeError(f"no parameter of {case.api.name} is declared to give {', '.join(sorted(missing))}")
    size, executor = (case.arguments.get(NULL_PARAMETER) == name for name in RESULT_POINTERS)
    return Binding(case.api.name, arguments, tuple(binder.buffers), tuple(binder.scalars), (size, executor))


class _Binder:
    def __init__(self, case: Case, inputs: Mapping[str, Tensor]) -> None:
        self._case, self._inputs = case, inputs
        self._outputs = {
            output.name: output for output in case.operator.outputs_in(case.arguments) if output.name in case.outputs
        }
        self.buffers: list[Buffer] = []
        self.scalars: list[Tensor] = []

    def value(self, parameter: Parameter) -> Any:
        kind, source = parameter.type, parameter.source
        if kind in (CType.TENSOR, CType.TENSOR_LIST):
            assert not callable(source), "a tensor parameter names its argument"
            names = (source,) if isinstance(source, str) else source
            if kind is CType.TENSOR_LIST and isinstance(source, str):
                names = tuple(lists.members(source, self._case.arguments))
                if len(names) == 1 and self._case.arguments[names[0]] is None:
                    return None
            # By the parameter alone, since that of a header is in no declared function.
            overwritten = Api("", (parameter,)).overwritten_in(self._case.arguments) if parameter.becomes else {}
            tensors = [self._tensor(name, overwritten.get(name, "")) for name in names]
            return tuple(tensors) if kind is CType.TENSOR_LIST else tensors[0]
        value = self._given(parameter)
        if value is None or self._case.arguments.get(NULL_PARAMETER) == parameter.name:
            return None
        if kind is CType.SCALAR_LIST:
            return tuple(self._scalar(each) for each in value)
        if kind is CType.SCALAR:
            return self._scalar(value)
        return DTYPE_CODES[value.name] if isinstance(value, DType) else value

    def _given(self, parameter: Parameter) -> Any:
        source, arguments = parameter.source, self._case.arguments
        if callable(source):
            known = {**self._case.operator.with_lists(arguments), "data": self._inputs, "soc": self._case.soc}
            if by_name.can_call(source, known):
                return by_name.call(source, known)
            # A number cannot be null. One that follows from a null tensor is 0 in a negative case.
            return None if parameter.type.value.endswith("*") or self._case.expect == "ok" else 0
        known = {**arguments, **self._inputs}
        if not isinstance(source, str):
            return [known[name] if name else None for name in source]
        value = known[source] if source else None
        if isinstance(value, Tensor) and parameter.type is not CType.SCALAR:  # an input that is read on the host
            return value.wide().reshape(-1).tolist()
        return value

    def _scalar(self, scalar: Tensor | Number | None) -> ScalarValue | None:
        if scalar is None:
            return None
        if not isinstance(scalar, Tensor):  # a plain number has the widest dtype of its kind, as in torch
            scalar = Tensor(dtype_named(np.array(scalar).dtype.name), np.array(scalar))
        if scalar.data.size != 1:
            raise TypeError(f"a scalar has one element, but this is {scalar.spec}")
        self.scalars.append(scalar)
        return ScalarValue(DTYPE_CODES[scalar.dtype.name], scalar.device_bytes().tobytes())

    def _tensor(self, name: str, becomes: str) -> TensorValue | None:
        spec = self._case.arguments[name] if name else None
        if spec is None:
            return None
        output = self._outputs.get(becomes or name)
        largest = max(spec.nbytes, storage_bytes(spec))
        buffer = Buffer(
            becomes or name,
            spec,
            "in_place" if becomes else "output" if output else "input",
            self._inputs.get(name),
            described_only=self._case.expect == "reject" and largest > LARGEST_NEGATIVE_TENSOR,
            shape_from_data=bool(
                output and output.shape_from_data and not (spec.is_view or spec.is_repacked or becomes)
            ),
        )
        self.buffers.append(buffer)
        dtype, layout = descriptor_of(spec)
        return TensorValue(
            len(self.buffers) - 1,
            DTYPE_CODES[dtype.name],
            FORMAT_CODES[spec.format or ND],
            layout.shape,
            layout.strides,
            layout.offset,
            layout.storage_shape,
            read_shape=buffer.shape_from_data,
        )
