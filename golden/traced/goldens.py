"""From one call of a torch function to what is expected of a kernel in its place."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch

from opgold.golden.compare.judge import inspect, judge
from opgold.golden.expected import Expected, expected_of
from opgold.golden.numerics.bounded.array import BoundedArray
from opgold.golden.numerics.bounded.bounds import Bounds, SumTraits
from opgold.golden.numerics.bounded.summation import from_parts
from opgold.golden.numerics.results import UNDEFINED, unit_roundoff
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.dtypes import FLOAT32, FLOAT64
from opgold.golden.tensor.number_types import Array, Complex, Ieee, Integer, float_of
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.traced.call import Precision
from opgold.golden.traced.shadows import UnboundedError, storage_of
from opgold.golden.traced.tensors import dtype_of, from_torch, is_inexact, values_of
from opgold.golden.traced.tracer import Tracer

Inputs = Mapping[str, torch.Tensor]
RETURNED = "out"


@dataclass(frozen=True, eq=False)
class Golden:
    expected: Mapping[str, Expected]  # what is returned, in order, and then the inputs that are written
    eager: Mapping[str, Tensor]  # what torch itself gave
    written: tuple[str, ...]
    has_choices: bool
    strays: int  # elements at which torch itself is beyond the bound, and that have its value as a second right one

    def renamed(self, names: Mapping[str, str]) -> "Golden":
        expected, eager = ({names[name]: each for name, each in group.items()} for group in (self.expected, self.eager))
        return replace(self, expected=expected, eager=eager)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Reference:
    function: Callable[[Inputs], Any]
    inputs: Callable[[], Inputs]  # fresh ones on the CPU, as the function may write them
    hf32: bool = False
    judges_non_finite: bool = True

    def golden(self, answers: Sequence[tuple[Array, Array]] = ()) -> Golden:
        """Raises `UnboundedError`, or whatever the function raises."""
        inputs = self.inputs()
        tracer = Tracer(precision := precision_of([each.dtype for each in inputs.values()], hf32=self.hf32), answers)
        with tracer.following():
            returned = self.function(inputs)
        if tracer.escape:
            raise tracer.escape
        written = {name: each for name, each in inputs.items() if storage_of(each) in tracer.written}
        outputs = {**named(returned, inputs), **written}
        if not outputs:
            raise UnboundedError("the reference neither returns a tensor nor writes one")
        eager, expected, strays = {name: from_torch(each) for name, each in outputs.items()}, {}, 0
        with np.errstate(all="ignore"):
            for name, tensor in outputs.items():
                found = expected_at(tracer.shadows.read(tensor), tensor, precision)
                found = found if self.judges_non_finite else _without_non_finite(found, eager[name])
                expected[name], count = _reaching(found, eager[name])
                strays += count
        return Golden(expected, eager, tuple(written), tracer.has_choices, strays)

    def nearest(self, golden: Golden, actual: Mapping[str, Tensor]) -> Mapping[str, Expected]:
        """Where the kernel has put elements that tie in an order of its own, the reference follows it."""
        answers = [
            (own.data, actual[name].data)
            for name, own in golden.eager.items()
            if golden.has_choices
            and isinstance(own.dtype, Integer)
            and name in actual
            and actual[name].spec == own.spec
        ]
        return (
            dict(zip(golden.expected, self.golden(answers).expected.values(), strict=True))
            if answers
            else golden.expected
        )


def named(returned: Any, taken: Mapping[str, object]) -> dict[str, torch.Tensor]:
    """The tensors in what a function has returned, under names that no argument has."""
    tensors, stem = list(returned_tensors(returned)), RETURNED
    while any(name.startswith(stem) for name in taken):
        stem = "result" if stem == RETURNED else f"{stem}_"
    return {stem if len(tensors) == 1 else f"{stem}{at}": each for at, each in enumerate(tensors)}


def returned_tensors(returned: Any) -> Iterator[torch.Tensor]:
    if isinstance(returned, Mapping):
        returned = [returned[key] for key in sorted(returned, key=str)]
    if isinstance(returned, list | tuple):
        yield from (tensor for each in returned for tensor in returned_tensors(each))
    elif isinstance(returned, torch.Tensor):
        yield returned
    elif isinstance(returned, np.ndarray | np.generic | int | float):
        yield torch.tensor(np.array(returned))


def precision_of(inputs: Sequence[torch.dtype], *, hf32: bool) -> Precision:
    widths = {each: torch.finfo(each).bits for each in inputs if is_inexact(each)}
    narrow = next((kind for kind in (torch.bfloat16, torch.float16) if kind in widths), None)
    is_double = 64 in widths.values()
    return Precision(FLOAT64 if is_double else FLOAT32, float_of(dtype_of(narrow)) if narrow else None, hf32)


def expected_at(bounds: Bounds | None, tensor: torch.Tensor, precision: Precision) -> Expected:
    dtype = dtype_of(tensor.dtype)
    if isinstance(dtype, Integer):
        if bounds and (bounds.has_error or bounds.alternative is not None):
            return expected_of(BoundedArray(bounds), dtype)
        undefined = None if bounds is None or bounds.flags is None else np.broadcast_to(bounds.flags != 0, tensor.shape)
        return Expected(from_torch(tensor), undefined=None if undefined is None else undefined.copy())
    bounds = bounds or Bounds(values_of(tensor), arithmetic=precision.arithmetic)
    if bounds.pending and isinstance(dtype, Ieee) and dtype.bits == 16:
        # Many kernels round before a last product, as with the weight of a norm or the gate of SwiGLU.
        bounds = BoundedArray(bounds).widened(unit_roundoff(dtype) * bounds.size).bounds
    bounds = replace(bounds, traits=SumTraits(exact=not bounds.pending, hf32=bounds.traits.hf32))
    if isinstance(dtype, Complex):
        bounds = from_parts(*(bounds.moved(lambda each, at=at: each[..., at]) for at in (0, 1)))  # type: ignore[misc]
    return expected_of(BoundedArray(bounds), dtype)


def _without_non_finite(expected: Expected, eager: Tensor) -> Expected:
    """Where finite data gives no finite result, the call is beyond what the reference was written for."""
    if not expected.unrounded or isinstance(eager.dtype, Integer):
        return expected
    is_beyond = ~(np.isfinite(expected.golden.wide()) & np.isfinite(eager.wide()))
    return replace(expected, unrounded=expected.unrounded.flagged(np.asarray(is_beyond), UNDEFINED))


def _reaching(expected: Expected, eager: Tensor) -> tuple[Expected, int]:
    budget, sums = expected.budget(Tolerances(), "", None), expected.unrounded
    if sums is None or judge(eager, expected, budget).passed:
        return expected, 0
    strays = inspect(eager, expected, budget).bad
    alternative = np.where(strays, eager.wide(), sums.value if sums.alternative is None else sums.alternative)
    return replace(expected, unrounded=replace(sums, alternative=np.asarray(alternative))), int(strays.sum())
