"""The cases of an ATK file. They bind by position to the aclnn function of a declared operator."""

import inspect
import json
import random
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from opgold.cases.importers.atk_items import NULL, OMITTED, value_of, values_by_name, word_of
from opgold.cases.importers.context import Context, Names, guarded
from opgold.cases.importers.declared import NOT_COVERED, api_of, case_of_call, declared_as
from opgold.cases.importers.executors import digests_in, rewriting_types
from opgold.cases.loader.cursor import Place
from opgold.cases.loader.selection import Selection
from opgold.golden.catalogue.modules import executors_beside
from opgold.golden.spec.case import UNKNOWN_OP, Case
from opgold.golden.spec.executors import Executor
from opgold.golden.spec.operator import Api, Operator
from opgold.golden.spec.scalars import number_of
from opgold.golden.spec.signature import CType
from opgold.golden.tensor import fills
from opgold.golden.tensor.dtypes import dtype_named
from opgold.golden.tensor.number_types import Integer
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.row import ACLNN
from opgold.system import limits
from opgold.system.errors import InputError, NotCoveredError, describe
from opgold.system.text import read_text

NO_OPERATOR, _NEEDS_EXECUTOR = "no_operator", "needs_executor"
_HANDLES = (CType.TENSOR, CType.TENSOR_LIST, CType.SCALAR)
_BETWEEN = re.compile(r"[\s,]*")


def load_cases(file: Path, selection: Selection, names: Names) -> Iterator[Case]:
    for position, (line, entry) in enumerate(entries(file, selection.encoding)):
        fields = entry if isinstance(entry, Mapping) else {}
        api = api_of_entry(entry, file)
        written = f"{api}-{fields.get('id', position)}"
        operator = declared_as(selection.catalogue, ACLNN, api, partial(_parameters, api, fields, written))
        if api == UNKNOWN_OP or selection.wants(api, operator.name if operator else api):
            name, files = names.take(operator.name if operator else api, written, file)
            yield guarded(Context(selection, Place(file, line), api, name, files), _case, entry, operator)


def entries(file: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Each with its line."""
    text, decoder = read_text(file, encoding), json.JSONDecoder()
    try:
        listed = decoder.decode(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{file}:{error.lineno}: not valid JSON: {error.msg}, at {describe(text[error.pos :][:20])}"
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{file}:1: not valid JSON: {error}") from None
    if not isinstance(listed, list):
        raise InputError(f"{file}:1: an ATK file is a JSON array of cases, but this is not an array")
    limits.check_cases(len(listed), file, 1)
    end, counted, line = text.index("[") + 1, 0, 1
    for entry in listed:
        start = next(_BETWEEN.finditer(text, end)).end()
        line, counted, end = line + text.count("\n", counted, start), start, decoder.raw_decode(text, start)[1]
        yield line, entry


def api_of_entry(entry: Any, file: Path) -> str:
    of_file = re.fullmatch(r"atk_(\w+)", file.stem, re.ASCII)
    written = (entry.get("aclnn_name") if isinstance(entry, Mapping) else None) or (of_file and of_file[1])
    if not (isinstance(written, str) and re.fullmatch(r"\w{1,100}", written := written.strip(), re.ASCII)):
        return UNKNOWN_OP
    return written if written.startswith("acl") else f"aclnn{written}"


def _parameters(api: str, entry: Mapping[str, Any], name: str, operator: Operator) -> dict[str, Any]:
    return _values(operator, api_of(operator, api), entry["inputs"], random.Random(name))


def _case(context: Context, entry: Any, operator: Operator | None) -> Case:
    if not (isinstance(entry, Mapping) and isinstance(entry.get("inputs"), list)):
        raise InputError("this is not an ATK case, as it has no list of `inputs`")
    if context.op == UNKNOWN_OP:
        raise InputError(f"aclnn_name: expected a name, not {describe(entry.get('aclnn_name'))}")
    if operator is None:
        return context.left_out("skip", NO_OPERATOR, f"no operator of opgold has {context.op}")
    api, folder = api_of(operator, context.op), context.place.file.resolve().parent
    own_type, device_type = (str(entry.get(key)) for key in ("api_type", "aclnn_api_type"))
    digest = digests_in(folder).get(own_type) or digests_in(folder).get(device_type)
    known = _read_executors(context, operator, api) if digest else {}
    rewriting = rewriting_types(folder, api.worked_out)
    # Where the function is known to have an executor that matters, another one's part for the device counts too.
    file = rewriting.get(own_type) or rewriting.get("*") or (known and rewriting.get(device_type))
    if file and digest not in known:
        message = f"{file.name} rewrites its inputs, and executors are not run"
        unread = f"; {operator.name} has no reading of it (digest {digest})" if digest else ""
        return context.left_out("skip", _NEEDS_EXECUTOR, message + unread)
    valid, chance = not entry.get("expected_error_msg"), random.Random(context.name)
    try:
        if digest in known:
            values = _bound_by(known[digest], operator, api, values_by_name(entry["inputs"], chance))
            return case_of_call(context, operator, api, values, valid=valid)
        placeholders = api.worked_out if own_type in rewriting_types(folder) else ()
        values = _values(operator, api, entry["inputs"], chance)
        values = {name: value for name, value in values.items() if name not in placeholders}
        has_executor = device_type in rewriting_types(folder)
        # ATK does not publish these meanings. Each is taken only where the call is invalid without it.
        for reading in (*([_without_stand_ins] if has_executor else []), _without_upper_ends) if valid else ():
            if (other := reading(operator, api, values)) != values:
                with suppress(NotCoveredError):
                    return case_of_call(context, operator, api, values)
                values = other
        return case_of_call(context, operator, api, values, valid=valid)
    except KeyError as error:
        raise InputError(f"an item of `inputs` has no {error}") from None
    except NotCoveredError as error:
        return context.left_out("skip", NOT_COVERED, f"{operator.name} does not cover it: {error}")


def _read_executors(context: Context, operator: Operator, api: Api) -> dict[str | None, Executor]:
    """By digest."""
    executors = executors_beside(context.selection.catalogue.source_of(operator.name).path)
    return {each.digests[api.name]: each for each in executors if api.name in each.digests}


def _bound_by(executor: Executor, operator: Operator, api: Api, inputs: Mapping[str, Any]) -> dict[str, Any]:
    try:
        inspect.signature(executor.arguments).bind(**inputs)
    except TypeError as error:
        raise NotCoveredError(f"its executor takes other inputs: {error}") from None
    arguments, outputs = executor.arguments(**inputs), {output.key for output in operator.outputs}
    parameters = [
        each for each in api.parameters if each.source not in outputs or len(arguments) == len(api.parameters)
    ]
    if len(arguments) != len(parameters):
        raise NotCoveredError(f"its executor passes {len(arguments)} arguments to {api.name}")
    return {
        each.name: value if value is None or each.source in outputs else _as_parameter(value, each.name, each.type)
        for each, value in zip(parameters, arguments, strict=True)
        if value is not ...
    }


def _without_stand_ins(operator: Operator, api: Api, values: dict[str, Any]) -> dict[str, Any]:
    """An optional tensor of rank 0 in a call that is invalid with it stands for the null that an executor passes."""
    optional = {each.name for each in operator.inputs if each.optional}
    tensors = ((each.name, values.get(each.name)) for each in api.parameters if each.source in optional)
    return values | {name: None for name, spec in tensors if isinstance(spec, TensorSpec) and spec.rank == 0}


def _without_upper_ends(operator: Operator, api: Api, values: dict[str, Any]) -> dict[str, Any]:
    """Upstream's cases give indices as [0, length of the axis]."""

    def half_open(spec: Any) -> Any:
        if isinstance(spec, tuple):
            return tuple(map(half_open, spec))
        if isinstance(spec, TensorSpec) and isinstance(spec.dtype, Integer) and isinstance(spec.fill, fills.Uniform):
            return replace(spec, fill=fills.uniform(spec.dtype, spec.fill.low, spec.fill.high - 1))
        return spec

    read = {each.key for each in operator.inputs if each not in operator.free_inputs}
    names = [each.name for each in api.parameters if each.source in read and each.name in values]
    return values | {name: half_open(values[name]) for name in names}


def _values(operator: Operator, api: Api, inputs: list[Any], chance: random.Random) -> dict[str, Any]:
    """By the names of the API's parameters. ATK leaves the outputs out, unless a case names every parameter."""
    outputs = {output.key for output in operator.outputs}
    optional = {each.name for each in operator.inputs if each.optional}
    parameters = [each for each in api.parameters if each.source not in outputs]
    for_executor = [item for item in inputs if isinstance(item, Mapping) and item.get("dtype") == "non_param"]
    items = [item for item in inputs if item not in for_executor]
    if [isinstance(item, Mapping) and item.get("name") for item in items] == [each.name for each in api.parameters]:
        parameters = list(api.parameters)
    if len(items) != len(parameters):
        names = ", ".join(each.name for each in parameters)
        raise NotCoveredError(f"it has {len(items)} inputs, which only an executor could turn into {names}")
    values: dict[str, Any] = {}
    for parameter, item in zip(parameters, items, strict=True):
        first = item[0] if isinstance(item, list) and item else item
        word = word_of(first) if isinstance(first, Mapping) else None
        is_absent = isinstance(first, Mapping) and first.get("shape") == [] and first.get("required") is False
        if parameter.source in optional and (word in (NULL, OMITTED) or is_absent):
            values[parameter.name] = None
        elif word == NULL or (word == OMITTED and parameter.type is CType.TENSOR):
            raise NotCoveredError(f"what {word!r} means for {parameter.name}, which is not optional, is not known")
        elif word != OMITTED:
            values[parameter.name] = _as_parameter(value_of(item, chance), parameter.name, parameter.type)
    layout = next((value_of(item, chance) for item in for_executor if item.get("name") == "format"), None)
    for name, value in values.items():
        if layout and isinstance(value, TensorSpec) and value.rank == len(layout):
            values[name] = replace(value, format=value.format or layout)
    return values


def _as_parameter(value: Any, name: str, kind: CType) -> Any:
    is_array = kind in (CType.INT_ARRAY, CType.FLOAT_ARRAY, CType.BOOL_ARRAY)
    first = value[0] if kind is CType.TENSOR_LIST and isinstance(value, tuple) and value else value
    if kind is CType.SCALAR and isinstance(value, int | float):  # an executor hands it on as it is
        dtype = dtype_named(np.array(value).dtype.name)
        return TensorSpec(dtype, (), fills.values(dtype, [value]))
    if (
        isinstance(value, TensorSpec)
        and value.rank == 0
        and isinstance(value.fill, fills.Values)
        and kind not in _HANDLES
    ):
        value = first = number_of(value)
    if isinstance(first, TensorSpec) != (kind in _HANDLES):
        raise NotCoveredError(f"only an executor could make {kind.value} {name} of the input in its place")
    return (value,) if is_array and not isinstance(value, tuple) else value
