"""The forms of a golden: a function, a class, or a function of NumPy or torch."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from opgold.golden.ttk.row import Row
from opgold.golden.ttk.worker.ttk_utilities import numpy_to_torch_tensor

_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def call_golden(golden: Any, row: Row, arguments: Mapping[str, Any], keywords: Mapping[str, Any]) -> Any:
    tensors = {slot.name: arguments[slot.name] for slot in row.inputs if not slot.is_scalar}
    outputs = {slot.name for slot in row.outputs}
    others = {name: value for name, value in arguments.items() if name not in tensors and name not in outputs}
    if isinstance(golden, type):
        known, unused = {**keywords, **others, **tensors}, dict(tensors)
        return _call_by_name(_call_by_name(golden, known, unused), known, unused)
    library = "numpy" if isinstance(golden, np.ufunc) else str(getattr(golden, "__module__", "")).partition(".")[0]
    if library in ("numpy", "torch"):
        return _call_library(golden, library, list(tensors.values()), {**row.attributes, **others}, tensors)
    return call(golden, list(arguments.values()), keywords)


def call(function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]) -> Any:
    """Without a `**` parameter, it gets only the keywords that it declares."""
    parameters = list(inspect.signature(function).parameters.values())
    taken = [each.name for each in parameters[: len(arguments)] if each.kind is each.POSITIONAL_OR_KEYWORD]
    takes_all = any(each.kind is each.VAR_KEYWORD for each in parameters)
    declared = {each.name for each in parameters if each.kind in _BY_NAME}
    wanted = (name for name in keywords if name not in taken and (takes_all or name in declared))
    return function(*arguments, **{name: keywords[name] for name in wanted})


def _call_by_name(function: Any, known: Mapping[str, Any], unused: dict[str, Any]) -> Any:
    """A parameter without a namesake or a default takes the next input."""
    parameters = inspect.signature(function).parameters.values()
    given = {each.name: known[each.name] for each in parameters if each.kind in _BY_NAME and each.name in known}
    for name in given:
        unused.pop(name, None)
    for each in parameters:
        if each.kind in _BY_NAME and each.name not in given and each.default is each.empty and unused:
            given[each.name] = unused.pop(next(iter(unused)))
    if any(each.kind is each.VAR_KEYWORD for each in parameters):
        given = {name: value for name, value in known.items() if name != "self"} | given
    return function(**given)


def _call_library(
    function: Any, library: str, tensors: Sequence[Any], attributes: Mapping[str, Any], inputs: Collection[str]
) -> Any:
    def converted(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(converted, value))
        if library == "torch":
            return numpy_to_torch_tensor(value) if isinstance(value, np.ndarray) else value
        is_foreign = isinstance(value, np.ndarray) and value.dtype.type.__module__ != "numpy"
        return value.astype(np.float32) if is_foreign else value

    names = {_spelling(name): name for name in _parameter_names(function, library)}
    given = {
        names[_spelling(key)]: value
        for key, value in attributes.items()
        if _spelling(key) in names and key not in inputs
    }
    return function(*map(converted, tensors), **given)


def _spelling(name: str) -> str:
    """keepDim, keep_dims and keepdim are one."""
    return re.sub("_|s$", "", name).lower()


def _parameter_names(function: Any, library: str) -> list[str]:
    try:
        return list(inspect.signature(function).parameters) if library == "numpy" else _schema_names(function)
    except (ValueError, AttributeError):  # a function in C may not tell
        return []


def _schema_names(function: Any) -> list[str]:
    import torch

    if inspect.isfunction(function):
        return list(inspect.signature(function).parameters)
    packet = getattr(torch.ops.aten, function.__name__.partition(".")[0])
    return [each.name for name in packet.overloads() for each in getattr(packet, name)._schema.arguments]
