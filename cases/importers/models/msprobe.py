"""msprobe's dump.json. Each call in it is made again on tensors without data, and recorded."""

import inspect
import json
import math
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any

import torch
from torch.overrides import get_overridable_functions
from torch.utils._pytree import tree_map_only

from opgold.cases.importers.context import WRONG_KIND
from opgold.cases.importers.models.aten import IN_PLACE, RESULT, RULES
from opgold.cases.importers.models.calls import LeftOutError, Observed, Why
from opgold.cases.importers.models.recording import Operation, Recorder, add_operations, keeping_whole
from opgold.cases.importers.models.tally import Spent, Tally, counted
from opgold.golden.traced.call import tensors_in
from opgold.golden.traced.shadows import storage_of
from opgold.system.errors import InputError
from opgold.system.text import opened_text

_KEY = re.compile(r"(?P<api>\w+\..+)\.\d+\.(?P<direction>forward|backward)")
_HOMES = {"Functional": torch.nn.functional, "Tensor": torch.Tensor, "Torch": torch, "VF": torch}
_DEVICE = re.compile(r"(npu|cuda|cpu)(:\d+)?")
_FUSED = ("scaled_dot_product_attention",)  # one kernel on an NPU, but several without data
_OF_A_TENSOR = ("dtype", "shape", "requires_grad")


@dataclass
class _Group:
    """Entries that differ only in their statistics."""

    api: str
    key: str  # of the first
    entries: list[Any]  # the forward one, and for a backward call that one too
    calls: int = 0


def read_dump(file: Path, tally: Tally) -> None:
    data, groups, modules = _data(file, tally.selection.encoding), dict[str, _Group](), 0
    for key, entry in data.items():
        if key.startswith(("Module.", "Cell.")):
            modules += 1
        elif not ((match := _KEY.fullmatch(key)) and isinstance(entry, dict)):
            tally.leave_out(f"{file}: {key}", Spent(calls=1), LeftOutError(Why.UNREAD, "this is not a call of an API"))
        else:
            is_backward = match["direction"] == "backward"
            entries = [data.get(key.removesuffix("backward") + "forward"), entry] if is_backward else [entry]
            api = match["api"] + ".backward" * is_backward
            group = groups.setdefault(json.dumps([api, _without_statistics(entries)]), _Group(api, key, entries))
            group.calls += 1
            for first, other in zip(_tensors(group.entries), _tensors(entries), strict=True):
                both = Observed.over(_range(first), _range(other))
                first["Min"], first["Max"] = (both.low, both.high) if both else (None, None)
    tally.sources.append(
        f"{file.name} has {counted(len(data), 'record')}: {modules:,} of modules, which only hold other calls, and "
        f"{len(data) - modules:,} of APIs, each one call or more."
    )
    with keeping_whole(), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for group in groups.values():
            _add(group, file, tally)


def _add(group: _Group, file: Path, tally: Tally) -> None:
    spent = Spent(calls=group.calls)
    try:
        operations = _operations(group, tally)
    except LeftOutError as error:
        return tally.leave_out(group.api, spent, error)
    except (RuntimeError, *WRONG_KIND) as error:
        problem = LeftOutError(Why.UNREAD, f"it is not as msprobe writes it ({type(error).__name__}: {error})"[:200])
        return tally.leave_out(f"{file}: {group.key}", spent, problem)
    kinds = {each.left_out and each.left_out[0] for each in operations}
    if kinds <= {Why.NO_KERNEL, Why.NO_OPERATOR}:
        return tally.leave_out(
            group.api, spent, LeftOutError(Why.NO_OPERATOR if Why.NO_OPERATOR in kinds else Why.NO_KERNEL)
        )
    kernels = {each: calls for each, calls in operations.items() if each.left_out != (Why.NO_KERNEL, "")}
    return add_operations({each: calls * group.calls for each, calls in kernels.items()}, tally, group.api)


def _data(file: Path, encoding: str) -> dict[str, Any]:
    with opened_text(file, encoding) as lines:
        text = "".join(lines)
    try:
        dump = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}:{error.lineno}: not JSON ({error.msg}); was the dump cut short?") from None
    except (RecursionError, ValueError) as error:
        raise InputError(f"{file}:1: not JSON that can be read ({error})") from None
    if not isinstance(dump.get("data"), dict):
        raise InputError(f"{file}:1: it has no `data`, so it is not the dump.json of msprobe")
    if dump.get("framework") not in (None, "pytorch"):
        raise InputError(f"{file}:1: it is a dump of {dump['framework']!r}, and only those of pytorch are read")
    data: dict[str, Any] = dump["data"]
    return data


def _is_tensor(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("dtype"), str) and isinstance(value.get("shape"), list)


def _tensors(value: Any) -> Iterator[dict[str, Any]]:
    if _is_tensor(value):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _tensors(each)


def _without_statistics(value: Any) -> Any:
    if isinstance(value, dict):
        keys = _OF_A_TENSOR if _is_tensor(value) else value
        return {key: _without_statistics(value.get(key)) for key in keys}
    return list(map(_without_statistics, value)) if isinstance(value, list) else value


def _range(tensor: Mapping[str, Any]) -> Observed | None:
    low, high = tensor.get("Min"), tensor.get("Max")
    is_known = all(type(end) is int or (type(end) is float and math.isfinite(end)) for end in (low, high))
    return Observed(tensor["Min"], tensor["Max"]) if is_known else None


def _operations(group: _Group, tally: Tally) -> Counter[Operation]:
    home, _, name = group.api.removesuffix(".backward").partition(".")
    forward, *backward = group.entries
    is_of_npu = home == "NPU" and f"npu.{name}" in RULES and not backward
    if not (is_of_npu or (function := _function(home, name))):
        raise LeftOutError(Why.NO_OPERATOR)
    if not isinstance(forward, dict):
        raise LeftOutError(Why.UNSETTLED, "the dump lacks its forward call")
    replay = _Replay(tally, with_gradients=bool(backward))
    args, kwargs = replay.value(forward["input_args"]), replay.value(forward.get("input_kwargs", {}))
    outputs = tensors_in(replay.value(forward.get("output")))
    if is_of_npu:
        return replay.of_npu(f"npu.{name}", args, kwargs, outputs)
    assert function
    if name in ("__getitem__", "__setitem__") and isinstance(args[1], list):  # a tuple is dumped as a list
        args[1] = tuple(args[1]) if not all(type(each) is int for each in args[1]) else _index(args, outputs)
    results, operations = replay.forward(function, args, kwargs, outputs)
    return replay.backward(results, outputs, replay.value(backward[0]["input"])) if backward else operations


def _index(args: Sequence[Any], outputs: Sequence[torch.Tensor]) -> Any:
    """x[0, 1] has a lower rank than x[[0, 1]]."""
    return args[1] if outputs and args[1] and outputs[0].dim() == args[0].dim() and len(args) == 2 else tuple(args[1])


def _function(home: str, name: str) -> Callable[..., Any] | None:
    """Only one that computes on tensors. A name in a file must not reach torch.load, say."""
    if name in _FUSED:
        return None
    with suppress(AttributeError):
        if home == "Aten" and (packet := getattr(torch.ops.aten, name)).overloads():
            return packet if _function("Torch", name) or name in RULES else None
    found = reduce(lambda owner, part: getattr(owner, part, None), name.split("."), _HOMES.get(home))
    return found if callable(found) and id(found) in _computing_functions() else None


@cache
def _computing_functions() -> frozenset[int]:
    return frozenset(id(function) for group in get_overridable_functions().values() for function in group)


class _Replay:
    def __init__(self, tally: Tally, *, with_gradients: bool) -> None:
        self._catalogue, self._with_gradients = tally.selection.catalogue, with_gradients
        self._ranges: dict[object, Observed | None] = {}
        self._leaves: list[torch.Tensor] = []
        self._kept: list[torch.Tensor] = []  # so that no other storage gets the address of theirs

    def value(self, dumped: Any) -> Any:
        if isinstance(dumped, list):
            return list(map(self.value, dumped))
        if not isinstance(dumped, dict):
            return dumped
        if _is_tensor(dumped):
            return self._tensor(dumped)
        if not isinstance(kind := dumped.get("type"), str):
            return {key: self.value(each) for key, each in dumped.items()}
        value = dumped.get("value")
        if kind == "torch.device" or (kind == "str" and _DEVICE.fullmatch(str(value))):
            return torch.device("meta")
        if kind in ("torch.dtype", "torch.memory_format"):
            return _named(str(value or dumped["format"]))
        return slice(*dumped["value"]) if kind == "slice" else ... if kind == "ellipsis" else value

    def _tensor(self, dumped: Mapping[str, Any]) -> torch.Tensor:
        tensor = torch.empty(dumped["shape"], dtype=_named(dumped["dtype"]), device="meta")
        if self._with_gradients and dumped.get("requires_grad"):
            self._leaves.append(tensor.requires_grad_())
            tensor = tensor.clone()  # which may be written in place
        self._kept.append(tensor)
        self._ranges[storage_of(tensor)] = _range(dumped)
        return tensor

    def of_npu(self, name: str, args: Any, kwargs: Any, outputs: Sequence[torch.Tensor]) -> Counter[Operation]:
        """torch_npu need not be here, so its arguments go straight to their rule."""
        describe, signature = Recorder(self._catalogue, self._ranges).described, inspect.signature(RULES[name])
        first = {"self" if key in ("input", "x") else key: value for key, value in kwargs.items()}
        given = {key: describe(value) for key, value in signature.bind(*args, **first).arguments.items()}
        return Counter([Operation(name, (*given.items(), (IN_PLACE, False), (RESULT, describe(outputs[0]))))])

    def forward(
        self, function: Callable[..., Any], args: Any, kwargs: Any, outputs: Sequence[torch.Tensor]
    ) -> tuple[list[torch.Tensor], Counter[Operation]]:
        """Where the dtypes do not add up, the call was made under autocast, which gave its inputs the output's."""

        def cast(tensor: torch.Tensor) -> torch.Tensor:
            return tensor.to(outputs[0].dtype) if tensor.is_floating_point() else tensor

        problem = ""
        for casts in (False, True) if outputs and outputs[0].is_floating_point() else (False,):
            recorder = Recorder(self._catalogue, self._ranges)
            try:
                with recorder.watching(), nullcontext() if self._with_gradients else torch.no_grad():
                    inputs = tree_map_only(torch.Tensor, cast, (args, kwargs)) if casts else (args, kwargs)
                    results = tensors_in(function(*inputs[0], **inputs[1]))
            except Exception as error:  # torch refuses in many ways
                is_of_data = isinstance(error, NotImplementedError) or "meta" in str(error).lower()
                if is_of_data and recorder.operations and not self._with_gradients:
                    return [], recorder.operations
                problem = problem or f"torch cannot repeat it without data ({str(error).partition(chr(10))[0][:120]})"
                continue
            if not outputs or _described(results) == _described(outputs):
                return results, recorder.operations
            problem = problem or f"here torch gives {_described(results)}, and the dump has {_described(outputs)}"
        raise LeftOutError(Why.UNSETTLED, problem)

    def backward(
        self, results: Sequence[torch.Tensor], outputs: Sequence[torch.Tensor], grads: Any
    ) -> Counter[Operation]:
        for result, output in zip(results, outputs, strict=False):
            self._ranges[storage_of(result)] = self._ranges[storage_of(output)]
        pairs = [(result, grad) for result, grad in zip(results, grads, strict=False) if result.requires_grad]
        pairs = [(result, grad.detach()) for result, grad in pairs if isinstance(grad, torch.Tensor)]
        if not pairs:
            raise LeftOutError(Why.UNSETTLED, "the dump does not say which gradients were computed")
        recorder = Recorder(self._catalogue, self._ranges)
        try:
            with recorder.watching():
                torch.autograd.grad(
                    [each for each, _ in pairs], self._leaves, [each for _, each in pairs], allow_unused=True
                )
        except Exception as error:
            raise LeftOutError(
                Why.UNSETTLED, f"torch cannot repeat it ({str(error).partition(chr(10))[0][:120]})"
            ) from None
        return recorder.operations


def _named(name: str) -> Any:
    found = getattr(torch, name.removeprefix("torch."), None)
    if not isinstance(found, torch.dtype | torch.memory_format):
        raise LeftOutError(Why.NOT_COVERED, f"torch has no {name}")
    return found


def _described(tensors: Sequence[torch.Tensor]) -> str:
    return ", ".join(f"{str(each.dtype).removeprefix('torch.')}{list(each.shape)}" for each in tensors)
