"""`python -m tests.planted_backend` is opgold with a faulty CPU backend. A case's name picks its fault."""

import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from opgold.golden.tensor.tensors import Tensor
from opgold.runners.torch import cpu


def call(case, inputs):
    if case.name == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if case.name == "hang":
        Path(os.environ["HANG_MARK"]).touch()
        time.sleep(60)
    if case.name == "raises":
        raise RuntimeError("=<b>错误</b>\x1b[0m")
    outputs = cpu.call(case, inputs)
    if "wrong" in case.name:
        return {name: Tensor(output.dtype, output.data * 2) for name, output in outputs.items()}
    return outputs


@dataclass(frozen=True, eq=False)
class Planted(cpu.CpuBackend):
    call: object = call


if __name__ == "__main__":
    from opgold.cli import main
    from opgold.runners import registry

    registry._BUNDLED["cpu"] = "tests.planted_backend:Planted"
    main()
