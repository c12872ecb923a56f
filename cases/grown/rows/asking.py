"""Make a case of a call, and ask its contract or its plugin whether that is valid."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from opgold.cases.grown.rows.call import Call
from opgold.cases.importers.aclnn_rows import aclnn_case
from opgold.cases.importers.context import WRONG_KIND, Context
from opgold.cases.importers.declared import case_of_row, with_declared_call
from opgold.cases.importers.kernel_rows import kernel_case
from opgold.cases.importers.tables import API, OP, Line
from opgold.cases.loader.cursor import Place
from opgold.cases.loader.selection import Selection
from opgold.golden.expected import CaseData
from opgold.golden.spec import by_name
from opgold.golden.spec.case import Case
from opgold.golden.tensor.tensors import Tensor
from opgold.golden.ttk import goldens
from opgold.golden.ttk.messages import PluginError
from opgold.golden.ttk.plugin_operator import PluginOperator, row_of
from opgold.golden.ttk.row import COMPLEX32, UINT1
from opgold.system.errors import InputError, NotCoveredError

_MOST_ELEMENTS = 2**21  # of the inputs of a call, and of its outputs
INVALID = "invalid"


class DroppedError(Exception):
    """The call is no case."""

    def __init__(self, message: str, reason: str = INVALID) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True)
class Answer:
    call: Call  # with the shapes of its goldens
    judged: frozenset[str] | None = None  # the outputs that have goldens; None where a contract has answered
    is_steady: bool = True


def read_row(selection: Selection, example: Case, cells: Mapping[str, str], name: str) -> Case:
    """As the reader of its table would, but marked as grown. Raises `DroppedError`."""
    op = cells.get(API) or cells[OP]
    context = Context(selection, Place(example.file, example.line), op, name, (Path(example.file),))
    try:
        case = (aclnn_case if API in cells else kernel_case)(context, Line(example.line, cells, 0))
        if example.source.has_contract:
            case = case_of_row(context, example.operator, case, infers_outputs=True)
        else:
            case = replace(case, op=example.op, source=PluginOperator(replace(row_of(case), example=example.name)))
            case = with_declared_call(context, case) if example.declared else case
    except (InputError, NotCoveredError, NotImplementedError, *WRONG_KIND) as error:
        raise DroppedError(str(error)) from None
    return replace(case, written_op=example.written_op, loaded_by=example.loaded_by)


@dataclass(frozen=True)
class Asker:
    selection: Selection

    def case(self, call: Call, name: str) -> Case:
        return read_row(self.selection, call.case, call.cells(name), name)

    def answer(self, call: Call, name: str = "", *, checks_drift: bool = False) -> Answer:
        """Under a name, with the data of that case. Otherwise the seed makes no difference. Raises `DroppedError`."""
        _check_size(call.input_size)
        case = self.case(call, name) if name else self._unseeded.case(call, call.case.name)
        if case.source.has_contract:
            known = {**case.operator.with_lists(case.arguments), "soc": case.soc}
            tests = (each for each in case.operator.well_defined if by_name.can_call(each, known))
            if case.validation.api_limits or not all(by_name.call(each, known) for each in tests):
                raise DroppedError("its result is not well defined")
            _check_size(sum(spec.size for spec in case.outputs.values()))
            return Answer(call)
        with _asking(case):
            found = goldens.tried(case, row_of(case), checks_drift=checks_drift)
        other = {name: shape for name, shape in found.shapes.items() if shape != case.arguments[name].shape}
        free = [name for name, each in call.outputs.items() if each.dtype not in (COMPLEX32, UINT1)]
        if wrong := [name for name in other if name not in free]:
            raise DroppedError(f"its plugin gives {wrong[0]} another shape than the row")
        shaped = call.with_tensors({name: call.outputs[name].reshaped(shape) for name, shape in other.items()})
        _check_size(sum(each.size for each in shaped.outputs.values()))
        return Answer(shaped, frozenset(found.shapes.keys() & case.outputs.keys()), found.is_steady)

    def data(self, call: Call, given: Mapping[str, Tensor] | None = None) -> CaseData:
        """Of a call that a plugin has answered. Raises `DroppedError`."""
        with _asking(case := self._unseeded.case(call, call.case.name)):
            return goldens.generate(case, row_of(case), given)

    @cached_property
    def _unseeded(self) -> "Asker":
        return Asker(replace(self.selection, seed=0))


def _check_size(elements: int) -> None:
    if elements > _MOST_ELEMENTS:
        raise DroppedError(f"it has more than {_MOST_ELEMENTS:,} elements")


@contextmanager
def _asking(case: Case) -> Iterator[None]:
    if case.left_out:
        raise DroppedError(case.left_out.message, case.left_out.reason)
    try:
        yield
    except PluginError as error:
        raise DroppedError(error.message, error.reason) from None
