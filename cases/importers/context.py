"""What the reader of a row needs besides the row, and the cases that it can give."""

import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import xxhash

from opgold.cases.loader.cursor import Place
from opgold.cases.loader.scope import LONGEST_NAME, Scope
from opgold.cases.loader.selection import Selection
from opgold.cases.loader.views import check_view
from opgold.golden.spec.case import BAD_ROW, NO_GOLDEN, Case
from opgold.golden.spec.contract import Validation
from opgold.golden.spec.operator import Operator
from opgold.golden.tensor.tensors import TensorSpec
from opgold.golden.ttk.plugin_operator import PluginOperator
from opgold.golden.ttk.row import KERNEL, Level, Plugin, Row, members_of
from opgold.system.errors import InputError, SkipReason, TooLargeToReadError

WRONG_KIND = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)  # what an odd value in a row raises


@dataclass(frozen=True)
class Context:
    selection: Selection
    place: Place
    op: str  # as written
    name: str  # of the case
    files: tuple[Path, ...]  # that have to be loaded for it to get this name

    def scope(self, operator: Operator) -> Scope:
        selection = self.selection
        return Scope(
            selection.catalogue.source_of(operator.name),
            selection.soc,
            selection.seed,
            arithmetic=selection.arithmetic,
            chosen_chip=selection.chip,
        )

    def plugin(self, level: Level) -> tuple[Plugin | None, SkipReason | None]:
        plugins = self.selection.plugins
        try:
            plugin = plugins.find(level, self.op, self.place.file)
        except InputError as error:
            return None, SkipReason("error", "plugin_error", str(error))
        remedy = "no plugin has its golden" if plugins.paths else "give its golden.py with --plugins"
        name = f"the kernel {self.op}" if level == KERNEL else self.op  # an operator may have that name
        return plugin, None if plugin else SkipReason("skip", NO_GOLDEN, f"opgold does not declare {name}; {remedy}")

    def near(self, plugin: Plugin | None) -> list[Path]:
        return [self.place.file, *([plugin.members[0].file] if plugin else [])]

    def undeclared(self, row: Row, specs: Mapping[str, TensorSpec], skip_reason: SkipReason | None = None) -> Case:
        names = members_of(row.inputs + row.outputs)
        if len(set(names)) < len(names):
            raise InputError(f"two of its tensors would have one name: {', '.join(names)}")
        for name, spec in specs.items():
            if spec.size >= 2**63:
                raise InputError(f"{name} would be {spec}, whose size does not fit int64")
            if spec.is_view:
                check_view(name, spec, written=name in members_of(row.outputs))
        # Findings can name these.
        numbers = {name: _whole_numbers(value) for name, value in row.attributes.items() if name not in specs}
        return Case(
            source=PluginOperator(row),
            op=self.op,
            name=self.name,
            arguments={**{name: value for name, value in numbers.items() if value is not None}, **specs},
            validation=Validation((), (), (), row.api or self.op, ()),
            soc=self.selection.soc,
            chosen_chip=self.selection.chip,
            seed=self.selection.seed,
            file=self.place.file,
            line=self.place.line,
            arithmetic=self.selection.arithmetic,
            left_out=skip_reason,
        )

    def left_out(self, outcome: Literal["skip", "error"], reason: str, message: str) -> Case:
        return self.undeclared(Row(op=self.op), {}, SkipReason(outcome, reason, message))


def _whole_numbers(value: Any) -> int | tuple[int, ...] | None:
    items = value if isinstance(value, list | tuple) else [value]
    if not all(type(item) is int and abs(item) < 2**63 for item in items):
        return None
    return value if type(value) is int else tuple(items)


@dataclass
class Names:
    """Tables repeat names, and have some that no folder could take."""

    _taken: dict[tuple[str, str], list[Path]] = field(default_factory=dict)

    def take(self, op: str, written: str, file: Path) -> tuple[str, tuple[Path, ...]]:
        """The name, and the files with its namesakes so far. A repeat is named as TTK names it."""
        name = "".join("_" if each in "/\\" or unicodedata.category(each)[0] in "CZ" else each for each in written)
        name = within_limit("_" + name[1:] if name.startswith(".") else name)
        files = self._taken.setdefault((op, name), [])
        files.append(file)
        if len(files) == 1:
            return name, (file,)
        other, more = self.take(op, f"{name}_{op}_dup{len(files) - 1}", file)
        return other, tuple(dict.fromkeys([*files, *more]))


def within_limit(name: str) -> str:
    if len(name.encode()) <= LONGEST_NAME:
        return name
    return f"{name.encode()[: LONGEST_NAME - 9].decode(errors='ignore')}-{xxhash.xxh32_hexdigest(name.encode())}"


def guarded(context: Context, read: Callable[..., Case], *arguments: Any) -> Case:
    """One bad row costs that row. `read` raises `NotImplementedError` for a good one that opgold cannot use."""
    try:
        with context.place.blamed():
            case = read(context, *arguments)
    except InputError as error:
        if isinstance(error.__cause__, TooLargeToReadError):
            case = context.left_out("skip", "not_supported", str(error.__cause__))
        else:
            case = context.left_out("error", BAD_ROW, str(error))
    except NotImplementedError as error:
        case = context.left_out("skip", "not_supported", str(error))
    except WRONG_KIND as error:
        case = context.left_out("error", BAD_ROW, str(context.place.error(f"{type(error).__name__}: {error}")))
    words = (*map(_resolved, context.files), *context.selection.reading_flags)
    return replace(case, written_op=context.op, loaded_by=words)


@lru_cache(maxsize=64)
def _resolved(file: Path) -> str:
    return str(file.resolve())
