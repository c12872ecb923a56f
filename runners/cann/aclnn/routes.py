"""Which library a call would go to, and whether it is safe to make."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from opgold.golden.spec.headers import parameters_of, read_declarations
from opgold.golden.spec.operator import Api
from opgold.runners.backend import Diagnosis, DiagnosisError
from opgold.runners.cann.aclnn import headers
from opgold.runners.cann.runtime.device import Device
from opgold.runners.cann.runtime.install import CUSTOM_OPP, Install
from opgold.runners.result import DEVICE_DEAD


@dataclass(frozen=True)
class Route:
    library: Path | None = None
    skip_reason: Diagnosis | None = None
    signature: tuple[tuple[str, str], ...] = ()  # of a function that no operator declares: names and C types


def route_of(api: Api, device: Device, install: Install) -> Route:
    """An API without parameters takes those of its installed header."""
    try:
        library = device.find(api.name)
    except DiagnosisError as error:
        if error.diagnosis.reason == DEVICE_DEAD:
            raise
        return Route(skip_reason=error.diagnosis)
    if library is None and (api.vendor_only or not api.parameters):
        message = f"CANN has no {api.name}, and no vendor package with one is installed (see {CUSTOM_OPP})"
        return Route(skip_reason=Diagnosis("skip", "api_not_installed", message))
    if library is None:
        searched = ", ".join(path.name for path in (*install.vendors, *install.built_in)) or "none was found"
        message = f"no operator library has {api.name} ({searched}); install CANN's operator package for this SoC"
        return Route(skip_reason=Diagnosis("error", "install_fault", message))
    declarations = _installed(tuple(install.header_folders(library)))
    if not api.parameters:
        if signature := parameters_of(api.name, declarations):
            return Route(library, signature=tuple(signature))
        return Route(
            library, Diagnosis("error", "no_header", f"no installed header declares {api.name}; the call was not made")
        )
    # A vendor can shadow a built-in name with another signature.
    if problems := headers.mismatches(api, declarations):
        return Route(library, Diagnosis("error", "signature_mismatch", f"{problems[0]}; the call was not made"))
    return Route(library)


_installed = cache(read_declarations)
