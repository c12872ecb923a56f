"""Where an operator comes from. Each case has one, and that is all that sets a plugin's case apart from any other."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgold.golden.compare.review import Review
from opgold.golden.conclusive import conclusive
from opgold.golden.expected import CaseData
from opgold.golden.spec.case import Case
from opgold.golden.spec.chips import Chip
from opgold.golden.spec.graph import GraphCall
from opgold.golden.spec.graph_calls import graph_call
from opgold.golden.spec.operator import Operator
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.tensors import Tensor

if TYPE_CHECKING:
    from opgold.golden.ttk.origin import Origin


class Source(ABC):
    """Plain data, from which a worker on any host gets the operator. The defaults are those of a declared one."""

    has_contract = True  # so its cases can be changed, and written as YAML
    may_fork = True  # making its data needs no other process

    @property
    @abstractmethod
    def operator(self) -> Operator: ...

    @property
    @abstractmethod
    def code_hash(self) -> str:
        """Of the code that makes its goldens."""

    @property
    def is_bundled(self) -> bool:
        return False

    @property
    def own_files(self) -> frozenset[Path]:
        """The user's files that its results depend on."""
        return frozenset()

    def is_listed_for(self, chip: Chip) -> bool:
        """A user knows best which chips an operator of their own is for."""
        return chip.operators is None or not self.is_bundled or self.operator.name in chip.operators

    def why_unverified(self) -> str:
        """Why it cannot tell whether a stored golden is stale, if it cannot."""
        return ""

    @property
    def suite(self) -> Path | None:
        """The operator's own YAML file, which need not exist."""
        return None

    @property
    def folders(self) -> tuple[Path, ...]:
        """The values of --ops that find it again."""
        return ()

    def data_of(self, case: Case) -> CaseData:
        return conclusive(case)[1]

    def attributes_of(self, case: Case) -> Mapping[str, Any]:
        return {each.name: case.arguments[each.name] for each in self.operator.attributes}

    def graph_call_of(self, case: Case) -> GraphCall:
        """The case as one node of a graph. It generates no data. Raises `NotCoveredError` with the reason."""
        return graph_call(case)

    def call_of(self, case: Case) -> object:
        """What a stored golden must have been made for. Its hash is stored, so it must not change."""
        return case.arguments

    def identity_of(self, case: Case) -> object:
        """The call, whatever its name and seed. Stored results are matched by its hash, so it must not change."""
        operator, arguments = self.operator, dict(case.arguments)
        # Left out, so that an operator can gain such an argument.
        usual = {each.name for each in operator.inputs if each.optional and arguments[each.name] is None}
        usual |= {each.name for each in operator.attributes if arguments[each.name] == each.default}
        for name, spec in case.inputs.items():
            if isinstance(spec.fill, Values) and spec.fill.drawn_from:
                arguments |= dict.fromkeys(case.outputs)  # their shapes may follow from the random values
                arguments[name] = replace(spec, fill=spec.fill.drawn_from)
        given = {name: value for name, value in arguments.items() if name not in usual}
        return [case.op, case.expect, given, case.arithmetic.hf32]

    def made(self, origin: "Origin | None") -> bool:
        """False if the record in a manifest shows that other files made the golden."""
        return True

    def adopted(self, case: Case, stored: CaseData, code_hash: str) -> CaseData:
        """Stored data, which the code with that hash made, ready for this case. Raises `OtherGoldenError`."""
        return stored

    def review(self, data: CaseData, actual: Mapping[str, Tensor], policy: str) -> Review:
        """What is left for the policy to judge."""
        return Review(actual, data.expected)


class OtherGoldenError(Exception):
    """Today's reference disagrees with a stored golden."""
