"""Which library a call would go to, and whether it is safe to make."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from opgold.golden.spec.cann_versions import OLDEST_MODELLED, CannVersion
from opgold.golden.spec.case import Case
from opgold.golden.spec.earlier import arrival_of_api
from opgold.golden.spec.headers import parameters_of, read_declarations
from opgold.golden.spec.operator import Api
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.tensor.codes import FORMAT_CODES
from opgold.runners.cann.aclnn import headers
from opgold.runners.cann.runtime.device import Device
from opgold.runners.cann.runtime.install import CUSTOM_OPP, Install
from opgold.runners.observation import Diagnosis, DiagnosisError
from opgold.runners.result import DEVICE_DEAD
from opgold.system.errors import InputError

NOT_INSTALLED = "api_not_installed"  # the reason of a skip


@dataclass(frozen=True)
class Route:
    library: Path | None = None
    skip_reason: Diagnosis | None = None
    signature: tuple[tuple[str, str], ...] = ()  # of a function that no operator declares: names and C types
    is_absent: bool = False  # the install has operator libraries, but not the function as it is declared


def route_of(api: Api, device: Device, install: Install) -> Route:
    try:
        library = device.find(api.name)
    except DiagnosisError as error:
        if error.diagnosis.reason == DEVICE_DEAD:
            raise
        return Route(skip_reason=error.diagnosis)
    if library is None and (api.vendor_only or api.from_header):
        message = f"CANN has no {api.name}, and no vendor package with one is installed (see {CUSTOM_OPP})"
        return Route(skip_reason=Diagnosis("skip", NOT_INSTALLED, message))
    if library is None:
        searched = ", ".join(path.name for path in (*install.vendors, *install.built_in)) or "none was found"
        message = f"no operator library has {api.name} ({searched}); install CANN's operator package for this SoC"
        return Route(skip_reason=Diagnosis("error", "install_fault", message), is_absent=bool(install.built_in))
    declarations = _installed(tuple(install.header_folders(library)))
    if api.from_header:
        if signature := parameters_of(api.name, declarations):
            return Route(library, signature=tuple(signature))
        return Route(
            library, Diagnosis("error", "no_header", f"no installed header declares {api.name}; the call was not made")
        )
    # A vendor can shadow a built-in name with another signature.
    if problems := headers.mismatches(api, declarations):
        mismatch = Diagnosis("error", "signature_mismatch", f"{problems[0]}; the call was not made")
        return Route(library, mismatch, is_absent=library in install.built_in)
    return Route(library)


def why_absent(case: Case, fault: Diagnosis, version: CannVersion | None) -> Diagnosis:
    return why_api_absent(case.api, fault, version, arrival_of_api(case, version))


def why_api_absent(api: Api, fault: Diagnosis, version: CannVersion | None, arrival: CannVersion | None) -> Diagnosis:
    """For a route that `is_absent`. That is no fault of an install from before the function's `arrival`."""
    if version and arrival:
        return not_yet_there(api, version, arrival)
    if version and version < OLDEST_MODELLED and fault.reason == "install_fault":
        message = f"CANN {version} has no {api.name}; opgold knows the functions from {OLDEST_MODELLED} on"
        return Diagnosis("skip", NOT_INSTALLED, message)
    if arrival:
        return replace(
            fault, message=f"{fault.message}. CANN before {arrival} may lack it; if this is one, give --cann"
        )
    return fault


def not_yet_there(api: Api, version: CannVersion, arrival: CannVersion) -> Diagnosis:
    return Diagnosis("skip", NOT_INSTALLED, f"CANN {version} lacks {api.name}, which came with {arrival}")


def parameters_of_call(case: Case, route: Route) -> Sequence[Parameter]:
    """Raises `DiagnosisError` for a case that does not fit the installed header."""
    api = case.api
    if not api.from_header:
        return api.parameters
    unknown = [kind for _, kind in route.signature if kind not in {each.value for each in CType}]
    formats = (spec.format for spec in (case.inputs | case.outputs).values())
    unknown += [f"the format {each}" for each in formats if each not in FORMAT_CODES]
    if unknown:
        message = f"{api.name} would get {unknown[0]}, which opgold cannot pass"
        raise DiagnosisError(Diagnosis("skip", "not_supported", message))
    try:
        return api.from_header(route.signature)
    except InputError as error:
        problem = f"{case.file}:{case.line}: the row does not fit the installed {api.name}: {error}"
        raise DiagnosisError(Diagnosis("error", "signature_mismatch", f"{problem}; the call was not made")) from None


_installed = cache(read_declarations)
