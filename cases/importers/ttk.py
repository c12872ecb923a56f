"""The cases of a TTK table."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from opgold.cases.importers.aclnn_rows import aclnn_case
from opgold.cases.importers.context import Context, Names, guarded
from opgold.cases.importers.declared import NOT_COVERED, case_of_row, values_of, with_declared_call
from opgold.cases.importers.kernel_rows import kernel_case
from opgold.cases.importers.precedence import operator_for_row
from opgold.cases.importers.slots import is_sequence
from opgold.cases.importers.tables import API, NAME, OP, Line, read_lines
from opgold.cases.loader.cursor import Place
from opgold.cases.loader.selection import Selection
from opgold.golden.spec.case import NO_GOLDEN, UNKNOWN_OP, Case
from opgold.golden.spec.chips import Chip, current_name
from opgold.golden.spec.operator import Arguments, Operator
from opgold.golden.ttk.row import ACLNN, KERNEL, Level
from opgold.system.errors import InputError, NotCoveredError, SkipReason, describe

_MANUAL = ("manual_input_binaries", "manual_tensor_binaries", "manual_golden_binaries")


def load_table(file: Path, selection: Selection, names: Names) -> Iterator[Case]:
    for line in read_lines(file, selection.encoding):
        level: Level = ACLNN if API in line.cells else KERNEL
        written = line.text(API) or line.text(OP)
        op = re.sub(r"\W", "_", written, flags=re.ASCII)[:100] or UNKNOWN_OP
        name = line.text(NAME) or f"auto_testcase_name_{line.position}"
        place = Place(file, line.number, f"sheet {line.sheet}" if line.sheet else "")
        operator = operator_for_row(
            selection, level, op, partial(_parameters, Context(selection, place, op, name, ()), line, level)
        )
        if op == UNKNOWN_OP or selection.wants(op, operator.name if operator else op):
            name, files = names.take(operator.name if operator else op, name, file)
            context = Context(selection, place, op, name, files)
            yield guarded(context, _case, line, level, operator)


def _parameters(context: Context, line: Line, level: Level, _operator: Operator) -> Arguments:
    return values_of(aclnn_case(context, line) if level == ACLNN else kernel_case(context, line))


def _case(context: Context, line: Line, level: Level, operator: Operator | None) -> Case:
    written = line.text(API) or line.text(OP)
    if line.problem:
        raise InputError(line.problem)
    if not _is_enabled(line):
        return context.left_out("skip", "disabled", "its is_enabled is false")
    if level == ACLNN and "." in written:
        return context.left_out(
            "skip", "framework_call", f"{written} is a framework's function, which opgold does not call"
        )
    if written != context.op:
        raise InputError(f"{OP} or {API}: expected a name, not {describe(written or None)}")
    if not _is_for(line, context.selection.chip):
        return context.left_out("skip", "unsupported_soc", f"its soc_series is {line.text('soc_series')}")
    if manual := [column for column in _MANUAL if re.search(r"\w", line.text(column).replace("None", ""))]:
        raise NotImplementedError(f"opgold does not read the files of {manual[0]}")
    as_written = aclnn_case(context, line) if level == ACLNN else kernel_case(context, line)
    try:
        return case_of_row(context, operator, as_written) if operator else with_declared_call(context, as_written)
    except NotCoveredError as error:
        assert operator
        if not (as_written.left_out and as_written.left_out.reason == NO_GOLDEN):
            return as_written
        message = f"no plugin has its golden, and {operator.name} does not cover it: {error}"
        return replace(as_written, left_out=SkipReason("skip", NOT_COVERED, message))


def _is_enabled(line: Line) -> bool:
    value = line.value("is_enabled")
    if value not in (None, True, False):
        raise InputError(f"is_enabled: expected TRUE, FALSE, 1 or 0, not {describe(value)}")
    return value is None or bool(value)


def _is_for(line: Line, target: Chip) -> bool:
    """A chip that the row does not name counts as the one that it follows, if it has all of that one's operators."""
    text = line.text("soc_series")
    written = line.value("soc_series", bare_words=True) if text.startswith(("(", "[", "'")) else text.split(",")
    names = [str(name).strip().lower() for name in (written if is_sequence(written) else [written]) if name]
    if wrong := [name for name in names if not re.fullmatch(r"-?\w+", name)]:
        raise InputError(f"soc_series: {describe(wrong[0])} is not the name of a chip")
    chips = {name: current_name(name.lstrip("-")) for name in names}
    allowed, excluded = (
        [chip for name, chip in chips.items() if name.startswith("-") == is_out] for is_out in (False, True)
    )
    if target.name in chips.values():
        return target.name not in excluded
    return target.follows not in excluded and (not allowed or (target.follows in allowed and target.operators is None))
