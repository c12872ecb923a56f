"""Find the known defects, and those that a call triggers."""

import importlib
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

from opgold.golden.catalogue.lookup import OperatorFile
from opgold.golden.defects.declaration import Defect
from opgold.golden.spec.cann_versions import CannVersion
from opgold.golden.spec.case import Case
from opgold.golden.tensor.tensors import Tensor
from opgold.system.errors import unknown_name


@cache
def all_defects() -> tuple[Defect, ...]:
    files = sorted(Path(__file__).parent.glob("*/[!_]*.py"))
    modules = (importlib.import_module(f"{__package__}.{file.parent.name}.{file.stem}") for file in files)
    found = {each for module in modules for each in vars(module).values() if isinstance(each, Defect)}
    return tuple(sorted(found, key=lambda each: each.name))


def defect_named(name: str) -> Defect:
    by_name = {each.name: each for each in all_defects()}
    if name not in by_name:
        raise unknown_name("defect", name, by_name)
    return by_name[name]


def defects_of(source: object) -> list[Defect]:
    """A user's own operator has none, even under the name of a bundled one."""
    if not (isinstance(source, OperatorFile) and source.is_bundled):
        return []
    return [each for each in all_defects() if source.name in each.examples]


def defects_in(soc: str, version: CannVersion | None, vendor_kernels: Collection[str] = ()) -> list[Defect]:
    """Those of one install. A kernel that a vendor has replaced has none of upstream's."""
    return [each for each in all_defects() if each.is_in(soc, version) and each.kernel not in vendor_kernels]


def triggered(
    defects: Collection[Defect], case: Case, inputs: Mapping[str, Tensor], *, deterministic: bool = False
) -> list[Defect]:
    if row := case.declared:
        case, inputs = row.case, {ours: inputs[theirs] for theirs, ours in row.names.items() if theirs in inputs}
    found = []
    for each in (each for each in defects_of(case.source) if each in defects):
        with suppress(LookupError, ArithmeticError, ValueError):  # a call that lacks what it reads is not excused
            found += [each] if each.is_triggered_by(case, inputs, deterministic=deterministic) else []
    return found


def label_of(defect: Defect, case: Case) -> str:
    """For the column `defect_triggers`: its name, and the tensors that it damages if those vary or are renamed."""
    if row := case.declared:
        ours = defect.tensors_of(row.case)
        tensors: Sequence[str] = [theirs for theirs, name in row.names.items() if name in ours]
    else:
        tensors = defect.tensors_of(case) if defect.damaged else ()
    return f"{defect.name}:{','.join(tensors)}" if tensors else defect.name
