"""What a backend that times its kernels declares."""

from typing import Any

from opgold.golden.spec.case import Case
from opgold.runners.options import Option
from opgold.runners.timing import COLD, WARM

TIMING = Option(
    "timing",
    "Measure the kernel time of the large cases that pass, with a cold or a warm cache.",
    metavar="cold|warm",
    choices=(COLD, WARM),
)
DEVICE_EVENTS, SIMULATED_CLOCK = "device events", "simulated clock"


def traffic_of(case: Case) -> dict[str, Any]:
    """The column `traffic`: each input is read once, and each output written once."""
    if case.expect != "ok":
        return {}
    specs = (case.inputs | case.outputs).values()
    return {"traffic": sum((min(each.size, each.layout.storage_size) * each.dtype.bits + 7) // 8 for each in specs)}
