"""One call that a model made, as a call of a declared operator."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from pathlib import Path
from typing import Any

from opgold.cases.loader.cursor import Place
from opgold.cases.loader.scope import Scope
from opgold.cases.loader.selection import Selection
from opgold.golden.spec import lists
from opgold.golden.spec.calls import checked
from opgold.golden.spec.case import Case
from opgold.golden.spec.operator import Arguments
from opgold.golden.tensor import fills
from opgold.golden.tensor.tensors import ND, NO_VIEW, TensorSpec
from opgold.system.errors import InputError, NotCoveredError, TooLargeToReadError

_ALIGNMENT = 512  # bytes, of what a device allocates


class Why(Enum):
    """Why a call has no case."""

    UNSETTLED = "not determined by the available information"
    NO_OPERATOR = "of operators that opgold lacks"
    BLOCKED = "in a blocked format"
    NOT_COVERED = "outside opgold's contract"
    NO_KERNEL = "without a kernel (views, allocations)"
    NOT_SELECTED = "not selected"
    UNREAD = "unreadable"


class LeftOutError(Exception):
    def __init__(self, why: Why, detail: str = "") -> None:
        super().__init__(detail)
        self.why, self.detail = why, detail


@dataclass(frozen=True)
class Observed(fills.Uniform):
    """The least and the greatest value that a tensor had. Calls that differ only in these are the same call."""

    @staticmethod
    def over(one: "Observed | None", other: "Observed | None") -> "Observed | None":
        return one and other and Observed(min(one.low, other.low), max(one.high, other.high))


@dataclass(frozen=True)
class Call:
    op: str
    given: Arguments  # as a case file would give them
    note: str = ""  # how the case differs from what the model did


@dataclass(frozen=True)
class Fitted:
    """A call that its operator's contract takes."""

    case: Case
    given: Arguments
    note: str = ""
    ranges: Mapping[str, Observed | None] = field(default_factory=dict)  # by input

    @property
    def key(self) -> Hashable:
        """Equal for the same call, also in another process."""
        case, given = self.case, self.inputs
        inputs = [
            (name, _described(spec), given[name].fill if name in given else None) for name, spec in case.inputs.items()
        ]
        outputs = [(name, _described(spec)) for name, spec in case.outputs.items()]
        return case.op, repr(inputs), repr(outputs), repr(sorted(case.attributes.items()))

    @property
    def inputs(self) -> dict[str, TensorSpec]:
        """Those that are not derived, as they were given."""
        return dict(_tensors(self.given))


def fitted(call: Call, selection: Selection) -> Fitted:
    """Raises `LeftOutError`."""
    source = selection.catalogue.source_of(call.op)
    scope = Scope(source, selection.soc, selection.seed, arithmetic=selection.arithmetic, chosen_chip=selection.chip)
    operator = source.operator
    ranges = {name: spec.fill for name, spec in _tensors(call.given) if isinstance(spec.fill, Observed)}
    try:
        given = checked(operator, {name: _without_observed(value) for name, value in call.given.items()})
        case = scope.case("call", given, Place(Path(), 0))
    except (InputError, NotCoveredError) as error:
        specs = [(name, spec) for name, spec in call.given.items() if isinstance(spec, TensorSpec)]
        dense = {name: replace(spec, **NO_VIEW) for name, spec in specs if spec.layout.may_overlap}
        if dense and isinstance(error.__cause__, TooLargeToReadError):
            note = f"In the model, {' and '.join(dense)} had a broadcast view, too large for a case. {call.note}"
            return fitted(Call(call.op, {**call.given, **dense}, note.strip()), selection)
        raise LeftOutError(Why.NOT_COVERED, f"as {call.op}, {error.__cause__ or error}") from None
    if case.validation.broken:
        first = replace(case, validation=replace(case.validation, broken=case.validation.broken[:1]))
        raise LeftOutError(Why.NOT_COVERED, f"as {call.op}, it {scope.explain_broken(first)}")
    # Indices keep the operator's own data, which is valid by construction.
    free = [each.name for each in operator.inputs_in(case.arguments) if not (each.read_by_contract or each.fill)]
    return Fitted(case, given, call.note, {name: ranges.get(name) for name in free if name in case.inputs})


def _tensors(given: Arguments) -> Iterator[tuple[str, TensorSpec]]:
    for name, value in given.items():
        members = lists.spread(name, value) if isinstance(value, tuple) else [(name, value)]
        yield from ((member, spec) for member, spec in members if isinstance(spec, TensorSpec))


def _without_observed(value: Any) -> Any:
    if isinstance(value, tuple | list):
        return tuple(map(_without_observed, value))
    return replace(value, fill=None) if isinstance(value, TensorSpec) and isinstance(value.fill, Observed) else value


def _described(spec: TensorSpec) -> Hashable:
    """A stride on an axis of length 1 is never used, and an offset shows only as an alignment."""
    strides = [stride for stride, length in zip(spec.layout.strides, spec.shape, strict=True) if length > 1]
    return (
        spec.dtype.name,
        spec.shape,
        spec.format or ND,
        tuple(strides),
        within_alignment(spec.offset, spec.dtype.bits),
    )


def within_alignment(offset: int, bits: int) -> int:
    return offset % (_ALIGNMENT * 8 // bits)
