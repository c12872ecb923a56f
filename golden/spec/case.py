"""One call of one operator, and what is expected of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from opgold.golden.spec.arithmetic import Arithmetic
from opgold.golden.spec.cann_versions import CannVersion
from opgold.golden.spec.chips import Chip, chip_named
from opgold.golden.spec.contract import Validation
from opgold.golden.spec.laying_out import laid_out, special_tensors
from opgold.golden.spec.operator import Api, Arguments, Operator
from opgold.golden.spec.record import record_of
from opgold.golden.spec.tolerances import Budget
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import SkipReason

if TYPE_CHECKING:
    from opgold.golden.catalogue.source import Source

Tier = Literal["core", "nightly", "huge"]  # each includes the ones before
TIERS: tuple[Tier, ...] = get_args(Tier)
Expect = Literal["ok", "reject"]


NO_GOLDEN, BAD_ROW, BAD_FILE = "no_golden", "bad_row", "bad_file"
UNKNOWN_OP = "unread"  # in the id of a row or a file whose operator cannot be told


@dataclass(frozen=True)
class Twin:
    """The same row as its plugin would compute it."""

    case: "Case"
    inputs: Mapping[str, str]  # by its name, the declared input with the same data
    transposed: tuple[str, ...] = ()  # those of its inputs that have the last two axes swapped


@dataclass(frozen=True)
class DeclaredCall:
    """The call of a row that stays its plugin's, as the bundled operator has it. Known defects are told by it."""

    case: "Case"
    names: Mapping[str, str]  # by the row's name of a tensor, the operator's


@dataclass(frozen=True)
class Case:
    source: "Source"
    op: str
    name: str
    arguments: Arguments
    validation: Validation
    soc: str  # whose contract applies
    seed: int
    file: Path
    line: int
    tier: Tier = "core"
    factor: str = ""  # with `level`, how a variant differs from its base
    level: str = ""
    tolerance: Budget | None = None
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    levels: tuple[tuple[str, str], ...] = ()  # each factor that is no mere number, with its level as YAML has it
    generated: bool = False  # by the nightly tier, and not written down
    drawn_as: tuple[int, str] | None = None  # the seed and the id that its data is generated for, if not its own
    repeats_base: bool = False  # its level is written out, and changes nothing
    degenerate: bool = False  # its file says that its golden is meant to be constant, or to ignore an input
    written_op: str = ""  # what its table calls the operator
    twin: Twin | None = None
    declared: DeclaredCall | None = None
    left_out: SkipReason | None = None
    loaded_by: tuple[str, ...] = ()  # the files and flags that load it again, if it is from TTK or ATK
    unjudged: tuple[str, ...] = ()  # outputs that turn out to have no golden
    # A row of a table gives the shapes of the storage. Only a tensor that has both shapes is laid out.
    as_stored: bool = False
    chosen_chip: Chip | None = field(default=None, compare=False)  # None stands for the SoC itself
    cann: CannVersion | None = None  # whose contract `validation` follows, if one is named; see `earlier.on_cann`
    on_newest: Validation | None = None  # what the newest contract says, where that differs

    def __post_init__(self) -> None:
        """Raises `InputError` for a valid call that cannot be laid out."""
        if special_tensors(self.arguments) and self.source.has_contract:
            soc = self.soc if self.soc in self.operator.dtypes else next(iter(self.operator.dtypes))
            arguments = laid_out(self.operator, self.arguments, self.newest_validation, soc, as_stored=self.as_stored)
            object.__setattr__(self, "arguments", arguments)

    @property
    def id(self) -> str:
        return f"{self.op}/{self.name}"

    @property
    def newest_validation(self) -> Validation:
        return self.on_newest or self.validation

    @property
    def newest(self) -> "Case":
        """Under the newest contract, which alone decides its identity and its data."""
        return replace(self, validation=self.newest_validation, on_newest=None, cann=None) if self.cann else self

    @property
    def operator(self) -> Operator:
        return self.source.operator

    @property
    def api(self) -> Api:
        return self.operator.api_named(self.validation.api)

    @property
    def expect(self) -> Expect:
        return "reject" if self.validation.broken else "ok"

    @property
    def available(self) -> bool:
        """Whether the chip has the operator at all."""
        return self.soc in self.operator.dtypes and self.source.is_listed_for(self.chip)

    @property
    def chip(self) -> Chip:
        """The one that --soc has named. It may only borrow the contracts of `soc`."""
        return self.chosen_chip or chip_named(self.soc)

    @property
    def skip_reason(self) -> SkipReason | None:
        if self.left_out or self.available:
            return self.left_out
        if self.soc in self.operator.dtypes:
            return SkipReason("skip", "unsupported_soc", self.chip.why_unlisted(self.op))
        borrower = f", whose contracts {self.chip.name} borrows," if self.chip.is_borrowing else ""
        return SkipReason("skip", "unsupported_soc", f"{self.soc}{borrower} has no {self.op}")

    @property
    def main_input(self) -> TensorSpec | None:
        return next((self.arguments[each.name] for each in self.operator.inputs), None)

    @cached_property
    def inputs(self) -> dict[str, TensorSpec]:
        """Those that are neither absent nor null."""
        inputs = self.operator.inputs_in(self.arguments)
        return {each.name: spec for each in inputs if (spec := self.arguments[each.name])}

    @cached_property
    def outputs(self) -> dict[str, TensorSpec]:
        outputs = self.operator.outputs_in(self.arguments)
        return {each.name: spec for each in outputs if not each.is_absent(spec := self.arguments[each.name])}

    @property
    def passed_outputs(self) -> dict[str, TensorSpec]:
        """With the empty tensors that stand for absent ones."""
        outputs = self.operator.outputs_in(self.arguments)
        return {each.name: spec for each in outputs if (spec := self.arguments[each.name])}

    @property
    def formats(self) -> dict[str, str | None]:
        return {name: spec.format for name, spec in self.inputs.items()}

    @property
    def attributes(self) -> dict[str, Any]:
        return dict(self.source.attributes_of(self))

    @property
    def record(self) -> dict[str, Any]:
        """The call as its manifest would have it, in the types of JSON. No data is generated."""
        return record_of(self)

    def __repr__(self) -> str:
        return f"<Case {self.id} on {self.chip.name}: {self.expect}>"
