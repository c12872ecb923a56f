"""Watch the operations of a running torch model. Nothing here changes what they compute."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from threading import get_ident
from typing import Any

import torch
from torch.overrides import enable_reentrant_dispatch
from torch.utils._python_dispatch import _get_current_dispatch_mode_stack

from opgold.cases.importers.context import WRONG_KIND
from opgold.cases.importers.models.aten import IN_PLACE, RESULT, call_of, has_operator
from opgold.cases.importers.models.calls import Fitted, LeftOutError, Observed, Why, fitted, within_alignment
from opgold.cases.importers.models.tally import MOST_LISTED, Spent, Tally
from opgold.cases.importers.models.writing import MARK, documents_of, heading_of, written_line
from opgold.cases.loader.files import YAML
from opgold.cases.loader.selection import Selection
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.layout import reach
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.traced.call import name_of, tensors_in
from opgold.golden.traced.modes import EagerMode, called, composition_of, uncompiled
from opgold.golden.traced.shadows import storage_of
from opgold.golden.traced.tensors import dtype_of, from_torch
from opgold.system.errors import InputError, NotCoveredError

# One kernel on an NPU, which torch takes apart on the CPU before any dispatch mode sees it.
_WHOLE = ("rms_norm", "_pad_circular", "repeat_interleave.self_int", "repeat_interleave.self_Tensor")
_WITHOUT_KERNEL = (
    "empty",
    "new_empty",
    "_unsafe_view",
    "unsafe_split",
    "lift_fresh",
    "resize",
    "set",
    "profiler.",
    "prim.",
)
_READ = {"repeats": torch.int64, "indices": torch.bool}  # arguments whose values make the call, if they have that dtype
_RECORDED = "Recorded with torch"
_MOST_READ = 2**14  # elements
_PLAIN_NPU_FORMATS = (0, 2, 30, 47)  # NCHW, ND, NCDHW and NCL


@dataclass(frozen=True)
class Operation:
    name: str
    arguments: tuple[tuple[str, Any], ...] = ()  # in opgold's types
    left_out: tuple[Why, str] | None = None
    spelling: str = ""  # keeps 1 apart from 1.0, which it equals

    def fitted(self, selection: Selection) -> Fitted:
        """Raises `LeftOutError`."""
        if self.left_out:
            raise LeftOutError(*self.left_out)
        arguments = dict(self.arguments)
        try:
            found = fitted(call_of(self.name, arguments, selection.catalogue), selection)
        except (InputError, NotCoveredError, *WRONG_KIND) as error:
            raise LeftOutError(Why.NOT_COVERED, str(error)) from None
        first, result = found.case.operator.outputs[0], arguments[RESULT]
        is_inferred = not (first.listed or first.optional or first.shape_from_data)
        if result and is_inferred and (ours := found.case.outputs[first.name]).size != result.size:
            raise LeftOutError(Why.NOT_COVERED, f"it gave {result}, and {found.case.op} would give {ours}")
        return found


class Recorder(EagerMode):  # type: ignore[no-untyped-call]
    supports_higher_order_operators = True

    def __init__(self, catalogue: Catalogue, ranges: Mapping[object, Observed | None] | None = None) -> None:
        """`ranges` are those of storages."""
        super().__init__()
        self.operations: Counter[Operation] = Counter()
        self._has_operator = cache(partial(has_operator, catalogue=catalogue))
        self._ranges = dict(ranges or {})
        self._noting: set[int] = set()  # threads within an operation, whose parts do not count

    @contextmanager
    def watching(self) -> Iterator[None]:
        with uncompiled(), self:
            yield

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        run = partial(called, func, args, kwargs or {})
        if any(hasattr(each, "__tensor_flatten__") for each in types):  # a DTensor, say, whose local calls come next
            return NotImplemented
        if get_ident() in self._noting or func is torch.ops.aten.is_same_size.default:  # torch 2.1's autograd asks that
            return run()
        if not hasattr(func, "_schema"):
            self.operations[Operation(func.name(), left_out=(Why.NO_OPERATOR, ""))] += 1
            return run()
        # Under inference_mode, operations arrive before torch has taken them apart.
        composition = func.namespace == "aten" and _short_name(func) not in _WHOLE and composition_of(func)
        if composition and not _has_own_kernel(func, args):
            with enable_reentrant_dispatch(), self:  # or views would lose requires_grad, by which matmul picks a path
                return composition(*args, **(kwargs or {}))
        return self.noted(func, args, kwargs or {}, run)

    def noted(self, func: Any, args: Any, kwargs: Any, run: Callable[[], Any]) -> Any:
        if (thread := get_ident()) in self._noting:
            return run()
        self._noting.add(thread)
        try:
            operation, result = self._operation(func, args, kwargs), None
            try:
                result = run()
            except NotImplementedError:  # on meta, as for nonzero; the call is known all the same
                self.operations[self._with_result(operation, None)] += 1
                raise
            self.operations[self._with_result(operation, result)] += 1
            for tensor in tensors_in(result) if self._ranges and func._schema.is_mutable else ():
                self._ranges.pop(storage_of(tensor), None)
            return result
        finally:
            self._noting.remove(thread)

    def _operation(self, func: Any, args: Any, kwargs: Any) -> Operation:
        name, schema = name_of(func), func._schema.arguments
        if func.is_view or torch.Tag.inplace_view in func.tags or name.startswith(_WITHOUT_KERNEL):
            return Operation(name, left_out=(Why.NO_KERNEL, ""))
        if not self._has_operator(name):
            return Operation(name, left_out=(Why.NO_OPERATOR, ""))
        given = {each.name: each.default_value for each in schema if each.has_default_value()}
        given |= dict(zip((each.name for each in schema), args, strict=False)) | kwargs
        inputs = [each.name for each in schema if each.name in given and not each.is_out]
        try:
            arguments = [(key, self.described(given[key], _READ.get(key))) for key in inputs]
        except LeftOutError as error:
            return Operation(name, left_out=(error.why, error.detail))
        return Operation(name, (*arguments, (IN_PLACE, func._schema.name.endswith("_"))))

    def _with_result(self, operation: Operation, result: Any) -> Operation:
        if operation.left_out:
            return operation
        try:
            first = next((self.described(each) for each in tensors_in(result)), None)
        except LeftOutError as error:
            return Operation(operation.name, left_out=(error.why, error.detail))
        numbers = [value for _, value in operation.arguments if isinstance(value, int | float)]
        return replace(operation, arguments=(*operation.arguments, (RESULT, first)), spelling=repr(numbers))

    def described(self, value: Any, read: torch.dtype | None = None) -> Any:
        if isinstance(value, list | tuple):
            return tuple(self.described(each, read) for each in value)
        try:
            if isinstance(value, torch.Tensor):
                return self._spec(value, is_read=value.dtype == read)
            if isinstance(value, torch.dtype):
                return dtype_of(value).name
        except (InputError, RuntimeError) as error:  # no kind of tensor may stop the model
            raise LeftOutError(Why.NOT_COVERED, str(error)) from None
        return value if value is None or isinstance(value, int | float | complex | str) else str(value)

    def _spec(self, tensor: torch.Tensor, *, is_read: bool) -> TensorSpec:
        if tensor.layout != torch.strided or tensor.is_nested or not all(type(each) is int for each in tensor.shape):
            raise LeftOutError(Why.NOT_COVERED, "a tensor is sparse, nested or of a symbolic shape")
        if (npu := sys.modules.get("torch_npu")) and tensor.device.type == "npu":  # noqa: SIM102
            if int(layout := npu.get_npu_format(tensor)) not in _PLAIN_NPU_FORMATS:
                raise LeftOutError(Why.BLOCKED, f"a tensor has the NPU format {layout}")
        dtype, shape, strides, offset = (
            dtype_of(tensor.dtype),
            tuple(tensor.shape),
            tensor.stride(),
            int(tensor.storage_offset()),
        )
        if is_read and tensor.numel() <= _MOST_READ and type(tensor) is torch.Tensor and not tensor.is_meta:
            return TensorSpec(dtype, shape, Values(from_torch(tensor).data.tobytes()))
        if offset > reach(shape, strides, 0):  # as in one buffer for all parameters, which no case should allocate
            offset = within_alignment(offset, dtype.bits)
        seen = self._ranges.get(storage_of(tensor)) if self._ranges else None
        return TensorSpec(dtype, shape, seen, strides=None if tensor.is_contiguous() else strides, offset=offset)


def add_operations(operations: Mapping[Operation, int], tally: Tally, api: str = "") -> None:
    """`api` is the function that made them, if that is known."""
    for operation, calls in operations.items():
        try:
            tally.add(api or operation.name, Spent(calls=calls), operation.fitted(tally.selection))
        except LeftOutError as error:
            tally.leave_out(operation.name + (api and f" in {api}"), Spent(calls=calls), error)


def check_target(file: Path) -> None:
    """Before the model runs, which may take long."""
    if file.suffix.lower() not in YAML:
        raise InputError(f"{file}: a recording needs a name that ends in .yaml")
    if file.exists() and not file.read_bytes().startswith(f"{MARK}# {_RECORDED}".encode()) and file.stat().st_size:
        raise InputError(f"{file} exists, and is not a recording; name another file")
    file.parent.mkdir(parents=True, exist_ok=True)


def write(recorder: Recorder, selection: Selection, file: Path) -> None:
    tally = Tally(selection, [f"{_RECORDED} {torch.__version__}."])
    add_operations(recorder.operations, tally)
    documents = documents_of(tally, file.stem)
    print(*tally.lines(MOST_LISTED if documents else None), "", sep="\n")
    if not documents:
        raise InputError("no call gave a case; nothing was written")
    file.write_bytes((heading_of(tally) + "---\n".join(documents.values())).encode())
    print(written_line(tally, file))


@contextmanager
def keeping_whole() -> Iterator[None]:
    """Meanwhile, the operations of `_WHOLE` pass a thread's recorders on their way to torch's own code."""
    library = torch.library.Library("aten", "IMPL")  # type: ignore[no-untyped-call]
    try:
        for name in _WHOLE:
            packet, _, overload = name.partition(".")
            func = getattr(getattr(torch.ops.aten, packet, None), overload or "default", None)
            for key in ("AutogradCPU", "AutogradMeta") if func and composition_of(func) else ():
                if not torch._C._dispatch_has_kernel_for_dispatch_key(f"aten::{name}", key):
                    library.impl(name, partial(_through_recorders, func), key)  # type: ignore[no-untyped-call]
        yield
    finally:
        if hasattr(library, "_destroy"):
            library._destroy()  # type: ignore[no-untyped-call]
        del library  # which is how torch 2.1 ends it


def _through_recorders(func: Any, *args: Any, **kwargs: Any) -> Any:
    run: Callable[[], Any] = partial(composition_of(func), *args, **kwargs)
    for mode in _get_current_dispatch_mode_stack():
        if isinstance(mode, Recorder):
            run = partial(mode.noted, func, args, kwargs, run)
    return run()


def _short_name(func: Any) -> str:
    return str(func.name().removeprefix("aten::"))


def _dispatch_key_of(device: str) -> str:
    if hasattr(torch._C, "_dispatch_key_for_device"):
        return str(torch._C._dispatch_key_for_device(device))
    return {"cpu": "CPU", "cuda": "CUDA", "meta": "Meta"}.get(device, "PrivateUse1")


def _has_own_kernel(func: Any, args: Any) -> bool:
    """A device, or a kind of tensor, may have a kernel for what torch otherwise composes."""
    keys = {_dispatch_key_of(each.device.type) for each in tensors_in(args)} - {"Meta"}
    is_special = any(each.is_nested or each.layout != torch.strided for each in tensors_in(args))
    return is_special or any(torch._C._dispatch_has_kernel_for_dispatch_key(func.name(), key) for key in keys)
