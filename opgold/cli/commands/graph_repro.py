"""`repro --graph`."""

from pathlib import Path

from opgold.golden.spec.case import Case
from opgold.golden.spec.tolerances import Tolerances
from opgold.runners.cann.graph.program import write_program
from opgold.system.errors import InputError


def graph_repro(case: Case, out: Path | None, tolerances: Tolerances) -> int:
    folder = out or Path(f"repro-{case.op}-{case.name}-graph")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty; name another folder with --out")
    command = write_program(case, folder, tolerances)
    print(f"written to {folder}. There, on a host with the CANN toolkit:\n  {command} && ./repro")
    return 0
