"""The worker's side of a start under a wrapper, which may pass on no descriptor, argument, folder or variable."""

import faulthandler
import importlib
import os
import shutil
import socket
import sys
import threading
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from opgold.system.process_table import MARK, kill_family

SOCKET, FATAL_ERROR = "socket", "fatal_error.txt"
_LONGEST_INTERPRETER = 120  # characters after #!
# npusim runs a .py file with a Python of its own choice, and mssanitizer follows the link out of a virtual environment.
_TEXT = """#!{interpreter}
import os, sys
lost = {{}} if {mark!a} in os.environ else {environment!a}
if sys.argv[-1] != "--again" and (lost or (sys.prefix, sys.version) != {installation!a}):
    os.execve({python!a}, [{python!a}, {script!a}, "--again"], dict(lost, **os.environ))
sys.path[:] = {path!a}
from opgold.system.wrapped_start import serve
serve({module!a}, {private!a}, {folder!a})
"""


def write_script(module: str, private: Path, folder: Path, environment: Mapping[str, str]) -> Path:
    """A program without arguments that becomes the worker. `environment` is put back if the wrapper clears it."""
    python, script = sys.executable, private / f"{private.name}.py"  # npusim names its folder after it
    is_plain = python.isascii() and len(python.split()) == 1 and len(python) <= _LONGEST_INTERPRETER
    text = _TEXT.format(
        interpreter=python if is_plain else "/usr/bin/env python3",
        mark=MARK,
        environment=dict(environment),
        installation=(sys.prefix, sys.version),
        python=python,
        script=str(script),
        path=list(map(os.path.abspath, sys.path)),
        module=module,
        private=str(private),
        folder=str(folder),
    )
    script.write_text(text, encoding="ascii")
    script.chmod(0o700)
    return script


def serve(module: str, private: str, folder: str) -> None:
    """It tells its process id, and gets the descriptors of a `Channel`."""
    os.chdir(folder)
    # The wrapper's exit status does not tell how the worker has died.
    faulthandler.enable(os.open(Path(private, FATAL_ERROR), os.O_WRONLY | os.O_CREAT), all_threads=False)
    lifeline = socket.socket(socket.AF_UNIX)
    lifeline.connect(str(Path(private, SOCKET)))
    lifeline.sendall(str(os.getpid()).encode())
    descriptors = socket.recv_fds(lifeline, 1, 2)[1]
    threading.Thread(target=_end_with_opgold, args=(lifeline, private), daemon=True).start()
    importlib.import_module(module).main(*descriptors)


def _end_with_opgold(lifeline: socket.socket, private: str) -> None:
    """It may have been killed. This thread goes on while the main one hangs in a C call."""
    with suppress(OSError):
        lifeline.recv(1)
    kill_family(private)
    shutil.rmtree(private, ignore_errors=True)
    os._exit(1)
