"""torch's own operators, called as a model would call them: in the case's dtype, and with its strides.

A family has them in its `_torch.py`, under the operators' names. They take arguments as a --kernel does, and `spec`,
which describes the first output. `in_torch` is something else: it follows an Ascend chip's arithmetic, in float32.
"""

import importlib
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any

import torch

from opgold.golden.catalogue.lookup import OperatorFile
from opgold.golden.expected import paired
from opgold.golden.spec import by_name, lists
from opgold.golden.spec.case import Case
from opgold.golden.tensor.dtypes import INT32
from opgold.golden.tensor.number_types import Float
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.traced.tensors import torch_dtype_of


def function_for(case: Case) -> Callable[..., Any]:
    source, function = case.source, None
    if isinstance(source, OperatorFile) and source.is_bundled:
        family = f"opgold.golden.ops.{source.path.parent.name}._torch"
        function = getattr(importlib.import_module(family), case.op, None) if find_spec(family) else None
    if case.attributes.get("cube_math_type"):
        return _unsupported("torch has no cube_math_type")
    if function is None:
        return _declared(case)
    specs = [case.arguments[each.name] for each in case.operator.outputs]

    def call(**arguments: Any) -> Any:
        found = by_name.call(function, {**arguments, "spec": specs[0]})
        if not isinstance(found, tuple):
            return found
        # torch has its indices in int64 alone.
        return tuple(
            each.int() if spec and spec.dtype == INT32 else each for each, spec in zip(found, specs, strict=True)
        )

    return call


def _declared(case: Case) -> Callable[..., Any]:
    """A user's operator has only its `in_torch`, and so has a bundled one that torch lacks."""
    in_torch = case.operator.in_torch
    assert in_torch
    known = dict.fromkeys(each.name for each in case.operator.outputs) | case.attributes | case.outputs
    known |= {
        "soc": case.soc,
        "formats": case.formats,
        "hf32": case.arithmetic.hf32,
        "dtypes": {name: each.dtype for name, each in case.inputs.items()},
    }

    def call(**arguments: Any) -> Any:
        tensors = {each.key: arguments[each.key] for each in case.operator.inputs}
        found = by_name.call(in_torch, {**case.operator.with_lists(known), **tensors})
        outputs = paired(case.operator, case.outputs, found)
        typed = {each.name: _rounded(tensor, case.outputs[each.name]) for each, tensor in outputs}
        results = [
            lists.gathered(each.listed, typed) if each.listed else typed.get(each.name)
            for each in case.operator.outputs
        ]
        return results[0] if len(results) == 1 else results

    return call


def _rounded(tensor: torch.Tensor, spec: TensorSpec) -> torch.Tensor:
    """`in_torch` may leave the last rounding to the backend."""
    return (
        tensor.to(torch_dtype_of(spec.dtype))
        if tensor.dtype == torch.float32 and isinstance(spec.dtype, Float)
        else tensor
    )


def _unsupported(why: str) -> Callable[..., Any]:
    def call() -> None:
        raise NotImplementedError(why)

    return call
