"""`python -m tests.planted_backend` is opgold with a faulty CPU backend. A case's name picks its fault."""

import os
import signal
import time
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


if __name__ == "__main__":
    from opgold.cli import main
    from opgold.session import job
    from tests import planted_backend  # under the name by which workers can import it

    job.CpuBackend = lambda: cpu.CpuBackend(planted_backend.call)
    main()
