"""From the arguments that a file gives to a complete case."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from opgold.cases.loader.cursor import Cursor, Place
from opgold.cases.loader.tolerance_file import read_budget
from opgold.cases.loader.views import check_view
from opgold.golden.catalogue.source import Source
from opgold.golden.data.indices import extremes
from opgold.golden.data.random_inputs import generate_tensor
from opgold.golden.data.recorded import excerpt_of, file_of
from opgold.golden.spec import by_name, contract
from opgold.golden.spec.arithmetic import Arithmetic
from opgold.golden.spec.case import Case, Tier
from opgold.golden.spec.chips import Chip, bundled_chips, chip_named, chips_with_contracts, current_name
from opgold.golden.spec.evaluation import Evaluator
from opgold.golden.spec.fields import Flag
from opgold.golden.spec.hardware import Hardware
from opgold.golden.spec.laying_out import why_not_laid_out
from opgold.golden.spec.operator import Arguments, Operator
from opgold.golden.spec.socs import DEFAULT_SOC, SOCS
from opgold.golden.spec.tolerances import Budget
from opgold.golden.tensor.fills import Values
from opgold.golden.tensor.number_types import Integer
from opgold.golden.tensor.tensors import Tensor, TensorSpec, check_readable
from opgold.system import limits
from opgold.system.errors import InputError, describe, unknown_name

SCOPE_KEYS = ("tier", "socs", "tolerance", "hf32")
LONGEST_NAME = 200  # bytes; file systems stop at 255
_MOST_HELD = 2**16  # elements from a file that a case holds itself, where the contract reads them


@dataclass(frozen=True)
class Scope:
    """What the cases of a document have in common. An explicit case can change the SCOPE_KEYS for itself."""

    source: Source
    soc: str
    seed: int
    prefix: str = ""
    tier: Tier = "core"
    socs: tuple[str, ...] = SOCS
    tolerance: Budget | None = None
    arithmetic: Arithmetic = field(default_factory=Arithmetic)
    degenerate: tuple[str, ...] = ()  # names of cases
    as_stored: bool = False  # see `Case.as_stored`
    chosen_chip: Chip | None = None  # see `Case.chip`

    @property
    def operator(self) -> Operator:
        return self.source.operator

    @cached_property
    def contract_soc(self) -> str:
        """Cases of an operator that the SoC lacks are still loaded, so as to be reported as skipped."""
        return next(soc for soc in (self.soc, DEFAULT_SOC, *SOCS) if soc in self.operator.dtypes)

    @property
    def chip(self) -> Chip:
        return self.chosen_chip or chip_named(self.soc)

    @property
    def hardware(self) -> Hardware:
        return (self.chip if self.contract_soc == self.soc else chip_named(self.contract_soc)).hardware

    @property
    def is_wanted(self) -> bool:
        return self.contract_soc in self.socs or (self.chip.is_borrowing and self.chip.name in self.socs)

    def changed_by(self, entries: dict[str, Cursor]) -> "Scope":
        return replace(
            self,
            tier=entries["tier"].read(Tier) if "tier" in entries else self.tier,
            socs=tuple(map(self._chip_name, entries["socs"].items())) if "socs" in entries else self.socs,
            tolerance=read_budget(entries["tolerance"]) if "tolerance" in entries else self.tolerance,
            arithmetic=self._with_hf32(entries["hf32"]) if "hf32" in entries else self.arithmetic,
        )

    def _chip_name(self, item: Cursor) -> str:
        if (name := current_name(item.text())) not in bundled_chips() and name not in self.chip.users_names:
            raise item.error(unknown_name("SoC", item.text(), [*chips_with_contracts(), *self.chip.users_names]))
        return name

    def _with_hf32(self, entry: Cursor) -> Arithmetic:
        if not by_name.takes(self.operator.reference, "hf32"):
            raise entry.error(f"{self.operator.name} has no products that could be taken in HF32")
        return Arithmetic(hf32=entry.read(Flag), saturation=self.arithmetic.saturation)

    def case(self, name: str, given: Arguments, place: Place, **more: Any) -> Case:
        """`more` are further fields of the case."""
        with place.blamed():
            drawn_as = more.get("drawn_as") or (self.seed, f"{self.operator.name}/{self.prefix}{name}")
            arguments = self.complete(given, drawn_as, evaluator := Evaluator(self.operator.plan))
            validation = contract.validate(self.operator, arguments, self.contract_soc, evaluator)
            for tensor in self.operator.api_named(validation.api).overwritten_in(arguments):
                if arguments[tensor].is_view:
                    check_view(tensor, arguments[tensor], written=True)
            for tensor, spec in () if validation.broken else arguments.items():
                if isinstance(spec, TensorSpec) and spec.size > limits.ELEMENTS:
                    raise InputError(
                        f"{tensor} would be {spec}, with more than the limit of {limits.ELEMENTS:,} elements"
                    )
        return self.named(name, arguments, validation, place, **more)

    def complete(self, given: Arguments, drawn_as: tuple[int, str], evaluator: Evaluator | None = None) -> Arguments:
        def fix(tensor: str, spec: TensorSpec) -> TensorSpec:
            file = file_of(spec)
            if not spec.marks and ((file and spec.size > _MOST_HELD) or excerpt_of(spec) is not None):
                return spec
            check_readable(spec.size)
            if _is_written_out(spec):
                return spec
            _check_view(tensor, spec, written=False)
            origin = None if isinstance(spec.fill, Values) or spec.marks or file else spec.fill
            elements = generate_tensor(spec, *drawn_as, tensor).data.tobytes()
            return spec.but(fill=Values(elements, origin, file), marks=())

        arguments = contract.complete(self.operator, given, self.contract_soc, fix, evaluator)
        for tensor, spec in arguments.items():
            if not isinstance(spec, TensorSpec):
                continue
            if (spec.size or max(spec.shape)) >= 2**63:
                raise InputError(f"{tensor} would be {spec}, whose size does not fit int64")
            if spec.is_view:
                _check_view(
                    tensor, spec, written=any(output.name == tensor for output in self.operator.outputs_in(arguments))
                )
        return arguments

    def named(
        self, name: str, arguments: Arguments, validation: contract.Validation, place: Place, **more: Any
    ) -> Case:
        full_name = self.prefix + check_name(name, place)
        if len(full_name.encode()) > LONGEST_NAME:
            raise place.error(f"the case name is longer than {LONGEST_NAME} bytes; give it a shorter one")
        if not self.as_stored and (why := why_not_laid_out(arguments, validation)):
            raise place.error(why)
        return Case(
            source=self.source,
            op=self.operator.name,
            name=full_name,
            arguments=arguments,
            validation=validation,
            soc=self.soc,
            seed=self.seed,
            file=place.file,
            line=place.line,
            tier=self.tier,
            tolerance=self.tolerance,
            arithmetic=self.arithmetic,
            degenerate=name in self.degenerate,
            as_stored=self.as_stored,
            chosen_chip=self.chosen_chip,
            **more,
        )

    def explain_broken(self, case: Case) -> str:
        texts = {rule.name: rule.text for rule in self.operator.contract}
        rules = " and ".join(f"rule {name!r} ({texts[name]})" for name in case.validation.broken)
        read = {each.name for each in self.operator.inputs if each.read_by_contract}
        tensors = ", ".join(
            f"{name} is {spec}{_content(spec, is_read=name in read)}"
            for name, spec in (case.inputs | case.outputs).items()
        )
        return f"breaks {rules} on {self.contract_soc}; {tensors}"


def _is_written_out(spec: TensorSpec) -> bool:
    """Whether its fill is already what the contract reads."""
    fill = spec.fill
    if not isinstance(fill, Values) or fill.drawn_from or fill.read_from or spec.marks or spec.is_view:
        return False
    return len(fill.elements) == spec.size * spec.dtype.storage.itemsize


def _check_view(name: str, spec: TensorSpec, *, written: bool) -> None:
    """Generated elements that share a place are given one value. Those of a file must have it."""
    check_view(name, spec, written=written)
    if (file := file_of(spec)) and not isinstance(spec.fill, Values) and spec.is_view and spec.layout.may_overlap:
        laid_out = generate_tensor(replace(spec, marks=()), 0, "", name)
        if not laid_out.has_bits_of(Tensor(spec.dtype, file())):
            raise InputError(
                f"the strides of {name} put several elements in one place, but their values in {file.saved.path} differ"
            )


def _content(spec: TensorSpec, *, is_read: bool) -> str:
    """What may show why a rule is broken."""
    file, is_integer = file_of(spec), isinstance(spec.dtype, Integer)
    if is_read and is_integer and isinstance(spec.fill, Values) and not (file and spec.size > 16):
        return f" = {describe(spec.integers())}"
    if file and is_integer and spec.size:
        return " from {}, with values from {} to {}".format(file.saved.path.name, *extremes(spec))
    return ""


def check_name(name: str, place: Place) -> str:
    """A name becomes a folder, and the first word of a line of `opgold list`."""
    if not name or name.startswith(".") or "/" in name or "\\" in name:
        raise place.error(
            f"the name {name!r} cannot be a folder inside the output folder: "
            "it must not be empty, start with a dot or contain a slash"
        )
    if " " in name or not name.isprintable():
        raise place.error(f"the name {name!r} contains a space or a control character; use _ instead")
    return name
