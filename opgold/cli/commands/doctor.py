"""`doctor`."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.headers import header_files, read_declarations
from opgold.golden.spec.operator import Api, Operator
from opgold.golden.spec.socs import soc_of_chip
from opgold.runners.cann.aclnn import headers
from opgold.runners.cann.aclnn.routes import route_of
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
from opgold.runners.observation import DiagnosisError
from opgold.runners.registry import backend_named, backend_names
from opgold.system.errors import InputError

_Apis = Sequence[tuple[Operator, Api]]


def doctor(catalogue: Catalogue, header_folders: Sequence[Path], device: int) -> int:
    """With header folders, only they decide the status."""
    for folder in header_folders:
        if not header_files(folder):
            raise InputError(f"{folder}: {'there is no aclnn_*.h below it' if folder.is_dir() else 'no such folder'}")
    apis = _apis(catalogue)
    _show_backends()
    try:
        status = _examine_install(apis, device)
    except (InputError, DiagnosisError) as error:
        _line("MISSING", str(error))
        print("\nNo operator can run on the aclnn backend. The cpu and sim backends need no CANN.")
        status = 2
    return _examine_headers(apis, header_folders) if header_folders else status


def _line(mark: str, text: str) -> None:
    print(f"  {mark:9} {text}")


def _apis(catalogue: Catalogue) -> _Apis:
    return [(each, api) for each in catalogue.operators() for api in sorted(each.apis, key=lambda api: api.name)]


def _show_backends() -> None:
    print("Backends")
    for name in backend_names():
        try:
            declared = backend_named(name).abilities.names
        except InputError as error:
            _line("BROKEN", str(error))
        else:
            abilities = [each.replace("_", " ") for each in declared if each != "is_peer"]
            _line("found", f"{name}: {', '.join(abilities) or 'values only'}")


def _examine_install(apis: _Apis, number: int) -> int:
    print("\nEnvironment")
    for name in VARIABLES:
        _line("set", f"{name}={os.environ[name]}") if os.environ.get(name) else _line("not set", name)
    print("\nCANN")
    install = find_install()
    _line("found", f"version {install.version or 'unknown'}, in {install.home}")
    for library in (install.runtime, install.descriptors):
        _line("found", str(library))
    if not os.environ.get(OPP):
        _line("MISSING", f"{OPP}, without which CANN finds no kernel; {REMEDY}")

    start = Start(install, number)
    with closing(Device(start)) as device:
        identity = probe.identify(device, start)
        soc = soc_of_chip(identity.chip)
        contract = f"the contract of {soc}" if soc else "no contract of its own, so `run` needs --soc"
        kind = "simulated device" if identity.simulated else "device"
        _line("found", f"{kind} {number} of {identity.devices}: {identity.chip}, with {contract}")
        _show_libraries(install, device)
        return _show_operators(apis, install, device, soc)


def _show_libraries(install: Install, device: Device) -> None:
    print("\nOperator libraries, in the order of search")
    problems = device.unloadable()
    for library in (*(folder / VENDOR_LIBRARY for folder in vendor_folders()), *install.built_in):
        if library in problems:
            _line("BROKEN", f"{problems[library]}; reinstall it, or source its set_env script")
        else:
            _line("found" if library.exists() else "absent", str(library))
    if not install.built_in:
        _line("MISSING", "libopapi_*.so and libopapi.so; install CANN's operator package for this SoC")


def _show_operators(apis: _Apis, install: Install, device: Device, soc: str | None) -> int:
    print("\nOperators")
    status = 0
    for operator, api in apis:
        if soc and soc not in operator.dtypes:
            _line("skipped", f"{operator.name}: {soc} does not have it")
            continue
        route = route_of(api, device, install)
        if route.skip_reason is None:
            _line("can run", f"{operator.name}: {api.name} in {route.library}")
        elif route.skip_reason.outcome == "skip":
            _line("skipped", f"{operator.name}: {route.skip_reason.message}")
        else:
            _line("CANNOT", f"{operator.name}: {route.skip_reason.message}")
            status = 1
    return status


def _examine_headers(apis: _Apis, folders: Sequence[Path]) -> int:
    print(f"\nSignatures, against the headers below {', '.join(map(str, folders))}")
    declarations = read_declarations(folders)
    marks = []
    # Operators may share a function.
    for api in {(api.name, *((each.name, each.type) for each in api.parameters)): api for _, api in apis}.values():
        files = sorted({str(each.file) for each in headers.declarations_of(api, declarations)})
        if problems := headers.mismatches(api, declarations):
            mark, text = "MISMATCH", "; ".join(problems)
        elif files:
            mark, text = "ok", ", ".join(files)
        elif api.generated:
            mark, text = "no header", "generated at build time, so a source tree has none; an install does"
        else:
            mark, text = "no header", "not below these folders; it may belong to another repository"
        _line(mark, f"{api.name}: {text}")
        marks.append(mark)
    wrong = marks.count("MISMATCH")
    print(f"{marks.count('ok')} match, {wrong} differ, {marks.count('no header')} not checked for want of a header")
    return 1 if wrong else 0
