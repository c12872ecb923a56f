"""What opgold makes of an operator's folder, for those who go on to declare the operator. No plugin runs."""

import itertools
import string
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from opgold.cases.grown.rows.call import Call, Operand
from opgold.cases.grown.rows.examples import Examples
from opgold.cases.grown.rows.habits import Habits
from opgold.cases.grown.ties import Slot
from opgold.cases.importers import sources
from opgold.cases.importers.loading import Loader
from opgold.cases.loader.files import TABLES, case_files
from opgold.cases.loader.selection import Selection
from opgold.golden.cann_sources.folders import sources_in
from opgold.golden.cann_sources.records import Definition, Proto
from opgold.golden.catalogue.lookup import plain_name
from opgold.golden.spec.socs import DEFAULT_SOC
from opgold.golden.ttk.finding import Plugins
from opgold.golden.ttk.row import KERNEL, Plugin
from opgold.system.errors import InputError

_MOST_EXAMPLES = 6


@dataclass(frozen=True)
class Example:
    name: str
    tensors: Mapping[str, Operand]  # by name, with dtype, shape, format and range; an output has no range
    attributes: Mapping[str, Any]  # also those that give an input its values
    # By tensor, for each axis: a letter, which tied lengths share; "a/2" or "a+1"; a number that the rows fix; or "?"
    # where only the golden tells.
    shapes: Mapping[str, tuple[str, ...]]
    indices: Mapping[str, tuple[tuple[Slot, ...], ...]]  # by input, the products of lengths that its values stay within


@dataclass(frozen=True)
class Inferred:
    proto: Proto | None
    definition: Definition | None
    api: str  # the aclnn function that is generated from the definition, if one is
    plugin: Plugin | None
    examples: tuple[Example, ...]  # kernel rows that differ much, the most telling first


def inferred_from(folder: Path, op: str = "", soc: str = DEFAULT_SOC) -> Inferred:
    """Of the operator `op`, by default the one that the folder is named for or else its first. Raises `InputError`."""
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    folder = folder.resolve()
    selection = Selection(soc=soc, plugins=Plugins((folder,)))
    try:
        tables = [file for file in case_files(folder) if file.suffix.lower() in TABLES]
    except InputError:
        tables = []
    loader = Loader(selection, is_alone=False)
    calls = [call for file in tables for call in map(Call.of, loader.cases(file)) if call.tensors]
    calls = [call for call in calls if call.row.level == KERNEL]
    names = [*sources_in(folder).types, *(call.row.op for call in calls)]
    if not (
        name := op or next((each for each in names if plain_name(each) == plain_name(folder.name)), "".join(names[:1]))
    ):
        raise InputError(f"{folder} has no proto, no *_def.cpp and no kernel row of TTK")
    source = sources.kernel_source(name, [], [folder])
    examples = Examples([call for call in calls if plain_name(call.row.op) == plain_name(name)], selection)
    chosen = itertools.islice(examples.in_order(set()), _MOST_EXAMPLES)
    return Inferred(
        source.node.proto,
        source.definition,
        source.node.api,
        next(iter(selection.plugins.candidates(KERNEL, name)), None),
        tuple(_example(examples.habits_of(call)) for call in chosen),
    )


def _example(habits: Habits) -> Example:
    call, followers = habits.example, habits.followers
    leads = dict.fromkeys(
        followers[it].lead for it in call.axes if it in followers and followers[it].lead in habits.leads
    )
    letters = dict(zip(leads, string.ascii_letters, strict=False))

    def word(slot: Slot) -> str:
        if (each := followers.get(slot)) and each.lead in letters:
            return letters[each.lead] + f"/{each.divisor}" * (each.divisor > 1) + f"+{each.offset}" * bool(each.offset)
        return str(call.axes[slot]) if each or call.axes[slot] < 2 else "?"

    shapes = {name: tuple(word(Slot(name, axis)) for axis in range(len(it.shape))) for name, it in call.tensors.items()}
    indices = {each.name: tuple(it.slots for it in each.ceilings if not it.less) for each in habits.indices}
    return Example(call.case.name, call.tensors, call.attributes, shapes, indices)
