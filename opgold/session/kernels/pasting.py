"""A call as Python source, for its user to paste."""

import math
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from opgold.cases.grown.example import specs_in
from opgold.cases.grown.trials import Trial
from opgold.golden.tensor import fills
from opgold.golden.tensor.number_types import Array, Float, Integer
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.golden.traced.tensors import from_torch, to_torch, torch_dtype_of

_MOST_SPELLED = 96  # elements of a tensor that is written as its values
_SEEDS = 8


@dataclass(frozen=True)
class _Seeded:
    """Data that one short expression gives."""

    spec: TensorSpec
    low: float
    high: float
    seed: int

    def __call__(self) -> Array:
        generator, shape = torch.Generator().manual_seed(self.seed), self.spec.shape
        if isinstance(self.spec.dtype, Integer):
            values = torch.randint(int(self.low), int(self.high) + 1, shape, generator=generator, device="cpu")
        else:
            values = torch.empty(shape, dtype=torch.float32, device="cpu").uniform_(
                self.low, self.high, generator=generator
            )
        return from_torch(values.to(torch_dtype_of(self.spec.dtype))).data

    def __str__(self) -> str:
        generator, shape = f"generator=torch.Generator().manual_seed({self.seed})", list(self.spec.shape)
        if isinstance(self.spec.dtype, Integer):
            values = f"torch.randint({int(self.low)}, {int(self.high) + 1}, {shape}, {generator})"
        else:
            values = f"torch.empty({shape}).uniform_({self.low!r}, {self.high!r}, {generator})"
        return f"{values}.to({torch_dtype_of(self.spec.dtype)})"


@dataclass(frozen=True)
class _Source:
    text: str

    def __repr__(self) -> str:
        return self.text


def with_seeded_data(trial: Trial, inputs: Mapping[str, Tensor]) -> Iterator[Trial]:
    """Like it, with data that can be pasted in place of each tensor that is too long to spell."""
    specs = specs_in(trial.arguments)
    long = [name for name, each in inputs.items() if not _spelled(each) and _may_be_seeded(trial, name, each)]
    for turn in range(_SEEDS if long else 0):
        changed = dict(trial.changed)
        for at, name in enumerate(long):
            values = inputs[name].wide()
            low, high = (
                end if isinstance(specs[name].dtype, Integer) else float(f"{end:.4g}")
                for end in (values.min().item(), values.max().item())
            )
            recipe = _Seeded(inputs[name].spec, low, high, turn * len(long) + at)
            changed[name] = replace(specs[name], fill=fills.Computed(recipe), marks=())
        yield replace(trial, changed=changed)


def _may_be_seeded(trial: Trial, name: str, tensor: Tensor) -> bool:
    data, spec = trial.form.data[name], specs_in(trial.arguments)[name]
    is_ordinary = isinstance(tensor.dtype, Float | Integer) and bool((np.abs(tensor.wide()) < 1e18).all())
    return is_ordinary and not (data.has_pattern or spec.layout.may_overlap)


def pasted(trial: Trial, inputs: Mapping[str, Tensor], folder: Path | None) -> str:
    """Its arguments. A tensor that has no short expression is saved in the folder, or in a temporary one."""
    example, leaves = trial.form.example, dict[str, Any](trial.arguments)
    leaves |= {name: _Source(_number(each)) for name, each in example.leaves.items() if isinstance(each, float)}
    for name, spec in specs_in(trial.arguments).items():
        recipe = spec.fill.recipe if isinstance(spec.fill, fills.Computed) else None
        if not (text := str(recipe) if isinstance(recipe, _Seeded) else _spelled(inputs[name])):
            folder = folder or Path(tempfile.mkdtemp(prefix="opgold-"))
            folder.mkdir(parents=True, exist_ok=True)
            torch.save(to_torch(inputs[name]), path := (folder / f"{Path(name).name}.pt").absolute())
            text = f"torch.load({str(path)!r})"
        device = "" if example.devices[name].type == "cpu" else f".to({str(example.devices[name])!r})"
        gradient = ".requires_grad_()" if example.leaves[name].requires_grad else ""
        leaves[name] = _Source((_viewed(spec, text, device) if spec.is_view else text + device) + gradient)
    args, kwargs = example.arguments(leaves)
    if kwargs:
        return "{\n" + "".join(f"    {name!r}: {each!r},\n" for name, each in kwargs.items()) + "}"
    return "(\n" + "".join(f"    {each!r},\n" for each in args) + ")"


def _viewed(spec: TensorSpec, values: str, device: str) -> str:
    layout, kind = spec.layout, torch_dtype_of(spec.dtype)
    storage = f"torch.zeros({layout.storage_size}, dtype={kind}){device}"
    own = [length if stride else min(length, 1) for length, stride in zip(spec.shape, layout.strides, strict=True)]
    view = f"{storage}.as_strided({own}, {list(layout.strides)}, {layout.offset})"
    if tuple(own) == spec.shape:
        return f"{view}.copy_({values})"
    return f"{view}.copy_({values}[{', '.join(f':{length}' for length in own)}]).expand({list(spec.shape)})"


def _spelled(tensor: Tensor) -> str:
    """Empty if that would be too long."""
    kind, values = torch_dtype_of(tensor.dtype), tensor.wide()
    if not values.size:
        return f"torch.zeros({list(tensor.shape)}, dtype={kind})"
    if values.size > 1 and tensor.data.tobytes() == tensor.data.flat[:1].tobytes() * values.size:
        return f"torch.full({list(tensor.shape)}, {_literal(tensor, values.flat[0].item())}, dtype={kind})"
    return f"torch.tensor({_literal(tensor, values.tolist())}, dtype={kind})" if values.size <= _MOST_SPELLED else ""


def _literal(tensor: Tensor, values: Any) -> str:
    """With the fewest digits that give the same element."""
    if isinstance(values, list):
        return f"[{', '.join(_literal(tensor, each) for each in values)}]"
    if isinstance(values, complex):
        return f"complex({_number(values.real)}, {_number(values.imag)})"
    if not isinstance(dtype := tensor.dtype, Float) or not math.isfinite(values):
        return _number(values)
    shorter = (float(f"{values:.{digits}g}") for digits in range(1, 18))
    kind = torch_dtype_of(dtype)
    return repr(next((each for each in shorter if torch.tensor(each, dtype=kind).double().item() == values), values))


def _number(value: float) -> str:
    return repr(value) if math.isfinite(value) else f"float({str(value)!r})"
