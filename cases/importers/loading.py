"""The cases of any file of TTK or ATK."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from opgold.cases.importers import atk, ttk
from opgold.cases.importers.context import Context, Names
from opgold.cases.loader.cursor import Place
from opgold.cases.loader.files import JSON
from opgold.cases.loader.selection import Selection
from opgold.golden.spec.case import BAD_FILE, TIERS, UNKNOWN_OP, Case
from opgold.system.alarm import OutOfTime
from opgold.system.errors import InputError
from opgold.system.limits import start_of


class Loader:
    """For the files of one suite, whose cases need distinct names."""

    def __init__(self, selection: Selection, *, is_alone: bool) -> None:
        self._selection, self._is_alone, self._names = selection, is_alone, Names()

    def cases(self, file: Path) -> list[Case]:
        """Those that are written, and beyond the core tier those that grow from them."""
        cases, selection = self._written(file), self._selection
        if selection.tier != TIERS[0] or selection.ids:
            from opgold.cases.grown.rows.growth import grown_cases

            with suppress(OutOfTime):  # under --budget, what has grown so far is kept
                for case in grown_cases(tuple(cases), selection):
                    cases.append(case)
        return cases

    def _written(self, file: Path) -> list[Case]:
        """Among others, a file that cannot be read is one case that errs."""
        selection, suffix = self._selection, file.suffix.lower()
        try:
            return list((atk.load_cases if suffix == JSON else ttk.load_table)(file, selection, self._names))
        except InputError as error:
            if self._is_alone:
                from opgold.cases.importers.models.files import profiles_at

                if profiles_at(file):
                    raise InputError(f"{file}:1: this is a profile; `opgold import` writes its cases as YAML") from None
                raise
            if suffix != ".xlsx" and not selection.is_mentioned_in(start_of(file)):
                return []
            context = Context(selection, Place(file, 1), UNKNOWN_OP, *self._names.take(UNKNOWN_OP, file.name, file))
            return [replace(context.left_out("error", BAD_FILE, str(error)), loaded_by=(str(file.resolve()),))]
