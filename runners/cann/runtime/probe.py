"""Ask a device what it is, from a worker that ends again, so that CANN stays out of this process."""

import os
import re
import sys
from contextlib import closing
from typing import TYPE_CHECKING

from opgold.golden.spec.socs import DEFAULT_SOC, SOCS, soc_named, soc_of_chip
from opgold.runners.cann.runtime.install import HOME, find_install
from opgold.system.errors import InputError, describe

if TYPE_CHECKING:  # most commands only choose a SoC, and need not wait for these
    from opgold.runners.cann.runtime.device import Device
    from opgold.runners.cann.runtime.messages import Identity, Start
    from opgold.runners.cann.wrap.wrapping import Wrapping

_DEVICE_SPAN = re.compile(r" *([0-9]{1,4})(?: *- *([0-9]{1,4}))? *")


def parse_devices(text: str) -> tuple[int, ...]:
    devices: list[int] = []
    for part in text.split(","):
        span = _DEVICE_SPAN.fullmatch(part)
        if not span or int(span[1]) > int(span[2] or span[1]):
            raise InputError(f"--devices takes numbers and spans such as 0-3,6, not {describe(text)}")
        devices += range(int(span[1]), int(span[2] or span[1]) + 1)
    return tuple(dict.fromkeys(devices))


def identify(device: "Device", start: "Start") -> "Identity":
    from opgold.runners.observation import DiagnosisError

    try:
        identity: Identity = device.identify()
    except DiagnosisError as error:
        raise InputError(
            f"CANN is in {start.install.home}, but device {start.device} cannot be used{device.trouble(error)}"
        ) from None
    return identity


def probe(start: "Start", wrapping: "Wrapping | None" = None) -> "Identity":
    from opgold.runners.cann.runtime.device import Device

    with closing(Device(start, wrapping) if wrapping else Device(start)) as device:
        return identify(device, start)


def contract_of(identity: "Identity", asked: str | None) -> str:
    """Another SoC's contract would raise false alarms, and launch calls that this one does not check."""
    own = soc_of_chip(identity.chip)
    if asked is None and own is None:
        raise InputError(f"opgold has no contract for the chip {identity.chip!r}; give --soc, one of {', '.join(SOCS)}")
    soc = soc_named(asked or own or "")
    if own not in (None, soc):
        raise InputError(f"--soc is {soc}, but the device is an {identity.chip}, which has the contract of {own}")
    return soc


def chosen_soc(asked: str | None) -> str:
    """For a command that needs no device. It follows one all the same, so that goldens made here can run here."""
    if asked is not None or not os.environ.get(HOME):
        return soc_named(DEFAULT_SOC if asked is None else asked)
    from opgold.runners.cann.runtime.messages import Start

    try:
        soc, why = contract_of(probe(Start(find_install())), None), "the device's"
    except InputError:
        soc, why = DEFAULT_SOC, "as no known device answered (see `opgold doctor`)"
    print(f"opgold: the SoC is {soc}, {why}", file=sys.stderr)
    return soc
