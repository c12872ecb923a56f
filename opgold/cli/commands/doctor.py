"""`doctor`."""

import os
import platform
from collections.abc import Callable, Container, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from opgold.cli.commands.doctor_headers import Apis, Trees, show
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.cann_versions import version_in
from opgold.golden.spec.chips import Chip
from opgold.golden.spec.earlier import arrival_of
from opgold.golden.spec.graph_calls import dtypes_of
from opgold.golden.spec.operator import Operator
from opgold.golden.spec.socs import DEFAULT_SOC
from opgold.runners.backend import Machine, Settings
from opgold.runners.cann.aclnn.routes import route_of, why_api_absent
from opgold.runners.cann.graph import install as graph_install
from opgold.runners.cann.graph.device import GraphDevice
from opgold.runners.cann.graph.nodes import AS_GIVEN
from opgold.runners.cann.runtime import probe
from opgold.runners.cann.runtime.device import Device
from opgold.runners.cann.runtime.install import (
    OPP,
    REMEDY,
    VARIABLES,
    VENDOR_LIBRARY,
    Install,
    find_install,
    vendor_folders,
)
from opgold.runners.cann.runtime.messages import Start
from opgold.runners.cann.wrap.backend import wrapping_for
from opgold.runners.cann.wrap.command import WRAP
from opgold.runners.cann.wrap.wrapping import Wrapping
from opgold.runners.observation import DiagnosisError
from opgold.runners.registry import backend_named, backend_names
from opgold.session.chips import ChipChoice
from opgold.system import loops
from opgold.system.errors import InputError
from opgold.system.process import checked_timeout


@dataclass(frozen=True)
class Target:
    """The device to try, and how."""

    number: int
    timeout: float
    wrapping: Wrapping
    chips: ChipChoice

    @classmethod
    def of(cls, number: int, timeout: float | None, wrap: str | None, soc: str | None) -> "Target":
        wrapping = wrapping_for(Settings(device=number, options={WRAP.name: WRAP.read(wrap)}))
        return cls(number, checked_timeout(timeout), wrapping, ChipChoice.of(soc))

    def chip_for(self, reported: str) -> Chip:
        """That which `run` would take. Raises `InputError` as `run` would."""
        return self.chips.on([Machine(chip=reported)])


def doctor(catalogue: Catalogue, header_folders: Sequence[Path], target: Target) -> int:
    """With header folders, only they decide the status."""
    trees = Trees.among(header_folders)
    apis = _apis(catalogue)
    _show_loops()
    _show_backends()
    statuses = [
        _if_found("aclnn", lambda: _examine_install(catalogue, apis, target)),
        _if_found("graph", lambda: _examine_ge(catalogue, target)),
    ]
    if not (found := [status for status in statuses if status is not None]):
        print("The cpu, sim and sim-graph backends need no CANN.")
    return trees.examine(catalogue, apis) if header_folders else max(found, default=2)


def _if_found(backend: str, examine: Callable[[], int]) -> int | None:
    try:
        return examine()
    except (InputError, DiagnosisError) as error:
        show("MISSING", str(error))
        print(f"The {backend} backend cannot be used here.")
        return None


def _apis(catalogue: Catalogue) -> Apis:
    return [(each, api) for each in catalogue.operators() for api in sorted(each.apis, key=lambda api: api.name)]


def _show_loops() -> None:
    print("Compiled loops")
    if (built := loops.loaded()).library:
        show("found", f"with the {built.instructions} instructions of {platform.machine()}")
    else:
        show("MISSING", f"{built.why_missing}, so NumPy does their work: the results are the same, but much slower")
        print(
            "To build them, install gcc and repeat your `pip install` with --force-reinstall --no-deps --no-cache-dir."
        )


def _show_backends() -> None:
    print("Backends")
    for name in backend_names():
        try:
            declared = backend_named(name).abilities.names
        except InputError as error:
            show("BROKEN", str(error))
        else:
            abilities = [each.replace("_", " ") for each in declared if each != "is_peer"]
            show("found", f"{name}: {', '.join(abilities) or 'values only'}")


def _examine_install(catalogue: Catalogue, apis: Apis, target: Target) -> int:
    print("\nEnvironment")
    for name in VARIABLES:
        show("set", f"{name}={os.environ[name]}") if os.environ.get(name) else show("not set", name)
    print("\nCANN")
    install = find_install()
    show("found", f"version {install.version or 'unknown'}, in {install.home}")
    for library in (install.runtime, install.descriptors):
        show("found", str(library))
    if not os.environ.get(OPP):
        show("MISSING", f"{OPP}, without which CANN finds no kernel; {REMEDY}")

    start = Start(install, target.number, timeout=target.timeout)
    with closing(Device(start, target.wrapping)) as device:
        identity = probe.identify(device, start)
        seen = device.examine()
        if seen.name:
            doubt = ", which may be a simulator" if seen.may_be_simulator else ""
            show("started", f"the worker under {seen.name}{doubt}")
        kind = "simulated device" if identity.simulated or seen.simulator else "device"
        show("found", f"{kind} {target.number} of {identity.devices}: {identity.chip}")
        chip = _show_chip(target, identity.chip)
        _show_libraries(install, device)
        return _show_operators(catalogue, apis, install, device, chip)


def _show_chip(target: Target, reported: str) -> Chip | None:
    try:
        chip = target.chip_for(reported)
    except InputError as error:
        show("MISSING", f"for `run`: {error}")
        return None
    borrowed = ", which it borrows" if target.chips.borrower(chip, [Machine(chip=reported)]) else ""
    show("found", f"the chip {chip.name}, with the contract of {chip.follows}{borrowed}")
    return chip


def _why_skipped(catalogue: Catalogue, operator: Operator, socs: Container[str], chip: Chip | None) -> str:
    if chip and chip.follows not in socs:
        return f"{chip.follows} does not have it"
    return (
        f"it is not listed for {chip.name}"
        if chip and not catalogue.source_of(operator.name).is_listed_for(chip)
        else ""
    )


def _show_libraries(install: Install, device: Device) -> None:
    print("\nOperator libraries, in the order of search")
    problems = device.unloadable()
    for library in (*(folder / VENDOR_LIBRARY for folder in vendor_folders()), *install.built_in):
        if library in problems:
            show("BROKEN", f"{problems[library]}; reinstall it, or source its set_env script")
        else:
            show("found" if library.exists() else "absent", str(library))
    if not install.built_in:
        show("MISSING", "libopapi_*.so and libopapi.so; install CANN's operator package for this SoC")


def _show_operators(catalogue: Catalogue, apis: Apis, install: Install, device: Device, chip: Chip | None) -> int:
    print("\nOperators")
    status = 0
    for operator, api in apis:
        if why := _why_skipped(catalogue, operator, operator.dtypes, chip):
            show("skipped", f"{operator.name}: {why}")
            continue
        route = route_of(api, device, install)
        if route.skip_reason and route.is_absent:
            version = version_in(install.version)
            arrival = arrival_of(operator, api.name, chip.follows if chip else DEFAULT_SOC, version)
            route = replace(route, skip_reason=why_api_absent(api, route.skip_reason, version, arrival))
        if route.skip_reason is None:
            show("can run", f"{operator.name}: {api.name} in {route.library}")
        elif route.skip_reason.outcome == "skip":
            show("skipped", f"{operator.name}: {route.skip_reason.message}")
        else:
            show("CANNOT", f"{operator.name}: {route.skip_reason.message}")
            status = 1
    return status


def _examine_ge(catalogue: Catalogue, target: Target) -> int:
    print("\nGraph engine")
    ge = graph_install.find_ge()
    for library in ge.libraries:
        show("found", str(library))
    show("compiled", f"the bridge, as {ge.bridge}")
    chip, status = _chip_of_device(target), 0
    with closing(GraphDevice(ge, target.number, AS_GIVEN, target.timeout, target.wrapping)) as device:
        show("started", f"{'the simulated GE' if device.probe() else 'GE'} on device {target.number}")
        print("\nGraph operators; only a run shows whether their kernels are installed")
        for operator in catalogue.operators():
            for _, node in operator.nodes:
                name = f"{operator.name} as {node.type}"
                if why := _why_skipped(catalogue, operator, dtypes_of(operator, node), chip):
                    show("skipped", f"{name}: {why}")
                elif device.has(node.type):
                    show("has proto", name)
                else:
                    show("CANNOT", f"{name}: GE has no such type; install CANN's operator package for this SoC")
                    status = 1
    return status


def _chip_of_device(target: Target) -> Chip | None:
    with suppress(InputError):
        start = Start(find_install(), target.number, timeout=target.timeout)
        return target.chip_for(probe.probe(start, target.wrapping).chip)
    return target.chips.asked
