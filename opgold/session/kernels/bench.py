"""Take one grown call through its golden, the kernel and the comparison, to a result."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch

from opgold.cases.grown.example import Example, drawn, on_the_cpu, specs_in
from opgold.cases.grown.solving import FunctionSource
from opgold.cases.grown.trials import EXAMPLE, Trial
from opgold.golden.compare.review import Review
from opgold.golden.expected import CaseData
from opgold.golden.spec.case import Case
from opgold.golden.spec.contract import Validation
from opgold.golden.spec.operator import Attribute, Input, Operator, Output
from opgold.golden.spec.socs import SOCS
from opgold.golden.spec.traits import Traits, traits_of
from opgold.golden.tensor.number_types import Array
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.traced.goldens import Golden, Reference, named
from opgold.golden.traced.shadows import UnboundedError
from opgold.runners.backend import Abilities, Backend, Machine, Settings
from opgold.runners.evidence import evidence_files
from opgold.runners.execute import Setup, execute
from opgold.runners.memory.buffers import Buffer
from opgold.runners.observation import Diagnosis, DiagnosisError, Observation
from opgold.runners.result import Result
from opgold.runners.torch.devices import hardware_of
from opgold.runners.torch.hardware import NPU
from opgold.runners.torch.launches import FunctionLaunches, one_line, refusal
from opgold.system.forked import Fork, ForkLostError
from opgold.system.memory_budget import MemoryBudget

REFUSED = "refused"
_VALID = Validation((), (), (), "", ())
_MOST_BYTES_KEPT = 2**24


@dataclass(frozen=True, kw_only=True)
class Terms:
    """The arguments of `check_kernel` that decide a verdict."""

    soc: str
    seed: int
    policy: str
    repeat: int
    non_finite: bool
    hf32: bool
    isolated: bool | None
    timeout: float
    keeps_files: bool


@dataclass(frozen=True, eq=False)
class Tried:
    trial: Trial
    result: Result
    traits: Traits
    data: tuple[str, ...]  # what is special about its tensors
    strays: int
    files: Mapping[str, bytes]


class InvalidCallError(Exception):
    """The reference, or the predicate, does not take it."""


@dataclass(frozen=True)
class _Request:
    example: int
    integers: Mapping[str, int]
    buffers: Sequence[Buffer]
    outputs: Sequence[str]  # that are returned
    unspecified: Mapping[str, Array]
    is_example: bool


@dataclass(frozen=True, eq=False)
class _GoldenSource(FunctionSource):
    data: CaseData
    reference: Reference
    golden: Golden

    def data_of(self, case: Case) -> CaseData:
        return self.data

    def review(self, data: CaseData, actual: Mapping[str, Tensor], policy: str) -> Review:
        return Review(actual, self.reference.nearest(self.golden, actual))


@dataclass(frozen=True, eq=False)
class _Observed(Backend):
    """Hands on what the launches gave."""

    launch: Callable[[], Observation] = Observation
    abilities = Abilities(views=True, guards=True, real_hardware=True)

    def observe(self, case: Case, inputs: Mapping[str, Tensor], repeat: int) -> Observation:
        return self.launch()


@dataclass(eq=False)
class Bench:
    kernel: Callable[..., Any]
    examples: Sequence[Example]
    terms: Terms
    _count: int = 0
    _took_pointers: bool = False
    _memory: MemoryBudget = field(default_factory=MemoryBudget)

    @cached_property
    def name(self) -> str:
        return re.sub(r"\W", "", name_of(self.kernel, "kernel"))

    @cached_property
    def device(self) -> torch.device:
        devices = (device for example in self.examples for device in example.devices.values())
        return next((each for each in devices if each.type != "cpu"), torch.device("cpu"))

    @cached_property
    def backend(self) -> _Observed:
        machine = Machine(chip=hardware_of(self.device), simulated=self.device.type != NPU)
        return _Observed(settings=Settings(backend="torch", soc=self.terms.soc), machine=machine)

    def tried(self, trial: Trial) -> Tried:
        """Raises `InvalidCallError` and `UnboundedError`."""
        started, example, arguments = time.perf_counter(), trial.form.example, trial.arguments
        probe, specs, inputs = trial.form.probe, specs_in(arguments), self.inputs_of(trial)
        integers = {name: each for name, each in arguments.items() if isinstance(each, int)}
        reference = Reference(
            lambda tensors: example.call(probe.reference, {**integers, **tensors}),
            lambda: on_the_cpu(specs, inputs),
            self.terms.hf32,
            judges_non_finite=self.terms.non_finite or trial.strategy == EXAMPLE,
        )
        try:
            if probe.accepts and not example.call(probe.accepts, {**integers, **reference.inputs()}):
                raise InvalidCallError("`accepts` is false for it")
            golden = reference.golden()
        except (UnboundedError, InvalidCallError):
            raise
        except Exception as error:
            raise InvalidCallError(f"the reference raised {one_line(error)}") from error
        request = _Request(
            self.examples.index(example),
            integers,
            [
                Buffer(name, replace(spec, fill=None), "in_place" if name in golden.written else "input", inputs[name])
                for name, spec in specs.items()
            ],
            [name for name in golden.expected if name not in golden.written],
            {name: mask for name, each in golden.expected.items() if (mask := each.unspecified) is not None},
            trial.strategy == EXAMPLE,
        )
        case, files = self._case(trial, inputs, reference, golden), {}

        def keep(data: CaseData, seen: Observation) -> None:
            files.update(evidence_files(case, data, seen, _MOST_BYTES_KEPT * self.terms.keeps_files))

        backend = replace(self.backend, launch=lambda: self._observed(request))
        setup = Setup(backend, repeat=self.terms.repeat, policy=self.terms.policy, memory_budget=self._memory)
        result = replace(execute(case, setup, keep), api=self.name, seconds=round(time.perf_counter() - started, 4))
        traits = _traits(case, trial)
        return Tried(trial, result, traits, _special(trial, traits), golden.strays, files)

    def inputs_of(self, trial: Trial) -> dict[str, Tensor]:
        return drawn(specs_in(trial.arguments), trial.seed)

    def close(self) -> None:
        self._fork.close()

    def _case(self, trial: Trial, inputs: Mapping[str, Tensor], reference: Reference, golden: Golden) -> Case:
        self._count += 1
        plain = {
            name: each
            for name, each in trial.form.example.leaves.items()
            if isinstance(each, bool | str | float | None)
        }
        given = {**plain, **trial.arguments}
        # An input that is written is an output too, under a name of its own.
        labels = {name: _after(name) if name in golden.written else name for name in golden.expected}
        operator = Operator(
            name=self.name,
            inputs=tuple(map(Input, inputs)),
            attributes=tuple(
                Attribute(name, Any, optional=each is None) for name, each in given.items() if name not in inputs
            ),
            outputs=tuple(Output(label, lambda: None, "sum") for label in labels.values()),
            dtypes=dict.fromkeys(SOCS, ()),
            rules=(),
            apis=(),
            reference=trial.form.probe.reference,
            in_torch=None,
            build=dict,
        )
        golden = golden.renamed(labels)
        return Case(
            source=_GoldenSource(operator, CaseData(inputs, golden.expected), reference, golden),
            op=self.name,
            name=f"{trial.strategy}-{self._count}",
            arguments={**given, **{name: each.golden.spec for name, each in golden.expected.items()}},
            validation=_VALID,
            soc=self.terms.soc,
            seed=self.terms.seed,
            file=Path(),
            line=0,
            factor=trial.strategy,
            level=", ".join(f"{name} {spec}" for name, spec in specs_in(trial.arguments).items()),
        )

    def _observed(self, request: _Request) -> Observation:
        """A kernel that works through raw pointers on the CPU can take its process down."""
        is_risky = self._took_pointers and self.device.type == "cpu"
        if not (is_risky if self.terms.isolated is None else self.terms.isolated):
            return self._launched(request)
        try:
            seen: Observation = self._fork.call(request, self.terms.timeout)
        except ForkLostError as lost:
            return Observation(diagnosis=Diagnosis("fail", lost.reason, str(lost)))
        return seen

    @cached_property
    def _fork(self) -> Fork:
        return Fork(self._launched, on_start=lambda: torch.set_num_threads(1))  # a fork has no threads of OpenMP

    def _launched(self, request: _Request) -> Observation:
        example = self.examples[request.example]

        def function(tensors: Mapping[str, torch.Tensor]) -> Callable[[], Mapping[str, torch.Tensor]]:
            returned = example.call(self.kernel, {**request.integers, **tensors})
            return lambda: _paired(list(named(returned, {}).values()), request.outputs)

        def on_error(error: Exception) -> Diagnosis:
            return refusal(error) if request.is_example else Diagnosis("skip", REFUSED, one_line(error))

        launches = FunctionLaunches(
            function, request.buffers, example.devices, on_error, self.terms.hf32, request.unspecified
        )
        seen = launches.run(self.terms.repeat)
        self._took_pointers |= launches.took_pointers
        written = {each.name for each in request.buffers if each.role == "in_place"}
        runs = tuple(
            {_after(name) if name in written else name: each for name, each in run.items()}
            for run in seen.runs.distinct
        )
        return replace(seen, runs=replace(seen.runs, distinct=runs))


def name_of(function: Callable[..., Any], otherwise: str) -> str:
    name = getattr(function, "__name__", "")
    return name if name.isidentifier() else otherwise


def _after(name: str) -> str:
    return f"{name}_afterwards"


def _paired(returned: Sequence[torch.Tensor], names: Sequence[str]) -> dict[str, torch.Tensor]:
    """Where the reference only works in place, what the kernel returns does not count."""
    if names and len(returned) != len(names):
        message = f"the kernel returned {len(returned)} tensors, and the reference {len(names)}"
        raise DiagnosisError(Diagnosis("fail", "mismatch", message))
    return dict(zip(names, returned, strict=False))


def _traits(case: Case, trial: Trial) -> Traits:
    found, example = traits_of(case), trial.form.ties.example
    lengths, leads = trial.form.ties.lengths(trial.counts), [tie.slots[0] for tie in trial.form.ties.ties]
    flags = {f"{kind} in {name}" for name, kind in trial.kinds.items()}
    flags |= {
        f"{one} != {other}"
        for at, one in enumerate(leads)
        for other in leads[at + 1 :]
        if example[one] == example[other] and lengths[one] != lengths[other]
    }
    # Its user thinks of the arguments.
    numbers = {
        name: n
        for name, n in found.numbers.items()
        if name.partition(".")[0] not in case.outputs and "_bytes" not in name
    }
    return Traits(frozenset(flag for flag in found.flags | flags if " in format " not in flag), numbers)


def _special(trial: Trial, traits: Traits) -> tuple[str, ...]:
    own = trial.form.example.specs
    names = [*trial.kinds, *(name for name, spec in trial.changed.items() if spec != own[name])]
    endings = tuple(f" {word} {name}" for name in names for word in ("in", "throughout", "of"))
    return tuple(sorted(flag for flag in traits.flags if flag.endswith(endings)))
