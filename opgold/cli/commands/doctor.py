"""`doctor`."""

import os
import platform
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from opgold.cli.commands.bindings import examine_bindings, has_protos
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.headers import header_files, read_declarations
from opgold.golden.spec.operator import Api, Operator
from opgold.golden.spec.socs import soc_of_chip
from opgold.runners.backend import Settings
from opgold.runners.cann.aclnn import headers
from opgold.runners.cann.aclnn.routes import route_of
from opgold.runners.cann.graph import install as graph_install
from opgold.runners.cann.graph.device import GraphDevice
from opgold.runners.cann.graph.nodes import AS_GIVEN
from opgold.runners.cann.runtime import probe
from opgold.runners.cann.runtime.compiler import CompileError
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
from opgold.system import loops
from opgold.system.errors import InputError
from opgold.system.process import DEFAULT_TIMEOUT

_Apis = Sequence[tuple[Operator, Api]]


def doctor(catalogue: Catalogue, header_folders: Sequence[Path], device: int, wrap: str | None = None) -> int:
    """With header folders, only they decide the status."""
    with_aclnn, with_protos = (list(filter(has, header_folders)) for has in (header_files, has_protos))
    with_ge = [folder for folder in header_folders if graph_install.header_trees([folder])]
    for folder in (each for each in header_folders if each not in (*with_aclnn, *with_protos, *with_ge)):
        problem = "there is no aclnn_*.h, proto or header of GE below it" if folder.is_dir() else "no such folder"
        raise InputError(f"{folder}: {problem}")
    apis = _apis(catalogue)
    _show_loops()
    _show_backends()
    wrapping = wrapping_for(Settings(device=device, options={WRAP.name: WRAP.read(wrap)}))
    statuses = [
        _if_found("aclnn", lambda: _examine_install(apis, device, wrapping)),
        _if_found("graph", lambda: _examine_ge(catalogue, device, wrapping)),
    ]
    if not (found := [status for status in statuses if status is not None]):
        print("The cpu, sim and sim-graph backends need no CANN.")
    if not header_folders:
        return max(found, default=2)
    return max(
        _examine_headers(apis, with_aclnn) if with_aclnn else 0,
        _examine_bridge(with_ge) if with_ge else 0,
        _examine_protos(catalogue, with_protos) if with_protos else 0,
    )


def _if_found(backend: str, examine: Callable[[], int]) -> int | None:
    try:
        return examine()
    except (InputError, DiagnosisError) as error:
        _line("MISSING", str(error))
        print(f"The {backend} backend cannot be used here.")
        return None


def _line(mark: str, text: str) -> None:
    print(f"  {mark:9} {text}")


def _apis(catalogue: Catalogue) -> _Apis:
    return [(each, api) for each in catalogue.operators() for api in sorted(each.apis, key=lambda api: api.name)]


def _show_loops() -> None:
    print("Compiled loops")
    if (built := loops.loaded()).library:
        _line("found", f"with the {built.instructions} instructions of {platform.machine()}")
    else:
        _line("MISSING", f"{built.why_missing}, so NumPy does their work: the results are the same, but much slower")
        print(
            "To build them, install gcc and repeat your `pip install` with --force-reinstall --no-deps --no-cache-dir."
        )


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


def _examine_install(apis: _Apis, number: int, wrapping: Wrapping) -> int:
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
    with closing(Device(start, wrapping)) as device:
        identity = probe.identify(device, start)
        soc = soc_of_chip(identity.chip)
        contract = f"the contract of {soc}" if soc else "no contract of its own, so `run` needs --soc"
        seen = device.examine()
        if seen.name:
            doubt = ", which may be a simulator" if seen.may_be_simulator else ""
            _line("started", f"the worker under {seen.name}{doubt}")
        kind = "simulated device" if identity.simulated or seen.simulator else "device"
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


def _examine_ge(catalogue: Catalogue, number: int, wrapping: Wrapping) -> int:
    print("\nGraph engine")
    ge = graph_install.find_ge()
    for library in ge.libraries:
        _line("found", str(library))
    _line("compiled", f"the bridge, as {ge.bridge}")
    soc, status = _soc_of_device(number, wrapping), 0
    with closing(GraphDevice(ge, number, AS_GIVEN, DEFAULT_TIMEOUT, wrapping)) as device:
        _line("started", f"{'the simulated GE' if device.probe() else 'GE'} on device {number}")
        print("\nGraph operators; only a run shows whether their kernels are installed")
        for operator in catalogue.operators():
            for _, node in operator.nodes:
                name = f"{operator.name} as {node.type}"
                if soc and soc not in (operator.dtypes if node.dtypes is None else node.dtypes):
                    _line("skipped", f"{name}: {soc} does not have it")
                elif device.has(node.type):
                    _line("has proto", name)
                else:
                    _line("CANNOT", f"{name}: GE has no such type; install CANN's operator package for this SoC")
                    status = 1
    return status


def _soc_of_device(number: int, wrapping: Wrapping) -> str | None:
    with suppress(InputError):
        return soc_of_chip(probe.probe(Start(find_install(), number), wrapping).chip)
    return None


def _examine_bridge(folders: Sequence[Path]) -> int:
    print(f"\nThe bridge to GE, against the headers below {', '.join(map(str, folders))}")
    trees = graph_install.header_trees(folders)
    if missing := [name for name in graph_install.HEADERS if name not in trees]:
        _line("MISSING", f"{' and '.join(missing)}; give --headers for both hicann/ge and hicann/metadef")
        return 2
    try:
        graph_install.check_against(trees)
    except CompileError as error:
        _line("MISMATCH", str(error))
        return 1
    _line("ok", f"it compiles against {', '.join(str(tree / name) for name, tree in trees.items())}")
    return 0


def _examine_protos(catalogue: Catalogue, folders: Sequence[Path]) -> int:
    print(f"\nGraph bindings, against the protos below {', '.join(map(str, folders))}")
    marks = []
    for mark, text in examine_bindings(catalogue, folders):
        _line(mark, text)
        marks.append(mark)
    fit, wrong = marks.count("ok"), marks.count("MISMATCH")
    print(f"{fit} match, {wrong} differ, {len(marks) - fit - wrong} not checked for want of a proto or a case")
    return 1 if wrong else 0


def _examine_headers(apis: _Apis, folders: Sequence[Path]) -> int:
    print(f"\nSignatures, against the headers below {', '.join(map(str, folders))}")
    declarations = read_declarations(folders)
    lines = []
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
        lines.append((mark, f"{api.name}: {text}"))
    marks = [mark for mark, _ in lines]
    for line in lines if set(marks) != {"no header"} else ():  # as in GE's tree, which has a few of its own
        _line(*line)
    wrong = marks.count("MISMATCH")
    print(f"{marks.count('ok')} match, {wrong} differ, {marks.count('no header')} not checked for want of a header")
    return 1 if wrong else 0
