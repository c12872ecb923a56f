"""Which rows to grow from: few, that differ much, and that a wrong kernel would not pass by luck."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from opgold.cases.grown.rows.asking import Asker, DroppedError
from opgold.cases.grown.rows.call import Call
from opgold.cases.grown.rows.data import Palette, dtypes_of, is_ordinary
from opgold.cases.grown.rows.evidence import Evidence, Table
from opgold.cases.grown.rows.form import Form
from opgold.cases.grown.rows.habits import Habits
from opgold.cases.grown.rows.indices import indices_in
from opgold.cases.importers import sources
from opgold.cases.loader.selection import Selection
from opgold.golden.ttk.messages import MISSING_PACKAGE
from opgold.golden.ttk.row import KERNEL

_MOST_FORMS, _MOST_TRIED = 6, 10
_BEST_COUNT_OF_AXES = 3


@dataclass(frozen=True, eq=False)
class Examples:
    calls: Sequence[Call]
    selection: Selection

    @cached_property
    def table(self) -> Table:
        return Table(self.calls)

    @cached_property
    def palette(self) -> Palette:
        """The contract of a declared operator has the last word on dtypes anyway."""
        call, selection = self.calls[0], self.selection
        near = [call.case.file, *([call.row.plugin.members[0].file] if call.row.plugin else [])]
        is_kernel = call.row.level == KERNEL
        definition = sources.kernel_source(call.row.op, near, selection.headers).definition if is_kernel else None
        has_own_kernel = definition and selection.chip.name in definition.kernels
        return Palette(self.table, definition, selection.chip.name if has_own_kernel else selection.soc)

    def habits_of(self, call: Call) -> Habits:
        evidence = Evidence(call, self.table)
        return Habits(evidence, list(indices_in(evidence, self.palette.dtypes)))

    def forms(self) -> list[Form]:
        """The most telling first. Raises `DroppedError` if there is none."""
        definition, soc = self.palette.definition, self.palette.soc
        if definition and definition.kernels and soc not in definition.kernels and not self.calls[0].case.twin:
            raise DroppedError(
                f"{definition.file.name} has no kernel for {soc}, but for {', '.join(definition.kernels)}"
            )
        forms, errors, covered = list[Form](), list[DroppedError](), set[object]()
        for call in self.in_order(covered):
            try:
                forms.append(Form.learned(self.habits_of(self._usable(call)), Asker(self.selection)))
                covered.update(self._traits[call])
            except DroppedError as error:
                errors.append(DroppedError(f"{call.case.name}: {error}", error.reason))
            if len(forms) == _MOST_FORMS or len(forms) + len(errors) == _MOST_TRIED:
                break
        if not forms:
            raise next((each for each in errors if each.reason == MISSING_PACKAGE), errors[0])
        return sorted(forms, key=lambda form: -min(len(form.ties.ties), _BEST_COUNT_OF_AXES - 1))

    def in_order(self, covered: set[object]) -> Iterator[Call]:
        """Next comes the row with most traits that are not `covered`, which the caller adds to."""
        weaknesses, best = {call: _weakness(call) for call in self.calls}, dict[object, Call]()
        for call in sorted(self.calls, key=weaknesses.__getitem__):
            best.setdefault(self._traits[call], call)
        left = list(best.values())
        tried: set[object] = set()
        while left:
            call = max(left, key=lambda each: (not weaknesses[each][0], len(self._traits[each] - covered - tried)))
            left.remove(call)
            yield call
            tried |= self._traits[call] - covered

    def _usable(self, call: Call) -> Call:
        call = self.palette.with_ordinary_data(call)
        if self.palette.is_legal(call):
            return call
        if found := self.palette.retyped(call):
            return found[0]
        raise DroppedError(f"the definition does not allow its dtypes and formats on {self.palette.soc}")

    @cached_property
    def _traits(self) -> dict[Call, frozenset[object]]:
        def traits(call: Call) -> Iterator[object]:
            yield "dtypes", dtypes_of(call)
            yield "mode", self.table.mode_of(call)
            yield "ranks", tuple(len(shape) for shape in call.shapes)
            yield "formats", tuple(each.format for each in call.tensors.values())
            yield "ones", tuple(tuple(length == 1 for length in shape) for shape in call.shapes)
            yield "sizes", repr(self.table.sizes_of(call))

        return {call: frozenset(traits(call)) for call in self.calls}


def _weakness(call: Call) -> tuple[bool, bool, int, int, int]:
    lengths = {length for each in [call.main, *call.outputs.values()] for length in each.shape}
    is_idle = 0 in lengths or lengths <= {1}
    odd = sum(not is_ordinary(each) for each in call.drawn.values())
    return is_idle, bool(odd), abs(len(lengths - {1}) - _BEST_COUNT_OF_AXES), call.main.shape.count(1), call.size
