"""The nightly generator, over an operator whose only factors are the counts of some ties."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from opgold.cases.generate.candidates import Candidate, Proposal
from opgold.cases.generate.solver import Solver
from opgold.cases.grown.ties import Counts
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.variants import Variation
from opgold.golden.catalogue.source import Source
from opgold.golden.spec.chips import Chip
from opgold.golden.spec.fields import Shape
from opgold.golden.spec.operator import Attribute, Input, Operator, Output
from opgold.golden.spec.socs import SOCS
from opgold.golden.spec.traits import tensors_in
from opgold.golden.tensor.number_types import DType
from opgold.golden.tensor.tensors import TensorSpec

_COUNTS = "the counts"  # a name that no parameter has

Specs = Mapping[str, TensorSpec]


@dataclass(frozen=True, eq=False, kw_only=True)
class Tied:
    """An operator whose contract is its ties. Its reference is asked only of the calls that get to run."""

    inputs: Sequence[Input]
    dtype: DType  # whose width decides the boundaries in bytes
    base: Counts
    specs_at: Callable[[Counts], Specs]
    work_at: Callable[[Counts], int]
    is_wanted: Callable[[Counts, Specs], bool]

    def solver(self, soc: str, seed: int, chip: Chip | None = None) -> Solver:
        operator = Operator(
            name="function",
            inputs=tuple(self.inputs),
            attributes=(Attribute(_COUNTS, Shape),),
            outputs=(Output("unknown output", lambda: None, "sum", optional=True),),
            dtypes=dict.fromkeys(SOCS, (self.dtype,)),
            rules=(),
            apis=(),
            reference=lambda: None,
            in_torch=None,
            build=lambda lengths: {_COUNTS: lengths, **self.specs_at(lengths)},
            work=lambda **given: self.work_at(given[_COUNTS]),
            well_defined=(lambda **given: self.is_wanted(given[_COUNTS], tensors_in(given)),),
        )
        variation = Variation(None, {"lengths": Shape}, {"lengths": self.base}, {})  # type: ignore[arg-type]
        scope = Scope(FunctionSource(operator), soc, seed, chosen_chip=chip)
        return Solver(scope, variation, is_first=True, is_sparing=False)


def counts_of(candidate: Candidate) -> Counts:
    counts: Counts = candidate.factors["lengths"]
    return counts


def focus_of(edge: Proposal) -> int:
    """The place of the count that it is about."""
    return int(edge.label.split("_")[1])


@dataclass(frozen=True, eq=False)
class FunctionSource(Source):
    """Of an operator that exists only in this process."""

    described: Operator
    has_contract = False

    @property
    def operator(self) -> Operator:
        return self.described

    @property
    def code_hash(self) -> str:
        return "function"
