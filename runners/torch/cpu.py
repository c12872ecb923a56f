"""The CPU backend: each operator's torch implementation, at the precision that a device would use."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from importlib import metadata
from typing import TYPE_CHECKING, Any

import numpy as np

from opgold.golden.expected import paired
from opgold.golden.numerics.torch_tensors import torch_from_numpy
from opgold.golden.spec import by_name, contract
from opgold.golden.spec.arithmetic import Arithmetic, saturated
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import Arguments, Operator
from opgold.golden.tensor.chunking import chunks_of, is_worth_cutting
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, INT4, dtype_named
from opgold.golden.tensor.number_types import Array, DType, Minifloat
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.runners.backend import NO_BACKEND, Abilities, Backend, Machine, Settings
from opgold.runners.isolation import observed_in
from opgold.runners.observation import Diagnosis, Observation, Outputs, Runs
from opgold.system.errors import InputError, TorchTooOldError
from opgold.system.isolated import Isolated
from opgold.system.process import DEFAULT_TIMEOUT

if TYPE_CHECKING:
    import torch

OLD_TORCH = "old_torch"


def call(case: Case, inputs: Mapping[str, Tensor]) -> Outputs | None:
    """torch has contracts of its own, so it is ours that rejects a call here."""
    if contract.validate(case.operator, case.arguments, case.soc).broken:
        return None
    return compute(case.operator, inputs, case.attributes, case.outputs, case.soc, case.arithmetic, case.formats)


def compute(
    operator: Operator,
    inputs: Mapping[str, Tensor],
    attributes: Arguments,
    outputs: Mapping[str, TensorSpec],
    soc: str,
    arithmetic: Arithmetic,
    formats: Mapping[str, str | None] | None = None,
) -> Outputs:
    """`formats` are those of the inputs, where they are not the declared ones."""
    if operator.is_idle(outputs):
        return {name: Tensor(spec.dtype, np.zeros(spec.shape, spec.dtype.storage)) for name, spec in outputs.items()}
    if operator.in_chunks and is_worth_cutting(outputs):
        wholes: dict[str, Tensor] = {}
        for place, parts, specs in chunks_of(inputs, outputs):
            for name, part in compute(operator, parts, attributes, specs, soc, arithmetic, formats).items():
                if name not in wholes:
                    wholes[name] = Tensor(part.dtype, np.empty(outputs[name].shape, part.data.dtype))
                if part.shape != specs[name].shape:
                    raise TypeError(f"the torch implementation gave {part.spec} for a chunk of {specs[name]}")
                wholes[name].data[place] = part.data
        return wholes
    known: dict[str, Any] = dict.fromkeys(each.name for each in operator.outputs)
    known["formats"] = formats or {each.name: each.format for each in operator.inputs_in(inputs)}
    known |= {**attributes, **outputs, "soc": soc, "hf32": arithmetic.hf32}
    known["dtypes"] = {name: tensor.dtype for name, tensor in inputs.items()}
    for declared in operator.inputs_in(inputs):
        tensor = inputs.get(declared.name)
        known[declared.name] = tensor and (_as_bits(tensor) if declared.copied else _as_values(tensor))
    assert operator.in_torch
    warm_up()
    computed = {}
    for output, result in paired(operator, outputs, by_name.call(operator.in_torch, operator.with_lists(known))):
        tensor = _from_torch(result.detach(), outputs[output.name].dtype)
        is_copy = output.accuracy == "exact" or (output.is_copy and by_name.call(output.is_copy, known))
        computed[output.name] = saturated(tensor) if arithmetic.saturation and not is_copy else tensor
    return computed


@cache
def warm_up() -> None:
    """If MKL's first vector function runs on several threads, one of them may use a kernel that errs by 1e-4.

    See https://github.com/pytorch/pytorch/issues/188792. A call on one element is made by one thread.
    """
    import torch

    torch.ones(1).exp()


def why_no_torch(case: Case) -> str:
    return (
        f"{case.op} has no torch implementation" if case.source.has_contract else f"opgold does not declare {case.op}"
    )


def torch_version(user: str) -> str:
    try:
        return metadata.version("torch")
    except metadata.PackageNotFoundError:
        raise InputError(f"{user} needs torch, which is not installed") from None


@dataclass(frozen=True, eq=False)
class CpuBackend(Backend):
    call: Callable[[Case, Mapping[str, Tensor]], Outputs | None] = call  # None: it rejected the call
    abilities = Abilities(is_peer=True)
    caveat = "A pass shows that the golden agrees with torch on the CPU, and says nothing about any Ascend kernel."
    copies = 2

    @classmethod
    def probe(cls, settings: Settings) -> Machine:
        return Machine(versions={"torch": torch_version(f"the {settings.backend} backend")})

    def lacks(self, case: Case) -> Diagnosis | None:
        if case.operator.in_torch:
            return None
        others = "only a device runs it" if case.api.name else "try --backend graph, or `gen` and `check`"
        return Diagnosis("skip", NO_BACKEND, f"{why_no_torch(case)}, so {others}")

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        """A bundled operator only calls torch, and so needs no worker unless a deadline is asked for."""
        if not (case.source.own_files or self.settings.timeout != DEFAULT_TIMEOUT):
            return self._observe(case, inputs, repeat)
        observe = partial(CpuBackend(call=self.call)._observe, case, inputs, repeat)
        return observed_in(self._worker, observe, self.settings.timeout)

    def close(self) -> None:
        self._worker.close()

    @cached_property
    def _worker(self) -> Isolated:
        return Isolated(warm_up, {})

    def _observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        runs = Runs()
        for _ in range(repeat):
            try:
                outputs = self.call(case, inputs)
            except TorchTooOldError as error:
                return Observation(diagnosis=Diagnosis("skip", OLD_TORCH, str(error)))
            if outputs is None or case.expect == "reject":
                return Observation(diagnosis=_by_contract(case, refused=outputs is None))
            runs = runs.and_then(outputs)
        return Observation(runs, columns={"calls": repeat})


def _by_contract(case: Case, *, refused: bool) -> Diagnosis:
    rules = ", ".join(case.validation.broken)
    if case.expect == "ok":
        return Diagnosis("fail", "wrongly_rejected", "the call is valid, but was refused", "contract")
    if not refused:
        return Diagnosis("fail", "wrongly_accepted", f"the call breaks {rules}, but was accepted", "contract")
    return Diagnosis("pass", "", f"the contract refuses it ({rules}); no kernel was called", "contract")


def _carrier(dtype: DType) -> np.dtype[np.generic]:
    """A type of the same width that torch moves without touching a bit."""
    return dtype.storage if dtype.bits > 64 else np.dtype(f"i{dtype.storage.itemsize}")


def _to_torch(data: Array) -> "torch.Tensor":
    return torch_from_numpy(data.copy())


def _as_bits(tensor: Tensor) -> "torch.Tensor":
    return _to_torch(tensor.data.view(_carrier(tensor.dtype)))


def _as_values(tensor: Tensor) -> "torch.Tensor":
    """In the tensor's own dtype, except that 8-bit and 4-bit floats come as float32, and int4 as int8."""
    import torch

    if isinstance(tensor.dtype, Minifloat):
        return _to_torch(tensor.wide().astype(np.float32))
    if tensor.dtype == INT4:
        return _to_torch(tensor.wide())
    return _as_bits(tensor).view(torch.bfloat16) if tensor.dtype == BFLOAT16 else _to_torch(tensor.data)


def _from_torch(result: "torch.Tensor", dtype: DType) -> Tensor:
    """Carried bits get their dtype back, and a float32 accumulator is rounded to it."""
    import torch

    if result.dtype == torch.float32:
        if isinstance(dtype, Minifloat):
            return Tensor(dtype, dtype.round(result.double().numpy()))
        if dtype in (FLOAT16, BFLOAT16):
            result = result.to(getattr(torch, dtype.name))
    if result.dtype == torch.bfloat16:
        return Tensor(BFLOAT16, result.view(torch.int16).numpy().view(BFLOAT16.storage))
    data = result.resolve_conj().numpy()
    if dtype == INT4 and data.dtype == np.int8:
        return Tensor(dtype, INT4.wrapped(data))
    if data.dtype == _carrier(dtype):
        return Tensor(dtype, data.view(dtype.storage))
    return Tensor(dtype_named(data.dtype.name), data)
