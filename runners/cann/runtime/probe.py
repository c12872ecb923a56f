"""Ask a device what it is, from a worker that ends again, so that CANN stays out of this process."""

import re
from contextlib import closing
from typing import TYPE_CHECKING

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
