"""
ATK cases of an operator that opgold does not declare, as TTK rows, so that they can serve as examples.

ATK stores no outputs. Each gets a guess here, which the golden corrects.
"""

import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from opgold.cases.importers import atk, sources
from opgold.cases.importers.aclnn_rows import aclnn_case
from opgold.cases.importers.atk_items import NULL, OMITTED, range_of, value_of, word_of
from opgold.cases.importers.context import WRONG_KIND, Context
from opgold.cases.importers.executors import rewriting_types
from opgold.cases.importers.kernel_rows import kernel_case
from opgold.cases.importers.slots import Shape, ttk_dtype
from opgold.cases.importers.tables import API, NAME, OP, Line
from opgold.cases.loader.cursor import Place
from opgold.cases.loader.selection import Selection
from opgold.golden.cann_sources.folders import sources_in
from opgold.golden.cann_sources.records import Definition, Proto
from opgold.golden.spec.case import Case
from opgold.golden.spec.scalars import number_of
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.header_binding import key_of
from opgold.golden.ttk.row import ACLNN, KERNEL
from opgold.system.errors import InputError


@dataclass(frozen=True)
class _Tensor:
    shape: Shape
    dtype: str
    range: tuple[float, float]


@dataclass(frozen=True)
class _Call:
    tensors: list[_Tensor | list[_Tensor] | None]
    others: list[tuple[str, Any]]  # by name, if they have one; a scalar is a `TensorSpec`
    format: str

    @property
    def present(self) -> list[_Tensor]:
        return [each for entry in self.tensors if entry for each in (entry if isinstance(entry, list) else [entry])]

    def output(self, dtype: str = "") -> _Tensor:
        shape = self.present[0].shape
        with suppress(ValueError):
            shape = np.broadcast_shapes(*(each.shape for each in self.present))
        return replace(self.present[0], shape=shape, dtype=dtype or self.present[0].dtype)


def rows_of_atk(cases: Sequence[Case], selection: Selection) -> Iterator[Case]:
    """`cases` are those of one function in one file. They become rows of its plugin, or else of its kernel's."""
    file, api = cases[0].file, cases[0].written_op
    waiting = [case for case in cases if case.left_out and case.left_out.reason == atk.NO_OPERATOR]
    if not (waiting and selection.plugins.paths):
        return
    source = sources.kernel_source(_kernel_name(api, file), [file], selection.headers)
    signature, proto = sources.api_parameters(api, [file], selection.header_folders), source.node.proto
    kernel = proto and selection.plugins.written_name(KERNEL, proto.type)
    is_aclnn = bool(signature and selection.plugins.candidates(ACLNN, api))
    if not (is_aclnn or kernel):
        return
    rewriting = rewriting_types(file.resolve().parent)
    entries = iter(atk.entries(file, selection.encoding))
    for case in waiting:
        entry = next(entry for line, entry in entries if line == case.line and atk.api_of_entry(entry, file) == api)
        if entry.get("expected_error_msg") or "*" in rewriting or str(entry.get("api_type")) in rewriting:
            continue
        context = Context(selection, Place(file, case.line), api if is_aclnn else str(kernel), case.name, ())
        with suppress(InputError, NotImplementedError, *WRONG_KIND):  # it fits only with its executor
            call = _call_of(entry["inputs"], random.Random(case.name))
            if signature and is_aclnn:
                values = {API: api, **_aclnn_cells(call, signature)}
            else:
                assert proto
                values = {OP: kernel, **_kernel_cells(call, proto, source.definition)}
            cells = {column: each if isinstance(each, str) else repr(each) for column, each in values.items()}
            found = (aclnn_case if is_aclnn else kernel_case)(context, Line(case.line, {NAME: case.name, **cells}, 0))
            if not found.left_out:
                yield replace(found, op=case.op, written_op=context.op, loaded_by=case.loaded_by)


def _kernel_name(api: str, file: Path) -> str:
    """A function of another name is taken for the folder's one operator only where that has no table."""
    for folder in sources.folders_of([file]):
        if len(types := sources_in(folder).types) == 1 and not any(folder.rglob("ttk_*")):
            return types[0]
    return api.removeprefix("aclnn")


def _call_of(items: Sequence[Any], chance: random.Random) -> _Call:
    def tensor(item: Mapping[str, Any]) -> _Tensor | None:
        is_absent = word_of(item) in (NULL, OMITTED) or (item["shape"] == [] and item.get("required") is False)
        return None if is_absent else _Tensor(tuple(item["shape"]), ttk_dtype(item["dtype"]), range_of(item, chance))

    call = _Call([], [], "ND")
    for item in items:
        first = item[0] if isinstance(item, list) else item
        if first["dtype"] == "non_param":
            call = replace(call, format=value_of(item, chance)) if first.get("name") == "format" else call
        elif str(first["type"]).startswith("tensor"):
            call.tensors.append(list(filter(None, map(tensor, item))) if isinstance(item, list) else tensor(item))
        else:
            call.others.append((first.get("name") or "", value_of(item, chance)))
    return call


def _kernel_cells(call: _Call, proto: Proto, definition: Definition | None) -> dict[str, Any]:
    """Tensors bind in order, and then scalars for inputs. The rest binds by name, or in order if it has each."""
    inputs, others = list(call.tensors), list(call.others)
    for port in proto.inputs[len(inputs) :]:
        at = next((at for at, (_, value) in enumerate(others) if isinstance(value, TensorSpec)), None)
        number = None if at is None or port.kind != "required" else _plain(others.pop(at)[1])
        inputs.append(None if number is None else _Tensor((1,), call.present[0].dtype, (number, number)))
    names = {key_of(each.name): each.name for each in proto.attributes}
    if all(key_of(name) in names for name, _ in others):
        attributes = {names[key_of(name)]: _plain(value) for name, value in others}
    else:
        attributes = dict(zip(names.values(), (_plain(value) for _, value in others), strict=True))
    for port, entry in zip(proto.inputs, inputs, strict=True):
        if (entry is None and port.kind == "required") or (entry and isinstance(entry, list) != (port.kind == "list")):
            raise InputError(f"it does not fit {port.name}")
    own = [entry and (entry[0] if isinstance(entry, list) else entry).dtype for entry in inputs]
    legal = [
        each.dtypes for kernel in (definition.kernels.values() if definition else ()) for each in kernel.combinations
    ]
    fitting = (
        each[len(own) :] for each in legal if all(it in (None, dtype) for it, dtype in zip(own, each, strict=False))
    )
    usual = [port.dtypes[0] if port.dtypes and own[0] not in port.dtypes else "" for port in proto.outputs]
    listed = next((entry for entry in inputs if isinstance(entry, list)), [])
    outputs: list[_Tensor | list[_Tensor] | None] = [
        [replace(each, dtype=dtype or each.dtype) for each in listed] if port.kind == "list" else call.output(dtype)
        for port, dtype in zip(proto.outputs, next(fitting, usual), strict=True)
    ]
    if [] in outputs:
        raise InputError("the length of a list of outputs is not known")
    return {
        **_columns(inputs, "input_shapes", "input_dtypes", "input_data_ranges"),
        **_columns(outputs, "output_shapes", "output_dtypes"),
        **dict.fromkeys(("input_formats", "output_formats"), (call.format,)),
        "attributes": attributes,
    }


def _aclnn_cells(call: _Call, signature: Sequence[tuple[str, str]]) -> dict[str, Any]:
    """The tensors that the case lacks are the outputs."""
    kinds = [kind for _, kind in signature if kind.startswith("aclTensor")]
    tensors = [*call.tensors, *[call.output()] * (len(kinds) - len(call.tensors))]
    others = list(zip((it for it in signature if it[1] not in kinds), (it for _, it in call.others), strict=True))
    scalars = [value for (_, kind), value in others if kind.startswith("aclScalar")]
    return {
        **_columns(tensors, "tensor_view_shapes", "tensor_dtypes", "input_data_ranges"),
        "tensor_formats": (call.format,),
        "output_tensor_indexes": tuple(range(len(call.tensors), len(tensors))),
        "scalar_dtypes": tuple(each.dtype.name for each in scalars),
        "attributes": {name: _plain(value) for (name, _), value in others},
    }


def _columns(tensors: Sequence[_Tensor | list[_Tensor] | None], *columns: str) -> dict[str, Any]:
    def cell(entry: _Tensor | list[_Tensor] | None, field: str) -> Any:
        return (
            tuple(cell(each, field) for each in entry) if isinstance(entry, list) else entry and getattr(entry, field)
        )

    pairs = zip(columns, ("shape", "dtype", "range"), strict=False)
    return {column: tuple(cell(each, field) for each in tensors) for column, field in pairs}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return number_of(value) if isinstance(value, TensorSpec) else value
