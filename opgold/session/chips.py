"""Which chip a command is for: from --soc, the user's files and the device."""

import os
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opgold.cases.loader.chip_file import read_chips
from opgold.cases.loader.files import YAML
from opgold.golden.spec.chips import Chip, bundled_chips, chip_named, chip_reporting, current_name
from opgold.golden.spec.socs import DEFAULT_SOC, SOCS
from opgold.runners.backend import Machine
from opgold.runners.cann.runtime.install import HOME, find_install
from opgold.runners.cann.runtime.probe import probe
from opgold.system.errors import InputError, unknown_name
from opgold.system.text import UTF_8

CHIPS_FILE = "OPGOLD_CHIPS"  # a user's setting, so that --soc takes a name or can be left out; opgold never sets it
Soc = str | os.PathLike[str] | Chip  # as --soc has it, or what that has given before


@dataclass(frozen=True)
class ChipChoice:
    known: Mapping[str, Chip]  # the user's come first
    asked: Chip | None

    @classmethod
    def of(cls, soc: Soc | None, encoding: str = UTF_8) -> "ChipChoice":
        known = dict(bundled_chips())
        if isinstance(soc, Chip):  # no file is read again
            return cls(_before(known, {soc.name: soc}) if soc.file else known, soc)
        if setting := os.environ.get(CHIPS_FILE):
            known = _before(known, _read(Path(setting), known, encoding, f"{CHIPS_FILE}={setting}"))
        file, name = _file_and_name(soc)
        if file:
            own = _read(file, known, encoding, f"--soc {file}")
            if name is None and len(own) > 1:
                raise InputError(f"{file} has the chips {', '.join(own)}; choose one, as in {file}:{next(iter(own))}")
            if name is not None and current_name(name) not in own:
                raise InputError(f"{file}: {unknown_name('chip', name, own)}")
            known, name = _before(known, own), name or next(iter(own))
        if names := tuple(chip.name for chip in known.values() if chip.file):
            known = {each: replace(chip, users_names=names) for each, chip in known.items()}
        return cls(known, None if name is None else chip_named(name, known).with_contracts())

    @property
    def names(self) -> list[str]:
        return [*self.known, *(self.asked.users_names if self.asked else ())]

    def without_a_run(self) -> Chip:
        """For a command that needs no device. It follows one all the same, so that goldens made here can run here."""
        if self.asked or not os.environ.get(HOME):
            return self.asked or self.known[DEFAULT_SOC]
        from opgold.runners.cann.runtime.messages import Start

        try:
            chip, why = self.on([Machine(chip=probe(Start(find_install())).chip)]), "the device's"
        except InputError:
            chip, why = self.known[DEFAULT_SOC], "as no known device answered (see `opgold doctor`)"
        print(f"opgold: the SoC is {chip.name}, {why}", file=sys.stderr)
        return chip

    def on(self, machines: Sequence[Machine]) -> Chip:
        """Another SoC's contract would raise false alarms, and launch calls that this one does not check."""
        chips = {chip.name: chip for chip in map(self._on, machines)}
        if len(chips) > 1:
            raise InputError(f"the workers differ: they have the chips {' and '.join(chips)}")
        return next(iter(chips.values()))

    def borrower(self, chip: Chip, machines: Sequence[Machine]) -> str:
        """The name of the chip that is tested, if the contracts of `chip` are not its own."""
        if chip.is_borrowing:
            return chip.name
        owns = {machine.chip: self.of_machine(machine) for machine in machines if machine.chip}
        return " and ".join(reported for reported, own in owns.items() if not own or own.is_borrowing)

    def of_machine(self, machine: Machine) -> Chip | None:
        """What the backend says of the contracts counts before a bundled pattern, and after the user's."""
        described = [self.asked] if self.asked and self.asked.file else []
        chip = chip_reporting(machine.chip, [*described, *self.known.values()])
        if machine.soc and not (chip and (chip.file or chip.follows == machine.soc)):
            return chip_named(machine.soc, self.known)
        return chip

    def _on(self, machine: Machine) -> Chip:
        asked, own = self.asked, self.of_machine(machine)
        if not (own and own.follows):
            if not (asked or machine.chip):
                raise InputError("the backend does not tell which SoC it has; give --soc")
            if not asked:
                raise InputError(
                    f"opgold has no contract for the chip {machine.chip!r}; give --soc, "
                    f"with one of {', '.join(SOCS)} or a file that describes the chip"
                )
            return asked
        if not asked:
            return own
        if asked.name in (own.name, own.follows) or (asked.follows == own.follows and not asked.reports):
            return asked
        device = f"the device is an {machine.chip}, which" if machine.chip else "the device"
        if asked.follows == own.follows:
            raise InputError(f"--soc is {asked.name}, but {device} is {own.name} to opgold")
        raise InputError(f"--soc is {asked.name}, but {device} has the contract of {own.follows}")


def chosen_chip(soc: Soc | None, encoding: str = UTF_8) -> Chip:
    return ChipChoice.of(soc, encoding).without_a_run()


def _before(known: Mapping[str, Chip], own: Mapping[str, Chip]) -> dict[str, Chip]:
    return {**own, **{name: chip for name, chip in known.items() if name not in own}}


def _read(file: Path, known: Mapping[str, Chip], encoding: str, given_as: str) -> dict[str, Chip]:
    if not file.is_file():
        raise InputError(f"{given_as}: no such file")
    return read_chips(file, known, encoding)


def _file_and_name(soc: str | os.PathLike[str] | None) -> tuple[Path | None, str | None]:
    """From NAME, FILE or FILE:NAME."""
    if soc is None:
        return None, None
    text = os.fspath(soc)
    file, colon, name = text.rpartition(":")
    if colon and (Path(file).suffix.lower() in YAML or Path(file).is_file()):
        return Path(file), name
    return (Path(text), None) if "." in text or os.sep in text else (None, text)
