"""A plugin's golden as the reference of a declared operator, until a formula takes its place."""

import pkgutil
from collections.abc import Mapping
from typing import Any

import numpy as np

from opgold.golden.numerics.results import MaskedResult, within
from opgold.golden.tensor.codes import DTYPE_CODES
from opgold.golden.tensor.number_types import Complex, DType, Float
from opgold.golden.tensor.tensors import ND, Tensor, TensorSpec
from opgold.golden.ttk.row import Row, Slot
from opgold.golden.ttk.worker import arrays, forms


def plugin_golden(
    golden: Any, inputs: Mapping[str, Any], outputs: Mapping[str, Any], attributes: Mapping[str, Any], soc: str
) -> Any:
    """
    Call it as TTK does for a kernel, but in this process. It gives what a reference returns, without an error bound.

    `inputs` has the `Tensor`s in the kernel's order, and `outputs` the `TensorSpec`s.
    """
    given = {name: _plain(value) for name, value in attributes.items() if value is not None}
    row = Row(op="", inputs=tuple(Slot(name=name, members=(), dtypes=()) for name in inputs), attributes=given)
    arguments = {name: _each(value, lambda one: np.atleast_1d(arrays.to_array(one))) for name, value in inputs.items()}
    chip = "Ascend" + soc.removeprefix("ascend").upper()
    keywords = {"short_soc_version": chip, "full_soc_version": chip, "testcase_name": "", "golden_mode": "Enable"}
    keywords |= {**_told("input", inputs), **_told("output", outputs), **given}
    function = pkgutil.resolve_name(golden) if isinstance(golden, str) else golden
    values = list(arrays.flattened(forms.call_golden(function, row, arguments, keywords)))
    if all(value is None for value in values):
        raise ValueError("the plugin's golden returns no array, so nothing could be compared")
    found = iter(values)

    def result(name: str, spec: TensorSpec | None) -> Any:
        value = next(found, None)
        if spec is None:
            return None
        if value is None:  # as in TTK, it is then not judged
            return MaskedResult(np.zeros(spec.shape, spec.dtype.storage), np.ones(spec.shape, np.bool_))
        tensor = arrays.to_tensor(name, value, spec, spec.dtype.name)
        return within(tensor.wide()) if isinstance(spec.dtype, Float | Complex) else tensor.data

    results = [
        [result(name, each) for each in specs] if isinstance(specs, tuple) else result(name, specs)
        for name, specs in outputs.items()
    ]
    return tuple(results) if results[1:] else results[0]


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return DTYPE_CODES[value.name] if isinstance(value, DType) else value


def _each(value: Any, function: Any) -> Any:
    return list(map(function, value)) if isinstance(value, tuple) else value and function(value)


def _told(side: str, tensors: Mapping[str, Tensor | TensorSpec | None]) -> dict[str, Any]:
    def column(entry: Any) -> tuple[Any, ...]:
        entries = (_each(value, entry) for value in tensors.values())
        return tuple(tuple(each) if isinstance(each, list) else each for each in entries)

    formats = column(lambda one: getattr(one, "format", None) or ND)
    told = {"dtypes": column(lambda one: one.dtype.name), "ori_shapes": column(lambda one: one.shape)}
    return {f"{side}_{key}": value for key, value in (told | {"formats": formats, "ori_formats": formats}).items()}
