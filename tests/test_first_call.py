"""torch's first vector function in a process must be as accurate as every later one."""

import os
import subprocess
import sys

# Only the first call is at risk, so each call gets a process of its own.
PROGRAM = """
import os, torch
from opgold.runners.execute import Setup, execute
from tests.helpers import explicit, shaped

case, failures = explicit("tanh", self=shaped("float32", 9000)), 0
for _ in range(200):
    if not os.fork():
        os._exit(execute(case, Setup()).outcome != "pass")
    failures += os.wait()[1] != 0
print(failures)
"""


def test_the_first_call_on_several_threads_passes(request):
    environment = {**os.environ, "OMP_NUM_THREADS": "4"}
    command = [sys.executable, "-c", PROGRAM]
    assert subprocess.check_output(command, cwd=request.config.rootpath, env=environment, text=True) == "0\n"
